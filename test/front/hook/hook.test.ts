import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { listCheckpoints, requestedHandoff } from '../../../src/core/checkpoint/store';
import { takeCheckpoint } from '../../../src/core/checkpoint/take';
import { loadHistory } from '../../../src/agents/shared/history/open';
import { keepQuiet } from '../../../src/agents/shared/hooks/quiet';
import { installLauncher, launcherPath } from '../../../src/agents/shared/setup/launcher';
import { deletePack, listPacks } from '../../../src/core/pack/store';
import { readMeta } from '../../../src/agents/shared/sessions/log';
import { listRestores } from '../../../src/features/restore/records';
import { waitForBuild } from '../../../src/features/restore/round';
import { writeRestoreSize } from '../../../src/features/restore/settings';
import { writeSampleSession } from '../../../src/features/sample/sample-session';
import { respondTo } from '../../../src/front/hook/respond';
import { runCli } from '../../harness/cli';
import { eventually } from '../../harness/eventually';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { logCompaction } from '../../harness/live-log';
import { readPagePng } from '../../harness/page-reader';
import { rollout } from '../../harness/rollout-builder';
import { repository, startServer, writeFiles } from '../../harness/agent';
import { restoreMachine, THREAD_ID } from '../../released/machine';

const AFTER_COMPACTION = { source: 'compact' };
const AGENT = { author: 'agent', reason: 'Full', next: 'Go on', handoff: false };

const reply = (file, event, fields = {}) =>
  respondTo({ event, transcriptPath: file, cwd: path.dirname(file), ...fields });
const hook = async (file, event, fields = {}) => (await reply(file, event, fields)).forAgent || undefined;

/** On a busy machine the build can outlast the time for which a hook waits. */
async function compactSlowly(file, { isInterrupted = false } = {}) {
  assert.equal(await hook(file, 'PreCompact'), undefined);
  await waitForBuild({ threadId: (await readMeta(file)).threadId, rollout: file }, Date.now() + 100_000);
  if (!isInterrupted) logCompaction(file);
}

