import { forEachChild, parse } from 'unbash';
import type { AndOr, Command, CommandArgument, HereDoc, Redirection, Statement, SyntaxNode, WordPart } from 'unbash';
import type { Span } from '../history/events';
import { withoutGitOptions } from './arguments';
import { HereStrings } from './here-strings';
import { programName, unwrap } from './wrappers';

/** One program with its arguments, as far as that can be told without running anything. */
export interface SimpleCommand {
  /** Its name without the folder or `.exe`, in lower case. */
  program: string;
  args: string[];
  /** Targets of `>` and `>>`. */
  outputs: { path: string; appends: boolean }[];
  /** Where the script holds a here-document, or PowerShell's like of one, that the program reads to the letter. */
  input?: Span;
}

/** Commands joined by `|`. */
export interface Pipeline extends Scope {
  commands: [SimpleCommand, ...SimpleCommand[]];
  /** After `set -o pipefail`, it fails if any of its commands does. Otherwise only the last one counts. */
  pipefail: boolean;
}

interface Scope {
  /** The folders entered before it, in order. */
  entered: string[];
  /** The commands that must have succeeded for it to run. Undefined in a branch that may never have been taken. */
  needs: SimpleCommand[] | undefined;
  /** What it prints goes to another command or to a file, as in `$(…)`. */
  isCaptured: boolean;
  /** Whether its exit status reaches the script's. With `always`, the script ends well only if this ran and did so too. */
  reports: 'always' | 'perhaps' | 'never';
}

/** What lasts from one command to the next, and ends with a subshell. */
interface Shell {
  entered: string[];
  pushed: string[][];
  /** After `set -e`, the commands since. */
  mustSucceed?: SimpleCommand[];
  pipefail?: boolean;
}

type Context = Omit<Scope, 'entered'> & { shell: Shell };

/** Enough for any command that a model writes by hand. The rest of a longer one is data, and deep nesting is slow to parse. */
const LONGEST_SCRIPT = 20_000;
const DEEPEST_SUBSTITUTION = 24;
const MOST_PIPELINES = 300;
const MOST_RESTARTS = 30;
const DEEPEST_SHELL = 3;
const SHELLS = ['sh', 'bash', 'zsh', 'dash'];
const OUTPUT_OPERATORS = ['>', '>>', '>|', '&>', '&>>'];
export const FOLDER_CHANGERS = ['cd', 'set-location', 'pushd', 'push-location', 'popd', 'pop-location'];

/** The pipelines of a shell script, in order. PowerShell's simple commands are close enough to be read as Bash. */
export function parseScript(written: string): Pipeline[] {
  const hereStrings = new HereStrings(written);
  const { script } = hereStrings;
  const walker = new ScriptWalker(hereStrings);
  const context: Context = { shell: { entered: [], pushed: [] }, needs: [], isCaptured: false, reports: 'always' };
  const end = readableLength(script);
  for (let restarts = 0; restarts < MOST_RESTARTS; restarts++) {
    const tree = parse(script.slice(walker.offset, end));
    // The parser stops at what is not Bash, such as PowerShell's `& program` or `(…)[1..4]`. More may follow.
    const stop = tree.errors?.findLast(({ pos }) => pos >= (tree.commands.at(-1)?.end ?? 0));
    walker.visit(tree, stop ? uncertain(context) : context);
    if (!stop) break;
    walker.offset += Math.max(stop.pos, 1);
  }
  return walker.pipelines;
}

/** The parser scans a substitution again for each one that it is inside, so a script is read only until they nest too deeply. */
function readableLength(script: string): number {
  let depth = 0;
  for (const { 0: bracket, index } of script.slice(0, LONGEST_SCRIPT).matchAll(/[$<>]\(|\)/g)) {
    depth = bracket === ')' ? Math.max(0, depth - 1) : depth + 1;
    if (depth > DEEPEST_SUBSTITUTION) return index;
  }
  return LONGEST_SCRIPT;
}

class ScriptWalker {
  readonly pipelines: Pipeline[] = [];
  /** Where in the script the tree that is being visited starts. */
  offset = 0;
  /** How many `sh -c` the tree is inside. Its positions are then not those of the script. */
  private depth = 0;

  constructor(private readonly hereStrings: HereStrings) {}

