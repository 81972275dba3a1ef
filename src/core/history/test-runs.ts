// Test runs are known by their command or, where a wrapper hides that, by the summary that a runner prints.
import { wordList } from '../../support/word-lists';
import { isFileComplaint } from './changes';
import type { CommandPart } from './events';
import { testCounts } from './outcomes';
import type { Step } from './steps';

const LONGEST_SUMMARY = 200;
/** What a task runner puts before each line of a package or a task: `@shop/api test: ` or `[test] `. */
const TASK_PREFIX = /^(?:\[[\w:@/.-]+\] |\S+[ :]test\S*: )/;
/** A task such as `check` may run the tests among other things, and `tail` may have left out their summary. */
const TEST_TASK_LINE = /^\[test(?::[\w-]+)?\] /m;
/** The tests of a file that fails to load are not counted, so the line that counts tests can show only passes. */
const FAILED_FILES = /^Test (?:Files|Suites:) +\d+ failed/;
const SUMMARIES = Object.values({
  pytest: /^=* ?\d+ (?:passed|failed|errors?)\b.* in [\d.]+s\b/,
  jestOrVitest: /^Tests:? +.*\d+ (?:passed|failed)/,
  jestOrVitestFiles: FAILED_FILES,
  mochaOrBun: /^\d+ (?:pass|fail)(?:ing|ed)?(?:, \d+ \w+)*(?: \(.*\))?$/,
  node: /^[#ℹ] (?:pass|fail) \d+$/,
  cargo: /^test result: /,
  go: /^(?:ok|FAIL)\s+\S+\s+(?:[\d.]+s|\(cached\)|\[\w+ failed\])/,
  unittest: /^Ran \d+ tests? in |^(?:OK|FAILED) \(\w+=\d/,
  rspecOrMix: /^\d+ (?:examples?|tests?), \d+ failures?/,
  dotnet: /^(?:Passed|Failed)! +- Failed:/,
  junit: /^Tests run: \d+, Failures: \d+/,
  xctest: /^Executed \d+ tests?, with \d+ failures?/,
});
const FAILED_SUMMARY = /^FAIL|(?:Failures|Errors): [1-9]/;
/** These may drop the line that counts the failures. */
const FILTERED = /\| *(?:e?grep|rg|head|sed|awk|select-string)\b/i;
const RUNNER_FAULT =
  /coverage.*(?:threshold|not reached)|unhandled (?:error|rejection)|could not compile|^npm (?:error|ERR!)/im;
/** These show the log of a run that took place elsewhere, or earlier. */
export const LOG_VIEWERS = wordList('gh, glab, git, tmux, screen, curl, wget, kubectl, journalctl');

const summaries = new WeakMap<Step, string[]>();

export function isTestRun(step: Step): boolean {
  if (step.purpose === 'test') return true;
  const programs = step.parts.filter(({ runs }) => runs).map(({ words = [] }) => words[0] ?? '');
  const showsText = step.parts.some(({ purpose, viewed }) => purpose === 'read' || purpose === 'search' || viewed[0]);
  if (showsText || programs.every((program) => LOG_VIEWERS.includes(program))) return false;
  return summaryLines(step).length > 0 || (step.purpose === 'build' && TEST_TASK_LINE.test(step.output ?? ''));
}

/** The lines in which a runner sums up, word for word. */
export function summaryLines(step: Step): string[] {
  const lines =
    summaries.get(step) ??
    (step.output ?? '')
      .split('\n')
      .filter((line) => line.length < LONGEST_SUMMARY)
      .map((line) => line.replace(TASK_PREFIX, '').trim())
      .filter((line) => SUMMARIES.some((summary) => summary.test(line)));
  summaries.set(step, lines);
  return lines;
}

export function showsFailedTests(step: Step): boolean {
  const lines = summaryLines(step);
  return (
    lines.some((line) => FAILED_SUMMARY.test(line) || FAILED_FILES.test(line)) ||
    Boolean(testCounts(lines.join('\n'))?.failed)
  );
}

/** The parts that a command is run for: `go test ./...` in `gofmt -w a.go && go test ./...`. */
export function mainParts({ parts, purpose }: Step): CommandPart[] {
  return parts.filter((part) => (purpose === 'test' || purpose === 'build' ? part.purpose === purpose : part.runs));
}

/** Whether the exit status is that of the parts that a command is run for. In `npm test | tail` it is that of `tail`. */
export function ownsStatus(step: Step): boolean {
  const parts = mainParts(step);
  if (step.status === 'ok') return parts.every(({ exit }) => exit);
  if (step.status !== 'failed' || step.toldByOutput) return false;
  const isOthers = isFileComplaint(lastLine(step)) && /&&/.test(step.text);
  return !isOthers && parts.some(({ exit }) => exit === 'own');
}

export function lastLine({ output = '' }: Step): string {
  const printed = output.trimEnd();
  return printed.slice(printed.lastIndexOf('\n') + 1).trim();
}

/** How a test run ended. Undefined where neither its status nor its output tells. */
export function verdictOf(step: Step): 'passed' | 'failed' | undefined {
  const { status, stopped, cutShort, toldByOutput, text } = step;
  if (stopped || status === 'running' || status === 'unanswered') return undefined;
  if (ownsStatus(step)) return status === 'ok' ? 'passed' : 'failed';
  if (showsFailedTests(step)) return 'failed';
  if (toldByOutput) return step.parts.findLast(({ runs }) => runs) === mainParts(step).at(-1) ? 'failed' : undefined;
  if (status === 'unknown' || cutShort || FILTERED.test(text) || summaryLines(step).length === 0) return undefined;
  // After a failure, a summary speaks for the tests only if there is one command of them and it had no more to say.
  const hasOwnFault = mainParts(step).length > 1 || RUNNER_FAULT.test(step.output ?? '');
  return status === 'ok' || !hasOwnFault ? 'passed' : undefined;
}
