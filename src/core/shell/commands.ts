// Much of what an agent reads, searches and changes is told only by its shell commands.
import type { CommandPart, FileRead, FileWrite, Purpose } from '../history/events';
import { opening } from '../../support/text';
import { anyOf, wordList } from '../../support/word-lists';
import { editsInPlace, makesCommit, readEditor } from './arguments';
import { printedBy, rewrittenBy } from './side-effects';
import { FOLDER_CHANGERS, parseScript, type Pipeline, type SimpleCommand } from './parse';

const MOST_ARGUMENTS = 16;
const LONGEST_WORD = 200;
const READERS = wordList('cat, nl, sed, head, tail, bat, less, more, type, get-content, gc');
const MATCHERS = wordList('rg, grep, egrep, ag, select-string, findstr');
const LISTERS = wordList('find, fd, ls, tree, get-childitem, dir');
const FILTERS = wordList('jq, yq, awk, sort, uniq, cut, column, tac');
/** These say nothing about what a command is for. */
const FILLERS = [...FOLDER_CHANGERS, ...wordList('echo, printf, true, pwd, wc, set, export')];
/** These seldom fail, and say so under their own name when they do. */
const DEPENDABLE = [...FILLERS, ...READERS, ...wordList('mkdir, touch, chmod, ln, cp, mv, rm, tee, ls, set-content')];
const POWERSHELL_WRITERS = wordList('set-content, add-content, out-file, remove-item');
const INPUT_WRITERS = wordList('tee, set-content, out-file');
const OPTIONS_WITH_VALUE = wordList(
  '-A, -B, -C, -m, -g, -t, --glob, --type, -TotalCount, -Head, -Tail, -First, -Last, -Skip, -Encoding, -Value',
);

/** With one of these a runner or a compiler checks nothing, and its success is no pass. */
const INQUIRIES = wordList(
  '--help, --version, --list, -list, --list-tests, --listTests, --collect-only, --co, --dry-run, --showConfig',
);
const LAUNCHERS = anyOf('npx(?: -y| --yes| --no-install)?, bunx, uvx');
const TEST_LAUNCHERS = anyOf(LAUNCHERS, 'pnpm, yarn');
const TEST_RUNNERS = anyOf(
  'pytest, jest, vitest, mocha, rspec, phpunit, ctest, tox, node --test, playwright test',
  'python[\\d.]* -m (?:pytest|unittest)',
);
const CHECKERS = anyOf('tsc, eslint, biome, ruff, mypy, golangci-lint, make, cmake');
const BUILD_TOOLS = anyOf('npm, pnpm, yarn, bun, go, cargo, mvnw?, gradlew?, dotnet, mise, just');
const TEST_TASKS = task(anyOf(BUILD_TOOLS, 'deno, make, swift, mix, rake'), anyOf('test, nextest'));
const BUILD_TASKS = task(BUILD_TOOLS, anyOf('build, lint, vet, check, clippy, typecheck, compile'));
const TEST_COMMAND = new RegExp(`^(?:${TEST_LAUNCHERS} )*(?:${TEST_RUNNERS}|${TEST_TASKS})(?: |$)`);
const BUILD_COMMAND = new RegExp(`^(?:${LAUNCHERS} )*(?:${CHECKERS}|${BUILD_TASKS})(?: |$)`);

/** What each pipeline of a command line does, in order. */
export function readCommand(script: string): CommandPart[] {
  const pipelines = parseScript(script);
  const lastToFail = pipelines.findLastIndex(({ commands }) => !commands.every(cannotFail));
  const suspects = pipelines.flatMap(mayFailLine);
  return pipelines.flatMap((pipeline, index) => {
    const exit = exitOf(pipeline, suspects);
    const part: CommandPart = { ...readPipeline(pipeline, script), ...(exit && { exit }) };
    const changesFiles = part.written.length + part.restored.length > 0 || part.commits;
    if (changesFiles && index < lastToFail) part.dependsOn = dependenciesOf(pipeline);
    const showsNothing = pipeline.isCaptured || FOLDER_CHANGERS.includes(pipeline.commands[0].program);
    return showsNothing && !changesFiles && !part.purpose ? [] : part;
  });
}

/** The commands that may have given a line's failure without saying so. */
function mayFailLine({ commands, reports, pipefail }: Pipeline): SimpleCommand[] {
  if (reports === 'never' && commands[0].program !== 'exit') return [];
  return commands.slice(pipefail ? 0 : -1).filter((command) => !isDependable(command));
}

/** Where several tests or several builds may have failed, the line's failure is still one of tests, or of a build. */
function exitOf({ commands, reports, pipefail }: Pipeline, suspects: SimpleCommand[]): CommandPart['exit'] {
  if (reports !== 'always' || (commands.length > 1 && !pipefail)) return undefined;
  const purpose = purposeOf(commands[0]);
  const isAlike = (other: SimpleCommand) => ['test', 'build'].includes(purpose) && purposeOf(other) === purpose;
  return suspects.every((other) => other === commands[0] || isAlike(other)) ? 'own' : 'shared';
}

