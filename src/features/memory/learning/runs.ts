import { testCounts } from '../../../core/history/outcomes';
import type { Step } from '../../../core/history/steps';
import { mainParts, verdictOf } from '../../../core/history/test-runs';

const INTERRUPTED_EXIT = 130;
const LONGEST_COMMAND = 300;
const OUTPUT_TRIMMING = /(?: 2>&1)?(?: ?\| ?(?:head|tail)(?: -n)?(?: ?-?\d+)?)?$/;
const QUOTED = /'[^']*'|"[^"]*"/g;

/** A step's command, if it is a line that someone could run again. A script that was written on the spot is not. */
export function repeatableCommand({ action }: Step): string | undefined {
  const command = action.type === 'command' ? action.command.trim() : '';
  if (command === '' || command.length > LONGEST_COMMAND || command.includes('\n')) return undefined;
  return command.replace(OUTPUT_TRIMMING, '');
}

/** A test runner's own summary counts too: code mode can hide the exit status, and a pipe or a `;` can replace it. */
export function outcomeOf(step: Step): 'passed' | 'failed' | undefined {
  const { action, status, purpose, output, exitCode, stopped } = step;
  if (action.type !== 'command' || status === 'running' || exitCode === INTERRUPTED_EXIT || stopped) return undefined;
  const counts = purpose === 'test' ? testCounts(output) : undefined;
  if (counts?.failed) return 'failed';
  if (status === 'failed') return purpose === 'test' && areTestsCleared(step) ? undefined : 'failed';
  const hidesStatus = /[|;]|(?<![&>])&(?!&)/.test(action.command.replace(QUOTED, ''));
  return (status === 'ok' && !hidesStatus) || counts ? 'passed' : undefined;
}

/** A line can fail although its tests passed, or with a status that cannot be theirs. */
function areTestsCleared(step: Step): boolean {
  const verdict = verdictOf(step);
  return verdict ? verdict === 'passed' : mainParts(step).every(({ exit }) => !exit);
}

export function directoryOf({ action }: Step, cwd: string): string {
  return (action.type === 'command' ? action.directory : undefined) ?? cwd;
}
