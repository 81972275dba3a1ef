import type { SessionEvent } from '../../session/events';
import { errorLine, testCounts } from '../../state/outcomes';
import { changedPaths, type Step } from '../../state/steps';
import { oneLine, opening } from '../../support/text';
import type { MemoryRecord, RecordContent } from '../record';
import type { Task } from '../tasks';
import { commandKey, failureId } from './fingerprint';
import type { Lesson, Study } from './lesson';

/** After more steps than this, what was done in between no longer points at a fix. */
const FURTHEST_PASS = 80;
const MOST_FIX_FILES = 12;
const MOST_FIX_LINES = 8;
const MOST_FIX_COMMANDS = 3;
const LONGEST_LINE = 160;

/** Commands that mend a failure without editing a file, as far as their name tells. */
const MENDING = /^(?:\S+ ){0,4}(?:install|ci|add|sync|tidy|generate|migrate)\b|^chmod\b/;

/** A formatter follows most edits, so it is the fix only where nothing else was done. */
const FORMATTING = /^(?:\S+ ){0,4}(?:(?:go)?fmt|format|--fix|--write)\b/;

interface Run {
  step: Step;
  task: Task;
}

/** One lesson for each way in which a command failed, with what was done before that command next passed. */
export function failureLessons(study: Study): Lesson[] {
  const runs = study.tasks.flatMap((task) => task.steps.map((step) => ({ step, task })));
  const failures = new Map<string, { count: number; first: Run; fixed?: Run[] }>();
  const awaitingPass = new Map<string, Map<string, number>>();
  for (const [index, run] of runs.entries()) {
    const { action, output = '' } = run.step;
    // A script that the agent wrote on the spot will not be run again.
    if (action.type !== 'command' || (action.command.trim().includes('\n') && !isCheck(run.step))) continue;
    const key = commandKey(action.command);
    const outcome = outcomeOf(run.step);
    const id = outcome === 'failed' ? failureId(action.command, output) : undefined;
    if (id) {
      const known = failures.get(id);
      failures.set(id, { first: run, ...known, count: (known?.count ?? 0) + 1 });
      awaitingPass.set(key, (awaitingPass.get(key) ?? new Map<string, number>()).set(id, index));
    } else if (outcome === 'passed') {
      for (const [waiting, failedAt] of awaitingPass.get(key) ?? []) {
        const failure = failures.get(waiting);
        const since = index - failedAt <= FURTHEST_PASS ? runs.slice(failedAt + 1, index) : [];
        const fixed = since.some(mends) ? since.filter(mends) : since.filter(({ step }) => ran(step, FORMATTING));
        if (failure && fixed.length > 0) failure.fixed = fixed;
      }
      awaitingPass.delete(key);
    }
  }
  return [...failures]
    .filter(([, { first, fixed, count }]) => fixed ?? (count > 1 || isCheck(first.step)))
    .map(([id, failure]) => ({ id, content: describeFailure(failure, study), merge }));
}

export function isCheck({ purpose }: Step): boolean {
  return purpose === 'test' || purpose === 'build';
}

/** A test runner's own summary counts too: code mode can hide the exit status, and a pipe can replace it. */
export function outcomeOf({ status, purpose, output }: Step): 'passed' | 'failed' | undefined {
  if (purpose === 'read' || purpose === 'search' || status === 'running') return undefined;
  const counts = purpose === 'test' ? testCounts(output) : undefined;
  if (status === 'failed' || counts?.failed) return 'failed';
  return status === 'ok' || counts ? 'passed' : undefined;
}

function mends({ step }: Run): boolean {
  return changedPaths(step).length > 0 || ran(step, MENDING);
}

function ran({ action, status }: Step, kind: RegExp): boolean {
  const command = action.type === 'command' && status === 'ok' ? commandKey(action.command) : '';
  return !command.startsWith('git ') && kind.test(command);
}

function describeFailure(
  { count, first, fixed = [] }: { count: number; first: Run; fixed?: Run[] },
  { session, placeOf, filesOf }: Study,
): RecordContent {
  const placeOfRun = ({ step, task }: Run) => placeOf(session.events[step.position] as SessionEvent, task);
  const command = oneLine(first.step.text, LONGEST_LINE);
  const steps = fixed.map(({ step }) => step);
  const files = filesOf(steps.flatMap(changedPaths)).slice(0, MOST_FIX_FILES);
  const commands = steps
    .filter((step) => changedPaths(step).length === 0)
    .map(({ text }) => oneLine(text, LONGEST_LINE));
  const lines = steps
    .flatMap(({ patches }) => patches)
    .flatMap(({ removed, added }) => [...marked('-', removed), ...marked('+', added)]);
  const place = fixed[0] && files.length + commands.length > 0 ? placeOfRun(fixed[0]) : undefined;
  const fix = place && {
    source: place.source,
    time: place.time,
    lines: lines.slice(0, MOST_FIX_LINES),
    commands: [...new Set(commands)].slice(0, MOST_FIX_COMMANDS),
  };
  return {
    kind: 'failure',
    origin: 'observed',
    text: `${errorLine(first.step.output ?? '')}, from \`${command}\``,
    ...placeOfRun(first),
    files: files.map((file) => ({ ...file, edited: true })),
    failure: { command, occurrences: { [session.meta.threadId]: count }, fix },
  };
}

/** At most half of the lines, so that a long removal leaves room for what replaced it. */
function marked(sign: string, lines: string[]): string[] {
  const shown = lines.map((line) => line.trim()).filter(Boolean);
  return shown.slice(0, MOST_FIX_LINES / 2).map((line) => `${sign} ${opening(line, LONGEST_LINE)}`);
}

function merge(current: MemoryRecord, learned: RecordContent): RecordContent | undefined {
  const [before, now] = [current.failure, learned.failure];
  if (!before || !now) return undefined;
  const recurred = Object.entries(now.occurrences).some(([thread, count]) => before.occurrences[thread] !== count);
  const isNewerFix = now.fix !== undefined && now.fix.time > (before.fix?.time ?? '');
  if (!recurred && !isNewerFix) return undefined;
  const { files, failure } = isNewerFix ? learned : current;
  const occurrences = { ...before.occurrences, ...now.occurrences };
  return { ...current, files, failure: { command: before.command, occurrences, fix: failure?.fix } };
}
