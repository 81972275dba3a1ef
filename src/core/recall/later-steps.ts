// What became of a passage: a command may have been run again since, and a line of code changed.
import { changedPaths, partsDone, wentThrough } from '../history/changes';
import type { Address, SessionEvent } from '../history/events';
import { deriveFailures, isCheck } from '../history/failures';
import { linesOf } from '../history/patches';
import { deriveSteps, type Step } from '../history/steps';
import { isTestRun, verdictOf } from '../history/test-runs';
import { isTelling } from '../files/model';

/** A line's number, a search's file and number, or a patch's sign. */
const LINE_PREFIX = /^\s*\d+[\t→]|^(?:[\w./-]+[:-])?\d+[:-]|^[+-]/;
const SUBSTITUTION = /\bs([/|#])(.{3,}?)\1/g;

export class LaterSteps {
  /** The tests, builds and linters that came to an end, in order. */
  readonly checks: Step[];
  /** Those of them that failed, and that nothing has overtaken, the latest first. */
  readonly standingFailures: Step[];
  private readonly stepsAt = new Map<Address, Step[]>();
  private readonly latestRuns = new Map<string, Step>();
  /** By a file and a line's text, the patch that took the line out for good. */
  private readonly removals = new Map<string, Step>();
  /** Text that was replaced inside a line. */
  private readonly pieces: { path: string; text: string; step: Step }[] = [];
  private readonly wholeWrites = new Map<string, Step>();

  constructor(events: SessionEvent[], cwd: string | undefined) {
    const steps = deriveSteps(events, cwd);
    for (const step of steps) {
      for (const address of [step.address, ...step.outputAddresses])
        this.stepsAt.set(address, [...(this.stepsAt.get(address) ?? []), step]);
      if (hasEnded(step) && step.action.type === 'command') this.latestRuns.set(runKey(step), step);
      this.noteChanges(step);
      this.pieces.push(...piecesReplacedBy(step).map((piece) => ({ ...piece, step })));
    }
    this.checks = steps.filter((step) => hasEnded(step) && isCheck(step));
    this.standingFailures = deriveFailures(steps).flatMap(({ step }) => (isCheck(step) ? step : []));
  }

  /** In a few words, the later step that replaced what an event says at this offset. */
  replacementOf(event: SessionEvent, offset: number): string | undefined {
    const all = this.stepsAt.get(event.address) ?? [];
    const line = lineAt(event.text, offset);
    const steps = all.filter((step) => all.length === 1 || (step.output ?? step.text).includes(line));
    const change = (steps.length > 0 ? steps : all).map((step) => this.changeTo(step, line)).find(Boolean);
    const [step] = steps;
    return change ?? (step && steps.length === 1 && event.kind === 'output' ? this.laterRun(step) : undefined);
  }

  private changeTo(step: Step, line: string): string | undefined {
    const text = line.replace(LINE_PREFIX, '').trim();
    const paths = [...step.reads, ...step.patches].map(({ path }) => path);
    const isLater = (other: Step | undefined) => other !== undefined && other.position > step.position;
    const pieces = this.pieces.filter((piece) => paths.includes(piece.path) && text.includes(piece.text));
    const removals = paths.map((path) => this.removals.get(`${path}\n${text}`));
    const removal = [...removals, ...pieces.map((piece) => piece.step)].find(isLater);
    if (removal) return `this line was changed at ${removal.address}`;
    const write = paths.length === 1 ? this.wholeWrites.get(paths[0] ?? '') : undefined;
    return write && isLater(write) ? `the file was replaced or removed at ${write.address}` : undefined;
  }

  private laterRun(step: Step): string | undefined {
    const again = this.latestRuns.get(runKey(step));
    if (again && again.position > step.position && again.output !== step.output)
      return `run again at ${describeRun(again)}`;
    if (!isCheck(step) || outcomeOf(step) !== 'failed' || this.standingFailures.includes(step)) return undefined;
    const latest = this.checks.findLast((check) => isTestRun(check) === isTestRun(step));
    return latest && latest.position > step.position ? `the latest such check is ${describeRun(latest)}` : undefined;
  }

  private noteChanges(step: Step): void {
    for (const { path, kind, hunks } of wentThrough(step) ? step.patches : []) {
      if (kind !== 'update') this.wholeWrites.set(path, step);
      for (const line of linesOf(hunks, 'removed').filter(isTelling))
        this.removals.set(`${path}\n${line.trim()}`, step);
      for (const line of linesOf(hunks, 'added')) this.removals.delete(`${path}\n${line.trim()}`);
    }
    for (const { path, replaces, content } of step.parts.flatMap(({ written }) => written))
      if ((replaces ?? content) && changedPaths(step).includes(path)) this.wholeWrites.set(path, step);
  }
}

function piecesReplacedBy(step: Step): { path: string; text: string }[] {
  const edited = (wentThrough(step) ? step.patches : []).flatMap(({ path, hunks }) =>
    hunks.flatMap((hunk) => {
      const [text = '', ...more] = linesOf([hunk], 'kept', 'removed');
      return hunk.inText && more.length === 0 && linesOf([hunk], 'removed')[0]?.trim()
        ? { path, text: text.trim() }
        : [];
    }),
  );
  const substituted = partsDone(step).flatMap(({ words = [], written }) => {
    const texts = ['sed', 'perl'].includes(words[0] ?? '') ? [...words.join(' ').matchAll(SUBSTITUTION)] : [];
    return written.flatMap(({ path }) => texts.map(([, , text = '']) => ({ path, text })));
  });
  return [...edited, ...substituted];
}

export function outcomeOf(step: Step): 'passed' | 'failed' | undefined {
  return isCheck(step) ? verdictOf(step) : undefined;
}

function describeRun(step: Step): string {
  const outcome = outcomeOf(step);
  return `${step.outputAddresses.at(-1) ?? step.address}${outcome ? `, which ${outcome}` : ''}`;
}

function hasEnded({ status, stopped, refused }: Step): boolean {
  return status !== 'unanswered' && status !== 'running' && !stopped && !refused;
}

/** A check is the same check, however much of its output is kept. */
function runKey(step: Step): string {
  return isCheck(step) ? step.text.replace(/ 2>&1| \| (?:head|tail)\b.*/g, '') : step.text;
}

function lineAt(text: string, offset: number): string {
  const end = text.indexOf('\n', offset);
  return text.slice(text.lastIndexOf('\n', offset) + 1, end < 0 ? undefined : end);
}
