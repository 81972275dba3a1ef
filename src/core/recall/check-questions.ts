// "Why does the test fail?" shares no word with most failures, and shares all of them with those that were mended.
import { searchTerms } from '../../support/search-terms';
import { oneLine } from '../../support/text';
import type { SessionEvent } from '../history/events';
import { errorLine } from '../history/outcomes';
import { describeOutcome, type Step } from '../history/steps';
import { isTestRun, lastLine, summaryLines } from '../history/test-runs';
import { outcomeOf, type LaterSteps } from './later-steps';

const TESTS = searchTerms('test tests spec suite');
const BUILDS = searchTerms('build compile compiler compilation typecheck');
const LINTERS = searchTerms('lint linter');
const FAULTS = searchTerms('fail failure error broken break wrong red issue problem warning');
const OUTCOMES = [...FAULTS, ...searchTerms('pass green result status output')];
const FILLERS = searchTerms('last latest current currently now still run check all any my our there');
const VOCABULARY = new Set([...TESTS, ...BUILDS, ...LINTERS, ...OUTCOMES, ...FILLERS]);

export interface RunAnswer {
  event: SessionEvent;
  start: number;
  /** Which run it is, and how it ended. */
  run: string;
}

/** Where the runs say how they ended, if these words ask that and nothing more particular. */
export function answersAboutChecks(words: string, events: SessionEvent[], later: LaterSteps): RunAnswer[] {
  const terms = searchTerms(words);
  const has = (list: string[]) => terms.some((term) => list.includes(term));
  if (!words.includes(' ') || !has(OUTCOMES) || !terms.every((term) => VOCABULARY.has(term))) return [];
  const isMeant = (step: Step) => {
    if (has(LINTERS)) return /lint|clippy|ruff|\bvet\b/.test(step.text);
    // A test run builds too.
    return !has(TESTS) || isTestRun(step);
  };
  const latest = later.checks.findLast(isMeant);
  if (!latest) return [];
  const failures = has(FAULTS) && outcomeOf(latest) !== 'failed' ? later.standingFailures.filter(isMeant) : [];
  return [...failures.slice(0, 1), latest].flatMap((step) => {
    const telling = outcomeOf(step) === 'failed' ? errorLine(step.output ?? '') : summaryLines(step).at(-1);
    // The line of an error has been squeezed and shortened, so it is found by its first words.
    const [line = ''] = (telling ?? lastLine(step)).split(/…|(?<=^.{24,}) /);
    const outputs = events.filter(({ address }) => step.outputAddresses.includes(address));
    const event = outputs.findLast(({ text }) => text.includes(line)) ?? outputs.at(-1);
    const run = `output of \`${oneLine(step.text, 120)}\`, ${step === latest ? 'the latest run' : 'not run since'}`;
    const outcome = outcomeOf(step) ?? describeOutcome(step);
    return event ? { event, start: Math.max(0, event.text.indexOf(line)), run: `${run} (${outcome})` } : [];
  });
}
