import assert from 'node:assert/strict';
import fs from 'node:fs';
import { readPackEvents } from '../../../src/agents/shared/history/pack-events';
import { openPack } from '../../../src/core/pack/store';
import { readRawLine } from '../../../src/agents/shared/lines';
import { growSession, handOff, RULE, startScene } from './scene';

describe('a chain of five real handoffs', () => {
  let codex;
  const links = [];

  before(async function () {
    this.timeout(300_000);
    codex = await startScene();
    let thread = await growSession(codex);
    for (let number = 1; number <= 5; number++) {
      const replies = [
        { command: `echo "invoice_total: $((${number} * 100)).10"` },
        { text: `Billed.`, usedTokens: 200_000 },
      ];
      await thread.turn(`Bill customer ${number}.`, replies);
      await thread.close();
      const { record } = await handOff(thread.path, { budget: 12_000, summary: true });
      links.push({ record, pack: await openPack(record.packId), request: codex.standIn.requests.at(-1) });
      thread = await codex.resumeThread(record.thread.id);
    }
  });
  after(() => codex.stop());

  it("keeps the first rule, the latest request and then the others in order, and none of our own prompts as the user's", () => {
    const message = links[4].request.userTexts.find((text) => text.startsWith('<packedin-handoff'));
    assert.ok(message.includes(RULE));
    assert.deepEqual(
      message.match(/Bill customer \d/g),
      [5, 1, 2, 3, 4].map((number) => `Bill customer ${number}`),
    );
    assert.doesNotMatch(message, /\[PackedIn\]|Ready/);
    assert.equal(message.split('PackedIn moved this task').length, 2);
  });

  it('adds a total up across all the threads', () => {
    assert.match(links[4].request.toolOutputs.join(''), /invoice_total.*1,?500\.50/);
  });

  it('leads every address back to the same line', async () => {
    const [first, last] = await Promise.all([links[0], links[4]].map(({ pack }) => readPackEvents(pack)));
    assert.deepEqual(last.slice(0, first.length), first);
    for (const { source, text } of last.filter(({ kind }) => kind === 'user')) {
      assert.ok((await readRawLine(source.path, source.line)).includes(text));
    }
  });

  it('piles up neither pages nor tokens', () => {
    for (const { pack, request } of links) {
      assert.deepEqual(
        request.images,
        pack.pages.map(({ path }) => fs.readFileSync(path)),
      );
      assert.ok(request.estimatedTokens < links[0].request.estimatedTokens * 1.1);
    }
  });
});
