// What a megabyte of each agent's real logs costs to open and to pack, and whether one more turn stays flat.
import fs from 'node:fs';
import path from 'node:path';
import { openHistory } from '../src/agents/shared/history/open';
import { readSession } from '../src/agents/shared/history/read';
import { packSession } from '../src/features/pack/pack-session';
import { claudeLog } from '../test/harness/claude-log-builder';
import { SHARED } from '../test/harness/corpus';
import { useFreshHomes } from '../test/harness/isolate';
import { compare } from './compare';

const MEGABYTE = 1024 ** 2;
/** Both agents have logs of this size, so that what a pack costs at any size weighs the same on each side. */
const SIZES = [1 * MEGABYTE, 4 * MEGABYTE];
const TURNS_IN_A_WINDOW = 100;
const FILE_TEXT = Array.from({ length: 120 }, (_, line) => `const hive${line} = weigh(frames, ${line});`).join('\n');

export async function measure() {
  const flat = { measure: "One more turn in Claude Code's log, at ten times the history", target: 'at most 2x' };
  return [...(fs.existsSync(SHARED) ? await measureRealLogs() : []), { ...flat, result: await measureOneMoreTurn() }];
}

async function measureRealLogs() {
  const [codex, claude] = ['corpus/more', 'corpus-claude/sessions'].map((folder) =>
    fs
      .readdirSync(path.join(SHARED, folder))
      .map((name) => path.join(SHARED, folder, name))
      .filter(
        (file) => file.endsWith('.jsonl') && fs.statSync(file).size > SIZES[0] && fs.statSync(file).size < SIZES[1],
      ),
  );
  const jobs = { Opening: readSession, Packing: (sessionPath) => packSession({ sessionPath, budget: 'balanced' }) };
  const rows = [];
  for (const [name, job] of Object.entries(jobs)) {
    for (const file of [codex[0], claude[0]]) await job(file);
    const [ofCodex, ofClaude] = [await cpuPerMegabyte(codex, job), await cpuPerMegabyte(claude, job)];
    rows.push({
      measure: `${name} a megabyte, Claude Code (${claude.length} logs) beside Codex (${codex.length})`,
      result: `${(ofClaude / ofCodex).toFixed(2)}x (${Math.round(ofClaude)} ms against ${Math.round(ofCodex)} ms of CPU)`,
      target: 'at most 1x',
    });
  }
  return rows;
}

async function cpuPerMegabyte(files, job) {
  useFreshHomes();
  const start = process.cpuUsage();
  for (const file of files) await job(file);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000 / (files.reduce((total, file) => total + fs.statSync(file).size, 0) / MEGABYTE);
}

function measureOneMoreTurn() {
  const addTurn = (log) =>
    log.user('Weigh the hives.').readFile('hives.js', FILE_TEXT).command('npm test', '12 passing').answer('Done.');
  const [short, long] = [1, 10].map((times) => {
    const log = claudeLog();
    for (let turn = 0; turn < TURNS_IN_A_WINDOW * times; turn++) addTurn(log);
    const file = log.writeToHome();
    return () => {
      log.lines.length = 0;
      fs.appendFileSync(file, `${addTurn(log).lines.join('\n')}\n`);
      return openHistory(file).session(-4);
    };
  });
  return compare(short, long, 21);
}
