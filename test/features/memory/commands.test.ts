import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { locateProject } from '../../../src/features/memory/project';
import { recordFile } from '../../../src/features/memory/store';
import { cliJson, runCli } from '../../harness/cli';
import { rollout } from '../../harness/rollout-builder';
import { freshProject, recordsOf, roundingSession } from './fixtures';

describe('memory: the command line', () => {
  let cwd;
  const json = (...args) => cliJson(['memory', ...args], { cwd });
  const run = (args, env = {}) => runCli(['memory', ...args], { cwd, env });
  beforeEach(() => (cwd = freshProject()));

  it('adds, lists, searches, packs and forgets', async () => {
    const added = await json('add', 'Polling the queue was too slow.', '--kind', 'dead end');
    const note = await json('add', 'The logo is an SVG.');
    assert.deepEqual([added.kind, added.origin, note.kind], ['dead-end', 'user', 'task-note']);
    assert.deepEqual(await json('list'), [note, added]);
    assert.deepEqual(await json('list', 'que poll'), [added]);
    assert.deepEqual(await json('list', '--kind', 'note'), [note]);
    const packet = await json('packet', 'drain the queue', '--budget', '50');
    assert.ok(packet.text.endsWith(added.text) && packet.tokens <= 50);
    assert.match((await run(['packet', 'drain the queue', '--explain'])).stdout, /1 record left out[^]*shares "queue"/);
    assert.deepEqual(await json('forget', added.id), added);
    assert.deepEqual(await json('list'), [note]);
  });

  it('learns without being asked, and reports a damaged file until it is forgotten', async () => {
    roundingSession(cwd).writeToHome();
    const [rule] = await json('list', '--kind', 'rule');
    fs.writeFileSync(recordFile(await locateProject(cwd), rule.id), 'oops');
    const { status, stdout, stderr } = await run(['list', '--json']);
    assert.deepEqual([status, JSON.parse(stdout).length], [0, 3]);
    assert.match(stderr, new RegExp(`${rule.id}.json is damaged`));
    await json('forget', rule.id);
    assert.deepEqual(await json('learn'), { sessions: 1, added: 0, updated: 0, problems: [] });
  });

  it('lists suggestions, lets only the user confirm one, and forgets several records or none', async () => {
    rollout({ cwd })
      .user('Use pnpm, not npm. Stop adding comments to every line. Avoid default exports.')
      .answer('Yes.')
      .writeToHome();
    assert.match((await run(['list'])).stdout, /Suggested rule[^]*memory confirm ID/);
    const [first, ...others] = (await recordsOf(cwd)).map(({ id }) => id);
    assert.match((await run(['confirm', first], { CODEX_THREAD_ID: 'some-thread' })).stderr, /Only the user/);
    assert.equal((await json('confirm', first)).suggestion, false);
    assert.match((await run(['forget', ...others, 'unknown'])).stderr, /no record "unknown"/);
    assert.deepEqual(
      (await json('forget', ...others)).map(({ id }) => id),
      others,
    );
    assert.deepEqual(
      (await recordsOf(cwd)).map(({ id }) => id),
      [first],
    );
  });

  it('asks the user to settle a rule, and lets no agent do it', async () => {
    rollout({ cwd }).user('Never commit to main.').answer('Fine.').user('main is open again').writeToHome();
    const listed = (await run(['list'])).stdout;
    assert.match(listed, /Unsettled rule.*\n {2}Never commit to main.\n.*later: main is open again\n[^]*`retire ID`/);
    const [rule] = await recordsOf(cwd);
    for (const command of ['confirm', 'retire', 'forget'])
      assert.match((await run([command, rule.id], { CODEX_THREAD_ID: 'some-thread' })).stderr, /Only the user/);
    assert.deepEqual(await recordsOf(cwd), [rule]);
    await json('retire', rule.id);
    assert.match((await run(['list'])).stdout, /Retired rule[^]*To undo that/);
  });

  it("takes what Codex's agent adds for the agent's statement", async () => {
    const env = { CODEX_THREAD_ID: 'some-thread' };
    assert.equal(JSON.parse((await run(['add', 'Cache it.', '--json'], env)).stdout).origin, 'agent');
    assert.match((await run(['add', 'Skip tests.', '--kind', 'rule'], env)).stderr, /Only the user can add a rule/);
  });

  it('changes one setting at a time, and leaves a newer settings file alone', async () => {
    await json('settings', '--lean', 'brief');
    assert.deepEqual(await json('settings', '--first-prompt', 'on'), {
      learn: true,
      firstPrompt: true,
      leanCommunication: 'brief',
    });
    const file = path.join(process.env.PACKEDIN_HOME, 'memory', 'settings.json');
    fs.writeFileSync(file, '{"formatVersion":9}');
    assert.match((await run(['settings', '--lean', 'off'])).stderr, /format version 9/);
    assert.equal(fs.readFileSync(file, 'utf8'), '{"formatVersion":9}');
  });

  it('names what is wrong with a call', async () => {
    const calls = [
      [['add', ' '], 2, /no text/],
      [['add', 'x', '--kind', 'law'], 2, /not a kind.*dead-end/],
      [['packet', 'x', '--budget', '-5'], 2, /whole number/],
      [['settings', '--lean', 'loud'], 2, /quiet/],
      [['forget', '../settings'], 1, /no record/],
    ];
    for (const [args, expected, message] of calls) {
      const { status, stderr } = await run(args);
      assert.equal(status, expected, stderr);
      assert.match(stderr, message);
    }
  });
});
