// How the work stands, from what commands showed. It never says that nothing fails: that cannot be known.
import { ending, oneLine, opening } from '../../../support/text';
import { bringsOtherCode, isRemoved } from '../../history/changes';
import { isCheck, type Failure } from '../../history/failures';
import { readable } from '../../history/readable';
import { resultAddress, type Step } from '../../history/steps';
import { verdictOf } from '../../history/test-runs';
import { isFetch, lastResults } from '../at-hand';
import type { Facts, Part } from '../part';
import { describeEnd, describeFailure, nameStep } from './describe-step';
import type { Quotation, Sheet } from './fit';

const MOST_STEPS = 4;
const MOST_FAILURES = 5;
const STEPS_A_FAILURE_STAYS_OPEN = 12;
const MOST_FILES = 12;
/** Results are on the pages too, so they take no more of the briefing than this. */
const MOST_RESULT_TOKENS = 900;
/** In characters. A longer result is on a page, and only its start and its end are here. */
const SHORT_RESULT = 1200;
const GIST = { start: 120, end: 240 };

export const STANDING: Part = {
  id: 'standing',
  title: 'Where it stands: results',
  origin: 'observed',
  write(sheet, facts) {
    const [folder] = facts.folders.roots;
    if (folder) sheet.add(`Paths and commands in this briefing are relative to ${oneLine(folder, 300)}`);
    if (facts.subagents.length > 0) sheet.add('Subagents may have edited, tested or ticked off more than it shows.');
    const failures = openFailures(facts);
    const lines = failures.map((failure) => describeFailure(failure, facts));
    sheet.list('Failed when last tried:', lines, { share: 0.6, most: MOST_FAILURES });
    const lastTest = facts.testRuns[0]?.at(-1);
    if (lastTest && !failures.some(({ step }) => step === lastTest)) {
      const isOld = facts.steps.slice(facts.steps.indexOf(lastTest) + 1).some(bringsOtherCode);
      const when = isOld ? ', before a checkout, merge or rebase' : '';
      sheet.add(`Latest test run${when}: ${nameStep(lastTest, facts)}: ${describeEnd(lastTest)}`);
    }
    writeUntested(sheet, facts);
    writeLastSteps(sheet, facts);
  },
};

/** A failure that the agent has long gone on from is a dead end, unless it is that of a test or a build. */
export function openFailures({ failures, steps, focus }: Facts): Failure[] {
  const recent = steps.slice(-STEPS_A_FAILURE_STAYS_OPEN);
  return failures.filter(({ step }) => recent.includes(step) || (isCheck(step) && step.position >= focus.start));
}

/** A run whose end is unknown may have passed, so the edits are counted from it. */
function writeUntested(sheet: Sheet, { steps, testRuns, folders }: Facts): void {
  const runs = new Set(testRuns.flat().filter((step) => verdictOf(step) !== 'failed'));
  const index = steps.findLastIndex((step) => runs.has(step));
  const run = steps[index];
  if (!run || steps.slice(index + 1).some(bringsOtherCode)) return;
  const later = new Set(steps.slice(index + 1));
  const files = folders.edited.flatMap(({ path, edits }) => {
    const { step, patch } = edits.at(-1) ?? {};
    // A note outside the work trees is under no test, and a file that was moved is named by its new path.
    const counts = (folders.rootOf(path) || folders.roots.length === 0) && (patch?.movedTo ?? path) === path;
    const how = patch?.kind === 'delete' || isRemoved(path, step) ? 'removed ' : '';
    return step && later.has(step) && counts ? `- ${oneLine(folders.show(path), 300)} (${how}${step.address})` : [];
  });
  const heading = `Edited since the ${verdictOf(run) ? 'passing ' : ''}test run at ${run.address}:`;
  sheet.list(heading, files, { share: 0.5, most: MOST_FILES });
}

/** The last results, and any other step that the agent has not yet spoken of, are given as they were printed. */
function writeLastSteps(sheet: Sheet, facts: Facts): void {
  const lastSaid = facts.events.findLastIndex(({ kind }) => kind === 'assistant');
  const last = lastResults(facts).map(({ address }) => address);
  const isLast = ({ outputAddresses, output, patches }: Step) =>
    patches.length === 0 && Boolean(output?.trim()) && outputAddresses.some((address) => last.includes(address));
  const steps = facts.steps.filter((step) => (step.position > lastSaid || isLast(step)) && step.action.type !== 'plan');
  const shown = steps
    .filter((step, index) => index >= steps.length - MOST_STEPS || isLast(step))
    .slice(-2 * MOST_STEPS);
  if (shown.length === 0 || sheet.left < 60) return;
  const which = shown.length < steps.length ? `The last ${shown.length} steps` : 'Steps';
  const since = `${which} since ${lastSaid < 0 ? 'the start' : "the agent's last message"}`;
  sheet.add(`${shown.every(({ position }) => position > lastSaid) ? since : 'The last steps'}, oldest first:`);
  sheet.quote(
    shown.map((step) => quoteStep(step, isLast(step), facts)),
    Math.min(1, MOST_RESULT_TOKENS / sheet.left),
  );
}

function quoteStep(step: Step, isLast: boolean, facts: Facts): Quotation {
  const { purpose, action } = step;
  const address = resultAddress(step);
  // A first line's indentation can carry its meaning, as in `git status --short`.
  const output = step.output?.replace(/^\s*\n/, '').trimEnd() ?? '';
  const showsFiles = purpose === 'read' || purpose === 'search';
  const isWanted = showsFiles ? isLast && output.length <= SHORT_RESULT : isLast || action.type === 'command';
  const isResult = action.type === 'command' || (action.type === 'tool' && !action.own);
  const label = `- ${nameStep(step, facts)}: ${describeEnd(step)}\n`;
  if (!isWanted || !isResult || output === '') return { label, text: '', address };
  const text = output.length > SHORT_RESULT ? gistOf(step, address) : output;
  return { label, text: text.replace(/^/gm, '> '), address };
}

function gistOf(step: Step, address: string): string {
  const { lines } = readable(step.output ?? '', { fetched: isFetch(step) });
  const text = lines
    .flat()
    .filter((line) => !line.startsWith('[… '))
    .join('\n')
    .trim();
  if (text.length <= SHORT_RESULT) return text;
  // The ends of a service's JSON are ids and dates.
  if (isFetch(step) && /^\s*[[{]/.test(step.output ?? '')) return `[… see ${address}]`;
  // A word that is cut would pass for another.
  const start = opening(text, GIST.start).replace(/\n.*$|\s\S*$/, '');
  return `${start} [… see ${address}]${ending(text, GIST.end).replace(/^.*(?=\n)|^\S*/, '')}`;
}
