import { oneLine } from '../../../support/text';
import { changedPaths } from '../../history/changes';
import { isCheck, type Failure } from '../../history/failures';
import { errorLine, isErrorLine } from '../../history/outcomes';
import { describeOutcome, pathResolver, resultAddress, type Step } from '../../history/steps';
import { isTestRun, lastLine, mainParts, ownsStatus, summaryLines, verdictOf } from '../../history/test-runs';
import { foldersOf } from '../../work-tree/folders';
import type { Facts } from '../part';

export const LONGEST_COMMAND = 240;
/** More lines are those of several suites, and one of them would pass for the whole. */
const MOST_SUMMARY_LINES = 2;

/** What was done, where if not in the briefing's folder, and its address. */
export function nameStep(step: Step, { folders, cwd }: Facts): string {
  const { action, address } = step;
  if (action.type === 'patch') {
    const paths = action.files.map(({ path }) => folders.show(pathResolver(cwd, action)(path)));
    return `patch to ${oneLine([...new Set(paths)].join(', '), LONGEST_COMMAND)} (${address})`;
  }
  if (action.type !== 'command') return `${oneLine(step.text, LONGEST_COMMAND / 2)} (${address})`;
  const folder = folders.show(foldersOf(step, cwd)[0] ?? '.');
  const command = oneLine(action.command.trim().replace(/\s*\n\s*/g, ' ⏎ '), LONGEST_COMMAND);
  const place = folder === '.' ? '' : ` in ${oneLine(folder, LONGEST_COMMAND)}`;
  return `\`${command}\`${place}${action.escalated ? ' with escalated permissions' : ''} (${address})`;
}

/** How a step ended. A runner's summary is quoted and never added up, and only from a run that is whole. */
export function describeEnd(step: Step): string {
  if (step.status === 'running') return 'not finished when last seen';
  if (step.action.type === 'patch' && step.status === 'ok') return 'applied';
  const lines = isTestRun(step) && !step.cutShort && !step.stopped ? summaryLines(step) : [];
  const summary = lines.length <= MOST_SUMMARY_LINES ? lines.map(quote).join(', ') : '';
  // A tool that returns may only have started something, or timed out.
  if (step.action.type === 'tool' && step.status === 'ok') return 'returned';
  // The success of `tail` says nothing about the build before it.
  const isHidden = step.status === 'ok' && isCheck(step) && !ownsStatus(step);
  if (step.status !== 'unknown' && !step.toldByOutput && !isHidden)
    return describeOutcome(step) + whoseStatus(step) + (summary && `, printing ${summary}`);
  const address = resultAddress(step);
  if (summary) return `printed ${summary} (${address})`;
  if (isHidden && step.output?.split('\n').some(isErrorLine))
    return `printed ${quote(errorLine(step.output))} (${address})`;
  const isResult = step.parts.some(({ runs }) => runs) && lastLine(step) !== '';
  if (!isResult) return `see ${address}`;
  return `${step.toldByOutput ? 'failed, ending' : 'last printed'} ${quote(lastLine(step))} (${address})`;
}

function quote(line: string): string {
  return `"${oneLine(line, 120)}"`;
}

function whoseStatus(step: Step): string {
  if (step.exitCode === undefined || !isCheck(step) || ownsStatus(step)) return '';
  if (mainParts(step).every(({ exit }) => !exit)) return " (the last program's)";
  const verdict = isTestRun(step) ? verdictOf(step) : undefined;
  return verdict === 'passed' ? " (not the tests')" : verdict ? '' : ' (from one of its commands)';
}

/** Whether files were edited since, in the work tree where the command ran. No edit brings a missing program. */
export function mayBeMended({ step, error }: Failure, { steps, folders, cwd }: Facts): boolean {
  if (step.patches.length > 0 || error.includes('command not found')) return false;
  const roots = foldersOf(step, cwd).map((folder) => folders.rootOf(folder));
  const edited = steps.slice(steps.indexOf(step) + 1).flatMap(changedPaths);
  return edited.some((path) => roots.includes(folders.rootOf(path)));
}

export function describeFailure(failure: Failure, facts: Facts): string {
  const { step } = failure;
  // What Go's tests print before the first failure may come from those that pass.
  const start = step.output?.search(/^--- FAIL/m) ?? -1;
  const error = start < 0 ? failure.error : errorLine(step.output?.slice(start) ?? '');
  const end = describeEnd(step);
  const quoted = error && !end.includes(error) ? `; "${error}"` : '';
  const note = mayBeMended(failure, facts) ? '. Files were edited since.' : '';
  return `- ${nameStep(step, facts)}: ${end}${quoted}${note}`;
}
