// Files named: memory goes through the series of 45 sessions from one repository in order. Before each, it learns what the
// earlier ones had recorded by then, and is asked for notes of 1,500 tokens with the session's first request. The score
// is how many of the project's files that the session then read or edited are named, pooled over sessions. The baselines
// name as many files: those touched last, and those touched in most sessions. Memory was developed on the first half.
// Hints: of the session's failed commands, how many the hook would have answered with what worked in an earlier one.
// Scale: the median of 5 packets, each read from disk, from made-up records.
import fs from 'node:fs';
import { readSession } from '../src/agents/shared/history/read';
import { changedPaths } from '../src/core/history/changes';
import { deriveSteps } from '../src/core/history/steps';
import { memoryForHook } from '../src/features/memory/hook-context';
import { learnSession } from '../src/features/memory/learning/learn';
import { buildPacket } from '../src/features/memory/packet';
import { locateProject } from '../src/features/memory/project';
import { RECORD_FORMAT } from '../src/features/memory/record';
import { recordFile, recordsFolder } from '../src/features/memory/store';
import { serializeStored } from '../src/support/stored';
import { scratchFolder, useFreshHomes } from '../test/harness/isolate';
import { median } from './median';
import { listSeries, moveToProject, PROJECT } from './memory-series';

export async function measure() {
  const scores = await scoreSeries(await listSeries());
  const middle = Math.ceil(scores.length / 2);
  const halves = [...scoreRows('first', scores.slice(0, middle)), ...scoreRows('second', scores.slice(middle))];
  return [...(scores.length > 0 ? halves : []), await measureScale()];
}

async function scoreSeries(series) {
  const scores = [];
  const earlier = [];
  for (const meta of series) {
    // Sessions overlap, so an earlier one is cut where this one starts, and learned again until it is whole.
    for (const other of earlier.filter(({ learnedUntil, endedAt }) => learnedUntil <= endedAt)) {
      await learnSession(moveToProject(other.meta, meta.startedAt));
      other.learnedUntil = meta.startedAt;
    }
    const file = moveToProject(meta);
    const { events } = await readSession(file);
    const steps = deriveSteps(events, PROJECT);
    const history = earlier.map((other) => other.steps.filter(({ time }) => time < meta.startedAt));
    const request = events.find(({ kind }) => kind === 'user')?.text ?? '';
    scores.push({ ...(await scoreFiles(request, steps, history)), ...(await scoreHints(steps, file)) });
    earlier.push({ meta, steps, learnedUntil: '', endedAt: events.at(-1).time });
  }
  return scores;
}

function filesOf(step) {
  return [...changedPaths(step), ...step.reads.map((read) => read.path)].filter((file) => !/^[/~]/.test(file));
}

async function scoreFiles(request, steps, history) {
  const touched = new Set(steps.flatMap(filesOf));
  const { choices } = await buildPacket({ task: request, cwd: PROJECT });
  const named = choices.filter(({ source, dropped }) => source === 'files' && !dropped).map(({ id }) => id);
  const latestFirst = history.flat().sort((one, other) => other.time.localeCompare(one.time));
  const recent = [...new Set(latestFirst.flatMap(filesOf))];
  const bySession = history.map((own) => new Set(own.flatMap(filesOf)));
  const uses = new Map(recent.map((file) => [file, bySession.filter((files) => files.has(file)).length]));
  const often = recent.toSorted((one, other) => uses.get(other) - uses.get(one));
  const hits = (files) => files.slice(0, named.length).filter((file) => touched.has(file)).length;
  return { touched: touched.size, named: hits(named), recent: hits(recent), often: hits(often) };
}

async function scoreHints(steps, transcriptPath) {
  const score = { failed: 0, hinted: 0, passed: 0, disturbed: 0 };
  for (const { action, status, output } of steps) {
    if (action.type !== 'command' || (status !== 'failed' && status !== 'ok')) continue;
    const call = { event: 'PostToolUse', threadId: '', transcriptPath, cwd: PROJECT };
    const hint = await memoryForHook({ ...call, toolInput: { command: action.command }, toolResponse: output });
    score[status === 'ok' ? 'passed' : 'failed']++;
    if (hint) score[status === 'ok' ? 'disturbed' : 'hinted']++;
  }
  return score;
}

function scoreRows(half, scores) {
  const total = (field) => scores.reduce((sum, score) => sum + score[field], 0);
  const ratio = total('named') / Math.max(total('recent'), total('often'));
  const sessions = `${half} half, ${scores.length} sessions`;
  return [
    {
      measure: `Memory: files that a session touched and its notes named (${sessions})`,
      result: `${total('named')} of ${total('touched')}; most recent ${total('recent')}, most often ${total('often')}: ${ratio.toFixed(2)} times`,
      target: 'the better baseline',
    },
    {
      measure: `Memory: commands that brought a hint (${sessions})`,
      result: `${total('hinted')} of ${total('failed')} that failed, ${total('disturbed')} of ${total('passed')} that exited with 0`,
      target: 'none',
    },
  ];
}

async function measureScale() {
  const [small, large] = [await timePacket(1000), await timePacket(10_000)];
  return {
    measure: 'Memory: a packet from 10,000 records beside one from 1,000',
    result: `${(large / small).toFixed(1)} times as long (${Math.round(large)} ms, ${Math.round(small)} ms)`,
    target: 'at most 12 times',
  };
}

async function timePacket(count) {
  useFreshHomes();
  const cwd = scratchFolder('project');
  const project = await locateProject(cwd);
  fs.mkdirSync(recordsFolder(project), { recursive: true });
  for (let index = 0; index < count; index++) {
    fs.writeFileSync(recordFile(project, `r${index}`), serializeStored(madeUpRecord(index), RECORD_FORMAT));
  }
  const times = [];
  for (let run = 0; run < 6; run++) {
    const start = performance.now();
    const { tokens } = await buildPacket({ task: 'Fix the invoice rounding in the export', cwd });
    if (tokens === 0) throw new Error('The packet is empty, so its time says nothing.');
    times.push(performance.now() - start);
  }
  // The first run loads the tokenizer and the index.
  return median(times.slice(1));
}

function madeUpRecord(index) {
  const subjects = [
    'invoice',
    'export',
    'login',
    'search',
    'cache',
    'upload',
    'billing',
    'report',
    'queue',
    'mail',
    'tax',
  ];
  const aspects = ['rounding', 'timeout', 'retry', 'encoding', 'paging', 'locking', 'sorting'];
  const text = `The ${subjects[index % 11]} ${aspects[index % 7]} follows ticket ${index} of team ${index % 97}.`;
  const time = new Date(Date.UTC(2026, 0, 1, 0, index)).toISOString();
  if (index % 2 === 0) return { kind: 'decision', origin: 'agent', text, time, files: [] };
  const files = [1, 2, 3, 5, 8].map((step) => ({ path: `src/part${(index * step) % 499}.ts` }));
  return { kind: 'task-note', origin: 'user', text, time, files };
}
