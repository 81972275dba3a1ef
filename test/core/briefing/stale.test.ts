import assert from 'node:assert/strict';
import { readable } from '../../../src/core/history/readable';
import { deriveSteps } from '../../../src/core/history/steps';
import { briefed } from '../../harness/briefing';
import { rollout } from '../../harness/rollout-builder';

const swap = (file, from, to) => `*** Update File: ${file}\n@@\n keep\n-${from}\n+${to}`;

describe('what a later step overtook', () => {
  it('is no edit, and not uncommitted, once it was taken back', async () => {
    const log = rollout().user('Try both.').command('git status --short', '');
    log
      .patch(swap('a.js', 'one', 'two'))
      .patch(swap('b.js', 'one', 'two'))
      .patch(swap('a.js', 'two', 'one'));
    const { done, repositories } = await briefed(log);
    assert.deepEqual([done.match(/\w\.js/g), repositories.match(/\w\.js/g)], [['b.js'], ['b.js']]);
  });

  it("is the uncommitted files that a script's git status listed", async () => {
    const status = 'text((await tools.exec_command({cmd:"pwd\\ngit status --short"})).output)';
    const log = rollout()
      .user('Go.')
      .patch(swap('a.js', 'one', 'two'))
      .script(status, ['/shop\n M b.js']);
    assert.match((await briefed(log)).repositories, /uncommitted when last seen: b\.js$/);
  });

  it("is the pull request that a tool opened, and never another branch's", async () => {
    const link = (number) => `https://forge.example/bees/hive/pull/${number}`;
    const log = rollout().user('Go.').command('gh pr view 49', link(49));
    log.command('git switch -c next', "Switched to a new branch 'next'");
    assert.doesNotMatch((await briefed(log)).repositories, /pull request/);
    log.tool('mcp__forge__create_pull_request', {}, JSON.stringify({ url: link(50) }));
    assert.match((await briefed(log)).repositories, /pull request opened: \S+\/50 /);
  });

  it('is the last poll of a command, after one that yielded and printed nothing', async () => {
    const poll = 'text((await tools.write_stdin({session_id:63437,chars:""})).output)';
    const log = rollout()
      .user('Test.')
      .script('text((await tools.exec_command({cmd:"cargo test"})).output)', ['Compiling hive\n63437']);
    log
      .script(poll, [], 'Script running with cell ID 16')
      .tool('wait', { cell_id: '16' }, 'Script completed\nWall time 1 seconds\nOutput:\n');
    log.script(poll, ['test result: ok. 3 passed; 0 failed']);
    assert.match((await briefed(log)).text, /Latest test run: .*3 passed/);
  });

  it('is the command that once ran under an id that has been given out again', async () => {
    const log = rollout().user('Test.');
    for (const [command, printed] of [
      ['cargo build', 'Finished'],
      ['cargo test', 'test result: ok. 3 passed; 0 failed'],
    ]) {
      log.script(`text((await tools.exec_command({cmd:"${command}"})).output)`, [], 'Script running with cell ID 13');
      const done = JSON.stringify({ session_id: 4100 + command.length, output: printed });
      log.tool('wait', { cell_id: '13' }, `Script running with cell ID 14\nWall time 1 seconds\nOutput:\n${done}`);
    }
    const [build, test] = deriveSteps((await log.read()).events, undefined);
    assert.deepEqual([/3 passed/.test(build.output), /3 passed/.test(test.output)], [false, true]);
  });

  it('is a hash for which `git log` shows another', async () => {
    const log = rollout().user('Commit.').command('git commit -m "Weigh hives"', '[main 1fb6bdc] Weigh hives');
    log.command('git log --oneline', '1fb6bdc Weigh hives');
    assert.match((await briefed(log)).done, /1fb6bdc on main/);
    log.command('git log --oneline', '7335806 Weigh hives');
    assert.doesNotMatch((await briefed(log)).done, /1fb6bdc/);
  });

  it('is a failure of a script that then ran under another interpreter', async () => {
    const log = rollout().user('Look.').command('python inspect.py --json', 'zsh: command not found: python', 127);
    assert.match((await briefed(log)).standing, /Failed when last tried/);
    log.command('python3 inspect.py --json', '{}');
    assert.doesNotMatch((await briefed(log)).text, /[Ff]ailed when/);
  });

  it('is a look at CI, once any later one has printed something', async () => {
    const log = rollout().user('Wait.').command('gh pr checks', 'lint pending').command('gh run view 7', 'lint passed');
    const seen = (await log.read()).events.at(-1).address;
    assert.ok((await briefed(log.command('gh run watch 7', ''))).repositories.endsWith(`CI last seen at ${seen}`));
  });
});

