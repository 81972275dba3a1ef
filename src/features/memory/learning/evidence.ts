// What ties a fix to a failure. That a command passed after other things were done proves nothing about those things,
// so an edit is never called a fix, and an edit in between spoils the evidence for anything else.
import { parseScript, FOLDER_CHANGERS, type SimpleCommand } from '../../../core/shell/parse';
import { changedPaths } from '../../../core/history/changes';
import type { Step } from '../../../core/history/steps';
import { wordList } from '../../../support/word-lists';
import type { Evidence } from '../record';
import { causeOf, type Cause } from './causes';
import { programsIn, shapeOf } from './fingerprint';
import { directoryOf, outcomeOf, repeatableCommand } from './runs';

/** Of a corrected command's words, this share comes from the one that failed. With fewer, it does something else. */
const LEAST_SHARED_WORDS = 0.6;

const INSTALLING = wordList('install, i, ci, sync, tidy, download, add, generate, build');
const STARTING = wordList('up, start');
/** Nothing that deletes: a lock that was in the way may have been in use, or have gone by itself. */
const UNBLOCKING = wordList('chmod, mkdir, cp, ln, touch, trust');
const SETTING_UP_A_SHELL = wordList('source, ., export, nvm');
const ONLY_ASKS = wordList('--help, -h, --version');

export interface Proof {
  evidence: Evidence;
  /** The step that passed. */
  pass: Step;
  /** The corrected command, or those that prepared for the same one. */
  commands: string[];
}

interface Failed {
  step: Step;
  command: string;
  cause: Cause;
}

/** `following` are the next steps of the same turn. */
export function proveFix(failed: Failed, following: Step[], cwd: string): Proof | undefined {
  const between: Step[] = [];
  for (const step of following) {
    const command = repeatableCommand(step);
    const isHere = directoryOf(step, cwd) === directoryOf(failed.step, cwd);
    // Hooks see no exit code, so a line that a passing run prints too would bring the hint after every run.
    const isClean = () => causeOf(step.output ?? '')?.line !== failed.cause.line;
    if (command && isHere && outcomeOf(step) === 'passed' && isClean()) {
      if (command === failed.command) return proveSameCommand(failed, between, step);
      const isOnlyChange = !between.some((other) => prepares(other, failed.cause));
      if (isOnlyChange && corrects(command, failed))
        return { evidence: 'corrected', pass: step, commands: [correctedPart(command, failed.command)] };
    }
    if (changedPaths(step).length > 0 && !prepares(step, failed.cause)) return undefined;
    between.push(step);
  }
  return undefined;
}

function proveSameCommand({ step, cause }: Failed, between: Step[], pass: Step): Proof | undefined {
  const commands = between
    .filter((other) => prepares(other, cause))
    .map((other) => preparingPart(repeatableCommand(other) ?? '', cause));
  if (commands.length > 0) return { evidence: 'prepared', pass, commands: [...new Set(commands)] };
  const changedNothing = between.every(({ purpose }) => purpose === 'read' || purpose === 'search');
  const isFlaky = cause.kind === 'test' && step.purpose === 'test' && changedNothing;
  return isFlaky ? { evidence: 'repeated', pass, commands: [] } : undefined;
}

/** Of a chain such as `npm ci && git commit`, what answers the error, with what sets the scene for it. */
function preparingPart(command: string, cause: Cause): string {
  const links = linksOf(command);
  const mends = (link: string) => programsIn(link).some((program) => answers(program, cause));
  const setsScene = (link: string) =>
    parseScript(link).every(({ commands: [{ program }] }) =>
      [...FOLDER_CHANGERS, ...SETTING_UP_A_SHELL].includes(program),
    );
  const kept = links.slice(0, links.findLastIndex(mends) + 1).filter((link) => mends(link) || setsScene(link));
  return kept.length > 0 && kept.length < links.length ? kept.join(' && ') : command;
}

/** Without the end of the chain, where that is as it was in the command that failed. */
function correctedPart(command: string, failedCommand: string): string {
  const [links, before] = [linksOf(command), linksOf(failedCommand)];
  const [first] = before;
  const end = links.findLastIndex((link) => link === first || !before.includes(link)) + 1;
  return end > 0 && end < links.length ? links.slice(0, end).join(' && ') : command;
}

/** The commands that `&&` and `;` join. A line with a loop or a condition is one link. */
function linksOf(command: string): string[] {
  const links = command.match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\([^)]*\)|\\.|[^;&]|(?<!&)&(?!&))+/g) ?? [];
  const trimmed = links.map((link) => link.trim()).filter(Boolean);
  return trimmed.some((link) => /^(?:then|do|\})(?: |$)/.test(link)) ? [command] : trimmed;
}

/** Whether a command is the failed one, changed in the way that its error asks for. */
function corrects(command: string, failed: Failed): boolean {
  const before = programsIn(failed.command);
  const after = programsIn(command).filter(({ program }) => !SETTING_UP_A_SHELL.includes(program));
  if (after.length !== before.length || after.some(({ args }) => args.some((word) => ONLY_ASKS.includes(word))))
    return false;
  const prefix = command.endsWith(` ${failed.command}`) ? command.slice(0, -failed.command.length) : '';
  switch (failed.cause.kind) {
    case 'misuse':
      return before.map(shapeOf).join() === after.map(shapeOf).join() && isSameWork(command, failed.command);
    case 'missing':
      // As in `PYTHONPATH=. pytest` and `npx tsc`.
      return prefix !== '' || isRenamed(before, after, failed.cause);
    case 'blocked':
      // Any other change may have passed only because the agent ran it outside the sandbox.
      return [...prefix.matchAll(/(\w+)=(\S*)/g)].some(
        ([, name = '', value = '']) => value.includes('/') || failed.cause.line.includes(name),
      );
    case 'service':
    case 'test':
      return false;
  }
}

function isSameWork(command: string, failedCommand: string): boolean {
  const known = new Set(wordsOf(failedCommand));
  const words = wordsOf(command);
  return words.filter((word) => known.has(word)).length >= LEAST_SHARED_WORDS * words.length;
}

/** As in `python3` for a `python` that was not found. */
function isRenamed([one, ...more]: SimpleCommand[], [other]: SimpleCommand[], { line }: Cause): boolean {
  if (!one || !other || more.length > 0 || other.program === one.program) return false;
  return other.program.startsWith(one.program) && line.includes(one.program) && one.args.join() === other.args.join();
}

/** Whether a step supplied what the error said was missing, or cleared what it said was in the way. */
function prepares(step: Step, cause: Cause): boolean {
  const command = step.status === 'ok' ? repeatableCommand(step) : undefined;
  return command !== undefined && programsIn(command).some((program) => answers(program, cause));
}

function answers(command: SimpleCommand, { kind, line }: Cause): boolean {
  const shape = shapeOf(command).split(' ');
  const does = (verbs: string[]) => command.program !== 'git' && shape.some((word) => verbs.includes(word));
  const operands = command.args.filter((word) => !word.startsWith('-') && !shape.includes(word));
  const named = line.split(/[\s:'"`/\\]+/);
  const isNamed = [...operands, ...shape.slice(1)].some((word) => named.includes(word.split(/[/\\]/).at(-1) || word));
  const installsAll = operands.every((word) => word === '.' || word.endsWith('.txt'));
  if (kind === 'missing') return does(INSTALLING) && (isNamed || installsAll);
  return kind === 'service' ? does(STARTING) : kind === 'blocked' && does(UNBLOCKING) && isNamed;
}

function wordsOf(command: string): string[] {
  return command.match(/\w+/g) ?? [];
}
