// Codex 0.144 records nothing of the commands that a script runs. What the script printed is then all there is.
import type { Action, ActionResult, Span } from '../../../core/history/events';
import { anyOf } from '../../../support/word-lists';
import { resultOfExit } from './outputs';
import type { ScriptOutput } from './results';

const LONGEST_LABEL = 120;
const HIGHEST_EXIT_CODE = 255;
const EXIT_LABEL = /exit(?:[_ ]?code)?[=: ]+(-?\d+)\b/i;
/** A print that is nothing but the status of the command before it, such as `EXIT=1` or `SESSION_ID=42`. */
const STATUS_PRINT = /^\s*(exit|session)[\w ]{0,10}?[=:] ?(-?\d+|undefined)\s*$/i;
/** The last line of a shell or a task runner whose command failed. */
const FAILURE_ENDING = new RegExp(
  `^${anyOf(
    '(?:zsh|bash|sh):[\\w :]+ (?:command not found|no such file or directory|no matches found): .*',
    '(?:zsh|bash|sh): .*: (?:command )?not found',
    'exit status [1-9]\\d*, make(?:\\[\\d+\\])?: \\*\\*\\* .* Error \\d+',
    '.*ELIFECYCLE.* failed\\b.*, error: script ".*" exited with code \\d+, .*\\bERROR task failed',
    'error: could not compile .*, error: test failed\\b.*, npm (?:error|ERR!) A complete log .*',
  )}$`,
);

const AFTERWORD = /^warning: build failed|^For more information about|^Some errors have detailed/;

/** What a script's text says about what it prints. */
export interface ScriptReading {
  printsExitCodes: boolean;
  printsProcessIds: boolean;
  /** Each print is one command's output, and nothing else. */
  printsOnlyOutputs: boolean;
}

export function readingOf(script: unknown): ScriptReading {
  const text = typeof script === 'string' ? script : '';
  const count = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  const prints = count(/\btext\(/g);
  return {
    printsExitCodes: text.includes('.exit_code'),
    printsProcessIds: text.includes('.session_id'),
    printsOnlyOutputs: prints > 0 && prints === count(/\btext\([\w[\]]+\.output\)/g),
  };
}

/** One result for each of a script's runs, or none if its prints cannot be matched with them one to one. */
export function printedResults(output: ScriptOutput, runs: number): ActionResult[] {
  const whole: Span | undefined = runs === 1 ? [0, output.text.length] : undefined;
  const objects = output.pieces.flatMap(({ result, span, isBare }) =>
    result ? [{ ...result, span: isBare ? whole : span }] : [],
  );
  const results = objects.length > 0 ? objects : labelledPrints(output);
  const isTold = output.reading.printsOnlyOutputs || results.every(({ status }) => status !== 'unknown');
  return results.length === runs && isTold && output.result?.status !== 'running' ? results : [];
}

/** How a process ended that a script polled, perhaps in a loop: as the last of its prints says. */
export function lastPrintedResult(output: ScriptOutput): ActionResult {
  const span: Span = [0, output.text.length];
  if (output.result?.status === 'running') return { ...output.result, span };
  const index = output.pieces.findLastIndex(({ result }) => result);
  const { result, isBare } = output.pieces[index] ?? {};
  // An output that was printed later without a status comes from a later poll.
  const isOutdated = result?.status === 'running' && !isBare && index < output.pieces.length - 1;
  const labelled = isOutdated || !result ? labelledPrints(output) : [];
  return labelled.length === 1 && labelled[0]
    ? labelled[0]
    : { status: 'unknown', ...(labelled.at(-1) ?? result), span };
}

/** Where nothing records an exit status, a runner's own last line can still say that it failed. */
export function withShownFailure(result: ActionResult, action: Action | undefined, text: string): ActionResult {
  const runs = action?.type === 'poll' || (action?.type === 'command' && action.parts.at(-1)?.runs === true);
  if (result.status !== 'unknown' || !result.span || !runs) return result;
  const printed = text.slice(...result.span);
  const lastLine =
    printed
      .split('\n')
      .findLast((line) => line.trim() !== '' && !AFTERWORD.test(line))
      ?.trim() ?? '';
  const isFailure = lastLine.length < 4 * LONGEST_LABEL && FAILURE_ENDING.test(lastLine);
  return isFailure ? { ...result, status: 'failed', toldByOutput: true } : result;
}

function labelledPrints({ text, pieces, reading }: ScriptOutput): ActionResult[] {
  const prints = new Map<number | undefined, Span>();
  for (const { part, span } of pieces) prints.set(part, [prints.get(part)?.[0] ?? span[0], span[1]]);
  const results: ActionResult[] = [];
  for (const [start, end] of prints.values()) {
    const printed = text.slice(start, end);
    const [, label, value = ''] = (printed.length < LONGEST_LABEL && STATUS_PRINT.exec(printed)) || [];
    const previous = results.at(-1);
    if (label && previous) {
      if (value !== 'undefined')
        Object.assign(previous, label.toLowerCase() === 'exit' ? resultOfExit(Number(value)) : running(value));
      continue;
    }
    const bare = previous && /^\d{1,9}$/.test(printed) ? bareNumber(printed, reading) : undefined;
    if (previous && bare) {
      Object.assign(previous, bare);
      continue;
    }
    const [heading = ''] = printed.split('\n', 1);
    const exitCode = reading.printsExitCodes && heading.length < LONGEST_LABEL && EXIT_LABEL.exec(heading)?.[1];
    const body: Span = [Math.min(end, start + heading.length + 1), end];
    results.push(
      exitCode ? { ...resultOfExit(Number(exitCode)), span: body } : { status: 'unknown', span: [start, end] },
    );
  }
  return results;
}

function bareNumber(printed: string, { printsExitCodes, printsProcessIds }: ScriptReading): ActionResult | undefined {
  if (Number(printed) > HIGHEST_EXIT_CODE) return printsProcessIds ? running(printed) : undefined;
  return printsExitCodes ? resultOfExit(Number(printed)) : undefined;
}

function running(sessionId: string): ActionResult {
  return { status: 'running', processId: `process ${sessionId}` };
}
