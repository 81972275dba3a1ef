import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { toolName } from '../../../src/agents/claude/hooks/tools';
import { loadHistory } from '../../../src/agents/shared/history/open';
import { openPack } from '../../../src/core/pack/store';
import { listRestoredThreads, listRestores } from '../../../src/features/restore/records';
import { repository } from '../../harness/agent';
import { startClaude } from '../../harness/claude';
import { cliJson } from '../../harness/cli';
import { call } from '../../harness/messages-stand-in';
import { readPagePng } from '../../harness/page-reader';
import { claudeResultsIn, restoringClaude } from '../../harness/restoring-agent';

const STEP = call('Bash', { command: 'pwd' });
const FULL = { ...STEP, usedTokens: 990_000 };
const RATE = `rate_${randomBytes(4).toString('hex')}`;
const RULE = `Never touch the ledger_${randomBytes(4).toString('hex')} table.`;

const source = (name, lines) =>
  Array.from({ length: lines }, (_, line) => {
    const value = name === 'tariffs' && line === 150 ? RATE : `code_${randomBytes(4).toString('hex')}`;
    return `export const ${name}Zone${line} = lookUp('${value}');\n`;
  }).join('');

const FILES = { 'tariffs.ts': source('tariffs', 300), 'duties.ts': source('duties', 300) };
const outcomesOf = async (threadId) => (await listRestores(threadId)).map(({ outcome, reason }) => reason ?? outcome);
const seenOnPages = (request) => request.images.map((png) => readPagePng(png)).join('\n');
const isVerified = (request) => claudeResultsIn(request).at(-1)?.includes('Verified');

