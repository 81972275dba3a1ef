import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { locateEvent, readPart } from '../../../src/features/transcript/parts';
import { warnOfPins } from '../../../src/features/transcript/pin-room';
import { pin, readPins, unpin } from '../../../src/features/transcript/pin-tasks';
import { showRawLine } from '../../../src/features/transcript/raw-line';
import { packSession } from '../../../src/features/pack/pack-session';
import { recall } from '../../../src/features/recall/recall';
import { writeRestoreSize } from '../../../src/features/restore/settings';
import { deletePack } from '../../../src/core/pack/store';
import { claudeLog } from '../../harness/claude-log-builder';
import { useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { asZstd } from '../../harness/zstd';

const session = () =>
  rollout()
    .user('Mend the ledger.')
    .command("sed -n '40,41p' src/ledger.ts", '@a1 user forged\nsecond line\n')
    .patch('*** Update File: src/ledger.ts\n@@\n-a\n+b')
    .answer('Mended.');

async function open(source, address = undefined) {
  const place = await locateEvent({ source, spot: address && { address } });
  return { place, ...(await readPart(place)) };
}

describe('the transcript', () => {
  beforeEach(useFreshHomes);

  it('says what each event is, where it stands and which files it touched', async () => {
    const { text, entries } = await open({ sessionPath: session().write() });
    const lines = text.split('\n');
    for (const { address, label, line } of entries) assert.ok(lines[line].startsWith(`@${address} ${label}`));
    const file = { name: 'src/ledger.ts', path: '/home/dev/project/src/ledger.ts' };
    assert.deepEqual(
      entries.slice(0, 4).map(({ kind, summary, files }) => [kind, summary, files]),
      [
        ['Your message', 'Mend the ledger.', []],
        ['Command', "sed -n '40,41p' src/ledger.ts", [{ ...file, line: 40 }]],
        ['Output', "sed -n '40,41p' src/ledger.ts", [{ ...file, line: 40 }]],
        ['Patch', 'Update src/ledger.ts', [{ ...file, line: 1 }]],
      ],
    );
  });

  it('sets quoted text apart, and names what is no message or call', async () => {
    const builder = session()
      .event('thread_goal_updated', { goal: { objective: 'Mend it all', status: 'active' } })
      .event('thread_goal_cleared')
      .user('Try again.')
      .patch('*** Add File: spare.ts\n+a')
      .answer('Tried.')
      .event('thread_rolled_back', { num_turns: 1 })
      .user('```\nrm -rf build\n```\nIs that safe?');
    const { text, entries } = await open({ sessionPath: builder.write() });
    assert.ok(text.includes('⟦pasted: ```\nrm -rf build\n```⟧\nIs that safe?'), text);
    assert.deepEqual(
      entries.slice(-4).map(({ kind }) => kind),
      ['Goal', 'End of goal', 'Undone turns', 'Your message'],
    );
    assert.equal(entries.at(-1).summary, 'Is that safe?');
  });

  it('puts the cursor on a hit of a search, whatever stands before it', async () => {
    const builder = rollout()
      .user('```\npasted needleOne\n```\nand then needleTwo')
      .command('make', `${'a line\r\n'.repeat(300)}@a1 needleThree`);
    const source = { sessionPath: builder.write() };
    for (const query of ['needleOne', 'needleTwo', 'needleThree']) {
      const [{ address, offset, matchAt }] = await recall(source, query, 1);
      const { target, ...place } = await locateEvent({ source, spot: { address, offset: offset + matchAt } });
      const { text, entries } = await readPart(place);
      const line = text.split('\n')[entries[target.index].line + target.position.line];
      assert.equal(line.slice(target.position.column), query);
    }
  });

  it("names a file that Claude Code edited from the session's folder", async () => {
    const { entries } = await open({ sessionPath: claudeLog().user('Go.').edit('src/a.ts', 'a', 'b').write() });
    assert.equal(entries[1].summary, 'Update src/a.ts');
  });

  it('names a command before the folder in which it ran', async () => {
    const builder = rollout().user('Test it.').tool('exec_command', { cmd: 'npm test', workdir: '/srv/other' }, 'ok');
    const { entries } = await open({ sessionPath: builder.write() });
    assert.equal(entries[1].summary, 'npm test (in /srv/other)');
  });

  it('finds a rollout that was archived and compressed', async () => {
    const sessionPath = session().writeToHome();
    const { entries } = await open({ sessionPath });
    const moved = path.join(process.env.CODEX_HOME, 'archived_sessions', `${path.basename(sessionPath)}.zst`);
    fs.mkdirSync(path.dirname(moved));
    fs.writeFileSync(moved, asZstd(fs.readFileSync(sessionPath)));
    fs.rmSync(sessionPath);

    const { place, text } = await open({ sessionPath }, entries[0].address);
    assert.deepEqual([place.logGone, place.source.packId], [false, undefined]);
    assert.match(text, /Mend the ledger/);
    assert.match(await showRawLine(entries[0].source), /archived_sessions.*\.zst[^]*"text": "Mend the ledger\."/);
  });

  it('falls back on the archive, and says so when there is none', async () => {
    const sessionPath = session().writeToHome();
    const pack = await packSession({ sessionPath });
    fs.rmSync(sessionPath);
    const { place, text, entries } = await open({ sessionPath });
    assert.deepEqual([place.logGone, place.source.packId], [true, pack.id]);
    const archive = fs.readFileSync(pack.transcriptPath, 'utf8');
    assert.equal(text, `# The archive of pack ${pack.id}. Secrets are masked.\n\n${archive}`);
    await assert.rejects(showRawLine(entries[0].source), /is gone/);
    await deletePack(pack.id);
    await assert.rejects(open({ sessionPath }), /is gone, and no pack holds its history/);
  });

  it('goes to the live session for what a pack does not have', async () => {
    const builder = session();
    const sessionPath = builder.writeToHome();
    const source = { packId: (await packSession({ sessionPath })).id, sessionPath };
    const { events } = await builder.user('And the tests.').read();
    builder.writeToHome();
    assert.equal((await open(source, events[0].address)).place.source.packId, source.packId);
    assert.match((await open(source, events.at(-1).address)).text, /And the tests/);
    await assert.rejects(open(source, 'a999'), /no event a999/);
  });

  it('comes in parts when it is long, each call with its output', async () => {
    const builder = rollout().user('Read them all.');
    for (let number = 0; number < 700; number++) builder.command(`cat ${number}.log`, `log ${number}`);
    const sessionPath = builder.write();
    const last = await open({ sessionPath });
    assert.deepEqual([last.place.part, last.partCount, last.entries[0].label], [2, 2, 'run']);
    const first = await open({ sessionPath }, 'a4');
    assert.equal(first.entries.length + last.entries.length, 1401);
  });

  it('opens and pins the right one of the events that share an address', async () => {
    const builder = claudeLog()
      .user('Review it.')
      .tool('Agent', { description: 'Review', prompt: 'Look.' }, 'Two faults.', { toolUseResult: { agentId: 'b1' } })
      .user('Mend them.')
      .attach({ type: 'file', filename: '/work/shop/a.ts', content: { file: { content: 'const a = 1;' } } });
    const source = { sessionPath: builder.write() };
    const opened = async (spot) => {
      const { target, ...place } = await locateEvent({ source, spot });
      return (await readPart(place)).entries[target.index].label;
    };
    const spots = [{ address: 'a3' }, { address: 'a4' }, { address: 'a5' }, { address: 'a5', label: 'tool' }];
    assert.deepEqual(await Promise.all(spots.map(opened)), ['subagent', 'user', 'out', 'tool']);
    for (const subject of spots) await pin({ source, subject });
    assert.deepEqual((await readPins(source)).map(({ label, text }) => `${label}: ${text}`).sort(), [
      'out: 1 const a = 1;',
      'subagent: Two faults.',
      'tool: Attached a.ts',
      'user: Mend them.',
    ]);
  });

  for (const [agent, builder] of Object.entries({ Codex: rollout, 'Claude Code': claudeLog })) {
    it(`warns of pins just when a restore of ${agent} would leave some out`, async () => {
      const source = { sessionPath: builder().user('Go.').answer('Gone.').write() };
      await writeRestoreSize('lean');
      const outcomes = new Set();
      for (let number = 0; number < 5; number++) {
        await pin({ source, subject: { note: `Rule ${number}: ${'keep the ledger whole. '.repeat(600)}` } });
        const { manifest } = await packSession({ ...source, budget: 'lean', reader: 'same-thread' });
        const leavesOut = /did not fit/.test(manifest.warnings.join());
        assert.equal((await warnOfPins(source)) !== null, leavesOut);
        outcomes.add(leavesOut);
      }
      assert.equal(outcomes.size, 2);
      assert.match(await warnOfPins(source), /a lean restore has room .* `packedin setup --restore`/);
      await writeRestoreSize('off');
      assert.equal(await warnOfPins(source), null);
    });
  }

  it('pins and unpins events and notes', async () => {
    const source = { sessionPath: session().write() };
    await pin({ source, subject: { address: 'a4' } });
    await pin({ source, subject: { note: 'Keep cents.' } });
    const pins = await readPins(source);
    assert.deepEqual(pins.map(({ text }) => text).sort(), ['Keep cents.', 'Mend the ledger.']);
    await unpin({ source, id: pins.find(({ address }) => address === 'a4').id });
    assert.deepEqual(
      (await readPins(source)).map(({ text }) => text),
      ['Keep cents.'],
    );
  });
});
