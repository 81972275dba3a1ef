// What a command does besides its purpose: the lines by which reads are told apart, and the files that it may rewrite.
import { anyOf, wordList } from '../../support/word-lists';
import { readEditor } from './arguments';
import type { Pipeline, SimpleCommand } from './parse';

const SILENT = wordList('true, set, export, mkdir, touch, chmod, rm, mv, cp, sleep, set-content, out-file');
const ECHOES = wordList('echo, write-output, write-host');

const FORMATTERS = anyOf(
  'rustfmt, black, isort, swiftformat, stylua, pint, lint-staged, pre-commit run, lefthook run, rubocop -[aA], jscodeshift',
  '(?:cargo(?: \\+\\S+)?|go|deno|dotnet|terraform|tofu|zig|mix|dart|dprint|ruff|taplo|buf|nix) (?:fmt|format|fix)',
);
const FORMAT_TASKS = anyOf(
  '(?:fmt|format|fix|prettier)(?:[:-](?!check)\\S+)?, \\S+[:-](?:fix|write|fmt|format), spotless:?[aA]pply',
);
const TASK_RUNNERS = anyOf('npm, pnpm, yarn, bun, mise, just, make, hk, task, gradlew?, mvnw?');
const FIXERS = anyOf('gofmt, goimports, gofumpt, shfmt, prettier, clang-format, autopep8, yapf, yq');
const FIX_OPTIONS = anyOf('--write, --fix, --in-place, --autocorrect');
const FORMATS = new RegExp(
  `(?:^| )(?:${FORMATTERS}|${TASK_RUNNERS}(?: \\S+){0,3}? ${FORMAT_TASKS}|${FIXERS} (?:\\S+ )*?-[wi]|${FIX_OPTIONS})(?: |$)`,
);
const ONLY_CHECKS = /(?:^| )--(?:check|diff|dry-run)\b/;
const GIT_REWRITES = wordList('rebase, merge, pull, cherry-pick, revert, stash, switch, checkout, apply, am');
const INTERPRETER = /^(?:python[\d.]*|node|ruby|perl|php|deno|bun)$/;
const WRITES_FILE = /write_(?:text|bytes)|writeFile|\.write\(|file_put_contents|inplace=True/;
const QUOTED_PATH = /(?<=['"])[\w@./-]{1,300}\.[A-Za-z]\w{0,9}(?=\\?['"])/g;
const SOURCE_FILE = /^[^*?$`{}]*\w\.[A-Za-z]\w*$/;

/** The lines that a pipeline prints, where its words tell them. */
export function printedBy({ commands, isCaptured }: Pipeline): string[] | undefined {
  const [{ program, args, outputs }] = commands;
  if (isCaptured) return [];
  if (commands.length > 1) return undefined;
  if (SILENT.includes(program) || (program === 'cat' && outputs.length > 0)) return [];
  if (outputs.length > 0 || args.some((word) => /[$`]/.test(word))) return undefined;
  if (ECHOES.includes(program)) return /^-[neE]+$/.test(args[0] ?? '') ? undefined : args.join(' ').split('\n');
  if (program !== 'printf') return undefined;
  const [format = '', ...values] = args[0] === '--' ? args.slice(1) : args;
  const text = format.replaceAll('\\n', '\n').replaceAll('%s', () => values.shift() ?? '');
  return values.length === 0 && text.endsWith('\n') ? text.slice(0, -1).split('\n') : undefined;
}

/** The files that a command of `script` may rewrite: those that it names, or else any in its folder. */
export function rewrittenBy(command: SimpleCommand, script: string): string[] {
  const { program, args } = command;
  if (program === 'git') return changesWorkTree(args) ? ['.'] : [];
  if (program === 'patch') return args.includes('--dry-run') ? [] : ['.'];
  const editor = readEditor(command);
  if (editor?.inPlace) return editor.files.some((file) => /[*?$`{]/.test(file)) ? ['.'] : [];
  const inner = ['xargs', 'find', 'fd'].includes(program)
    ? args.findIndex((word) => /^(?:g?sed|perl)$/.test(word))
    : -1;
  if (inner >= 0)
    return readEditor({ program: args[inner] ?? '', args: args.slice(inner + 1), outputs: [] })?.inPlace ? ['.'] : [];
  const isInline = INTERPRETER.test(program) && (args.length === 0 || args.some((word) => /^-[ce]?$/.test(word)));
  if (isInline && WRITES_FILE.test(script)) return [...new Set(script.match(QUOTED_PATH) ?? ['.'])];
  const words = [program, ...args.slice(0, 11)].join(' ');
  const formatter = FORMATS.exec(words);
  if (!formatter || ONLY_CHECKS.test(words) || /^(?:rg|grep|echo|printf|gh|cat|which|command) /.test(words)) return [];
  const named = args.filter((word) => !word.startsWith('-') && /[./*]/.test(word));
  return named.length > 0 && named.every((word) => SOURCE_FILE.test(word)) ? named : ['.'];
}

function changesWorkTree([verb = '', ...words]: string[]): boolean {
  const operands = words.filter((word) => !word.startsWith('-'));
  const startsBranchHere = words.some((word) => /^-[bc]$/i.test(word)) && operands.length === 1;
  const onlyLooks = ['list', 'show', '--check'].includes(words[0] ?? '');
  // A checkout of files is among a part's `restored`.
  return GIT_REWRITES.includes(verb) && !startsBranchHere && !onlyLooks && !words.includes('--');
}
