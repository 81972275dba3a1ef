// How long a compaction holds the user up, beside its own time, and in Claude Code beside Codex.
import fs from 'node:fs';
import { writeSampleSession } from '../src/features/sample/sample-session';
import { formatNumber } from '../src/support/text';
import { claudeLog } from '../test/harness/claude-log-builder';
import { CODEX_PROGRAMS } from '../test/harness/codex';
import { corpusRollouts, SHARED } from '../test/harness/corpus';
import { scratchFolder } from '../test/harness/isolate';
import { rollout } from '../test/harness/rollout-builder';
import { COMPACTION_MS, playClaude, playCodex, waitFor } from './restore-wait';

const SESSIONS = 3;
const ROUNDS = 3;
const FILES_READ = 30;
const FULL_TOKENS = 240_000;

export async function measure() {
  process.env.PACKEDIN_CODEX = CODEX_PROGRAMS.new;
  const sessions = (await longestSessions()).map(untilFirstCompaction);
  return [
    await measureWait(`The wait around a compaction of 10 s, over ${sessions.length} sessions`, sessions),
    await measureWait('That wait at ten times the history', [repeat(sessions[0], 10)]),
    await compareAgents(),
  ];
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

async function measureWait(measure, sessions) {
  let waited = 0;
  for (const session of Array(ROUNDS).fill(sessions).flat()) waited += await waitFor(() => playCodex(session));
  const mean = waited / sessions.length / ROUNDS;
  return {
    measure,
    result: `${(mean / COMPACTION_MS).toFixed(3)}x its time (${formatNumber(mean)} ms)`,
    target: 'none',
  };
}

/** The same work, as each agent would log it. */
async function compareAgents() {
  const [inCodex, inClaude] = [rollout(), claudeLog()].map((session) => {
    session.user('Go over the tariffs.');
    for (let file = 0; file < FILES_READ; file++) {
      const lines = Array.from({ length: 150 }, (_, line) => `export const zone${file}_${line} = rate(${line * 37});`);
      session.command(`cat tariffs${file}.ts`, lines.join('\n'));
    }
    session.usedTokens = FULL_TOKENS;
    return session.command('ls', 'tariffs0.ts').command('pwd', '/work/shop');
  });
  let [codex, claude] = [0, 0];
  for (let round = 0; round < ROUNDS; round++) {
    codex += (await waitFor(() => playCodex({ file: inCodex.write(), lines: inCodex.lines }))) / ROUNDS;
    claude += (await waitFor(() => playClaude(inClaude))) / ROUNDS;
  }
  const result = `${(claude / codex).toFixed(2)}x Codex's (${formatNumber(claude)} ms against ${formatNumber(codex)} ms)`;
  return { measure: 'That wait in Claude Code, for the same made-up work', result, target: 'at most 1x' };
}
