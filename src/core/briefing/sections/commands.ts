// What the agent has found out about running things here, and need not find out again.
import { oneLine } from '../../../support/text';
import { wordList } from '../../../support/word-lists';
import { changedPaths } from '../../history/changes';
import { isCheck, mainCommands, programOf, type Failure } from '../../history/failures';
import { isEmptySearch } from '../../history/outcomes';
import type { Step } from '../../history/steps';
import { isTestRun, ownsStatus, verdictOf } from '../../history/test-runs';
import type { Facts, Part } from '../part';
import { describeFailure, LONGEST_COMMAND, mayBeMended, nameStep } from './describe-step';
import { openFailures } from './standing';

const MOST_COMMANDS = 6;
const MOST_OF_ONE_PROGRAM = 2;
const MOST_DEAD_ENDS = 3;
const SKILL_FILE = /[\\/]SKILL\.md$/;
/** Nobody needs to be told that these work. */
const EVERYDAY_PROGRAMS = wordList('git, mkdir, rm, cp, mv, chmod, kill, ps, which, command, test');

export const COMMANDS: Part = {
  id: 'commands',
  title: 'Commands',
  origin: 'observed',
  write(sheet, facts) {
    const name = (step: Step) => `- ${nameStep(step, facts)}`;
    sheet.list('These worked when last run:', workingCommands(facts).map(name), { share: 0.7 });
    const open = openFailures(facts);
    const failures = facts.failures.filter((failure) => !open.includes(failure) && isDeadEnd(failure, facts));
    const failed = failures.slice(0, MOST_DEAD_ENDS).map((failure) => describeFailure(failure, facts));
    sheet.list('These failed when last run:', failed, { share: 0.7 });
    sheet.list('Searches that found nothing:', emptySearches(facts).slice(0, MOST_DEAD_ENDS).map(name));
    sheet.list('Skills that were loaded:', skills(facts), { most: MOST_DEAD_ENDS });
  },
};

/** An old failure is worth a line only if nothing suggests that it is out of date, or was a slip of the agent's. */
function isDeadEnd(failure: Failure, facts: Facts): boolean {
  const { step, error } = failure;
  // Any build or install may since have made a file that was missing.
  if (!isShownWhole(step) || mayBeMended(failure, facts) || /no such file/i.test(error)) return false;
  const aims = (one: Step) => mainCommands(one).map((words) => `${words[0]} ${words.at(-1)}`);
  const later = facts.steps.slice(facts.steps.indexOf(step) + 1);
  return !later.some((other) => worked(other) && aims(other).some((aim) => aims(step).includes(aim)));
}

/** Tests and builds, and whatever else was run more than once, the most used first. */
function workingCommands({ steps, folders }: Facts): Step[] {
  const runs = new Map<string, Step[]>();
  const edited = new Set(folders.edited.map(({ path }) => folders.show(path)));
  // A formatter's run on one file, or a script written on the spot, is of no use again.
  const isOneOff = (step: Step) =>
    mainCommands(step).some((words) =>
      words.slice(1).some((word) => edited.has(folders.show(word)) || /\s|^--help$/.test(word)),
    );
  for (const step of steps) {
    const key = JSON.stringify(mainCommands(step));
    if (isCheck(step) || (isReusable(step) && !isOneOff(step))) runs.set(key, [step, ...(runs.get(key) ?? [])]);
  }
  const working = [...runs.values()]
    .flatMap(([step, ...earlier]) =>
      step && worked(step) && !step.parts.some(({ commits }) => commits) && (earlier[0] || isCheck(step))
        ? { step, earlier }
        : [],
    )
    .map(({ step, earlier }) => ({ step, weight: (step.position + 1) * Math.min(2, 1 + earlier.length / 4) }))
    .sort((one, other) => other.weight - one.weight)
    .map(({ step }) => step);
  const program = (step: Step) => (mainCommands(step)[0] ?? []).slice(0, isCheck(step) ? 3 : 1);
  const family = (step: Step) => (program(step)[1] === 'run' ? program(step).join(' ') : programOf(program(step)));
  const rank = (step: Step) => working.filter((other) => family(other) === family(step)).indexOf(step);
  return working.filter((step) => isShownWhole(step) && rank(step) < MOST_OF_ONE_PROGRAM).slice(0, MOST_COMMANDS);
}

function isReusable(step: Step): boolean {
  const programs = mainCommands(step).map(([program = '']) => program);
  return programs.some((program) => !EVERYDAY_PROGRAMS.includes(program));
}

function worked(step: Step): boolean {
  return step.status === 'ok' && (isTestRun(step) ? verdictOf(step) === 'passed' : ownsStatus(step));
}

/** A command that is cut cannot be run, and may lack the part that failed. */
function isShownWhole({ action }: Step): boolean {
  return action.type === 'command' && action.command.length <= LONGEST_COMMAND && !action.command.trim().includes('\n');
}

/** Those that no edit can have outdated, the latest first. */
function emptySearches({ steps, focus }: Facts): Step[] {
  const lastEdit = steps.findLastIndex((step) => changedPaths(step).length > 0);
  // To `rg`, `\|` is a bar and no choice, so such a search is a slip and shows nothing to be missing.
  const sound = steps.slice(lastEdit + 1).filter(({ text }) => !/\brg .*\\\|/.test(text));
  const latest = new Map(sound.map((step) => [step.text, step]));
  return [...latest.values()]
    .filter((step) => step.position >= focus.start && step.isSingle && isEmptySearch(step) && isShownWhole(step))
    .reverse();
}

function skills({ events, files, folders }: Facts): string[] {
  const given = events.filter(({ kind }) => kind === 'skill').map(({ text, address }) => [text, address] as const);
  const read = files
    .filter(({ path, edits }) => SKILL_FILE.test(path) && edits.length === 0)
    .flatMap(({ path, reads }) => reads.slice(-1).map(({ step }) => [folders.show(path), step.address] as const));
  return [...new Map([...given.reverse(), ...read])].map(([skill, address]) => `- ${oneLine(skill, 300)} (${address})`);
}
