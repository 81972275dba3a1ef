// These test the harness. A stand-in's score says nothing about any model.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { makeQuestions } from '../../../bench/live-questions';
import { estimate } from '../../../bench/live-report';
import { Random } from '../../../src/features/sample/random';
import { writeSampleSession } from '../../../src/features/sample/sample-session';
import { listSessions } from '../../../src/agents/shared/sessions/discover';
import { readSession } from '../../../src/agents/shared/history/read';
import { startCodex } from '../../harness/codex';
import { scratchFolder } from '../../harness/isolate';
import { readingModel } from '../../harness/stand-in-reader';

const ROOT = path.resolve(__dirname, '../../..');

describe('the live benchmark', () => {
  let codex;
  before(async () => (codex = await startCodex({ remoteCompaction: true })));
  beforeEach(() => codex.standIn.reset());
  after(() => codex.stop());

  const run = (...args) =>
    promisify(execFile)(process.execPath, ['--import', 'tsx', 'bench/live.ts', ...args], { cwd: ROOT });
  const armsOf = async (...args) => JSON.parse((await run(...args, '--yes', '--json')).stdout).arms;

  it("asks every kind of question, and its answers agree with the session's own facts", async () => {
    const { path: file, facts } = await writeSampleSession(scratchFolder());
    const questions = makeQuestions((await readSession(file)).events, new Random(1));
    const answers = (kind) => questions.filter((question) => question.kind === kind).map(({ answer }) => answer);
    for (const kind of ['fact', 'file', 'decision', 'never stated']) assert.equal(answers(kind).length, 8, kind);
    assert.ok(answers('sum').map(Number).includes(Number(facts.invoiceSum)));
    assert.deepEqual(answers('next step'), [facts.nextStep]);
    assert.ok(facts.rule.includes(answers('rule')[0]));
    assert.ok(
      answers('decision').every((word) => facts.modules.some(({ rejectedIdea }) => rejectedIdea.includes(word))),
    );
  });

  it('gives each arm its own context, and scores what can be read in it', async () => {
    codex.standIn.handle(readingModel());
    const [whole, native, text, pages, restored, larger] = await armsOf(
      '--seeds',
      '2',
      '--tokens',
      '40000',
      '--budget',
      '9000',
      '--sizes',
      '9000,20k',
    );
    for (const kind of ['fact', 'file', 'decision', 'rule'])
      assert.equal(whole.byKind[kind].count, whole.byKind[kind].of, kind);
    assert.equal(native.byKind.fact.count, 0);
    assert.equal(native.byKind.rule.count, 2);
    for (const arm of [text, pages, restored]) assert.ok(arm.score.mean > native.score.mean, arm.arm);
    assert.ok(
      native.contextTokens.mean < pages.contextTokens.mean && pages.contextTokens.mean < whole.contextTokens.mean,
    );
    assert.deepEqual([restored.size, larger.size], [9000, 20_000]);
    for (const figure of ['score', 'contextTokens']) {
      assert.ok(larger.overNative[figure].mean > restored.overNative[figure].mean, figure);
      assert.ok(Math.abs(larger.overNative[figure].mean - (larger[figure].mean - native[figure].mean)) < 1e-6);
    }
    assert.ok(native.spentTokens.mean > whole.contextTokens.mean * 0.9, 'the compaction is charged');
    assert.equal(whole.score.interval.length, 2);
    const quizzes = codex.standIn.requests.filter(({ schema }) => schema?.properties.answers);
    assert.deepEqual(
      quizzes.slice(0, 5).map(({ images }) => images.length > 0),
      [false, false, false, true, true],
    );
    assert.ok(quizzes[4].body.input.some(({ type }) => type === 'compaction'));
    assert.deepEqual(await listSessions({ includeArchived: true }), []);
  });

  it('cuts a given session at 80% of its window, and a reader that sees nothing scores nothing', async () => {
    const read = readingModel({ densities: [] });
    codex.standIn.handle((request) => read({ ...request, userTexts: [], toolOutputs: [], assistantText: '' }));
    const { path: file } = await writeSampleSession(scratchFolder(), { tokens: 235_000 });
    const { stdout, stderr } = await run(file, '--seeds', '1', '--yes');
    assert.match(stderr, /taken at 20[3-6],\d{3} tokens/);
    assert.equal(stdout.match(/^\| (?:no|native|PackedIn) [\w ,]+ \| 0 +\|.*\| 0 of 8 +\| 0 /gm).length, 7, stdout);
    assert.equal(stdout.match(/^\| (?:lean|balanced|full) +\| 0 +\| [\d,]+ /gm).length, 3, stdout);
  });

  it('spends nothing until someone agrees', async () => {
    await assert.rejects(run(), { code: 2, stderr: /estimated [\d,]+ tokens[^]*--yes/ });
    assert.equal(codex.standIn.requests.length, 0);
  });

  it("gives Student's interval", () => {
    const { mean, interval } = estimate([50, 60, 70]);
    assert.deepEqual([mean, ...interval.map((bound) => bound.toFixed(1))], [60, '35.2', '84.8']);
  });
});