function readPipeline(pipeline: Pipeline, script: string): CommandPart {
  const { commands, entered, isCaptured } = pipeline;
  const [first] = commands;
  const written = writtenBy(commands).filter(({ path }) => isLiteralPath(path));
  const restored = restoredBy(first);
  const ownPurpose = purposeOf(first);
  const purpose = written.length + restored.length > 0 && ownPurpose !== 'test' ? 'edit' : ownPurpose;
  const isFiller = FILLERS.includes(first.program) || (isCaptured && !['test', 'build'].includes(purpose));
  const shown = purpose === 'read' && !isCaptured ? filesReadBy(first).filter(isLiteralPath) : [];
  const [prints, rewrites] = [printedBy(pipeline), commands.flatMap((command) => rewrittenBy(command, script))];
  return {
    purpose: isFiller && purpose !== 'edit' ? undefined : purpose,
    entered,
    words: [first.program, ...first.args.slice(0, MOST_ARGUMENTS)].map((word) => opening(word, LONGEST_WORD)),
    reads: readsOf(shown, commands),
    searched: MATCHERS.includes(first.program) ? operands(first).slice(1).filter(isLiteralPath) : [],
    viewed: viewedBy(first),
    written,
    restored: restored.filter((path) => path === '*' || isLiteralPath(path)),
    runs: ownPurpose !== 'read' && ownPurpose !== 'search' && !isPlain(first),
    commits: commands.some(makesCommit),
    ...(prints && { prints }),
    ...(rewrites.length > 0 && { rewrites }),
  };
}

/** Undefined where something that it waits for may have failed without a word, as a test or a search may. */
function dependenciesOf({ commands, needs }: Pipeline): string[] | undefined {
  if (!needs?.every(isDependable)) return undefined;
  return [...new Set([...needs, ...commands].map(({ program }) => program))];
}

function isDependable(command: SimpleCommand): boolean {
  return (
    DEPENDABLE.includes(command.program) ||
    editsInPlace(command) ||
    (command.program === 'git' && (command.args[0] === 'add' || restoredBy(command).length > 0))
  );
}

function cannotFail({ program, outputs }: SimpleCommand): boolean {
  return ['echo', 'printf', 'true', 'pwd'].includes(program) && outputs.length === 0;
}

function isPlain({ program }: SimpleCommand): boolean {
  return FILLERS.includes(program) || FILTERS.includes(program) || ['for', 'date', 'sleep'].includes(program);
}

/** Such as `npm run --silent test:unit`. */
function task(tools: string, names: string): string {
  return String.raw`${tools}(?: \S+){0,4}? ${names}(?::\S+)?`;
}

function purposeOf({ program, args }: SimpleCommand): Purpose {
  const words = [program, ...args.slice(0, 11)].join(' ');
  const isInquiry = args.some((word) => INQUIRIES.includes(word));
  if (TEST_COMMAND.test(words) && !isInquiry) return args.includes('--no-run') ? 'build' : 'test';
  if (BUILD_COMMAND.test(words) && !isInquiry) return 'build';
  if (READERS.includes(program) || /^git (?:diff|show|log|status|blame|cat-file)\b/.test(words)) return 'read';
  const searches = MATCHERS.includes(program) || LISTERS.includes(program) || /^git (?:grep|ls-files)\b/.test(words);
  return searches ? 'search' : 'other';
}

function operands({ program, args }: SimpleCommand): string[] {
  const withValue = ['head', 'tail'].includes(program) ? ['-n', '-c'] : OPTIONS_WITH_VALUE;
  return args.filter((word, index) => !word.startsWith('-') && !withValue.includes(args[index - 1] ?? ''));
}

function isLiteralPath(word: string): boolean {
  return word !== '' && word.length < 400 && !/[*?$`{}\n]|^[<>]\(|^\/dev\/|^nul$/i.test(word);
}

function filesReadBy(command: SimpleCommand): string[] {
  if (!READERS.includes(command.program)) return [];
  const editor = readEditor(command);
  return editor?.inPlace ? [] : (editor?.files ?? operands(command));
}

function viewedBy(command: SimpleCommand): string[] {
  const { program } = command;
  const files = operands(command).filter(
    (word) => /^[^\s$`{}|]*[\w*]\.[\w*]+$|\/\*$/.test(word) && !/^\.\w/.test(word),
  );
  if (FILTERS.includes(program)) return files;
  return READERS.includes(program) || program === 'for' ? files.filter((word) => word.includes('*')) : [];
}

function writtenBy(commands: SimpleCommand[]): FileWrite[] {
  let content: FileWrite['content'];
  return commands.flatMap((command) => {
    const { program, args, outputs, input } = command;
    const copiesInput = INPUT_WRITERS.includes(program) || (program === 'cat' && args.length === 0);
    content = copiesInput ? (input ?? content) : undefined;
    const keepsText =
      editsInPlace(command) || program === 'add-content' || args.some((word) => /^-a(?:ppend)?$/i.test(word));
    const named = filesChangedBy(command).map((path) => ({ path, appends: keepsText }));
    return [...named, ...outputs].map(({ path, appends }) => {
      if (appends) return { path };
      return content ? { path, content } : { path, replaces: true };
    });
  });
}

