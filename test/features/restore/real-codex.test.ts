import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { launcherPath } from '../../../src/agents/shared/setup/launcher';
import { openPack } from '../../../src/core/pack/store';
import { densityFor } from '../../../src/features/handoff/densities';
import { listRestoredThreads, listRestores } from '../../../src/features/restore/records';
import { repository } from '../../harness/agent';
import { runCli } from '../../harness/cli';
import { startCodex } from '../../harness/codex';
import { awaitTools, connectAndTrust, linesShownIn } from '../../harness/connect';
import { readPagePng } from '../../harness/page-reader';
import { noticesIn, packedinTool, restoringAgent, resultsIn } from '../../harness/restoring-agent';
import { runInTerminal } from '../../harness/terminal';

/** A login shell would take most of the time of these tests. */
const run = (cmd) => ({ tool: { name: 'exec_command', arguments: { cmd, login: false } } });
const STEP = run('true');
const FULL = { ...STEP, usedTokens: 250_000 };
const RATE = `rate_${randomBytes(4).toString('hex')}`;

const source = (name, lines) =>
  Array.from({ length: lines }, (_, line) => {
    const value = name === 'tariffs' && line === 150 ? RATE : `code_${randomBytes(4).toString('hex')}`;
    return `export const ${name}Zone${line} = lookUp('${value}');\n`;
  }).join('');

const FILES = { 'tariffs.ts': source('tariffs', 300), 'duties.ts': source('duties', 300) };
const ROUTES = [{ plugin: false }, { plugin: true }];
const READ = [run('cat tariffs.ts'), run('cat duties.ts')];
const outcomesOf = async (threadId) => (await listRestores(threadId)).map(({ outcome }) => outcome);
const seenOnPages = (request) => request.images.map((png) => readPagePng(png)).join('\n');

