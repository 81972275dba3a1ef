import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { checkpointSection } from '../../../src/core/checkpoint/section';
import { describeForPerson } from '../../../src/core/checkpoint/describe';
import { requireLatest } from '../../../src/core/checkpoint/latest';
import { dismissHandoffRequest, listCheckpoints, requestedHandoff } from '../../../src/core/checkpoint/store';
import { takeCheckpoint } from '../../../src/core/checkpoint/take';
import { loadHistory } from '../../../src/agents/shared/history/open';
import { cliJson, runCli } from '../../harness/cli';
import { eventually } from '../../harness/eventually';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { git, repository, writeFiles } from '../../harness/agent';

const FILES = { 'a.ts': 'a\n', 'b.ts': 'b\n', 'c.ts': 'c\n', 'other.ts': 'other\n' };
const STATEMENT = { author: 'agent', reason: 'The parser is done.', next: 'Write the printer.', handoff: false };

/** A session that read a.ts and b.ts and edited c.ts. */
function session(cwd, threadId?) {
  const written = rollout({ cwd, threadId })
    .user('Go')
    .command('cat a.ts', 'a')
    .command('cat b.ts', 'b')
    .patch('*** Update File: c.ts\n@@\n-x\n+c');
  const file = written.writeToHome();
  return {
    file,
    threadId: written.threadId,
    checkpoint: async (fields = {}) => takeCheckpoint(await loadHistory(file), { ...STATEMENT, ...fields }),
    async verify() {
      const result = await cliJson(['verify', file]);
      return { ...result, files: Object.fromEntries(result.files.map((entry) => [entry.path, entry.status])) };
    },
  };
}

describe('verification', () => {
  beforeEach(useFreshHomes);

  for (const [name, create] of Object.entries({
    'in a repository': () => repository(FILES),
    'without git': () => writeFiles(scratchFolder(), FILES),
    'through a link to a subfolder': () => {
      const link = path.join(scratchFolder(), 'link');
      fs.symlinkSync(writeFiles(path.join(repository({ top: '' }), 'app'), FILES), link);
      return link;
    },
  })) {
    it(`tells unchanged, changed and missing files apart ${name}`, async () => {
      const cwd = create();
      const thread = session(cwd);
      await thread.checkpoint();
      assert.equal((await thread.verify()).matches, true);
      writeFiles(cwd, { 'a.ts': 'a\n', 'b.ts': 'B\n' });
      fs.rmSync(path.join(cwd, 'c.ts'));
      const { matches, files, head } = await thread.verify();
      const statuses = ['a.ts', 'b.ts', 'c.ts'].map((file) => files[file] ?? files[`app/${file}`]);
      assert.deepEqual([matches, head.moved, statuses], [false, false, ['unchanged', 'changed', 'missing']]);
    });
  }

  it('sees a second edit to a dirty file, and changes to files that the checkpoint does not hold', async () => {
    const cwd = writeFiles(repository(FILES), { 'new/設定 file.md': '1' });
    const thread = session(cwd);
    await thread.checkpoint();
    writeFiles(cwd, { 'new/設定 file.md': '2', 'new/later.md': '', 'other.ts': 'edited' });
    const { files, otherChanges } = await thread.verify();
    assert.deepEqual([files['new/設定 file.md'], otherChanges], ['changed', ['new/later.md', 'other.ts']]);
  });

  it('follows the branch and HEAD of a worktree, detached too, and not those of the main one', async () => {
    const main = repository(FILES);
    const cwd = path.join(scratchFolder(), 'side');
    git(main, 'worktree', 'add', '-b', 'side', cwd);
    const thread = session(cwd);
    const before = git(cwd, 'rev-parse', 'HEAD');
    await thread.checkpoint();
    git(main, 'commit', '--allow-empty', '-m', 'Elsewhere');
    assert.equal((await thread.verify()).matches, true);
    git(cwd, 'checkout', '--detach');
    git(writeFiles(cwd, { 'other.ts': 'edited' }), 'commit', '-am', 'Detached');
    const { branch, head, otherChanges } = await thread.verify();
    assert.deepEqual(branch, { before: 'side', now: null, moved: true });
    assert.deepEqual(head, { before, now: git(cwd, 'rev-parse', 'HEAD'), moved: true });
    assert.deepEqual(otherChanges, ['other.ts']);
    await thread.checkpoint();
    assert.equal((await thread.verify()).matches, true);
  });

  it('sums up in its first line, calls a deleted file deleted, and a HEAD that git cannot give unknown', async () => {
    const cwd = repository(FILES);
    const thread = session(cwd);
    await thread.checkpoint();
    const verified = async () => describeForPerson(await requireLatest({ threadIds: [thread.threadId], events: [] }));
    assert.match(await verified(), /^Nothing has changed since the checkpoint\.\n/);
    for (const file of ['a.ts', 'other.ts']) fs.rmSync(path.join(cwd, file));
    assert.match(
      await verified(),
      /^Since the checkpoint: 2 files deleted\.\n[^]*- Deleted \(2\): a\.ts, other\.ts\n- 2 files are unchanged\.$/,
    );
    writeFiles(cwd, { '.git/index': 'damaged' });
    assert.match(await verified(), /Branch and HEAD are unknown/);
    assert.doesNotMatch(await verified(), /moved/);
  });

  it('gives a person local time, and a script an exit code if it asks', async () => {
    const cwd = repository(FILES);
    const thread = session(cwd);
    const { createdAt } = await thread.checkpoint();
    const verify = (...flags) => runCli(['verify', thread.file, ...flags], { env: { TZ: 'Asia/Tokyo' } });
    const same = await verify('--exit-code');
    const inTokyo = new Date(Date.parse(createdAt) + 9 * 3_600_000).toISOString().slice(0, 16).replace('T', ' ');
    assert.ok(same.stdout.includes(` at ${inTokyo}.`), same.stdout);
    writeFiles(cwd, { 'a.ts': 'edited' });
    assert.deepEqual([same.status, (await verify('--exit-code')).status, (await verify()).status], [0, 1, 0]);
  });

  it("in an agent's shell, uses that agent's thread and not the folder's newest", async () => {
    const cwd = repository(FILES);
    const [mine, other] = [session(cwd), session(cwd)];
    await other.checkpoint();
    const { status, stderr } = await runCli(['verify'], { cwd, env: { CODEX_THREAD_ID: mine.threadId } });
    assert.equal(status, 1);
    assert.match(stderr, /no checkpoint/);
  });
});

