import assert from 'node:assert/strict';
import { readable } from '../../../src/core/history/readable';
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
