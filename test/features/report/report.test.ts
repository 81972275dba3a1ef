import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { buildReport } from '../../../src/features/report/report';
import { reportText, viewReport } from '../../../src/features/report/sections';
import { splitIntoTasks } from '../../../src/features/report/tasks';
import { saveRestore } from '../../../src/features/restore/records';
import { handoffTag } from '../../../src/agents/shared/tags';
import { claudeLog } from '../../harness/claude-log-builder';
import { cliJson, runCli } from '../../harness/cli';
import { corpusRollouts, describeWithCorpus, SHARED } from '../../harness/corpus';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { freshProject, roundingSession } from '../memory/fixtures';

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** One request of `input` tokens, half of them cached, whose 10 tokens of output are a command or an answer. */
function request(session, input, command = undefined) {
  const id = { call_id: `call_${session.lines.length}` };
  if (command) {
    session.item({ type: 'function_call', name: 'exec_command', arguments: JSON.stringify({ cmd: command }), ...id });
    session.item({ type: 'function_call_output', output: 'Process exited with code 0\nOutput:\ntext', ...id });
  } else session.say('Done.', 'final_answer');
  const usage = { input_tokens: input, cached_input_tokens: input / 2, output_tokens: 10, total_tokens: input + 10 };
  session.event('token_count', { info: { last_token_usage: usage } });
}

function assertAddsUp(report) {
  for (const part of [report.totals, ...report.tasks, ...report.projects]) {
    assert.equal(sum(Object.values(part.phases)), part.tokens);
  }
  for (const list of [report.tasks, report.projects]) {
    assert.equal(sum(list.map(({ tokens }) => tokens)), report.totals.tokens);
  }
}

describe('memory: the token report', () => {
  let cwd;
  beforeEach(() => (cwd = freshProject()));

  it('puts each request in one task and phase, and finds what filled the context', async () => {
    const session = rollout({ cwd }).user('Fix the tax');
    request(session, 1000, 'cat src/tax.js');
    request(session, 3010, 'sed -i s/a/b/ src/tax.js');
    request(session, 3020, 'npm test');
    request(session, 3530, 'git commit -am Fix');
    request(session, 3540);
    request(session.user('Explain the login'), 4000);
    session.writeToHome();

    const report = await buildReport({ cwd, handoffs: [] });
    assertAddsUp(report);
    assert.deepEqual(
      report.tasks.map(({ title, phases }) => [title, phases]),
      [
        ['Fix the tax', { exploring: 1010, editing: 3020, testing: 3030, 'follow-up': 7090 }],
        ['Explain the login', { exploring: 4010, editing: 0, testing: 0, 'follow-up': 0 }],
      ],
    );
    assert.deepEqual(
      report.hotSpots.map(({ name, tokens }) => [name, tokens]),
      [
        ['src/tax.js', 2000],
        ['npm test', 500],
      ],
    );
    assert.deepEqual([report.cachedShare, report.lean[0]], [0.5, { level: 'off', turns: 2, output: 60 }]);
  });

  it("sets re-reading after a compaction beside that after a handoff, with the handoff's own cost", async () => {
    const source = rollout({ cwd }).user('Fix the tax');
    request(source, 9000, 'cat src/tax.js');
    source.record('compacted', { message: '', replacement_history: [] });
    request(source, 1000, 'cat src/tax.js');
    request(source, 1710, 'cat src/login.js');
    request(source, 2720);
    const tag = handoffTag({ packId: 'p', sourceThreadId: source.threadId, sourceLines: 9, earlierFiles: 1 });
    const successor = rollout({ cwd }).inject(tag).user('Go on with the tax');
    request(successor, 5000, 'cat src/login.js');
    request(successor, 5310, 'cat src/theme.css');
    request(successor, 9000);
    for (const session of [source, successor]) session.writeToHome();
    const cost = (threadId) => ({
      source: { threadId },
      startedAt: '2026-01-12T09:00:00Z',
      spent: [{ input: 4000, output: 200 }],
    });

    const report = await buildReport({ cwd, handoffs: [cost(source.threadId), cost('of another project')] });
    assert.deepEqual(report.rereading, {
      steps: 40,
      compactions: { count: 1, tokens: 700 },
      handoffs: { count: 1, tokens: 300 },
    });
    assert.match(
      reportText(viewReport(report)),
      /700 {2}after a compaction[^]*300 {2}after a handoff[^]*4,200 {2}for each handoff/,
    );
  });

  it('counts, for the last days, only the requests of those days', async () => {
    const [resumed, untouched] = [rollout({ cwd }).user('Fix the tax'), roundingSession(cwd)];
    request(resumed, 1000, 'cat src/tax.js');
    request(resumed, 3_000_000);
    const old = resumed.lines.length;
    request(resumed.user('continue'), 5000);
    const today = (line) => JSON.stringify({ ...JSON.parse(line), timestamp: new Date().toISOString() });
    resumed.lines.push(...resumed.lines.splice(old).map(today));
    for (const session of [resumed, untouched]) session.writeToHome();

    const whole = await buildReport({ cwd, handoffs: [] });
    const handoffs = [{ source: resumed, startedAt: '2026-01-12T09:00:00Z', spent: [{ input: 1, output: 1 }] }];
    const week = await buildReport({ cwd, days: 7, handoffs });
    assertAddsUp(week);
    assert.deepEqual([week.threads, week.totals.tokens, week.hotSpots, week.handoffCost.attempts], [1, 5010, [], 0]);
    assert.deepEqual(await buildReport({ cwd, handoffs: [] }), whole);
  });

  it("counts a compaction's own request, and what a restore adds to each request up to the next", async () => {
    const session = rollout({ cwd }).user('Fix the tax');
    const compact = (input) => {
      session.record('token_usage_record', {
        usage: { input_tokens: input, output_tokens: 100, total_tokens: input + 100 },
      });
      session.record('compacted', { message: '', replacement_history: [] });
      return `a${session.lines.length}`;
    };
    request(session, 9000);
    const compactionAddress = compact(9500);
    // The request that calls restore holds no pack, though its count is written after it.
    session.item({ type: 'function_call', namespace: 'mcp__packedin', name: 'restore', call_id: 'r', arguments: '{}' });
    session.item({ type: 'function_call_output', call_id: 'r', output: '[PackedIn restore] Read this.\nPack id: 1f' });
    session.event('token_count', { info: { last_token_usage: { input_tokens: 2500, total_tokens: 2500 } } });
    request(session, 4000);
    request(session, 6000);
    compact(6500);
    request(session, 1000);
    session.writeToHome();
    const before = await buildReport({ cwd, handoffs: [] });
    assert.deepEqual([before.totals.requests, before.totals.tokens, before.lean[0].output], [7, 38_740, 40]);

    const { threadId } = session;
    await saveRestore({
      threadId,
      time: '2026-01-12T09:00:00Z',
      compactionAddress,
      outcome: 'verified',
      tokens: 1500,
      pages: 1,
    });
    const report = await buildReport({ cwd, handoffs: [] });
    // The pack stands at tokens 2,500 to 4,000 of three requests, whose caches end at 2,000, 3,000 and 0.
    assert.deepEqual(report.restores, { count: 1, cached: 500, uncached: 4000 });
    assert.match(reportText(viewReport(report)), /Added by restores\n +4,000 {2}not cached \(estimate, 1 restore\)/);
    assert.match(reportText(viewReport(report)), /after a compaction, restored or not \(no steps to measure yet\)/);
  });

  it("bills every pass of a reply of Claude Code's, and counts its context once", async () => {
    const pass = (input_tokens) => ({ type: 'message', input_tokens, output_tokens: 25 });
    const usage = { input_tokens: 42_000, output_tokens: 50, iterations: [pass(21_000), pass(21_000)] };
    const message = { id: 'm', role: 'assistant', model: 'claude-opus-5-6', content: [], usage };
    const log = claudeLog({ cwd }).user('Fix the tax').readFile('tax.js', 'text').record('assistant', { message });
    log.writeToHome();
    const { totals, hotSpots } = await buildReport({ cwd, handoffs: [] });
    assert.deepEqual([totals.input, hotSpots[0].tokens], [19_950 + 42_000, 975]);
    assert.equal((await log.read()).usage.at(-1).usedTokens, 21_025);
  });

  it('counts a follow-up with the request before it', async () => {
    const session = rollout({ cwd }).user('Fix the tax').answer('Shall I?').user("yeah let's add that").user('pause');
    const tasks = splitIntoTasks(await session.user('Explain the login').read());
    assert.deepEqual(
      tasks.map(({ request }) => request),
      ['Fix the tax', 'Explain the login'],
    );
  });

  it('reports one project or all, follows a rollout as it grows, and counts turns that were undone', async () => {
    const session = roundingSession(cwd);
    session.writeToHome();
    roundingSession(scratchFolder('other')).writeToHome();
    const before = await cliJson(['report'], { cwd });
    request(session.user('Add a footer'), 1000);
    session.event('thread_rolled_back', { num_turns: 2 }).writeToHome();

    const all = await cliJson(['report', '--all'], { cwd });
    assertAddsUp(all);
    assert.deepEqual([before.threads, all.projects.length], [1, 2]);
    assert.equal(all.projects.find(({ home }) => home === cwd).tokens, before.totals.tokens + 1010);
    assert.match((await runCli(['report'], { cwd: scratchFolder() })).stdout, /counted no tokens/);
  });
});

