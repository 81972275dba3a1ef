import assert from 'node:assert/strict';
import { loadHistory } from '../../../src/agents/shared/history/open';
import { readSession } from '../../../src/agents/shared/history/read';
import { buildPack } from '../../../src/core/pack/build';
import { deletePack } from '../../../src/core/pack/store';
import { viewWorth, worthLines } from '../../../src/features/follow-up/describe';
import { followSession, surveyCompactions } from '../../../src/features/follow-up/follow';
import { followCompaction } from '../../../src/features/follow-up/measure';
import { MAPS_IN_A_ROW, needsMap } from '../../../src/features/follow-up/steer';
import { readWorth } from '../../../src/features/follow-up/worth';
import { describeContext } from '../../../src/features/gallery/context';
import { buildReport } from '../../../src/features/report/report';
import { reportText, viewReport } from '../../../src/features/report/sections';
import { saveRestore } from '../../../src/features/restore/records';
import { claudeLog } from '../../harness/claude-log-builder';
import { runCli } from '../../harness/cli';
import { useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';

const PACK_TEXT = '[PackedIn restore] Read this.\nPack id: 1f';
const letters = (number) => [...String(number + 100)].map((digit) => 'abcdefghij'[digit]).join('');
/** 100 lines, of 35 characters with their ends, are 1,000 tokens. */
const source = (name) =>
  Array.from({ length: 100 }, (_, line) => `export const ${name}_${letters(line)} = compute`.padEnd(33, '_') + ';');
const [tax, fee, tip] = ['tax', 'fee', 'tip'].map(source);

/** The same steps in each agent's own records. */
const AGENTS = {
  Codex: () => {
    const log = rollout().user('Fix the tax');
    const patch = (file, line) => `*** Update File: ${file}\n@@\n-${line}\n+${line} // mended since`;
    return Object.assign(log, {
      show: (file, lines) => log.command(`cat ${file}`, lines.join('\n')),
      change: (file, line) => log.patch(patch(file, line)),
      miss: (file, line) => log.patch(patch(file, line), 'apply_patch verification failed: Failed to find'),
      restore: () => log.tool('mcp__packedin__restore', {}, PACK_TEXT),
    });
  },
  'Claude Code': () => {
    const log = claudeLog().user('Fix the tax');
    const input = (file, line) => ({ file_path: `/work/shop/${file}`, old_string: line, new_string: '' });
    return Object.assign(log, {
      show: (file, lines) => log.readFile(file, lines.join('\n')),
      change: (file, line) => log.edit(file, line, `${line} // mended since`),
      miss: (file, line) => log.tool('Edit', input(file, line), 'String to replace not found', { isError: true }),
      restore: () => log.tool('mcp__packedin__restore', {}, PACK_TEXT),
    });
  },
};

for (const [agent, start] of Object.entries(AGENTS)) {
  describe(`the follow-up of a restore in ${agent}`, () => {
    beforeEach(useFreshHomes);

    it('tells edits from the pack, and what was read again with and without need', async () => {
      const log = start();
      log.show('tax.ts', tax).show('fee.ts', fee).compact('So far.').restore();
      log.change('tax.ts', tax[0]).change('fee.ts', fee[0]).miss('tax.ts', tax[1]);
      log.show('tax.ts', tax).show('tax.ts', tax).show('fee.ts', fee.slice(0, 50)).show('tip.ts', tip);
      log.change('tax.ts', tax[2]).compact('Later.').show('fee.ts', fee);
      const session = await log.read();
      const position = session.events.findIndex(({ kind }) => kind === 'compaction');
      const sent = { tokens: 900, text: tax.join('\n'), fileCharacters: 0, isMap: false };
      const { isOver, edits, failedEdits, readAgain, restore } = followCompaction(session, position, sent);
      assert.deepEqual([isOver, edits, failedEdits, restore.editsFromPack, restore.requests], [true, 4, 1, 1, 8]);
      // Claude Code adds line numbers, and its models count more tokens.
      const [least, most] = agent === 'Codex' ? [995, 1005] : [1750, 1800];
      assert.ok(restore.heldAgain > least && restore.heldAgain < most, String(restore.heldAgain));
      assert.equal((readAgain / restore.heldAgain).toFixed(1), '1.5');
    });

    it('stands beside compactions that had none, and outlives its pack', async () => {
      start().show('tax.ts', tax).compact('So far.').show('tax.ts', tax).writeToHome();
      const log = start().show('tax.ts', tax).change('tax.ts', tax[9]);
      const pack = await buildPack(await loadHistory(log.writeToHome()), { budget: 20_000 });
      const file = log.compact('So far.').restore().change('tax.ts', tax[0]).writeToHome();
      const { meta, events } = await readSession(file);
      const compactionAddress = events.find(({ kind }) => kind === 'compaction').address;
      assert.deepEqual(await followSession(await readSession(file)), [], 'a pack with no record is on neither side');

      const restore = { threadId: meta.threadId, time: '2026-01-12T09:00:00Z', outcome: 'verified' as const };
      const record = { ...restore, compactionAddress, packId: pack.id, tokens: 1234, pages: 1 };
      await saveRestore(record);
      await surveyCompactions(meta.agent);
      const text = worthLines(viewWorth(await readWorth(record, meta.agent, file))).join('\n');
      assert.match(
        text,
        /^So far the restore has added about 1,200 tokens to each of 1 request\.\nOf 1 edit, 1 came straight/,
      );
      assert.match(text, /After 1 compaction with no restore, it read again about 1,\d00 tokens/);
      assert.match(text, /This restore, so far +█+ ~1,200\nNo restore, mean of 1 +░+ ~1,\d00/);

      assert.match((await runCli(['status', file])).stdout, /\nSince then {4}So far the restore has added about 1,200/);

      assert.match((await describeContext({ packId: pack.id })).worth.sentence, /Of 1 edit, 1 came straight/);

      const report = await buildReport({ handoffs: [] });
      assert.equal(report.restores.cached + report.restores.uncached, 1234);
      assert.match(reportText(viewReport(report)), new RegExp(`What followed restores in ${agent}\n  1 restore added`));
      await deletePack(pack.id);
      assert.equal((await readWorth(record, meta.agent, file)).followUp.restore.editsFromPack, 1);
    });
  });
}

describe('the map in place of the files', () => {
  const followUp = (restore) => ({
    ...{ address: 'a1', isOver: true, requests: 50, edits: 8, failedEdits: 0, readAgain: 9000 },
    restore: {
      tokens: 1,
      requests: 50,
      editsFromPack: 0,
      heldAgain: 6000,
      fileTokens: 10_000,
      isMap: false,
      ...restore,
    },
  });
  const idle = (count) => Array.from({ length: count }, () => followUp({}));
  const maps = (count) => Array.from({ length: count }, () => followUp({ isMap: true }));

  it('comes after three restores in a row whose files were read again and not worked from', () => {
    assert.deepEqual([needsMap(idle(2)), needsMap(idle(3))], [false, true]);
    for (const used of [{ heldAgain: 500 }, { editsFromPack: 5 }])
      assert.equal(needsMap([...idle(3), followUp(used), ...idle(2)]), false);
  });

  it('gives the files another try, and keeps them if they are used', () => {
    const tried = [...idle(3), ...maps(MAPS_IN_A_ROW)];
    assert.deepEqual([needsMap(tried.slice(0, -1)), needsMap(tried)], [true, false]);
    assert.deepEqual(
      [needsMap([...tried, ...idle(1)]), needsMap([...tried, followUp({ heldAgain: 0 })])],
      [true, false],
    );
  });
});
