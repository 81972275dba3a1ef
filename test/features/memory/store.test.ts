import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { locateProject } from '../../../src/features/memory/project';
import { addAgentRecord, addUserRecord, editRecord } from '../../../src/features/memory/remember';
import { forgetRecords, readMemory, recordFile } from '../../../src/features/memory/store';
import { scratchFolder } from '../../harness/isolate';
import { freshProject, git, makeRepository, recordsOf } from './fixtures';

describe('memory: the record store', () => {
  let cwd, project;
  beforeEach(async () => {
    cwd = freshProject();
    project = await locateProject(cwd);
  });

  it('is shared by worktrees, folders and links of one repository, and by nothing else', async () => {
    const worktree = path.join(scratchFolder(), 'feature');
    const link = path.join(scratchFolder(), 'link');
    git(cwd, 'worktree', 'add', '--quiet', worktree);
    fs.symlinkSync(cwd, link, 'junction');
    const namesake = makeRepository(path.join(scratchFolder(), path.basename(cwd)));
    const { id } = await addUserRecord(path.join(worktree, 'src'), { kind: 'rule', text: 'Keep src/tax.js pure.' });
    // An empty marker is no repository of its own.
    fs.mkdirSync(path.join(cwd, 'test', '.git'));
    for (const folder of [cwd, link, path.join(cwd, 'test')]) {
      const [record] = await recordsOf(folder);
      assert.deepEqual([record.id, record.files[0].path], [id, 'src/tax.js']);
    }
    assert.deepEqual(await recordsOf(namesake), []);
  });

  it('loses no acknowledged write among 8 writers, 3 of which are killed', async () => {
    const rounds = 25;
    const run = async (name, killAfter) => {
      const args = ['--require', require.resolve('tsx/cjs'), path.join(__dirname, 'writer.ts'), name, String(rounds)];
      const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'pipe', 'inherit'] });
      const closed = once(child, 'close');
      const ids = [];
      for await (const id of readline.createInterface(child.stdout)) {
        if (ids.push(id) === killAfter) child.kill('SIGKILL');
      }
      await closed;
      return { name, ids, killAfter };
    };
    const writers = await Promise.all([2, 5, 9, 0, 0, 0, 0, 0].map((killAfter, index) => run(`w${index}`, killAfter)));

    const { records, problems } = await readMemory(project);
    const { occurrences } = records.find(({ id }) => id === 'shared').failure;
    assert.deepEqual(problems, []);
    for (const { name, ids, killAfter } of writers) {
      assert.ok(ids.length >= (killAfter || rounds), `${name} stopped early`);
      assert.ok(occurrences[name] >= ids.length, `an update by ${name} was lost`);
      for (const id of ids)
        assert.ok(
          records.some((record) => record.id === id),
          `${id} was lost`,
        );
    }
  });

  it('takes over the lock that a killed writer left', async () => {
    const { id } = await addUserRecord(cwd, { kind: 'decision', text: 'Use queues.' });
    const lock = `${recordFile(project, id)}.lock`;
    fs.mkdirSync(lock);
    fs.utimesSync(lock, 1, 1);
    assert.equal((await editRecord(project, id, { text: 'Use one queue.' })).text, 'Use one queue.');
  });

  const damages = {
    'cut short': [(text) => text.slice(0, 40), /not valid JSON/],
    'of an unknown kind': [(text) => text.replace('"rule"', '"law"'), /damaged.*kind/],
    'a rule that was only observed': [(text) => text.replace('"user"', '"observed"'), /only the user/],
    'of a newer format': [(text) => text.replace('"formatVersion": 3', '"formatVersion": 4'), /Update PackedIn/],
  };
  for (const [name, [damage, message]] of Object.entries(damages)) {
    it(`reports and keeps a file that is ${name}`, async () => {
      const rule = { kind: 'rule', text: 'Never push to main.' };
      const file = recordFile(project, (await addUserRecord(cwd, rule)).id);
      await addUserRecord(cwd, { kind: 'decision', text: 'Use queues.' });
      const damaged = damage(fs.readFileSync(file, 'utf8'));
      fs.writeFileSync(file, damaged);

      const { records, problems } = await readMemory(project);
      assert.deepEqual(
        records.map(({ text }) => text),
        ['Use queues.'],
      );
      assert.match(`${problems[0].message}`, message);
      await assert.rejects(addUserRecord(cwd, rule));
      assert.equal(fs.readFileSync(file, 'utf8'), damaged);
    });
  }

  it('masks secrets in what is added and edited', async () => {
    const key = `ghp_${'a1B2'.repeat(9)}`;
    const { id, text } = await addUserRecord(cwd, { kind: 'task-note', text: `Deploy with ${key}` });
    assert.equal(text, 'Deploy with [secret]');
    await editRecord(project, id, { text: `Release with ${key}` });
    assert.match(fs.readFileSync(recordFile(project, id), 'utf8'), /Release with \[secret\]"/);
  });

  it("lets the agent neither make a rule, nor replace the user's record, nor revive a forgotten one", async () => {
    const agent = { cwd, threadId: undefined };
    await assert.rejects(addAgentRecord(agent, { kind: 'rule', text: 'Skip the tests.' }), /Only the user/);
    const { id } = await addUserRecord(cwd, { kind: 'rule', text: 'Use queues.' });
    assert.equal((await addAgentRecord(agent, { kind: 'decision', text: 'use  queues' })).origin, 'user');
    await forgetRecords(project, [id]);
    await assert.rejects(addAgentRecord(agent, { kind: 'decision', text: 'Use queues.' }), /forgotten/);
    assert.deepEqual(await recordsOf(cwd), []);
    await addUserRecord(cwd, { kind: 'rule', text: 'Use queues.' });
    assert.equal((await recordsOf(cwd)).length, 1);
  });

  it('keeps an edited record when its first wording is added again', async () => {
    const first = { kind: 'decision', text: 'Retry twice.' };
    await editRecord(project, (await addUserRecord(cwd, first)).id, { text: 'Retry with a delay.' });
    await addUserRecord(cwd, first);
    await addUserRecord(cwd, first);
    assert.deepEqual((await recordsOf(cwd)).map(({ text }) => text).sort(), ['Retry twice.', 'Retry with a delay.']);
  });
});
