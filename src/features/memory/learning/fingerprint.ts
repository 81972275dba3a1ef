// What stays the same when a command, or its failure, comes again with other arguments.
import { FOLDER_CHANGERS, parseScript, type SimpleCommand } from '../../../core/shell/parse';
import { wordList } from '../../../support/word-lists';
import { recordId } from '../record';
import type { Cause } from './causes';

/** A subcommand that is followed by another, as in `npm run lint` and `gh pr view`. */
const GROUPS = wordList(
  'run, run-script, exec, x, task, pr, issue, search, release, mod, compose, pip, npm, pnpm, yarn',
);
const SUBCOMMAND = /^[a-z][a-z\d:-]*$/;

const FOLDERS = /(?<![\w.~:/\\-])(?:[A-Za-z]:)?(?:[/\\][^\s/\\:'"`()]+)+(?=[/\\])/g;
const HASHES = /\b(?=[a-f-]*\d)[\da-f-]{7,}\b/gi;
const NUMBERS = /(?<![\w.])\d+(?:\.\d+)*(?: ?m?s\b)?/g;

/** The programs that a command line starts, without those that only filter their output or change the folder. */
export function programsIn(command: string): SimpleCommand[] {
  return parseScript(command)
    .filter(({ isCaptured }) => !isCaptured)
    .map(({ commands }) => commands[0])
    .filter(({ program }) => !FOLDER_CHANGERS.includes(program));
}

/** A program with its subcommands, such as `cargo test` or `npm run lint`. */
export function shapeOf({ program, args }: SimpleCommand): string {
  const followsOption = (index: number) => /^-(?!m$|-$|-run$)/.test(args[index - 1] ?? '');
  const words = args.filter((word, index) => SUBCOMMAND.test(word) && !followsOption(index));
  const last = words.findIndex((word) => !GROUPS.includes(word));
  return [program, ...words.slice(0, last < 0 ? undefined : last + 1)].join(' ');
}

/** The exit code takes no part, because not every agent gives it to hooks. */
export function failureId(command: SimpleCommand, { kind, line }: Cause): string {
  // "Unexpected argument 'x'" is one mistake whatever x was, but each unknown option is its own.
  const operands = kind === 'misuse' ? command.args.filter((word) => !word.startsWith('-')) : [];
  const isOperand = (word: string) => operands.includes(word.replace(/^['"`]|['"`]$/g, ''));
  const words = line.split(/\s+/).map((word) => (isOperand(word) ? '#' : word));
  const steady = words.join(' ').replace(FOLDERS, '').replace(HASHES, '#').replace(NUMBERS, '#');
  return recordId('failure', shapeOf(command), steady);
}
