// How long a compaction holds the user up, beside the released build.
// PACKEDIN_RELEASED names a folder with that build's dist/. Without it, the released commit is built from git.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readMeta } from '../src/agents/shared/sessions/log';
import { writeSampleSession } from '../src/features/sample/sample-session';
import { formatNumber } from '../src/support/text';
import { startServer } from '../test/harness/agent';
import { CLI } from '../test/harness/cli';
import { CODEX_PROGRAMS } from '../test/harness/codex';
import { corpusRollouts, SHARED } from '../test/harness/corpus';
import { scratchFolder, useFreshHomes } from '../test/harness/isolate';
import { logRestore } from '../test/harness/live-log';
import { takeChecks } from '../test/harness/stand-in-reader';

const ROOT = path.resolve(__dirname, '..');
const RELEASED_COMMIT = '42fd014';
const COMPACTION_MS = 10_000;
const SESSIONS = 3;
const ROUNDS = 3;

export async function measure() {
  process.env.PACKEDIN_CODEX = CODEX_PROGRAMS.new;
  const released = path.join(process.env.PACKEDIN_RELEASED ?? buildRelease(), 'dist/cli.js');
  const sessions = (await longestSessions()).map(untilFirstCompaction);
  return [
    await compareWaits(`The wait around a compaction of 10 s, over ${sessions.length} sessions`, sessions, released),
    await compareWaits('That wait at ten times the history', [repeat(sessions[0], 10)], released),
  ];
}

function buildRelease() {
  const folder = scratchFolder('released');
  const run = (program, args, options = {}) =>
    execFileSync(program, args, { cwd: folder, maxBuffer: 2 ** 30, ...options });
  run('tar', ['-x'], { input: run('git', ['archive', RELEASED_COMMIT], { cwd: ROOT }) });
  run('npm', ['ci', '--ignore-scripts']);
  run(process.execPath, ['scripts/bundle.mjs']);
  return folder;
}

async function longestSessions() {
  if (!fs.existsSync(SHARED)) return [(await writeSampleSession(scratchFolder('sample'))).path];
  const size = (file) => untilFirstCompaction(file).lines.join('').length;
  const sized = corpusRollouts('public').map((file) => ({ file, size: size(file) }));
  return sized
    .sort((one, other) => other.size - one.size)
    .slice(0, SESSIONS)
    .map(({ file }) => file);
}

function untilFirstCompaction(file) {
  const lines = fs.readFileSync(file, 'utf8').trimEnd().split('\n');
  const end = lines.findIndex((line) => /"type": ?"compacted"/.test(line.slice(0, 200)));
  return { file, lines: end < 0 ? lines : lines.slice(0, end) };
}

function repeat({ file, lines: [header, ...rest] }, times) {
  const copy = (index) => rest.map((line) => line.replace(/("call_id": ?")/g, `$1${index}`));
  return { file, lines: [header, ...Array.from({ length: times }, (_, index) => copy(index)).flat()] };
}

/** A connected home with nothing cached, as in a task's first long turn. */
async function connect(program, { file, lines }) {
  const { store, codexHome } = useFreshHomes();
  execFileSync(process.execPath, [program, 'setup', '--yes']);
  const { threadId } = await readMeta(file);
  const rollout = path.join(codexHome, 'sessions/2026/01/12', `rollout-2026-01-12T09-00-00-${threadId}.jsonl`);
  fs.mkdirSync(path.dirname(rollout), { recursive: true });
  fs.writeFileSync(rollout, `${lines.join('\n')}\n`);
  const hook = (event, fields = {}) => {
    const input = JSON.stringify({ transcript_path: rollout, cwd: codexHome, hook_event_name: event, ...fields });
    // Codex gives a hook's command to a shell.
    return execFileSync('/bin/sh', ['-c', `'${store}/bin/packedin' hook`], { input, encoding: 'utf8' });
  };
  return { threadId, rollout, hook };
}

async function compareWaits(measure, sessions, released) {
  let [before, now] = [0, 0];
  for (const session of Array(ROUNDS).fill(sessions).flat()) {
    before += await waitFor(released, session);
    now += await waitFor(CLI, session);
  }
  const mean = (total) => formatNumber(total / sessions.length / ROUNDS);
  const result = `${(now / before).toFixed(2)}x the release's (${mean(now)} ms against ${mean(before)} ms)`;
  return { measure, result, target: 'at most 0.2x' };
}

/** All the time in which Codex waits for PackedIn, until the agent has what that build gives it. No model's time is in it. */
async function waitFor(program, session) {
  const { threadId, rollout, hook } = await connect(program, session);
  const server = await startServer(process.cwd(), program);
  // Codex asks for them when the session starts.
  await server.client.listTools();
  let waited = 0;
  const timed = async (work) => {
    const start = performance.now();
    const result = await work();
    waited += performance.now() - start;
    return result;
  };
  await timed(() => hook('PreCompact', { trigger: 'auto' }));
  await sleep(COMPACTION_MS);
  const compacted = { timestamp: new Date().toISOString(), type: 'compacted', payload: { message: '' } };
  fs.appendFileSync(rollout, `${JSON.stringify(compacted)}\n`);
  const notice = await timed(() => hook('SessionStart', { source: 'compact' }));
  if (!notice) throw new Error(`${program} said nothing after the compaction.`);
  const call = async (name, input) => {
    const { content } = await timed(() => server.call(threadId, name, input));
    await timed(() => hook('PostToolUse', { tool_name: `mcp__packedin__${name}` }));
    const result = { text: content[0].text, pngs: content.slice(1).map(({ data }) => Buffer.from(data, 'base64')) };
    if (name === 'restore') logRestore(rollout, result);
    return result;
  };
  if (program === CLI) await restoreAndConfirm(call);
  await server.close();
  return waited;
}

async function restoreAndConfirm(call) {
  let first;
  do first = await call('restore', { shows_images: true });
  while (first.text.includes('still being built'));
  const parts = [first];
  const count = Number(/ Part 1 of (\d+)/.exec(first.text)?.[1] ?? 1);
  while (parts.length < count) parts.push(await call('restore', { part: parts.length + 1 }));
  const briefing = parts.map(({ text }) => text.replace(/^.*\n\n/, '')).join('');
  const { text } = await call('confirm', takeChecks(first.pngs, briefing));
  if (!text.includes('Verified')) throw new Error(`No pack was verified: ${text}`);
}
