// Handoffs to, from and within Claude Code. Both agents are real.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { loadHistory } from '../../../src/agents/shared/history/open';
import { listSessions } from '../../../src/agents/shared/sessions/discover';
import { readStatus } from '../../../src/agents/shared/sessions/log';
import { openPack, readPackImages } from '../../../src/core/pack/store';
import { calibrate, planCalibration } from '../../../src/features/calibration/calibrate';
import { continueSession } from '../../../src/features/handoff/continue';
import { densityFor } from '../../../src/features/handoff/densities';
import { dryRun } from '../../../src/features/handoff/dry-run';
import { startBothAgents, usageLimits } from '../../harness/both-agents';
import { call } from '../../harness/messages-stand-in';
import { readingModel } from '../../harness/stand-in-reader';
import { runInTerminal } from '../../harness/terminal';
import { fileHash, handOff, isCheck, lastTurnSettings, RULE, writtenSession } from './scene';

const AGREED = ['other-company', 'not-connected'];
const RESET_MS = Math.ceil(Date.now() / 1000) * 1000 + 7_200_000;

for (const version of ['new', 'old']) {
  describe(`handoffs with the ${version} Claude Code and Codex`, () => {
    let world, codex, claude;
    const write = (name, text) => {
      fs.mkdirSync(path.dirname(path.join(world.project, name)), { recursive: true });
      fs.writeFileSync(path.join(world.project, name), text);
    };
    const claudeThreads = async () => (await listSessions()).filter(({ agent }) => agent === 'claude');
    const toClaude = (file, request = {}, hooks = {}) =>
      handOff(file, { to: 'claude', accept: AGREED, budget: 12_000, ...request }, hooks);

    beforeEach(async () => {
      world = await startBothAgents({ codex: { version }, claude: { version } });
      ({ codex, claude } = world);
    });
    afterEach(() => world.stop());

    async function claudeSession(args = []) {
      write('notes.txt', Array.from({ length: 300 }, (_, row) => `entry ${row * 7919} was settled`).join('\n'));
      const session = claude.startSession(args);
      const read = call('Read', { file_path: path.join(world.project, 'notes.txt') });
      await session.turn(`Read the notes. ${RULE}`, [read, { text: 'Read.', usedTokens: 150_000 }]);
      await session.close();
      claude.standIn.requests.splice(0);
      return session;
    }

    it('asks before the first move, and then gives Claude Code the pack as tool output', async () => {
      write('AGENTS.md', 'Run the linter.');
      write('CLAUDE.md', 'Be brief.');
      write('hidden.txt', 'never shown to an agent');
      const source = writtenSession(codex).user('Leave @hidden.txt alone.').writeToHome();
      const [hash, request] = [fileHash(source), { sessionPath: source, to: 'claude', accept: ['turn-in-flight'] }];
      fs.utimesSync(source, 0, 0);
      const plan = await dryRun(request);
      assert.deepEqual([plan.agent, plan.summary, plan.carried.permissions], ['claude', false, null]);
      const { concerns } = await continueSession(request);
      assert.deepEqual(
        concerns.map(({ kind }) => kind),
        AGREED,
      );
      assert.match(concerns[0].message, /to Anthropic/);
      assert.match(concerns[1].message, /packedin setup --agent claude/);
      assert.deepEqual([claude.standIn.requests, await claudeThreads()], [[], []]);

      const { record, resume } = await toClaude(source, { summary: true, accept: [...AGREED, 'turn-in-flight'] });
      assert.deepEqual(
        record.acks.map(({ passed }) => passed),
        [true, true],
      );
      assert.deepEqual([codex.standIn.requests, fileHash(source)], [[], hash]);
      assert.deepEqual(
        claude.standIn.requests.map(({ toolNames }) => toolNames),
        [[]],
      );
      assert.equal((await readStatus(record.thread.path)).turnInFlight, false);
      assert.deepEqual(
        (await claudeThreads()).map(({ client }) => client),
        ['packedin'],
      );
      assert.doesNotMatch((await dryRun(request)).warnings.join(), /Anthropic/);

      assert.deepEqual(resume.args.slice(0, -1), ['--resume', record.thread.id]);
      const terminal = runInTerminal(resume);
      const seen = await claude.standIn.waitForRequest(({ kind }) => kind === 'turn').finally(terminal.stop);
      const pack = await openPack(record.packId);
      assert.deepEqual(seen.images, await readPackImages(pack));
      assert.equal(pack.manifest.pages[0].width, 1932);
      const asUser = seen.userTexts.join('\n');
      assert.match(asUser, /\[PackedIn\].*carry on/);
      assert.match(asUser, /Codex did the work before the move to Claude Code[^]*instructions in AGENTS\.md\./);
      assert.ok(asUser.includes(RULE));
      assert.doesNotMatch(asUser, /cat 1\.log|clearing account|This is a check/);
      assert.doesNotMatch(JSON.stringify(seen.body), /never shown to an agent/);
    });

    it("gives Codex the user's own settings, whatever Claude Code was allowed", async () => {
      const session = await claudeSession(['--permission-mode=acceptEdits']);
      const own = await codex.startThread({ sandbox: undefined, approvalPolicy: undefined });
      await own.turn('Hello', [{ text: 'Hello.' }]);
      const { record, resume } = await handOff(session.path, { to: 'codex', accept: AGREED, summary: true });
      assert.deepEqual(lastTurnSettings(record.thread.path), lastTurnSettings(own.path));
      assert.deepEqual(resume.args.slice(-4), ['resume', record.thread.id, '-C', world.project]);
      assert.deepEqual(claude.standIn.requests, []);
      const { events, threadIds } = await loadHistory(record.thread.path);
      assert.deepEqual(threadIds, [session.id, record.thread.id]);
      assert.deepEqual(
        events.filter(({ kind }) => kind === 'user').map(({ source }) => source.path),
        [session.path],
      );
    });

    it('carries the model and the mode from Claude Code to itself, with its summary', async () => {
      const session = await claudeSession(['--model=claude-sonnet-4-6', '--permission-mode=plan']);
      const hash = fileHash(session.path);
      const { record, resume } = await handOff(session.path, { summary: true });
      assert.match(record.summary, /whole cents/);
      assert.deepEqual(
        claude.standIn.requests.map(({ body }) => body.model),
        Array(2).fill('claude-sonnet-4-6'),
      );
      assert.deepEqual(resume.args, [
        '--resume',
        record.thread.id,
        '--model=claude-sonnet-4-6',
        '--permission-mode=plan',
      ]);
      assert.equal((await openPack(record.packId)).manifest.pages[0].width, 1568);
      assert.deepEqual([fileHash(session.path), (await claudeThreads()).length], [hash, 2]);
      const { concerns } = await continueSession({ sessionPath: record.thread.path, to: 'codex', accept: AGREED });
      assert.deepEqual(
        concerns.map(({ kind }) => kind),
        ['may-edit'],
      );
    });

    it('leaves no thread after a failure or a cancellation, and works when tried again', async () => {
      const source = writtenSession(codex).writeToHome();
      const cancel = new AbortController();
      const replies = [
        () => ({ status: 429, text: 'Slow down.', headers: { 'x-should-retry': 'false' } }),
        () => (cancel.abort(new Error('Cancelled.')), { hang: true }),
        () => call('packedin_context'),
      ];
      claude.standIn.handle((request) => (isCheck(request) ? replies.shift()?.() : undefined));
      await assert.rejects(toClaude(source), /usage limit was reached \(HTTP 429\).*Slow down/);
      await assert.rejects(toClaude(source, {}, { signal: cancel.signal }), /Cancelled/);
      await assert.rejects(toClaude(source, { claudePath: 'none' }), /Claude Code was not found/);
      assert.deepEqual(await claudeThreads(), []);
      const { record } = await toClaude(source);
      assert.equal(record.earlierAcks[0].detail, 'the model called a tool');
    });

    it('runs no hook, and leaves out the settings of a project that Claude Code does not trust', async () => {
      const hook = { hooks: [{ type: 'command', command: 'touch hooked' }] };
      write('.claude/settings.json', JSON.stringify({ model: 'claude-sonnet-4-6', hooks: { SessionStart: [hook] } }));
      const source = writtenSession(codex).writeToHome();
      assert.equal((await toClaude(source)).record.model, 'claude-sonnet-4-6');
      assert.ok(!fs.existsSync(path.join(world.project, 'hooked')));
      const state = path.join(claude.home, '.claude.json');
      fs.writeFileSync(state, JSON.stringify({ ...JSON.parse(fs.readFileSync(state, 'utf8')), projects: {} }));
      assert.match((await dryRun({ sessionPath: source, to: 'claude' })).carried.model, /opus/);
    });

    it('sees a usage limit in either log, until the next turn', async () => {
      const limits = usageLimits(RESET_MS);
      const limitOf = async ({ path: file }) => (await readStatus(file)).usageLimit;
      const thread = await codex.startThread();
      await assert.rejects(thread.turn('Go on', [limits.codex]));
      assert.deepEqual(await limitOf(thread), { resets: RESET_MS });
      await assert.rejects(thread.turn('Go on', [{ status: 500 }]));
      assert.equal(await limitOf(thread), undefined);

      delete claude.env.ANTHROPIC_API_KEY;
      claude.env.CLAUDE_CODE_OAUTH_TOKEN = 'a-token-that-only-the-stand-in-sees';
      const session = claude.startSession();
      await session.turn('Go on', [limits.claude]);
      await session.close();
      const { resets } = await limitOf(session);
      if (version === 'new') assert.equal(resets, RESET_MS);
      else assert.match(resets, /^\d+(:\d\d)?[ap]m \(.+\)$/);
      const later = claude.resumeSession(session.id);
      await later.turn('Go on', [{ status: 429, text: 'Busy.', headers: { 'x-should-retry': 'false' } }]);
      await later.close();
      assert.equal(await limitOf(session), undefined);
    });

    it("calibrates Claude Code's model on its own pages, and leaves no thread", async () => {
      const model = version === 'new' ? 'claude-opus-5-6' : 'claude-sonnet-4-6';
      const session = await claudeSession([`--model=${model}`]);
      claude.standIn.handle(readingModel({ densities: ['large'] }));
      const result = await calibrate(await planCalibration({ sessionPath: session.path }));
      assert.deepEqual(
        result.results.map(({ accuracy }) => accuracy),
        [0, 0, 1, 1],
      );
      assert.equal(await densityFor('anthropic', model), 'large');
      const widths = claude.standIn.requests.flatMap(({ images }) => images.map((png) => png.readUInt32BE(16)));
      assert.deepEqual(widths, Array(3).fill(version === 'new' ? 1932 : 1568));
      assert.equal((await claudeThreads()).length, 1);
    });
  });
}
