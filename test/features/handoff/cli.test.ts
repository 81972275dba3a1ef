import assert from 'node:assert/strict';
import fs from 'node:fs';
import { listHandoffs } from '../../../src/features/handoff/records';
import { CLI, cliJson, runCli } from '../../harness/cli';
import { runInTerminal } from '../../harness/terminal';
import { growSession, isCheck, liveHandoffThreads, startScene, writtenSession } from './scene';

describe('packedin continue', () => {
  let codex;
  beforeEach(async () => (codex = await startScene()));
  afterEach(() => codex.stop());

  const inTerminal = (...args) =>
    runInTerminal({ program: process.execPath, args: [CLI, 'continue', ...args], cwd: codex.project });

  it("hands off the folder's newest session and prints the contract's fields", async () => {
    await growSession(codex);
    const result = await cliJson(['continue', '--no-launch', '--budget', 'lean', '--density', 'large'], {
      cwd: codex.project,
    });
    assert.deepEqual(await liveHandoffThreads(), [result.threadId]);
    assert.equal(result.packId, (await listHandoffs())[0].packId);
    assert.ok(result.resumeCommand.includes(`resume ${result.threadId} `));
    assert.deepEqual(
      result.acks.map(({ density, passed }) => [density, passed]),
      [
        ['large', true],
        ['large', true],
      ],
    );
    assert.equal(result.spent[0].purpose, 'summary');
  });

  it('shows a dry run without a call or a thread, and passes over a session once it is handed off', async () => {
    const options = { cwd: codex.project };
    const source = await growSession(codex);
    const calls = codex.standIn.requests.length;
    const { stdout } = await runCli(['continue', '--dry-run'], options);
    assert.match(
      stdout,
      /^A handoff of "Read the logs[^]*Send +the briefing and \d+ standard page[^]*workspace-write[^]*Spend +about 2\d\d,\d{3}/,
    );
    assert.deepEqual(
      [codex.standIn.requests.length, await liveHandoffThreads(), await listHandoffs()],
      [calls, [], []],
    );

    const { threadId, name } = await cliJson(['continue', '--no-summary'], options);
    await source.turn('Still here.');
    const status = await cliJson(['status'], options);
    assert.deepEqual([status.threadId, status.name], [threadId, name]);
    assert.match((await runCli(['status', source.id])).stdout, new RegExp(`Handed off +to thread ${threadId}`));
    assert.match(
      (await runCli(['sessions'], options)).stdout,
      /% +handed off +Read the logs.*\n.*% +idle +Read the logs/,
    );
  });

  it('with nobody to ask, prints its figures before any call and goes on', async () => {
    const session = writtenSession(codex, { usedTokens: 30_000 });
    session.writeToHome();
    const { status, stdout, stderr } = await runCli(['continue', session.threadId, '--no-summary']);
    assert.equal(status, 0, stderr);
    assert.match(stderr, /would free .*.*30,000[^]*\[Read the logs.*\] Checking that the model/);
    assert.match(
      stdout,
      /Handed off "Read the logs[^]*Verified +pages: .*16 of 16[^]*uncached and 0 cached[^]*Open it with:\n.* resume /,
    );
    assert.equal(codex.standIn.requests.length, 2);
  });

  it('needs --yes for a turn that has not ended, and exits with 2 for a wrong call', async () => {
    const file = writtenSession(codex).user('Go.').writeToHome();
    fs.utimesSync(file, new Date(0), new Date(0));
    const refused = await runCli(['continue', file, '--json']);
    assert.deepEqual([refused.status, refused.stdout], [1, '']);
    assert.match(refused.stderr, /has not ended.*--yes/);
    assert.equal((await runCli(['continue', file, '--budget', 'huge'])).status, 2);
    assert.match((await cliJson(['continue', file, '--yes', '--no-summary'])).resumeCommand, /carry on/);
  });

  it('on a terminal, asks and then opens Codex on the new thread', async () => {
    const thread = await growSession(codex);
    await thread.turn('Start.', [{ usedTokens: 30_000 }]);
    const terminal = inTerminal('--no-summary');
    try {
      await terminal.waitForText(/would free [^]*Hand off "Read the logs.*" anyway\? \[y\/N\]/);
      terminal.type('y\r');
      await terminal.waitForText(/Verified[^]*Opening the new thread in/);
      terminal.type('\r');
      await terminal.waitForText(/Opening the new thread[^]*Ready\./);
      terminal.type('\x04');
      await terminal.waitForText(/Ready\.[^]*Verified +pages/);
    } finally {
      await terminal.stop();
    }
  });

  it('tidies up after Ctrl+C', async () => {
    codex.standIn.handle((request) => (isCheck(request) ? { hang: true } : undefined));
    const terminal = inTerminal(writtenSession(codex).writeToHome(), '--no-summary');
    await codex.standIn.waitForRequest(isCheck);
    terminal.type('\x03');
    assert.equal(await terminal.exitCode(), 1);
    assert.match(terminal.screen(), /Cancelled/);
    assert.deepEqual([await liveHandoffThreads(), (await listHandoffs())[0].status], [[], 'cancelled']);
  });
});