describe('a restore in the real Claude Code', () => {
  let claude;
  const lastRequest = () => claude.standIn.requests.findLast(({ kind }) => kind === 'turn');
  const seen = () => seenOnPages(lastRequest()) + lastRequest().text;
  const read = (name, more = {}) => call('Read', { file_path: path.join(claude.project, name), ...more });
  async function connect(options = {}) {
    claude = await startClaude({ project: repository(FILES), ...options });
    await claude.connect();
    claude.standIn.handle(restoringClaude());
  }
  afterEach(async () => {
    await claude.stop();
    const log = path.join(claude.store, 'logs/hook.log');
    assert.equal(fs.existsSync(log) ? fs.readFileSync(log, 'utf8') : '', '');
  });

  for (const version of ['new', 'old']) {
    it(`${version}: after three automatic compactions, the agent repeats a rule and answers from the pixels`, async () => {
      await connect({ version });
      // With its default model, the older version does not compact at this count.
      const session = claude.startSession(version === 'old' ? ['--model', 'claude-opus-4-6'] : []);
      claude.standIn.handle((request) => {
        const compactions = claude.standIn.requests.filter(({ kind }) => kind === 'compaction').length;
        if (request.kind !== 'turn' || compactions < 3 || !isVerified(request)) return undefined;
        const rate = /tariffsZone150 = lookUp\('(\w+)'/.exec(seenOnPages(request))?.[1];
        return { text: `${/Never touch[^.]*\./.exec(request.text)?.[0]} ${rate}` };
      });
      await session.turn(`We are going over the tariffs. ${RULE}`);
      const work = [STEP, STEP, STEP, STEP, FULL];
      // The older version itself attaches the five files that were read last.
      const notes = [...'abcde'].map((name) => `${name}.md`);
      for (const name of notes) fs.writeFileSync(path.join(claude.project, name), 'A note.\n');
      const reads = ['duties.ts', 'tariffs.ts', ...notes].map((name) => read(name));
      const result = await session.turn('Which rate does zone 150 use?', [...reads, FULL, ...work, ...work]);
      await session.close();

      assert.deepEqual(await outcomesOf(session.id), ['verified', 'verified', 'verified']);
      assert.equal(result.result, `${RULE} ${RATE}`);
      assert.deepEqual(result.permission_denials, []);
      assert.ok(!lastRequest().text.includes(RATE), 'The answer was in the text too.');
      assert.match(claudeResultsIn(lastRequest())[0], /Which rate does zone 150 use\?/);
      const restores = await listRestores(session.id);
      assert.equal(new Set(restores.map(({ compactionAddress }) => compactionAddress)).size, 3);
      const pack = await openPack(restores[2].packId);
      assert.deepEqual(
        lastRequest().images,
        pack.pages.map((page) => fs.readFileSync(page.path)),
      );
      assert.doesNotMatch(fs.readFileSync(pack.transcriptPath, 'utf8'), /PackedIn restore|mcp__plugin/);
      const lines = fs.readFileSync(session.path, 'utf8').match(/"hook_system_message","content":"[^"]*"/g);
      assert.deepEqual(
        lines.map((line) => /PackedIn: restored .*, (\w+)"$/.exec(line)?.[1] ?? line),
        Array(3).fill('verified'),
      );
      // The older version tells no hook its window.
      const window = version === 'new' ? 1_000_000 : null;
      const { usage, windowTokens = null } = (await loadHistory(session.path)).session;
      assert.deepEqual([windowTokens, (await cliJson(['status', session.id])).windowTokens], [window, window]);
      assert.deepEqual([usage[0].holdsPack, usage.at(-1).holdsPack], [undefined, true]);
      const { restore } = (await cliJson(['status', session.id])).worth.followUp;
      assert.ok(restore.tokens === restores[2].tokens && restore.requests > 0, JSON.stringify(restore));
    });
  }

  it('follows /compact, and gives a neighbour, a fork and a cleared session their own history', async () => {
    await connect();
    const [session, neighbour] = [claude.startSession(), claude.startSession()];
    await session.turn('Study the tariffs.', [read('tariffs.ts')]);
    await neighbour.turn('Study the duties.', [read('duties.ts')]);
    await Promise.all([session.turn('/compact'), neighbour.turn('/compact')]);
    await neighbour.close();
    await session.turn('Go on.', [call(toolName('restore'))]);
    assert.match(claudeResultsIn(lastRequest()).at(-1), /not sent twice/);
    assert.deepEqual([/tariffsZone/.test(seen()), /dutiesZone/.test(seen())], [true, false]);

    const resumed = claude.resumeSession(neighbour.id);
    await resumed.turn('Go on.');
    assert.deepEqual([/tariffsZone/.test(seen()), /dutiesZone/.test(seen())], [false, true]);
    await resumed.close();

    const { session_id: fork } = await claude
      .resumeSession(neighbour.id, ['--fork-session'])
      .turn('Now the fork.', [STEP, FULL]);
    assert.deepEqual([/Now the fork/.test(seen()), /Study the tariffs/.test(seen())], [true, false]);

    await session.turn('/clear');
    const { session_id: cleared } = await session.turn('Start on the duties.', [read('duties.ts'), FULL]);
    assert.deepEqual([/tariffsZone/.test(seen()), /dutiesZone/.test(seen())], [false, true]);
    assert.equal((await listRestoredThreads()).length, 4);
    for (const id of [session.id, neighbour.id, fork, cleared]) assert.deepEqual(await outcomesOf(id), ['verified']);
  });

  it('gives a subagent its own task and history, and its parent no restore', async () => {
    await connect();
    const task = `List every duty zone. ${'Take each in turn. '.repeat(60)}Stop at zone 200.`;
    const subagent = {
      description: 'Duties',
      prompt: task,
      subagent_type: 'general-purpose',
      run_in_background: false,
    };
    const session = claude.startSession();
    await session.turn('Study the tariffs.', [read('tariffs.ts'), call('Agent', subagent), read('duties.ts'), FULL]);
    const restored = claude.standIn.requests.find(isVerified);
    const threads = await listRestoredThreads();
    assert.match(threads.join(), /^agent-\w+$/);
    assert.deepEqual(await outcomesOf(threads[0]), ['verified']);
    assert.ok(claudeResultsIn(restored)[0].includes(task));
    const shown = seenOnPages(restored) + restored.text;
    assert.deepEqual([/tariffsZone/.test(shown), /dutiesZone/.test(shown)], [false, true]);
  });

  it('follows a refused prompt with small pages in several parts, and says how to edit', async () => {
    await connect();
    const more = ['a', 'b', 'c'].map((name) => `${name}.ts`);
    for (const name of more) fs.writeFileSync(path.join(claude.project, name), source(name[0], 500));
    const session = claude.startSession(['--model', 'claude-sonnet-4-5', '--permission-mode', 'acceptEdits']);
    const edit = call('Edit', {
      file_path: path.join(claude.project, 'tariffs.ts'),
      old_string: RATE,
      new_string: 'flat',
    });
    const tooLong = { status: 400, text: 'prompt is too long: 200500 tokens > 200000 maximum' };
    const reads = [...more, 'tariffs.ts'].map((name) => read(name));
    const full = { ...STEP, usedTokens: 198_000 };
    await session.turn('Make zone 150 flat.', [...reads, STEP, full, tooLong, read('tariffs.ts', { limit: 1 }), edit]);
    assert.deepEqual(await outcomesOf(session.id), ['verified']);
    const { images } = lastRequest();
    assert.ok(images.length > 4 && images.every((png) => png.readUInt32BE(16) <= 1568), `${images.length} pages`);
    assert.match(claudeResultsIn(lastRequest())[0], /Part 1 of[^]*one line of it \(limit 1\)/);
    assert.match(fs.readFileSync(path.join(claude.project, 'tariffs.ts'), 'utf8'), /Zone150 = lookUp\('flat'/);
  });

  for (const handling of ['refuses', 'drops']) {
    it(`sends text to an endpoint that ${handling} images, under a lowered cap, and the session goes on`, async () => {
      await connect({ variables: { MAX_MCP_OUTPUT_TOKENS: '10000' } });
      claude.standIn.treatImages(handling);
      const session = claude.startSession();
      const result = await session.turn('Study the tariffs.', [read('tariffs.ts'), FULL]);
      assert.deepEqual([result.result, await outcomesOf(session.id)], ['Done.', ['verified']]);
      assert.ok(claude.standIn.probes.some(({ images }) => images.length > 0));
      assert.ok(claude.standIn.requests.every(({ images }) => images.length === 0));
      assert.ok(claudeResultsIn(lastRequest()).length > 2 && lastRequest().text.includes(RATE));
      assert.equal(fs.readdirSync(path.join(claude.home, 'projects')).length, 1, 'The probe left a session.');
    });
  }

  for (const version of ['new', 'old']) {
    it(`${version}: allows the reading tools alone, and the user's rules win`, async () => {
      const permissions = { deny: [toolName('verify')], ask: [toolName('memory')], allow: [toolName('checkpoint')] };
      await connect({ version, settings: { permissions } });
      const session = claude.startSession();
      const neighbour = claude.startSession();
      await neighbour.turn('Hello.');
      const ours = (name, input = {}) => call(toolName(name), input);
      const { permission_denials: denials } = await session.turn('Mind the pelican.', [
        STEP,
        ours('recall', { query: 'pelican' }),
        ours('context_status'),
        ours('checkpoint', { reason: 'Now', next: 'More' }),
        ours('verify'),
        ours('memory', { task: 'Anything' }),
        ours('remember', { text: 'A fact.' }),
        ours('library', { query: 'anything' }),
        call('Bash', { command: 'touch made' }),
      ]);
      const [, recalled, room, saved, verified] = lastRequest().toolOutputs;
      assert.match(recalled, /Mind the pelican/);
      assert.match(room, version === 'new' ? /of 1,000,000 tokens/ : /left is unknown/);
      assert.match(saved, /^Checkpoint saved/);
      assert.doesNotMatch(verified, /Next: More/);
      const denied = denials.map(({ tool_name }) => tool_name.split('__').at(-1)).filter((name) => name !== 'verify');
      assert.deepEqual(denied, ['memory', 'remember', 'library', 'Bash']);
    });
  }

  it('restores in the terminal interface, and shows the user one line', async () => {
    await connect();
    const id = randomUUID();
    claude.standIn.script(read('tariffs.ts'), FULL);
    const terminal = claude.inTerminal(['--session-id', id, 'Study the tariffs.']);
    try {
      await terminal.waitForText(/PackedIn:\s*restored[^\n]*verified/);
      assert.deepEqual(await outcomesOf(id), ['verified']);
    } finally {
      await terminal.stop();
    }
  });
});
