import assert from 'node:assert/strict';
import { parseRequests } from '../../../src/core/briefing/sections/requests';
import { briefed } from '../../harness/briefing';
import { claudeLog } from '../../harness/claude-log-builder';

const task = () => claudeLog().user('Move the records.');

describe("a briefing of Claude Code's log", () => {
  describe('sums', () => {
    const LEDGER = 'fee: 10\nfee: 5\n';
    const afterReading = () => task().readFile('fees.txt', LEDGER);

    it("a file's line once, whichever tool shows it", async () => {
      const log = afterReading()
        .command('cat fees.txt', LEDGER)
        .tool('Grep', { pattern: 'fee' }, 'fees.txt:1:fee: 10\nfees.txt:2:fee: 5');
      assert.match((await briefed(log)).totals, /fee: count 2, sum 15,.*\)$/);
    });

    it('nothing once a value has been corrected, and goes on after one is added', async () => {
      for (const log of [
        afterReading().edit('fees.txt', '5', '7'),
        afterReading().command('sed -i s/5/7/ fees.txt', ''),
      ])
        assert.equal((await briefed(log.readFile('fees.txt', 'fee: 10\nfee: 7\n'))).totals, undefined);
      const added = afterReading().edit('fees.txt', 'fee: 5', 'fee: 5\nfee: 7');
      assert.match((await briefed(added.readFile('fees.txt', `${LEDGER}fee: 7\n`))).totals, /count 3, sum 22,/);
    });

    it('a cut output with a word of the cut', async () => {
      const log = task().command('./bill', `${LEDGER}\n... [200 lines truncated] ...\n\nfee: 1`);
      assert.match((await briefed(log)).totals, /count 3, sum 16,.*values may be missing/);
    });
  });

  it('takes no look at a runner for a test run', async () => {
    for (const command of ['pytest --collect-only', 'npx jest --version', 'cargo test --no-run', 'npm test -- --help'])
      assert.doesNotMatch((await briefed(task().command(command, ''))).text, /test run/, command);
  });

  it("takes no other program's success for a commit", async () => {
    for (const command of ['git commit -m Fix 2>&1 | tail -3', 'git diff --quiet || git commit -am Fix'])
      assert.equal((await briefed(task().command(command, 'The hook said no'))).done, undefined, command);
    assert.match((await briefed(task().command('git commit -qm Fix; git status -s', ''))).done, /not confirmed/);
  });

  it('says which commits were made elsewhere, and lists none in a repository made for an experiment', async () => {
    const log = task()
      .command('cd /tmp/try && git init && git commit -m Try', '[main abc1234] Try')
      .command('cd /tmp/other && git commit -m Other', '[main bcd2345] Other')
      .command('git commit -qm Own && git log --oneline -1', 'cde3456 Own');
    assert.match(
      (await briefed(log)).done,
      /first:\n- made by `git commit -qm Own.*\n- bcd2345 on main in .tmp.other: .*$/,
    );
  });

  it("knows a task's tests by their prefix, and counts no file of git's own as untested", async () => {
    const log = task()
      .command('mise run check | tail', '[test:ci] ? shop [no test files]')
      .command('touch x > .git/x', '');
    const { standing } = await briefed(log);
    assert.match(standing, /Latest test run: `mise run check/);
    assert.doesNotMatch(standing, /Edited since/);
  });

  it('takes no passing remark for a rule, and one value that the user quotes for no sum', async () => {
    const log = task();
    for (const remark of [
      "no don't set it, let's see if it happens",
      'never mind, later',
      'It happens at hits: 0',
      'Go',
    ])
      log.answer('Fine.').user(remark);
    const { rules, totals, text } = await briefed(log.command('./find a', 'hits: 4').command('./find b', 'hits: 9'));
    assert.deepEqual([rules, totals], [undefined, undefined]);
    assert.doesNotMatch(text, /\[later/);
  });

  it("keeps a failure when another folder's tests pass", async () => {
    const log = task().command('npm test', '1 failing', 1).command('cd web', '');
    log.cwd += '/web';
    assert.match(
      (await briefed(log.command('npm test', '3 passing'))).standing,
      /Failed when last tried:\n.*1 failing/,
    );
  });

  it('takes a command that was interrupted or timed out for no failure', async () => {
    for (const words of ['[Request interrupted by user for tool use]', 'Command timed out after 2m 0s'])
      assert.doesNotMatch((await briefed(task().command('npm test', words, 137))).text, /Failed when/);
  });

  describe('of commands in the background', () => {
    const start = (log, backgroundTaskId) =>
      log.tool('Bash', { command: 'npm test' }, 'Running', { toolUseResult: { backgroundTaskId } });
    const end = (log, status, words) => {
      const prompt = `<task-id>b1</task-id><status>${status}</status><summary>It ${words}</summary>`;
      return briefed(log.attach({ type: 'queued_command', commandMode: 'task-notification', prompt }));
    };

    it('calls none running that was killed', async () => {
      assert.doesNotMatch((await end(start(task(), 'b1'), 'killed', 'was stopped')).text, /Running when|not finished/);
    });

    it("gives one run's end to no later run of the same command", async () => {
      const { standing, processes } = await end(start(start(task(), 'b1'), 'b2'), 'failed', 'failed with exit code 1');
      assert.match(standing, /Latest test run: `npm test` \(a4\): not finished/);
      assert.match(processes, /`npm test` \(a4\)/);
    });
  });

  it('leaves a question in another language, to which the agent replied, beside the task', async () => {
    const asked = (prompt) => task().command('ls', 'a').attach({ type: 'queued_command', prompt });
    for (const question of ['Welche Version ist das?', '这是哪个版本？', 'Kannst du auch die Logs verschieben?']) {
      const { now } = await briefed(asked(question).say('22.').command('mv a b', ''));
      assert.match(now, /^@a1 \(in progress, LATEST\).*\n@a4 \(replied to, and any work that it asks for may remain/);
      assert.equal(parseRequests(now)[1].text, question);
    }
    assert.match((await briefed(asked('Welche Version ist das?'))).now, /@a4 \(in progress, LATEST/);
  });

  it("has a form's answer once: a choice with its question, and a rule among the user's words", async () => {
    const answered = (answer) => {
      const toolUseResult = { answers: { 'Which store?': answer } };
      return briefed(task().tool('AskUserQuestion', { questions: [] }, 'Answered', { toolUseResult }));
    };
    const [choice, rule] = [await answered('SQLite'), await answered('Never add SQLite.')];
    for (const { text } of [choice, rule]) assert.equal(text.match(/SQLite/g).length, 1);
    assert.match(choice.questions, /Which store\?\] SQLite/);
    assert.match(choice.now, /^@a1 \(in progress, LATEST\): Move the records\.$/);
    assert.match(rule.now, /Never add SQLite/);
  });
});