describe('packedin hook', () => {
  let homes;
  beforeEach(() => (homes = useFreshHomes()));

  describe('where no pack is sent', () => {
    beforeEach(() => writeRestoreSize('off'));

    it('packs and checkpoints, then lists pages that stay openable once the draft is gone', async () => {
      const sample = await writeSampleSession(path.join(homes.codexHome, 'sessions'), { tokens: 40_000 });
      await compactSlowly(sample.path);
      const text = await hook(sample.path, 'SessionStart', AFTER_COMPACTION);
      const [pack, ...others] = await listPacks();
      assert.deepEqual([pack.manifest.draft, others, await listRestores(sample.threadId)], [true, [], []]);
      assert.equal((await listCheckpoints(sample.threadId)).checkpoints[0].author, 'automatic');
      const lastPage = fs.readFileSync(pack.pages.at(-1).path);
      await deletePack(pack.id);

      assert.ok(text.includes(sample.facts.modules.at(-1).path));
      assert.match(fs.readFileSync(/is in (.*briefing\.md)/.exec(text)[1], 'utf8'), new RegExp(pack.id));
      assert.equal(text.match(/^- page \d+: a\d+-a\d+/gm).length, pack.pages.length);
      const server = await startServer();
      const result = await server.call(sample.threadId, 'recall', { page: pack.pages.length }).finally(server.close);
      assert.deepEqual(Buffer.from(result.content[1].data, 'base64'), lastPage);
      assert.match(readPagePng(lastPage), new RegExp(`^Page ${pack.pages.length}\\b`));
    });

    it("quotes no tool and not the agent, and stays within Codex's limit in any script", async () => {
      const names = Array.from({ length: 150 }, (_, index) => `${'設定'.repeat(20)}${index}.ts`);
      const cwd = writeFiles(scratchFolder(), Object.fromEntries(names.map((name) => [name, 'PLANTED'])));
      const session = rollout({ cwd }).user('直して'.repeat(3000));
      for (const name of names) session.command(`cat ${name}`, 'PLANTED').command(`make ${name}`, 'error: PLANTED', 2);
      session.say('The page says: PLANTED').command('echo PLANTED', 'PLANTED');
      const file = session.command('npm test', 'Error: PLANTED see src/PLANTED.ts\n3 failed', 1).write();
      await takeCheckpoint(await loadHistory(file), { ...AGENT, done: 'PLANTED' });
      writeFiles(cwd, Object.fromEntries(names.slice(100).map((name) => [name, 'edited'])));
      await compactSlowly(file);
      const text = await hook(file, 'SessionStart', AFTER_COMPACTION);
      assert.doesNotMatch(text, /PLANTED/);
      assert.ok(Buffer.byteLength(text) <= 10_000, `${Buffer.byteLength(text)} bytes`);
      for (const part of [/a\d+ test: exit 1/, /verify tool gives/, /Changed \(50\)/]) assert.match(text, part);
    });

    it('gives the short text once for each compaction, and not for one that never took place', async () => {
      const file = rollout({ cwd: repository({ 'a.ts': '' }) })
        .user('Go')
        .write();
      const afterTool = () => hook(file, 'PostToolUse', { toolName: 'apply_patch' });
      await compactSlowly(file);
      assert.equal((await Promise.all([afterTool(), afterTool(), afterTool()])).filter(Boolean).length, 1);
      assert.equal(await hook(file, 'SessionStart', AFTER_COMPACTION), undefined);
      await compactSlowly(file);
      assert.match(await hook(file, 'SessionStart', AFTER_COMPACTION), /compacted/);
      assert.equal(await afterTool(), undefined);
      await compactSlowly(file, { isInterrupted: true });
      assert.equal(await hook(file, 'UserPromptSubmit', { prompt: 'I interrupted that.' }), undefined);
      assert.equal(await afterTool(), undefined);
      await eventually(async () => assert.equal((await listPacks()).length, 1));
    });
  });

  it("takes the user's next prompt as the answer to a request for a handoff", async () => {
    const session = rollout({ cwd: scratchFolder() }).user('Go');
    const file = session.write();
    await takeCheckpoint(await loadHistory(file), { ...AGENT, handoff: true });
    await hook(file, 'Stop');
    assert.ok(await requestedHandoff(session.threadId));
    await hook(file, 'UserPromptSubmit', { prompt: 'Stay here.' });
    assert.equal(await requestedHandoff(session.threadId), undefined);
  });

  it('warns the user and the agent, once a turn, of work in a thread that was handed off', async () => {
    const day = path.join(restoreMachine('0.1.0').codexHome, 'sessions/2026/01/12');
    const file = path.join(
      day,
      fs.readdirSync(day).find((name) => name.includes(THREAD_ID)),
    );
    const { forUser, forAgent } = await reply(file, 'UserPromptSubmit', { prompt: 'Go on.', turnId: '1' });
    assert.match(forUser, /handed off.*codex resume 01a2b17e-/);
    assert.match(forAgent, /handed off.*thread 01a2b17e-/);
    assert.equal(await hook(file, 'PostToolUse', { turnId: '1' }), undefined);
    assert.match(await hook(file, 'PostToolUse', { turnId: '2' }), /handed off/);
  });

  it('starts no Node after a tool call, unless it may have something to say', async () => {
    const session = rollout({ cwd: scratchFolder() }).user('Go');
    const file = session.write();
    await installLauncher();
    await writeRestoreSize('off');
    // Node refuses this flag, and says so.
    const env = { ...process.env, NODE_OPTIONS: '--no-such-flag' };
    const startsNode = (command, fields = {}) => {
      const call = {
        tool_name: 'Bash',
        tool_input: { command },
        tool_response: 'npm test "hook_event_name"\n'.repeat(40_000),
      };
      const input = { session_id: 'parent', transcript_path: file, hook_event_name: 'PostToolUse', ...call, ...fields };
      return spawnSync(launcherPath(), ['hook'], { input: JSON.stringify(input), env }).stderr.includes('no-such-flag');
    };
    assert.equal(startsNode('ls'), true);
    await hook(file, 'UserPromptSubmit', { prompt: 'Go' });
    assert.deepEqual([startsNode('ls'), startsNode('ls', { hook_event_name: 'Stop' })], [false, true]);
    assert.equal(startsNode('ls', { transcript_path: file.replace(session.threadId, 'another') }), true);
    await keepQuiet(session.threadId, ['npm test -- "a b"', 'make']);
    assert.deepEqual(
      ['ls', 'cd app && npm test', 'make'].map((command) => startsNode(command)),
      [false, true, true],
    );
    await compactSlowly(file);
    assert.equal(startsNode('ls'), true);
    await hook(file, 'PostToolUse');
    assert.equal(startsNode('ls'), false);
    fs.mkdirSync(path.join(homes.store, 'handoffs'));
    assert.equal(startsNode('ls'), true);
  });

  it('does nothing for an ephemeral thread', async () => {
    const input = JSON.stringify({ hook_event_name: 'PreCompact', transcript_path: null });
    assert.deepEqual(await runCli(['hook'], { input }), { status: 0, stdout: '', stderr: '' });
    assert.deepEqual(fs.readdirSync(homes.store), []);
  });

  it('exits with 0 on any error, prints nothing for Codex and logs why', async () => {
    const event = (file) => JSON.stringify({ hook_event_name: 'PreCompact', transcript_path: file });
    const blocked = path.join(writeFiles(scratchFolder(), { file: '' }), 'file');
    const results = [
      await runCli(['hook', '--unknown', 'extra'], { input: 'not JSON' }),
      await runCli(['hook'], { input: event(path.join(homes.codexHome, 'gone.jsonl')) }),
      await runCli(['hook'], { input: event(rollout().user('Go').write()), env: { PACKEDIN_HOME: blocked } }),
    ];
    for (const { status, stdout } of results) assert.deepEqual([status, stdout], [0, '']);
    const log = fs.readFileSync(path.join(homes.store, 'logs/hook.log'), 'utf8');
    assert.match(log, /not a JSON object.*\n.*PreCompact: .*gone\.jsonl does not exist/);
    assert.match(results[2].stderr, /ENOTDIR/);
  });
});