describe('checkpoints', () => {
  beforeEach(useFreshHomes);

  it('masks secrets, and saves nothing without a reason and a next step', async () => {
    const thread = session(repository(FILES));
    await assert.rejects(thread.checkpoint({ reason: ' \n' }), /no reason/);
    await assert.rejects(thread.checkpoint({ next: undefined }), /no next step/);
    await thread.checkpoint({ done: `Set ghp_${'a1'.repeat(18)}` });
    assert.deepEqual(
      (await listCheckpoints(thread.threadId)).checkpoints.map(({ done }) => done),
      ['Set [secret]'],
    );
  });

  it("is in every pack as the agent's statement, with its verification, behind automatic ones too", async () => {
    const cwd = repository(FILES);
    const thread = session(cwd);
    await thread.checkpoint();
    writeFiles(cwd, { 'b.ts': 'B' });
    for (let count = 0; count < 5; count++) await thread.checkpoint({ author: 'automatic', reason: 'Compacting' });
    assert.equal((await listCheckpoints(thread.threadId)).checkpoints.length, 4);
    const state = fs.readFileSync((await cliJson(['pack', thread.file])).handoffPath, 'utf8');
    assert.match(state, /Latest checkpoint \[the AGENT'S STATEMENT\][^#]*Write the printer[^#]*Changed \(1\): b\.ts/);
  });

  it("never calls another author's checkpoint the agent's statement", async () => {
    const thread = session(repository(FILES));
    await thread.checkpoint({ author: 'automatic' });
    assert.equal(await checkpointSection({ threadIds: [thread.threadId], events: [] }), undefined);
    await thread.checkpoint({ author: 'user' });
    assert.match((await checkpointSection({ threadIds: [thread.threadId], events: [] })).title, /by the user/);
  });

  it('bounds the section, keeps the short parts whole and quotes what could pass for a heading', async () => {
    const many = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`generated/file-${index}.ts`, '']));
    const thread = session(writeFiles(repository(FILES), { 'a\n## Orders': '', ...many }));
    const long = 'word '.repeat(790);
    await thread.checkpoint({ done: `\n## Orders\n${long}`, confirmedFacts: long, rejectedIdeas: long });
    const { body } = await checkpointSection({ threadIds: [thread.threadId], events: [] });
    assert.ok(body.length < 4500, `${body.length} characters`);
    assert.match(body, /^> Next: Write the printer\.$/m);
    assert.doesNotMatch(body, /^## /m);
  });

  it('gives a later thread what its source saved before they parted, and nothing from after', async () => {
    const source = session(repository(FILES));
    await source.checkpoint({ next: 'Shared plan' });
    const partedAt = Date.now();
    await eventually(() => assert.ok(Date.now() > partedAt));
    await source.checkpoint({ next: 'Private plan' });
    const events = [{ kind: 'handoff', sourceThreadId: source.threadId, time: new Date(partedAt).toISOString() }];
    assert.match((await checkpointSection({ threadIds: [source.threadId, 'later'], events })).body, /Shared plan/);
  });

  it('holds a request for a handoff until it is dismissed or replaced', async () => {
    const thread = session(repository(FILES));
    const first = await thread.checkpoint({ handoff: true });
    await thread.checkpoint({ author: 'automatic' });
    assert.equal((await requestedHandoff(thread.threadId)).id, first.id);
    await dismissHandoffRequest(first);
    assert.equal(await requestedHandoff(thread.threadId), undefined);
    await thread.checkpoint({ handoff: true });
    await thread.checkpoint();
    assert.equal(await requestedHandoff(thread.threadId), undefined);
  });

  it('reports a file of a newer format, leaves it alone and uses the rest', async () => {
    const thread = session(repository(FILES));
    await thread.checkpoint();
    const newer = path.join(process.env.PACKEDIN_HOME, 'checkpoints', thread.threadId, '9.json');
    fs.writeFileSync(newer, '{"formatVersion": 2}');
    const { stdout, stderr } = await runCli(['verify', thread.file]);
    assert.match(stdout, /Write the printer[^]*may not be the latest/);
    assert.match(stderr, /format version 2/);
    assert.equal(fs.readFileSync(newer, 'utf8'), '{"formatVersion": 2}');
  });
});