describe('a restore in the real Codex', () => {
  let codex;
  const lastRequest = () => codex.standIn.requests.at(-1);
  const sinceCompaction = () => {
    const { requests } = codex.standIn;
    return requests.slice(requests.findLastIndex(({ kind }) => kind.endsWith('compaction')) + 1);
  };
  async function connect(options = {}, agent: object | null = {}) {
    codex = await startCodex({ remoteCompaction: true, project: repository(FILES), ...options });
    await connectAndTrust(codex);
    if (agent) codex.standIn.handle(restoringAgent(agent));
  }
  // A prompt for approval would go unanswered, and the call would fail.
  const start = (params = {}) => codex.startThread({ approvalPolicy: 'on-request', ...params });
  afterEach(async () => {
    await codex.stop();
    const log = path.join(codex.store, 'logs/hook.log');
    assert.equal(fs.existsSync(log) ? fs.readFileSync(log, 'utf8') : '', '');
  });

  for (const { version, plugin } of ['new', 'old'].flatMap((version) =>
    ROUTES.map((route) => ({ version, ...route })),
  )) {
    const name = plugin ? `${version} with the plugin` : version;
    it(`${name}: after three automatic compactions, the agent answers from the pixels about a file read before the first`, async () => {
      await connect({ version, plugin });
      const thread = await start();
      const work = [STEP, STEP, STEP, STEP, FULL];
      let answer;
      codex.standIn.handle((request) => {
        const compactions = codex.standIn.requests.filter(({ kind }) => kind === 'remote-compaction').length;
        if (request.kind !== 'turn' || compactions < 3 || !resultsIn(request).at(-1)?.includes('Verified'))
          return undefined;
        answer = /tariffsZone150 = lookUp\('(\w+)'/.exec(seenOnPages(request))?.[1];
        return { text: `It is ${answer}.` };
      });
      await thread.turn('Which rate does zone 150 use?', [...READ, FULL, ...work, ...work, STEP]);

      assert.equal(answer, RATE);
      assert.ok(!lastRequest().text.includes(RATE), 'The answer was in the text too.');
      const restores = await listRestores(thread.id);
      assert.deepEqual(await outcomesOf(thread.id), ['verified', 'verified', 'verified']);
      assert.equal(new Set(restores.map(({ compactionAddress }) => compactionAddress)).size, 3);
      const packs = await Promise.all(restores.map(({ packId }) => openPack(packId)));
      assert.deepEqual(
        lastRequest().images,
        packs[2].pages.map((page) => fs.readFileSync(page.path)),
      );
      assert.doesNotMatch(fs.readFileSync(packs[2].transcriptPath, 'utf8'), /PackedIn restore|mcp__packedin/);
      assert.ok(lastRequest().toolNames.includes('restore'));
      assert.deepEqual(
        sinceCompaction().map((request) => noticesIn(request).length),
        version === 'new' ? [1, 1, 1] : [0, 1, 1, 1],
      );
      assert.match((await runCli(['status', thread.id])).stdout, /restored [\d,]+ tokens \(\d pages?\), verified/);
    });
  }

  it('takes a task through three compactions with no setting that only tests have', async () => {
    await connect({ asUsersHaveIt: true });
    const thread = await start({ sandbox: undefined, approvalPolicy: undefined });
    const lines = linesShownIn(thread);
    const work = [...Array(4).fill({ command: 'true' }), { command: 'true', usedTokens: 250_000 }];
    await thread.turn('Which rate does zone 150 use?', [{ command: 'cat tariffs.ts' }, work[4], ...work, ...work]);
    assert.deepEqual(
      lines.map((line) => /^PackedIn: restored .*, (\w+)$/.exec(line)?.[1] ?? line),
      Array(3).fill('verified'),
    );
    assert.ok((seenOnPages(lastRequest()) + lastRequest().text).includes(RATE));
  });

  it('follows /compact, sends nothing twice, and gives a fork and a neighbour their own history', async () => {
    await connect({ remoteCompaction: false });
    const [thread, neighbour] = [await start(), await start()];
    await thread.turn('Study the tariffs.', [READ[0]]);
    await neighbour.turn('Study the duties.', [READ[1]]);
    const { thread: forked } = await thread.server.request('thread/fork', { threadId: thread.id });
    await Promise.all([thread.compact(), neighbour.compact()]);
    await thread.turn('Only the parent hears this.', [packedinTool('restore')]);
    assert.match(resultsIn(lastRequest()).at(-1), /not sent twice/);
    assert.equal(lastRequest().images.length, (await listRestores(thread.id))[0].pages);
    const seen = () => seenOnPages(lastRequest()) + lastRequest().text;
    assert.deepEqual([/tariffsZone/.test(seen()), /dutiesZone/.test(seen())], [true, false]);

    // Leaving Codex loses its SessionStart for the compaction.
    await Promise.all([thread.close(), neighbour.close()]);
    await (await codex.resumeThread(neighbour.id).then(awaitTools)).turn('Go on.');
    assert.deepEqual([/tariffsZone/.test(seen()), /dutiesZone/.test(seen())], [false, true]);

    await (await codex.resumeThread(forked.id).then(awaitTools)).turn('Now the fork.', [FULL]);
    assert.deepEqual([/tariffsZone/.test(seen()), /Only the parent|dutiesZone/.test(seen())], [true, false]);
    for (const id of [thread.id, neighbour.id, forked.id]) assert.deepEqual(await outcomesOf(id), ['verified']);
  });

  it('leaves one pack in the context after ten compactions, with nothing counted twice', async () => {
    await connect();
    const thread = await start();
    await thread.turn('Add up the invoices.', [
      READ[0],
      ...[10, 20, 31].map((total) => run(`echo "Invoice total: ${total}"`)),
    ]);
    for (let round = 0; round < 10; round++) {
      await thread.compact();
      await thread.turn('Go on.');
    }
    const restores = await listRestores(thread.id);
    assert.deepEqual(await outcomesOf(thread.id), Array(10).fill('verified'));
    const [first, last] = await Promise.all([restores[0], restores[9]].map(({ packId }) => openPack(packId)));
    assert.deepEqual([last.manifest.cardCheck, first.manifest.cardCheck.answer], [first.manifest.cardCheck, '61']);
    assert.deepEqual(
      [lastRequest().images.length, lastRequest().text.match(/Pack id: /g).length],
      [last.pages.length, 1],
    );
  }).timeout(300_000);

  for (const { plugin } of ROUTES) {
    const route = plugin ? ', with the plugin' : '';

    it(`gives a subagent its own history${route}`, async () => {
      await connect({ plugin }, null);
      const agent = restoringAgent();
      // Codex fires no SessionStart in a subagent, so its notice comes with the next call.
      const steps = [READ[1], FULL, STEP];
      const isChild = (request) => !request.userTexts.includes('Delegate it.');
      codex.standIn.handle((request) =>
        request.kind === 'turn' && isChild(request)
          ? (agent(request) ?? steps.shift() ?? { text: 'Studied.' })
          : undefined,
      );
      const thread = await start();
      const call = (name, input) => ({ tool: { name, namespace: 'collaboration', arguments: input } });
      const spawn = call('spawn_agent', { task_name: 'duties', message: 'Study the duties.', fork_turns: 'none' });
      await thread.turn('Delegate it.', [READ[0], spawn]);
      const request = await codex.standIn.waitForRequest((each) => resultsIn(each).at(-1)?.includes('Verified'));
      const seen = seenOnPages(request) + request.text;
      assert.deepEqual([/dutiesZone/.test(seen), /tariffsZone/.test(seen)], [true, false]);
      assert.deepEqual(await listRestores(thread.id), []);
    });

    it(`reminds an agent once, then gives it the short text and records that it never called${route}`, async () => {
      await connect({ plugin }, null);
      const thread = await start();
      await thread.turn('Study the tariffs.', [READ[0], FULL, STEP, STEP, STEP]);
      assert.deepEqual(
        sinceCompaction().map((request) => noticesIn(request).length),
        [1, 2, 3, 3],
      );
      const [{ outcome, reason }] = await listRestores(thread.id);
      assert.deepEqual([outcome, reason], ['stood-aside', 'The agent did not call restore.']);
    });
  }

  for (const version of ['new', 'old']) {
    it(`${version}: gives the short text and the true reason at each compaction once the server has been killed`, async () => {
      await connect({ version });
      // The server notes its process id, so that the test ends that one alone.
      const idFile = path.join(codex.store, 'server-id');
      const args = ['-c', 'echo $$ >"$1"; exec "$0" mcp', launcherPath(), idFile];
      const thread = await start({
        config: { 'mcp_servers.packedin.command': 'sh', 'mcp_servers.packedin.args': args },
      });
      const lines = linesShownIn(thread);
      await thread.turn('Study the tariffs.', [READ[0]]);
      await awaitTools(thread);
      process.kill(Number(fs.readFileSync(idFile, 'utf8')), 'SIGKILL');
      for (const round of [1, 2]) {
        await thread.turn('Go on.', [FULL, STEP, STEP, STEP]);
        assert.match(noticesIn(lastRequest()).join('\n'), /Below is where the work stood[^]*tariffs\.ts/);
        assert.equal(lines.length, round);
        assert.match(
          lines.at(-1),
          /not restored: The agent called restore, and the call failed: Transport closed\. Restart/,
        );
      }
    });

    it(`${version}: does not call a briefing delivered that Codex cut`, async () => {
      await connect({ version });
      // A limit of the thread's own, which no file shows.
      const thread = await start({ config: { tool_output_token_limit: 200 } });
      await thread.turn('Study the tariffs.', [READ[0], FULL, STEP, STEP]);
      assert.match(resultsIn(lastRequest())[0] ?? '', /truncated/);
      assert.deepEqual(
        (await listRestores(thread.id)).map(({ outcome, cause }) => [outcome, cause]),
        [['failed', 'cut']],
      );
      assert.match(noticesIn(lastRequest()).at(-1), /The briefing.* is in /);
    });
  }

  it('gives the short text to an agent whose server never started', async () => {
    await connect({}, null);
    const thread = await start({ config: { 'mcp_servers.packedin.command': 'false' } });
    const call = {
      type: 'function_call',
      call_id: 'call_1',
      name: 'restore',
      namespace: 'mcp__packedin',
      arguments: '{}',
    };
    await thread.turn('Study the tariffs.', [READ[0], FULL, { items: [call] }, STEP]);
    assert.match(noticesIn(lastRequest()).at(-1), /Below is where the work stood[^]*tariffs\.ts/);
    assert.match((await listRestores(thread.id))[0].reason, /the call failed: unsupported call/);
  });

  it('restores after a PreCompact hook that was killed', async () => {
    await connect();
    const dies = `case $input in *'"PreCompact"'*) kill -9 $$ ;; esac`;
    const launcher = fs.readFileSync(launcherPath(), 'utf8');
    const thread = await start();
    await thread.turn('Study the tariffs.', [READ[0], FULL, STEP]);
    assert.match(launcher, /^ *input=.*$/m);
    fs.writeFileSync(
      launcherPath(),
      launcher.replace(/^ *input=.*$/m, (line) => `${line}\n${dies}`),
    );
    await thread.turn('Go on.', [FULL, STEP]);
    const [first, second] = await listRestores(thread.id);
    assert.deepEqual([first.outcome, second.outcome, second.time], ['verified', 'verified', second.compactedAt]);
  });

  it('tells a script how to show the pages, and after a failed check sends text and steps down', async () => {
    await connect({ version: 'old', config: { features: { code_mode: false } } }, { blind: true });
    const thread = await start({ model: 'gpt-5.6-sol' });
    await thread.turn('Study the tariffs.', [...READ, FULL, STEP]);
    assert.ok(!lastRequest().toolNames.includes('restore'));
    assert.ok(lastRequest().images.length > 0);
    assert.doesNotMatch(lastRequest().text, /iVBORw0KGgo/);
    assert.match(resultsIn(lastRequest()).at(-1), /The check failed[^]*Zone\d+ = lookUp/);
    assert.deepEqual([await outcomesOf(thread.id), await densityFor('stand-in', 'gpt-5.6-sol')], [['failed'], 'large']);
  });

  it('sends a model that cannot take pages the whole of a text pack, in parts that Codex does not cut', async () => {
    await connect({ version: 'old' });
    const thread = await start({ model: 'gpt-5.2' });
    const reads = [1, 151].map((line) => run(`sed -n ${line},${line + 149}p tariffs.ts`));
    await thread.turn('Study the tariffs.', [...reads, FULL, STEP]);
    const [{ outcome, density, packId }] = await listRestores(thread.id);
    assert.deepEqual([outcome, density, lastRequest().images], ['verified', 'text', []]);
    const parts = resultsIn(lastRequest()).filter((text) => text.includes('] Part '));
    const briefing = fs.readFileSync((await openPack(packId)).handoffPath, 'utf8').trimEnd();
    assert.ok(parts.length > 1, briefing);
    assert.ok(briefing.includes(RATE), briefing);
    assert.equal(
      parts
        .map((text) => text.replace(/^.*\n\n/, ''))
        .join('')
        .slice(0, briefing.length),
      briefing,
    );
  });

  for (const version of ['new', 'old']) {
    it(`${version}: works in codex exec, and keeps to a third of the room under a limit that only a flag gives`, async () => {
      await connect({ version });
      codex.standIn.script(...READ, { ...STEP, usedTokens: 30_000 }, STEP);
      const args = [codex.program, 'exec', '-c', 'model_auto_compact_token_limit=30000', 'Study the tariffs.'];
      const running = promisify(execFile)(process.execPath, args, { cwd: codex.project });
      running.child.stdin.end();
      await running;
      const [{ outcome, tokens }] = await listRestores((await listRestoredThreads())[0]);
      const [first] = sinceCompaction();
      assert.equal(outcome, 'verified');
      assert.ok(tokens <= (30_000 - first.estimatedTokens) / 3, `${tokens} tokens`);
    });
  }

  for (const [name, options] of Object.entries({
    'by itself': {},
    'with the daemon': { daemon: true },
    'of 0.144': { version: 'old' },
    'with the daemon and the plugin': { daemon: true, plugin: true },
  })) {
    it(`says so in one line in the terminal ${name}`, async () => {
      await connect(options);
      codex.standIn.script(...READ, FULL, STEP);
      const args = [codex.program, 'Study the tariffs.'];
      const terminal = runInTerminal({ program: process.execPath, args, cwd: codex.project, env: codex.env });
      await terminal
        .waitForText(/PackedIn:\s*restored\s*[\d,]+\s*tokens\s*\(\d\s*pages?\),\s*verified/)
        .finally(terminal.stop);
    });
  }
});