function filesChangedBy(command: SimpleCommand): string[] {
  const { program, args } = command;
  const files = operands(command).filter(Boolean);
  if (editsInPlace(command)) return readEditor(command)?.files ?? [];
  if (
    program === 'git' &&
    ['rm', 'mv'].includes(args[0] ?? '') &&
    !args.some((word) => /^(?:--cached|-n|--dry-run)$/.test(word))
  )
    return files.slice(1);
  if (['tee', 'rm', 'mv'].includes(program)) return files;
  if (program === 'cp') return files.slice(-1);
  if (!POWERSHELL_WRITERS.includes(program)) return [];
  const named = args.find((_, index) => /^-(?:Literal|File)?Path$/i.test(args[index - 1] ?? ''));
  return named ? [named] : files.slice(0, 1);
}

function restoredBy(command: SimpleCommand): string[] {
  const [verb, ...words] = command.args;
  if (command.program !== 'git') return [];
  if (verb === 'reset' && words.includes('--hard')) return ['*'];
  if (verb === 'checkout' && words.includes('--')) return words.slice(words.indexOf('--') + 1);
  // Without `--`, only its ending tells a file from a branch.
  if (verb === 'checkout' && !words.some((word) => word.startsWith('-')))
    return words.filter((word) => /^\.$|\.[a-z]\w*$/i.test(word));
  return verb === 'restore' && !words.includes('--staged') ? operands(command).slice(1) : [];
}

/** One read for each file and range, in the order in which they are shown. */
function readsOf(paths: string[], commands: SimpleCommand[]): FileRead[] {
  const numbered = commands[0] && numbersEveryLine(commands[0]) ? { numbered: true } : {};
  const last = commands.at(-1);
  const scripts = last?.program === 'sed' && last.args[0] === '-n' ? sedScripts(last.args) : [];
  const stages = scripts.map((script) => [
    ...commands.slice(0, -1),
    { program: 'sed', args: ['-n', script], outputs: [] },
  ]);
  const ranges = (scripts.length > 1 && paths.length === 1 ? stages : [commands]).map(rangeOf);
  const isHeaded = paths.length > 1 && commands.length === 1 && last?.program === 'head' && !last.args.includes('-q');
  const heading = (path: string) => (isHeaded ? { heading: `==> ${path} <==` } : {});
  return paths.flatMap((path) => ranges.map((range) => ({ path, ...range, ...numbered, ...heading(path) })));
}

/** The ranges of `sed -n '1,20p;40,60p'`, if it has nothing else. */
function sedScripts(args: string[]): string[] {
  const scripts = args.filter((_, index) => args[index - 1] === '-e');
  const each = (scripts.length > 0 ? scripts : args.slice(1, 2)).flatMap((script) =>
    script.split(/; */).filter(Boolean),
  );
  return each.every((script) => /^\d+(?:,(?:\d+|\$))?p$/.test(script)) ? each : [];
}

function numbersEveryLine({ program, args }: SimpleCommand): boolean {
  return (program === 'nl' && /(?:^| )-b ?a/.test(args.join(' '))) || (program === 'cat' && args.includes('-n'));
}

/** Each stage of a pipeline narrows the lines. One that is not understood makes the range unknown. */
function rangeOf(commands: SimpleCommand[]): Omit<FileRead, 'path'> {
  let [from, to] = [1, Infinity];
  for (const command of commands) {
    const stage = stageRange(command);
    if (!stage) return {};
    [from, to] = [from + stage[0] - 1, Math.min(to, from + stage[1] - 1)];
  }
  return { from, to: Number.isFinite(to) ? to : undefined };
}

function stageRange({ program, args }: SimpleCommand): [number, number] | undefined {
  const options = args.join(' ');
  const number = (pattern: RegExp) => Number(pattern.exec(options)?.[1] ?? NaN);
  if (program === 'sed') {
    const [, from, to = from] = /^-n (\d+)(?:,(\d+|\$))?p(?: (?!-e)|$)/.exec(options) ?? [];
    return from ? [Number(from), to === '$' ? Infinity : Number(to)] : undefined;
  }
  if (program === 'head') return options.includes('-c') ? undefined : [1, number(/(?:^| )-(?:n ?)?(\d+)/) || 10];
  if (program === 'tail') return options.includes('+') ? [number(/\+(\d+)/) || 1, Infinity] : undefined;
  if (['get-content', 'gc', 'select-object', 'select'].includes(program) && !/-(?:Tail|Last)/i.test(options)) {
    const skipped = number(/-Skip (\d+)/i) || 0;
    return [skipped + 1, skipped + (number(/-(?:First|TotalCount|Head) (\d+)/i) || Infinity)];
  }
  if (program === 'nl' && !numbersEveryLine({ program, args, outputs: [] })) return undefined;
  return ['cat', 'nl', 'type'].includes(program) && !/(?:^| )-[Abestv](?!a| a)/.test(options)
    ? [1, Infinity]
    : undefined;
}