  visit(node: SyntaxNode, context: Context): void {
    // Each level of substitution is parsed afresh, and one within another seldom does more than name a path.
    if (this.pipelines.length >= MOST_PIPELINES || (context.isCaptured && isSubstitution(node))) return;
    if (node.type === 'Command') this.addPipeline([node], context);
    else if (node.type === 'Pipeline') {
      const own = node.prefixes.some(({ type }) => type === 'Negation') ? uncertain(context) : context;
      this.addPipeline(node.commands, node.commands.length > 1 ? inSubshell(own) : own);
    } else if (node.type === 'AndOr') this.addChain(node, context);
    else if (node.type === 'Script' || node.type === 'CompoundList') this.addList(node.commands, context);
    else {
      if (node.type === 'TestCommand') this.add([{ program: 'test', args: [], outputs: [] }], context);
      if (node.type === 'For')
        this.add([{ program: 'for', args: (node.wordlist ?? []).map(valueOf), outputs: [] }], context);
      const outputs = node.type === 'Redirected' ? this.readRedirects(node.redirects).outputs : [];
      if (outputs.length > 0) this.add([{ program: 'true', args: [], outputs }], context);
      this.visitChildren(node, contextInside(node, context));
    }
  }

  private visitChildren(node: SyntaxNode, context: Context): void {
    forEachChild(node, (child) => {
      this.visit(child, context);
    });
  }

  private addList(statements: readonly Statement[], context: Context): void {
    for (const statement of statements) {
      // `set -e` does not end a script for a failure early in a chain.
      const afterSetE = statement.command.type === 'AndOr' ? uncertain(context) : context;
      const early = context.shell.mustSucceed ? afterSetE : unreported(context);
      this.visit(statement, statement === statements.at(-1) ? context : early);
    }
  }

  /** Reads the script of `bash -c SCRIPT` in its place. */
  private addInnerScript({ program, args, outputs }: SimpleCommand, context: Context): boolean {
    const flag = args.findIndex((word) => /^-[a-z]*c$/.test(word));
    const script = SHELLS.includes(program) && flag >= 0 ? args[flag + 1] : undefined;
    if (script === undefined || outputs.length > 0 || this.depth >= DEEPEST_SHELL) return false;
    this.depth++;
    const shell = { entered: context.shell.entered, pushed: [] };
    this.visit(parse(script.slice(0, readableLength(script))), { ...context, shell });
    this.depth--;
    return true;
  }

  private addChain({ commands, operators }: AndOr, context: Context): void {
    const start = this.pipelines.length;
    for (const [index, command] of commands.slice(0, MOST_PIPELINES).entries()) {
      const earlier = this.pipelines.slice(start).flatMap((pipeline) => pipeline.commands);
      const needs = operators[index - 1] === '||' ? undefined : context.needs?.concat(earlier);
      const own = operators[index - 1] === '||' ? uncertain(context) : context;
      this.visit(command, { ...(operators.includes('||', index) ? unreported(own) : own), needs });
    }
  }

  private addPipeline(stages: readonly SyntaxNode[], context: Context): void {
    const commands: SimpleCommand[] = [];
    for (const stage of stages.slice(0, MOST_PIPELINES)) {
      if (stage.type === 'Command') {
        this.visitChildren(stage, context);
        const command = this.readCommand(stage);
        if (stages.length === 1 && this.addInnerScript(command, context)) return;
        if (this.depth > 0) delete command.input;
        if (command.program || command.outputs.length > 0) commands.push(command);
      } else {
        // What a loop or a group does with its input is not known, so it stands as a program without a name.
        if (commands.length > 0) this.add([...commands.splice(0), { program: '', args: [], outputs: [] }], context);
        this.visit(stage, stages.length > 1 ? uncertain(context) : context);
      }
    }
    this.add(commands, context);
  }

