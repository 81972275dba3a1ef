// A handoff under the conditions that users have: the daemon, goals, instructions, other windows and no network.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { threadActivity } from '../../../src/agents/codex/daemon';
import { calibrate, planCalibration } from '../../../src/features/calibration/calibrate';
import { continueSession } from '../../../src/features/handoff/continue';
import { dryRun } from '../../../src/features/handoff/dry-run';
import { SAMPLE_THREAD_ID } from '../../../src/features/sample/is-sample';
import { describeError } from '../../../src/support/errors';
import { CODEX_PROGRAMS } from '../../harness/codex';
import { changeConfig, handOff, isFirstTurn, startScene, writtenSession } from './scene';

const AN_HOUR_AGO = new Date(Date.now() - 3_600_000);

describe("a handoff on the user's Codex", () => {
  let codex;
  afterEach(async () => {
    delete process.env.PACKEDIN_MODEL_TIMEOUT;
    await codex.stop();
  });

  async function startSession(params = {}, options = {}) {
    codex = await startScene(options);
    const thread = await codex.startThread(params);
    await thread.turn('Settle the batches.', [{ text: 'Under way.', usedTokens: 200_000 }]);
    return thread;
  }
  const failureOf = (request, hooks = {}) => continueSession(request, hooks).then(assert.fail, (error) => error);

  it('interrupts a turn that outlived its terminal, and moves the goal', async () => {
    const thread = await startSession();
    thread.turn('Go on.', [{ hang: true }]).catch(() => undefined);
    await codex.standIn.waitForRequest(({ prompt }) => prompt === 'Go on.');
    await thread.server.request('thread/goal/set', { threadId: thread.id, objective: 'Settle all', tokenBudget: 9000 });
    await thread.close();
    fs.utimesSync(thread.path, AN_HOUR_AGO, AN_HOUR_AGO);
    const { record } = await handOff(thread.path, { accept: ['turn-in-flight'] });
    assert.equal(record.warnings.at(-1), "The old agent's turn was interrupted.");
    assert.equal(await threadActivity(thread.id), 'open');
    const server = await codex.connect();
    const goalOf = async (threadId) => (await server.request('thread/goal/get', { threadId })).goal;
    const { objective, status, tokenBudget } = await goalOf(record.thread.id);
    assert.deepEqual(
      [objective, status, tokenBudget, (await goalOf(thread.id)).status],
      ['Settle all', 'active', 9000, 'paused'],
    );
    assert.ok(isFirstTurn(codex.standIn.requests.at(-1)));
  });

  it('says so where the old agent is out of reach', async () => {
    codex = await startScene();
    const file = writtenSession(codex).user('Go on.').writeToHome();
    fs.utimesSync(file, AN_HOUR_AGO, AN_HOUR_AGO);
    assert.match((await handOff(file, { accept: ['turn-in-flight'] })).record.warnings.at(-1), /may still be running/);
  });

  it('carries the name, the service tier and the developer instructions', async () => {
    const thread = await startSession({ serviceTier: 'priority', developerInstructions: 'Answer in Latin.' });
    await thread.server.request('thread/name/set', { threadId: thread.id, name: 'Ledger' });
    const { record } = await handOff(thread.path);
    const { body } = codex.standIn.requests.at(-1);
    assert.deepEqual([record.thread.name, body.service_tier], ['Ledger', 'priority']);
    assert.match(JSON.stringify(body.input.filter(({ role }) => role === 'developer')), /Answer in Latin/);
    assert.equal((await dryRun({ sessionPath: record.thread.path })).name, 'Ledger');
  });

  it('names the developer instructions that the old Codex does not label, and moves its goal', async () => {
    const thread = await startSession({ developerInstructions: 'Answer in Latin.' }, { version: 'old' });
    await thread.server.request('thread/goal/set', { threadId: thread.id, objective: 'Settle all', status: 'paused' });
    const { concerns } = await continueSession({ sessionPath: thread.path });
    assert.match(concerns[0].message, /developer instructions, which are not carried: "Answer in Latin"/);
    const { record } = await handOff(thread.path, { accept: ['not-carried'] });
    const { goal } = await (await codex.connect()).request('thread/goal/get', { threadId: record.thread.id });
    assert.deepEqual([goal.objective, goal.status], ['Settle all', 'paused']);
  });

  it('refuses a Codex that is older than the session', async () => {
    const thread = await startSession();
    const error = await failureOf({ sessionPath: thread.path, codexPath: CODEX_PROGRAMS.old });
    assert.match(error.message, /Codex 0\.177\.\d+ wrote this session, but .* is 0\.144\.6/);
    assert.equal(codex.standIn.requests.length, 1);
  });

  it("sizes the pack by the new thread's window, and refuses one that would nearly fill it", async () => {
    codex = await startScene({ config: { model_context_window: 60_000 } });
    const sessionPath = writtenSession(codex, { windowTokens: 828_400 }).writeToHome();
    const { context, tokens } = await dryRun({ sessionPath, density: 'text' });
    assert.equal(context.window, 57_000);
    assert.ok(tokens.total <= 57_000 / 5, `${tokens.total} tokens`);
    changeConfig(codex, { model_context_window: 20_000 });
    const error = await failureOf({ sessionPath, budget: 20_000, density: 'text' });
    assert.match(describeError(error), /too little room: .*window of 19,000\. Choose a smaller budget/);
    assert.equal(codex.standIn.requests.length, 0);
  });

  it("shows Codex's retries while offline, and gives up once, with the cause", async () => {
    const thread = await startSession({}, { config: { features: { unbounded_connection_retries: true } } });
    await codex.standIn.stop();
    process.env.PACKEDIN_MODEL_TIMEOUT = '10';
    const steps = [];
    const onProgress = ({ step, message }) => /could not reach.*trying again/.test(message) && steps.push(step);
    const error = await failureOf({ sessionPath: thread.path }, { onProgress });
    assert.match(describeError(error), /^Codex could not reach the model's provider.*Check the network/);
    assert.deepEqual([error.canRetry, [...new Set(steps)]], [true, ['summarizing']]);
  });

  it('calls no model for the sample', async () => {
    codex = await startScene();
    const sessionPath = writtenSession(codex, { threadId: SAMPLE_THREAD_ID }).writeToHome();
    await assert.rejects(continueSession({ sessionPath }), /sample is made up/);
    await assert.rejects(planCalibration({ sessionPath }).then(calibrate), /sample is made up/);
    assert.ok((await dryRun({ sessionPath })).pages > 0);
    assert.equal(codex.standIn.requests.length, 0);
  });
});
