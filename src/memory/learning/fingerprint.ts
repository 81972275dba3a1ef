import { ending, opening } from '../../support/text';
import { recordId } from '../record';

const LINES_IN_A_FINGERPRINT = 4;
const LINES_WITHOUT_A_CUE = 2;
const LONGEST_LINE = 300;
const LONGEST_COMMAND = 2000;
const SEARCHED_CHARACTERS = 200_000;

const ERROR_CUE =
  /error\b|exception\b|\b(?:ERR!|fail(?:s|ed|ure)?|fatal|panic(?:ked)?|not ok|not found|no such|cannot|denied|refused|undefined|unexpected|timed out)(?!\w)|[✕✖✗×]/i;

/** Passing tests may be named after errors, and totals change with every test that is added. */
const NO_ERROR =
  /^(?:[✓✔√]|ok\b|PASS\b|--- PASS|=== RUN|# Subtest|at\s)|^[\W\d]*(?:tests?:?|fail(?:ed|ures?)?|errors?)[\W\d]*$/i;

/** What differs between two runs of one failure, and what stands for it. Codes such as TS2304 and HTTP 404 stay. */
const VOLATILE: [RegExp, string][] = [
  [/(?<![\w.~:/\\-])(?:[A-Za-z]:)?(?:[/\\][^\s/\\:'"`()]+)+(?=[/\\])/g, ''],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b0x[\da-f]+\b|\b(?=[a-f]*\d)[\da-f]{7,}\b/gi, '#'],
  [/\d{4}-\d\d-\d\d[T ][\d:_.]+Z?/g, '#'],
  [/(?<![\w.]|(?:HTTP|status|code):? )\d+(?:\.\d+)*(?: ?(?:ms|µs|s|m)\b)?/gi, '#'],
  [/\s+/g, ' '],
];

/**
 * Identifies a failure by its command and its error. The exit code takes no part, because Codex does not give it to
 * hooks. Undefined for a command that printed nothing.
 */
export function failureId(command: string, output: string): string | undefined {
  const lines = ending(output, SEARCHED_CHARACTERS)
    .split('\n')
    .map((line) => opening(line.trim(), LONGEST_LINE))
    .filter(Boolean);
  const cued = lines.filter((line) => ERROR_CUE.test(line) && !NO_ERROR.test(line));
  const telling = cued.length > 0 ? cued : lines.slice(-LINES_WITHOUT_A_CUE);
  const distinct = [...new Set(telling.map(normalise))].slice(0, LINES_IN_A_FINGERPRINT);
  if (distinct.length === 0) return undefined;
  // Sorted, since tests that run in parallel fail in any order.
  return recordId('failure', commandKey(command), ...distinct.sort());
}

/** A command without what only says where it runs and how much of its output to show. */
export function commandKey(command: string): string {
  return opening(command, LONGEST_COMMAND)
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/^cd (?:"[^"]*"|'[^']*'|\S+) ?(?:&&|;) ?/, '')
    .replace(/ ?\| ?(?:head|tail)(?: -n)?(?: ?-?\d+)?$/, '')
    .replace(/ 2>&1$/, '');
}

function normalise(line: string): string {
  return VOLATILE.reduce((text, [pattern, standIn]) => text.replace(pattern, standIn), line);
}
