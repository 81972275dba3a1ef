// What the handoff tests share: a real session to hand off, and checks on what a handoff leaves behind.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parse, stringify } from 'smol-toml';
import { continueSession } from '../../../src/features/handoff/continue';
import { listSessions } from '../../../src/agents/shared/sessions/discover';
import { sha256 } from '../../../src/support/hash';
import { startCodex } from '../../harness/codex';
import { rollout } from '../../harness/rollout-builder';
import { readingModel } from '../../harness/stand-in-reader';

export const RULE = 'Never touch the ledger schema.';
export const LATEST_REQUEST = 'Now read the last log.';

/** A fresh Codex with its daemon if it has one, a stand-in that reads well, and logs for the agent to print. */
export async function startScene({ version = 'new', ...options } = {}) {
  const codex = await startCodex({ version, daemon: version === 'new', ...options });
  codex.standIn.handle(readingModel());
  for (const number of [1, 2, 3]) fs.writeFileSync(path.join(codex.project, `${number}.log`), log(number));
  return codex;
}

/** Replaces keys of config.toml. The rest, which keeps Codex offline, stays. */
export function changeConfig(codex, changes) {
  const file = path.join(codex.home, 'config.toml');
  fs.writeFileSync(file, stringify({ ...parse(fs.readFileSync(file, 'utf8')), ...changes }));
}

function log(number) {
  const line = (index) => `batch ${sha256(`${number} ${index}`).slice(0, 6)} settled against the clearing account\n`;
  return Array.from({ length: 300 }, (_, index) => line(index)).join('');
}

/** A thread at 200,000 tokens, with enough output for pages. Its Codex stays open, as the user's would. */
export async function growSession(codex, params = {}) {
  const thread = await codex.startThread(params);
  await thread.turn(`Read the logs. ${RULE}`, [
    { command: 'cat 1.log' },
    { command: 'cat 2.log' },
    { text: 'Both are read.' },
  ]);
  await thread.turn(LATEST_REQUEST, [{ command: 'cat 3.log' }, { text: 'All settled.', usedTokens: 200_000 }]);
  return thread;
}

/** A made-up session in the project and Codex's home, for tests that need no real source. It is much quicker. */
export function writtenSession(codex, { usedTokens = 200_000, ...options } = {}) {
  const session = rollout({ cwd: codex.project, model: 'gpt-5.6-sol', ...options }).user(`Read the logs. ${RULE}`);
  for (const number of [1, 2, 3]) session.command(`cat ${number}.log`, log(number));
  return session.answer('All settled.').count(usedTokens);
}

/** A handoff that must succeed. The summary is off unless a test asks for it. */
export async function handOff(sessionPath, request = {}, hooks = {}) {
  const outcome = await continueSession({ sessionPath, summary: false, ...request }, hooks);
  assert.equal(outcome.outcome, 'done', JSON.stringify(outcome));
  return outcome;
}

export const fileHash = (file) => sha256(fs.readFileSync(file));

export const isCheck = ({ schema }) => schema?.properties.seals !== undefined;

export const isFirstTurn = ({ prompt }) => prompt.includes('the word Ready');

/** Threads that a handoff made and did not archive. */
export async function liveHandoffThreads() {
  return (await listSessions()).filter(({ client }) => client === 'packedin').map(({ threadId }) => threadId);
}

/** The ids of the processes that run with this Codex home, which no other test uses. The daemon's are left out. */
export function processesOf(codex): number[] {
  const rows = execFileSync('ps', ['axeww', '-o', 'pid=,sess=,command='], {
    encoding: 'utf8',
    maxBuffer: 1e8,
    env: { PATH: process.env.PATH },
  });
  return rows
    .split('\n')
    .filter((row) => row.includes(`CODEX_HOME=${codex.home}`) && Number(row.trim().split(/ +/)[1]) !== codex.daemonId)
    .map((row) => parseInt(row));
}

/** The settings of a thread's last turn, as Codex itself recorded them. */
export function lastTurnSettings(file) {
  const records = fs
    .readFileSync(file, 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  const { payload } = records.findLast(({ type }) => type === 'turn_context');
  const { cwd, model, effort, approval_policy, approvals_reviewer, sandbox_policy, permission_profile } = payload;
  // Codex lists a root from config.toml twice, and one from a flag once.
  const files = permission_profile?.file_system;
  if (files?.entries) files.entries = [...new Set(files.entries.map((entry) => JSON.stringify(entry)))].sort();
  const mode = payload.collaboration_mode?.mode ?? 'default';
  return { cwd, model, effort, approval_policy, approvals_reviewer, sandbox_policy, permission_profile, mode };
}
