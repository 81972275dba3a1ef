// Which failures still stand. An agent seldom runs a command again letter for letter, so a failure is let go as soon as
// a later step may have mended it: a stale failure would send the reader after a fault that is gone.
import { wordList } from '../../support/word-lists';
import { changedPaths } from './changes';
import { errorLine, isErrorLine } from './outcomes';
import type { Step } from './steps';
import { isTestRun, mainParts, ownsStatus, showsFailedTests, verdictOf } from './test-runs';

const PROBES = wordList('which, command, where, test');

export interface Failure {
  step: Step;
  error: string;
}

/** The commands and patches that failed and that nothing has overtaken, the latest first. */
export function deriveFailures(steps: Step[]): Failure[] {
  const failures: Failure[] = [];
  for (const [index, step] of steps.entries()) {
    if (!hasFailed(step)) continue;
    let isEditedSince = false;
    const isOvertaken = steps.slice(index + 1).some((later) => {
      isEditedSince ||= changedPaths(later).length > 0;
      return overtakes(later, step, isEditedSince);
    });
    if (!isOvertaken) failures.unshift({ step, error: errorLine(step.output ?? '') });
  }
  return failures;
}

/** The words of each program that a command is run for. */
export function mainCommands(step: Step): string[][] {
  return mainParts(step).map(({ words = [] }) => words);
}

export function isCheck(step: Step): boolean {
  return step.purpose === 'build' || isTestRun(step);
}

function hasFailed(step: Step): boolean {
  const verdict = isTestRun(step) ? verdictOf(step) : undefined;
  if (verdict === 'failed') return true;
  if (step.status !== 'failed' || step.stopped) return false;
  if (step.patches.length > 0 || (step.purpose === 'build' && ownsStatus(step))) return true;
  // Many programs answer "no" with an exit code, and a mistyped path is no fault of the work.
  const suspects = step.parts.filter(({ runs, exit, purpose, words = [] }) => {
    const isCleared = verdict === 'passed' && (purpose === 'test' || purpose === 'build');
    return runs && (exit ?? step.toldByOutput ?? !isCheck(step)) && !isCleared && !PROBES.includes(words[0] ?? '');
  });
  return suspects.length > 0 && (step.output ?? '').split('\n').some(isErrorLine);
}

function overtakes(later: Step, failed: Step, isEditedSince: boolean): boolean {
  if (later.refused) return false;
  if (later.text === failed.text) return true;
  // Another folder's tests are other tests.
  if (later.folder !== failed.folder && later.folder !== '.' && !isEditedSince && showsFailedTests(failed))
    return false;
  if (failed.patches.length > 0) {
    const touched = [...changedPaths(later), ...later.patches.map(({ path }) => path)];
    return failed.patches.some(({ path }) => touched.includes(path));
  }
  const shares = (name: (words: string[]) => string) =>
    later.parts.some(({ words = [] }) => mainCommands(failed).some((other) => name(other) === name(words)));
  if (shares((words) => words.join(' '))) return true;
  // The same script under another interpreter, such as `python3` for `python`.
  const argumentsOf = (words: string[]) => (words.length > 2 ? words.slice(1) : words).join(' ');
  if (!isCheck(failed)) return shares(programOf) || shares(argumentsOf);
  if (!isCheck(later)) return false;
  if (!isTestRun(failed)) return isEditedSince || (shares(programOf) && operandCount(later) !== operandCount(failed));
  // A run that never reached its tests is put right by another way of starting it.
  if (!showsFailedTests(failed)) return isTestRun(later);
  return isTestRun(later) && isEditedSince && operandCount(later) <= operandCount(failed);
}

/** A program with its subcommand, such as `git push`. */
export function programOf([program = '', first = '']: string[]): string {
  return /^[a-z][a-z-]*$/.test(first) ? `${program} ${first}` : program;
}

/** More operands choose fewer tests, and those say nothing about the rest. */
function operandCount(step: Step): number {
  return (mainCommands(step).at(-1) ?? []).filter((word) => !word.startsWith('-')).length;
}
