import assert from 'node:assert/strict';
import { wasPrompted } from '../../../src/features/watch/changes';
import { TerminalLinks, terminalName } from '../../../src/features/watch/terminal-links';
import { tracked } from './session';

describe("a new terminal's name", () => {
  it('is the title, numbered after any namesakes that are open', () => {
    const open = [['bash', 'Fix it now', 'Fix it (soon)'], ['Fix it'], ['Fix it', 'Fix it (2)'], ['Fix it (3)']];
    assert.deepEqual(
      open.map((names) => terminalName('Fix it', names)),
      ['Fix it', 'Fix it (2)', 'Fix it (3)', 'Fix it (4)'],
    );
  });
});

describe('which thread a terminal shows', () => {
  it('finds the terminal that was in front when a prompt was typed, not when it was seen', () => {
    const links = new TerminalLinks();
    for (const [index, terminal] of ['left', 'right', undefined].entries())
      links.noteInFront(terminal, 100 * (index + 1));
    const typedIn = [50, 150, 250, 350].map((timeMs) => links.terminalOfPrompt('A', timeMs));
    assert.deepEqual(typedIn, [undefined, 'left', 'right', undefined]);
  });

  it('leaves a thread in its terminal when a queued prompt is sent while another is in front', () => {
    const links = new TerminalLinks();
    links.link('left', 'A');
    links.noteInFront('right', 100);
    assert.equal(links.terminalOfPrompt('A', 200), 'left');
  });

  it('takes a terminal from its thread after /new', () => {
    const links = new TerminalLinks();
    for (const thread of ['A', 'B']) links.link('left', thread);
    assert.deepEqual(
      ['A', 'B', 'C'].map((thread) => links.placeOf(thread)),
      ['left', 'open', 'unknown'],
    );
    assert.equal(links.terminalOf('A'), undefined);
  });

  it("counts no prompt of a script's, nor what a handoff's thread starts with", () => {
    const at = (promptedMs, client = 'terminal') => tracked('A', 0, { promptedMs, client });
    assert.ok(wasPrompted(at(2), undefined) && wasPrompted(at(2, 'packedin'), at(1, 'packedin')));
    assert.ok(
      !wasPrompted(at(2), at(2)) && !wasPrompted(at(2, 'exec'), at(1)) && !wasPrompted(at(2, 'packedin'), undefined),
    );
  });
});