describe('what only looks like a fact', () => {
  it("is a file's heading, where a branch might stand", async () => {
    const branchIn = async (command, printed) =>
      /branch (\S+)/.exec((await briefed(rollout().user('Look.').command(command, printed))).text)?.[1];
    assert.equal(await branchIn('git status --short; cat a.md', '## References\nNone.'), undefined);
    assert.equal(await branchIn('git status -sb; cat a.md', '## hives\n M a.md\n## References'), 'hives');
    assert.equal(await branchIn('pwd; git status -sb', '/shop\n## hives...origin/hives [ahead 1]'), 'hives');
  });

  it("is another branch's pull request that was asked for by its number", async () => {
    const log = rollout().user('Look.').command('git status', 'On branch hives');
    assert.doesNotMatch((await briefed(log.command('gh pr view 46', 'head: frames'))).repositories, /#46/);
    assert.match((await briefed(log.command('gh pr view 47', 'head: hives'))).repositories, /pull request: #47/);
  });

  it('is the success of `head` after a build, or a pass on another branch', async () => {
    const log = rollout().user('Go.').command('git status', 'On branch a').command('npm test', '3 passing');
    const switched = await briefed(
      log.command('git switch b', "Switched to branch 'b'").patch(swap('a.js', 'one', 'two')),
    );
    assert.match(switched.standing, /Latest test run, before a checkout/);
    assert.doesNotMatch(switched.text, /Edited since|last test or build/);
    const { repositories } = await briefed(log.command('go build ./... 2>&1 | head', 'a.go:3: undefined: hive'));
    assert.match(repositories, /\(a\d+\): printed "a\.go:3: undefined: hive"/);
  });

  it("is an earlier branch's CI, a list's first title, or a search that was mistyped", async () => {
    const log = rollout().user('Go.').command('gh pr checks', 'lint passed');
    log.command('git switch -c b', "Switched to a new branch 'b'").command("rg 'hive\\|frame' src", '', 1);
    log.command('gh api repos/bees/hive/issues', JSON.stringify([{ title: 'Swarm' }, { title: 'Mites' }]));
    const { repositories, commands = '', given } = await briefed(log);
    assert.doesNotMatch(repositories + commands + given, /CI last seen|found nothing|Swarm/);
  });

  it('is an error that a passing test printed', async () => {
    const printed = 'Error: deadline exceeded\n--- FAIL: TestHive (0.1s)\nFAIL\thive\t0.2s';
    const { standing } = await briefed(rollout().user('Go.').command('go test ./...', printed, 1));
    assert.match(standing, /last tried:\n.*"--- FAIL: TestHive/);
  });

  it('is a fetch that was refused with a usage text', async () => {
    const usage = `Unknown JSON field: "threads"\nAvailable fields:\n${'  author\n'.repeat(60)}`;
    assert.equal(
      (await briefed(rollout().user('Go.').command('gh pr view --json threads', usage, 1))).given,
      undefined,
    );
  });

  it("is a script's commit in this repository", async () => {
    const log = rollout().user('Try.').command('./harness.sh', '[main 513c73b] Set up\n 4 files changed');
    assert.match((await briefed(log)).done, /513c73b .* may have run in another repository/);
  });

  it('is a staged file, once its line has lost a space, or an edit that was a removal', async () => {
    const log = rollout().user('Go.').command('npm test', '3 passing').command('rm -r made', '');
    const { standing } = await briefed(log.command('git status --short', ' M a.js'));
    assert.match(standing, /- made \(removed a\d+\)[^]*\n> {2}M a\.js/);
  });

  it('is an interruption, where a turn ran to its end with no answer', async () => {
    const log = rollout().user('Rename it.').event('task_complete').user('Now the tests.');
    assert.match((await briefed(log)).words, /\(earlier\): Rename it/);
  });

  it("is a paste, where the user's sentence goes on after a quotation", async () => {
    const { now } = await briefed(rollout().user('Why is "Stop says: reviewing" shown when nothing is logged?'));
    assert.match(now, /\[quoted\]" shown when nothing is logged/);
  });
});

describe('comments on files', () => {
  const commentsIn = (value) => readable(JSON.stringify(value), { fetched: true }).comments;

  it('pair a path with a text of the same record, or of a thread on that path', () => {
    assert.deepEqual(commentsIn([{ body: 'Rename it', user: { login: 'bot' }, path: 'a.js' }]), ['a.js: Rename it']);
    assert.deepEqual(commentsIn([{ path: 'a.js', comments: { nodes: [{ body: 'Rename it' }] } }]), ['a.js: Rename it']);
  });

  it("are not made of a pull request's text and its list of files", () => {
    assert.deepEqual(
      commentsIn({ body: 'Summary', files: [{ path: 'a.js' }], comments: [{ body: 'Looks good' }] }),
      [],
    );
  });
});