  private add([written, ...rest]: SimpleCommand[], { shell, needs, isCaptured, reports }: Context): void {
    if (!written) return;
    const { command: first, folders } = withoutGitOptions(written);
    // `git -C` does not move the file to which its output goes.
    const savesOutput = rest.length + first.outputs.length > 0;
    this.pipelines.push({
      commands: [first, ...rest],
      entered: savesOutput ? shell.entered : [...shell.entered, ...folders],
      needs: needs?.concat(shell.mustSucceed ?? []),
      isCaptured,
      reports,
      pipefail: shell.pipefail === true,
    });
    shell.mustSucceed = shell.mustSucceed?.concat(first, rest);
    if (first.program === 'set' && first.args.some((arg) => /^-\w*e|^errexit$/.test(arg))) shell.mustSucceed ??= [];
    if (first.program === 'set' && first.args.some((arg) => /^\+\w*e/.test(arg))) delete shell.mustSucceed;
    if (first.program === 'set' && first.args.includes('pipefail')) shell.pipefail = !first.args.includes('+o');
    if (FOLDER_CHANGERS.includes(first.program)) changeFolder(shell, first);
  }

  private readCommand({ name, args, redirects }: Command): SimpleCommand {
    const words = (name ? [name, ...args] : args).map(valueOf);
    const [path = '', ...rest] = unwrap(words);
    const program = programName(path);
    const command = { program, args: rest, ...this.readRedirects(redirects) };
    const last = args.at(-1);
    const endsWithValue = rest.at(-2)?.toLowerCase() === '-value' || (rest.length === 2 && !rest[0]?.startsWith('-'));
    if (program === 'set-content' && endsWithValue && last && /^'[^']*'$/.test(last.text))
      command.input = [this.offset + last.pos + 1, this.offset + last.end - 1];
    return this.hereStrings.resolve(command);
  }

  private readRedirects(redirects: readonly Redirection[]): Pick<SimpleCommand, 'outputs' | 'input'> {
    const outputs = redirects.flatMap((redirect) =>
      redirect.type === 'Redirect' && redirect.target && OUTPUT_OPERATORS.includes(redirect.operator)
        ? { path: valueOf(redirect.target), appends: redirect.operator.endsWith('>>') }
        : [],
    );
    const body = redirects.find(isLiteralHereDocument)?.body;
    return { outputs, input: body && [this.offset + body.pos, this.offset + body.end] };
  }
}

function isSubstitution({ type }: SyntaxNode): boolean {
  return type === 'CommandExpansion' || type === 'ProcessSubstitution';
}

function contextInside(node: SyntaxNode, context: Context): Context {
  if (node.type === 'Subshell') return inSubshell(context);
  if (node.type === 'Statement' && node.background) return unreported(inSubshell(context));
  if (isSubstitution(node)) return { ...uncertain(inSubshell(context)), isCaptured: true };
  if (node.type === 'Function') return { ...unreported(inSubshell(context)), needs: undefined };
  if (node.type === 'For' || node.type === 'ArithmeticFor') return uncertain(context);
  return ['If', 'While', 'Case'].includes(node.type) ? { ...uncertain(context), needs: undefined } : context;
}

function uncertain(context: Context): Context {
  return context.reports === 'always' ? { ...context, reports: 'perhaps' } : context;
}

function unreported(context: Context): Context {
  return { ...context, reports: 'never' };
}

function inSubshell(context: Context): Context {
  return { ...context, shell: { ...context.shell } };
}

function changeFolder(shell: Shell, { program, args }: SimpleCommand): void {
  const { entered, pushed } = shell;
  if (program.startsWith('pop')) {
    Object.assign(shell, { entered: pushed.at(-1) ?? entered, pushed: pushed.slice(0, -1) });
    return;
  }
  if (program.startsWith('push')) shell.pushed = [...pushed, entered];
  const folder = args.find((arg) => !arg.startsWith('-')) ?? '.';
  shell.entered = args.includes('-') ? entered.slice(0, -1) : [...entered, folder];
}

function isLiteralHereDocument(redirect: Redirection): redirect is HereDoc {
  if (redirect.type !== 'HereDoc' || redirect.operator !== '<<' || !redirect.closing) return false;
  return redirect.delimiter?.quoted === true || !/[$`\\]/.test(redirect.body.text);
}

/** Without quotes. Expansions stay as written, and so does a backslash that may separate a Windows path. */
function valueOf(node: CommandArgument | WordPart): string {
  if (node.type === 'SingleQuoted' || node.type === 'AnsiCQuoted') return node.value;
  if (node.type === 'DoubleQuoted')
    return node.parts.map((part) => ('value' in part ? part.value : part.text)).join('');
  if (node.type === 'Word' && node.parts) return node.parts.map(valueOf).join('');
  return node.text.replace(/\\([ '"$()[\]&;])/g, '$1');
}