describeWithCorpus('memory: the token report on real sessions', () => {
  function reportOn(files) {
    const sessions = path.join(useFreshHomes().codexHome, 'sessions');
    fs.mkdirSync(sessions);
    for (const file of files) fs.copyFileSync(file, path.join(sessions, path.basename(file)));
    return buildReport({ handoffs: [] });
  }

  /** Codex's running total, which the report never reads. In a fork it goes on from the parent's. */
  function runningTotals(file) {
    const counts = fs.readFileSync(file, 'utf8').matchAll(/"total_token_usage":(\{[^}]*\})/g);
    return [...counts].map(([, usage]) => JSON.parse(usage)).map((usage) => usage.input_tokens + usage.output_tokens);
  }

  it("agrees with Codex's own running total", async () => {
    for (const file of corpusRollouts('public').filter((name) => !name.includes('subagent-fork'))) {
      const report = await reportOn([file]);
      assertAddsUp(report);
      assert.equal(report.totals.tokens, runningTotals(file).at(-1), file);
    }
  });

  it('counts the request with which the real Codex compacted, and each other once', async () => {
    const { totals } = await reportOn([path.join(SHARED, 'cases', 'compaction-tokens.jsonl')]);
    assert.deepEqual([totals.tokens, totals.requests], [189_500, 3]);
  });

  it('does not count what a fork took over', async () => {
    for (const version of ['0.144.6', '0.177.3']) {
      const [parent, fork] = corpusRollouts(`codex/${version}/fork`);
      const both = await reportOn([parent, fork]);
      const alone = await reportOn([parent]);
      assert.equal(both.totals.requests, alone.totals.requests + 1, version);
    }
    const fork = corpusRollouts('public').find((name) => name.includes('subagent-fork'));
    const { totals } = await reportOn([fork]);
    assert.ok(totals.tokens > 0 && totals.tokens < runningTotals(fork).at(-1) / 2);
  });
});
