import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { listPacks } from '../../../src/core/pack/store';
import { writeRestoreSize } from '../../../src/features/restore/settings';
import { startCodex } from '../../harness/codex';
import { awaitTools, connectAndTrust } from '../../harness/connect';
import { eventually } from '../../harness/eventually';
import { readPagePng } from '../../harness/page-reader';
import { repository, writeFiles } from '../../harness/agent';

const SMALL_WINDOW = { model_context_window: 60_000 };
const OVER_THE_LINE = 56_000;
const FILES = { 'kept.ts': 'kept\n', 'moved.ts': 'before\n' };
const MODES = { 'code mode': 'gpt-5.6-sol', 'direct calls': 'gpt-5.5' };

const tool = (name, input = {}) => ({ tool: { name, namespace: 'mcp__packedin', arguments: input } });

function hookTexts(request) {
  const parts = request.body.input.filter(({ role }) => role === 'developer').flatMap(({ content }) => content ?? []);
  return parts.map(({ text }) => text).filter((text) => text?.includes('Codex has just compacted'));
}

/** Outputs with a hash on every line, more than a pack holds. */
function writeLogs(project) {
  const logs = Array.from({ length: 4 }, (_, log) => {
    const lines = Array.from(
      { length: 500 },
      (_, line) => `step ${log}.${line} built ${randomBytes(10).toString('hex')}`,
    );
    writeFiles(project, { [`${log}.log`]: lines.join('\n') });
    return lines;
  });
  return { lines: logs.flat(), commands: logs.map((_, log) => ({ command: `sort ${log}.log` })) };
}

for (const version of ['new', 'old']) {
  for (const [mode, model] of Object.entries(MODES)) {
    describe(`the ${version} Codex, with ${mode} and restores off`, () => {
      let codex;
      const start = () => codex.startThread({ model, approvalPolicy: 'on-request' }).then(awaitTools);
      const lastRequest = () => codex.standIn.requests.at(-1);
      before(async () => {
        codex = await startCodex({ version, remoteCompaction: true, config: SMALL_WINDOW, project: repository(FILES) });
        await connectAndTrust(codex);
        await writeRestoreSize('off');
      });
      beforeEach(() => codex.standIn.reset());
      afterEach(() => assert.ok(!fs.existsSync(path.join(codex.store, 'logs/hook.log')), 'A hook failed.'));
      after(() => codex.stop());

      it('checkpoints, is compacted in mid-turn, and is told the one file that changed in between', async () => {
        const thread = await start();
        codex.standIn.handle((request) => {
          if (request.toolOutputs.at(-1)?.includes('Checkpoint saved'))
            writeFiles(codex.project, { 'moved.ts': 'after' });
        });
        await thread.turn('Port both files.', [
          { command: 'cat kept.ts moved.ts' },
          tool('checkpoint', { reason: 'The port is a big phase', next: 'Port kept.ts' }),
          { command: 'true', usedTokens: OVER_THE_LINE },
          { command: 'true' },
          { text: 'Ported.' },
        ]);
        const { requests } = codex.standIn;
        const afterCompaction = requests.slice(requests.findIndex(({ kind }) => kind === 'remote-compaction') + 1);
        const delivered = afterCompaction.map((request) => hookTexts(request).length);
        assert.deepEqual(delivered, version === 'new' ? [1, 1] : [0, 1]);
        const [text] = hookTexts(lastRequest());
        assert.match(text, /^- Changed \(1\): moved\.ts\n- Unchanged \(1\): kept\.ts$/m);
        assert.match(text, /^- moved\.ts: read at a\d+$/m);
        await thread.turn('And now?');
        assert.equal(hookTexts(lastRequest()).length, 1);

        const neighbour = await start();
        await neighbour.turn('Another task.', [tool('verify'), tool('recall', { query: 'Port both' })]);
        assert.match(lastRequest().toolOutputs.join('\n'), /no checkpoint[^]*Nothing in this history/);
      });

      it('recalls a hash that was on no page, and opens a page with its pixels intact', async () => {
        const { lines, commands } = writeLogs(codex.project);
        const thread = await start();
        await thread.turn('Read the logs.', [...commands, { command: 'true', usedTokens: OVER_THE_LINE }]);
        // The pack is built in the background, and Codex 0.144 has no hook that waits for it in this turn.
        const pack = await eventually(async () => {
          const built = (await listPacks()).find(({ manifest }) => manifest.threadId === thread.id);
          assert.ok(built, 'The compaction has a pack.');
          return built;
        });
        const shown = [pack.handoffPath, ...pack.pages.map(({ textPath }) => textPath)]
          .map((file) => fs.readFileSync(file, 'utf8'))
          .join('\n');
        const [label, hash] = lines.find((line) => !shown.includes(line.slice(-20))).split(' built ');

        const openPage = tool('recall', { page: 1 });
        codex.standIn.reset();
        await thread.turn(`What did ${label} build?`, [tool('recall', { query: `${label} built` }), openPage]);
        const [beforeRecall, afterRecall, afterPage] = codex.standIn.requests;
        assert.ok(!beforeRecall.text.includes(hash));
        assert.ok(afterRecall.toolOutputs.at(-1).includes(`${label} built ${hash}`));
        assert.match(hookTexts(beforeRecall)[0], /^- page 1: /m);
        assert.deepEqual(afterPage.images, [fs.readFileSync(pack.pages[0].path)]);
        assert.match(readPagePng(afterPage.images[0]), /^Page 1\./);
      });
    });
  }
}
