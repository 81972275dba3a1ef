import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findThread, listSessions } from '../../../../src/agents/shared/sessions/discover';
import { relocateLog, readStatus } from '../../../../src/agents/shared/sessions/log';
import { readSession } from '../../../../src/agents/shared/history/read';
import { useFreshHomes } from '../../../harness/isolate';
import { rollout } from '../../../harness/rollout-builder';

const REVERT_ID = '01a2ac62-0465-71d3-ab7d-45d21d0ae065';

/** A zstd frame that stores its content uncompressed, which the format allows. */
function zstdFrame(text) {
  const content = Buffer.from(text);
  const blockHeader = Buffer.alloc(3);
  blockHeader.writeUIntLE(content.length * 8 + 1, 0, 3);
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38]), blockHeader, content]);
}

function compress(file) {
  const text = fs.readFileSync(file, 'utf8');
  fs.writeFileSync(`${file}.zst`, Buffer.concat([zstdFrame(text.slice(0, 300)), zstdFrame(text.slice(300))]));
}

const ids = async (filter) => (await listSessions(filter)).map(({ threadId }) => threadId);

describe('finding sessions', () => {
  beforeEach(useFreshHomes);

  it("lists a folder's sessions newest first, without subagents, neighbours or files that are no rollout", async () => {
    const [older, newer] = [rollout({ cwd: '/w/app' }), rollout({ cwd: '/w/app/web' })];
    fs.utimesSync(older.writeToHome(undefined, '2026/01/13'), 1000, 1000);
    fs.writeFileSync(path.join(path.dirname(newer.writeToHome()), 'rollout-junk.jsonl'), 'junk\n');
    rollout({ cwd: '/w/app2' }).writeToHome();
    rollout({ cwd: '/w/app', meta: { source: { subagent: 'review' } } }).writeToHome();
    assert.deepEqual(await ids({ folders: ['/w/app'] }), [newer.threadId, older.threadId]);
    assert.equal((await ids({ includeSubagents: true })).length, 4);
  });

  it("ranks by the last record, whatever the files' times, also behind a long or half-written line", async () => {
    const endingAt = (timeMs) => rollout({ cwd: '/w/app', clock: () => timeMs }).user('Go.');
    const [copied, live, long] = [endingAt(1e12), endingAt(3e12), endingAt(2e12).say('word '.repeat(20_000))];
    fs.appendFileSync(live.writeToHome(), '{"timestamp":"1999-');
    for (const [index, session] of [long, copied].entries()) fs.utimesSync(session.writeToHome(), 4e9, 4e9 + index);
    assert.deepEqual(await ids({ folders: ['/w/app'] }), [live.threadId, long.threadId, copied.threadId]);
  });

  it('matches Windows folders whatever their case and separators', async () => {
    const session = rollout({ cwd: '\\\\?\\C:\\Work\\App' });
    session.writeToHome();
    assert.deepEqual(await ids({ folders: ['c:/work/app'] }), [session.threadId]);
  });

  it('lists a session whose first line is damaged', async () => {
    const session = rollout({ cwd: '/w' }).user('Hello');
    session.lines[0] = session.lines[0].slice(0, 40);
    session.writeToHome();
    assert.deepEqual(await ids({ folders: ['/w'] }), [session.threadId]);
  });

  it('lists a compressed session once, and finds it again when it is archived', async () => {
    const session = rollout().user('Hello').count(100_000).answer('Hi');
    const file = session.writeToHome();
    compress(file);
    assert.deepEqual(
      (await listSessions()).map((found) => found.path),
      [file],
    );
    const archived = path.join(process.env.CODEX_HOME, 'archived_sessions', `${path.basename(file)}.zst`);
    fs.mkdirSync(path.dirname(archived));
    fs.renameSync(`${file}.zst`, archived);
    fs.rmSync(file);
    assert.equal(await relocateLog(file), archived);
    assert.equal((await findThread(session.threadId)).archived, true);
    assert.equal((await readSession(archived)).events[0].text, 'Hello');
    assert.equal((await readStatus(archived)).percentLeft, 64);
    fs.truncateSync(archived, 700);
    await assert.rejects(readSession(archived), /not whole zstd data/);
  });

  it('follows a revert to its new file, and takes the count from before the undone turn', async () => {
    const first = rollout().user('Keep').answer('ok').count(50_000);
    const base = { thread_id: first.threadId, end_byte_offset: Buffer.byteLength(first.lines.join('\n')) + 1 };
    const original = first.user('Drop').answer('ok').count(90_000).writeToHome();
    const reverted = original.replace('.jsonl', `_${REVERT_ID}.jsonl`);
    fs.renameSync(rollout({ threadId: first.threadId, meta: { history_base: base } }).write(), reverted);
    assert.equal((await findThread(first.threadId)).path, reverted);
    assert.equal((await readStatus(reverted)).usedTokens, 50_000);
    assert.deepEqual(
      (await readSession(reverted)).events.map(({ text }) => text),
      ['Keep', 'ok', ''],
    );
    fs.rmSync(original);
    assert.match((await readSession(reverted)).problems[0], /earlier history is missing/);
  });
});

describe('the status of a session', () => {
  const statusOf = (builder) => readStatus(builder.write());

  it("gives the percentage that Codex's terminal gives", async () => {
    const percent = async (used, windowTokens) => (await statusOf(rollout({ windowTokens }).count(used))).percentLeft;
    assert.deepEqual(
      [
        await percent(200_000),
        await percent(15_000),
        await percent(100_000),
        await percent(300_000),
        await percent(14_900, 38_000),
      ],
      [24, 99, 64, 0, 89],
    );
    assert.equal((await statusOf(rollout().count(200_000))).tokensBeforeCompaction, 44_800);
  });

  it('is unknown with no count, a zero count, or a count from before a compaction', async () => {
    for (const builder of [
      rollout().user('Hi'),
      rollout().count(9).count(0),
      rollout().count(240_000).record('compacted', {}),
    ]) {
      const { usedTokens, percentLeft } = await statusOf(builder);
      assert.deepEqual([usedTokens, percentLeft], [null, null]);
    }
  });

  it('looks past an empty count and a huge last line', async () => {
    const builder = rollout().count(100_000).event('token_count', { info: null }).say('x'.repeat(3_000_000));
    assert.equal((await statusOf(builder)).usedTokens, 100_000);
  });
});
