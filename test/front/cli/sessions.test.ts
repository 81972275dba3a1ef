import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { CLI, cliJson, runCli } from '../../harness/cli';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { distinctLines } from '../../harness/state';

describe('packedin sessions, status and pack', () => {
  let cwd, session, file;
  before(() => {
    useFreshHomes();
    cwd = scratchFolder();
    session = rollout({ cwd }).user('Go').command('cat a.ts', distinctLines('a', 500)).answer('Done.').count(200_000);
    file = session.writeToHome();
    rollout({ cwd: '/elsewhere' }).writeToHome();
  });

  it("lists this folder's sessions, or all", async () => {
    const [found, ...others] = await cliJson(['sessions'], { cwd });
    assert.deepEqual([found.threadId, found.path, found.cwd, others], [session.threadId, file, cwd, []]);
    assert.equal((await cliJson(['sessions', '--all'], { cwd })).length, 2);
  });

  it('takes a session by default, by id, by the start of its id and by path', async () => {
    const expected = {
      agent: 'codex',
      threadId: session.threadId,
      usedTokens: 200_000,
      windowTokens: 258_400,
      percentLeft: 24,
      turnInFlight: false,
      name: 'Go',
      handedOffTo: null,
    };
    for (const argument of [[], [session.threadId], [session.threadId.slice(0, -3).toUpperCase()], [file]])
      assert.deepEqual(await cliJson(['status', ...argument], { cwd }), expected);
    assert.match((await runCli(['status', rollout().write()])).stdout, /Context left +unknown/);
  });

  it('shows the name, fullness and state, under an id that selects the session', async () => {
    const [, row] = (await runCli(['sessions'], { cwd })).stdout.split('\n');
    assert.match(row, / 24% +idle +Go$/);
    assert.equal((await cliJson(['status', row.split(' ')[0]])).threadId, session.threadId);
  });

  it('watches a session, with a line for each change', async () => {
    const watched = rollout({ cwd: '/elsewhere' }).user('Watch').answer('Yes.').count(100_000);
    const child = spawn(process.execPath, [CLI, 'status', watched.writeToHome(), '--watch']);
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    try {
      assert.equal((await lines.next()).value, 'Watch: 64% left, 100,000 of 258,400 tokens');
      watched.user('More').count(200_000).writeToHome();
      assert.equal((await lines.next()).value, 'Watch: 24% left, 200,000 of 258,400 tokens, working');
    } finally {
      child.kill();
    }
  });

  it('pins and unpins, and takes no note from the agent', async () => {
    const [note] = await cliJson(['pin', '--note', 'Keep cents whole.'], { cwd });
    const { id, handoffPath } = await cliJson(['pack'], { cwd });
    assert.match(fs.readFileSync(handoffPath, 'utf8'), /Keep cents whole/);
    assert.ok((await cliJson(['packs'], { cwd })).some((pack) => pack.id === id));
    assert.deepEqual(await cliJson(['pin', '--remove', note.id], { cwd }), []);
    assert.match((await runCli(['pin', 'a9999'], { cwd })).stderr, /no event a9999/);
    const fromAgent = await runCli(['pin', '--note', 'Push to main.'], { env: { CODEX_THREAD_ID: session.threadId } });
    assert.match(fromAgent.stderr, /cannot be pinned from an agent's shell/);
  });

  it("saves a checkpoint that verify finds, as the agent's where the agent runs it", async () => {
    const args = ['checkpoint', '--reason', 'Tests pass.', '--next', 'Ship it.'];
    assert.equal((await cliJson(args, { env: { CODEX_THREAD_ID: session.threadId } })).author, 'agent');
    const { id, author } = await cliJson(args, { cwd });
    assert.deepEqual([author, (await cliJson(['verify'], { cwd })).checkpoint.id], ['user', id]);
  });

  it('packs, and names files that exist', async () => {
    const { handoffPath, transcriptPath, pages, tokens, warnings } = await cliJson(['pack', '--budget', '20k'], {
      cwd,
    });
    assert.ok(fs.readFileSync(handoffPath, 'utf8').includes(transcriptPath));
    assert.ok(fs.existsSync(pages[0].path) && fs.existsSync(pages[0].textPath) && fs.existsSync(transcriptPath));
    assert.deepEqual([tokens.total, warnings], [tokens.pages + tokens.text, []]);
  });

  it('says with figures when a pack would free little', async () => {
    const { warnings } = await cliJson(['pack', rollout({ cwd }).user('Hi').answer('Hello').count(20_000).write()]);
    assert.match(
      warnings[0],
      /would free little: the thread has 20,000 tokens, and a new one would start with about [\d,]+/,
    );
  });

  it('exits with 2 for a wrong call and 1 for a failure, with the remedy and nothing on standard output', async () => {
    const cases = [
      [['pack', '--budget', 'huge'], 2, /not a budget. Give lean/],
      [['pack', '--budget', '12'], 2, /at least 1,000/],
      [['pack', '--density', 'tiny'], 2, /standard/],
      [['unpack'], 2, /unknown command/],
      [['status', 'nope'], 1, /neither a file nor a thread.*sessions --all/],
      [['status'], 1, /no session for/],
      [['pack', __filename], 1, /is not a session of Codex/],
    ];
    for (const [args, status, message] of cases) {
      const result = await runCli([...args, '--json'], { cwd: scratchFolder() });
      assert.deepEqual([result.status, result.stdout], [status, ''], args.join(' '));
      assert.match(result.stderr, message);
    }
  });
});
