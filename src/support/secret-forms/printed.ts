// Values whose name is in the command that printed them, such as the output of `printenv API_KEY`.
import { anyOf } from '../word-lists';
import { classifyName, NAME_PART, type SecretName } from './names';
import { linesFrom, secretsInColumns, splitCells } from './tables';
import { isLocation, isPlaceholder, looksChosen, looksRandom, matchAt, matchesOf, type Stretch } from './values';

/** A line that a command will print. The first group of `line` is the secret. */
interface Expected {
  meaning: SecretName;
  line: RegExp;
}

const LONGEST_COMMAND = 4000;
const LONGEST_LINE = 4000;
const WHOLE_LINE = /^\s*"?(\S.*?)"?$/d;
/** Looks past a line's number. A line that opens with a path is a search's, and `findInFiles` goes by that path. */
const FILE_LINE = /^(?!\S*secrets\/)(?: *\d+[\t→]|\d{1,4}:)?\s*"?(\S.*?)"?$/d;
const ANY_SECRET: SecretName = { kind: 'password', isDoubtful: false };

const PIPELINE = /(?:"[^"]*"|'[^']*'|[<>]&|(?<!\|)\|(?!\|)|[^\n;&|])+/g;
const STAGE = /(?:"[^"]*"|'[^']*'|[^|])+/g;
const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
const INNER_SCRIPT = /\b(?:(?:ba|z|da)?sh -\w*c|ssh [^'"\n]{1,100}|-Command) (["'])(.*)\1/s;
const SILENT = /^(?:cd|source|\.|export|set|unset|test|\[\[?|if|fi|done|true|sleep|\w+=\S*)(?: |$)|^echo\b[^$%`]*$/;
/** They print the text that they get, from a file or a pipe. What `wc` or `docker login` prints is not the value. */
const PRINTER = anyOf(
  'cat, tac, nl, head, tail, less, more, bat, type, Get-Content, gc, strings, base64',
  'tr, cut, tee, sort, uniq, sed, awk, grep, rg, git(?: -C \\S+| --no-pager)* (?:show|cat-file)',
);
const PASSES_ON = new RegExp(String.raw`^\s*(?:${PRINTER}|xargs|jq|yq)\b`);
const PRINTING = new RegExp(String.raw`(?:^|\s)(${PRINTER})\s(.*)`);
const VARIABLE = /\$env:(\w+)|\$\{(\w+)(?::?[-?=][^}]*)?\}|\$(\w+)|%(\w{2,})%/g;
const SECRET_FILE = /^\.?([\w.-]*?)(?:\.(?:txt|key|secret))?$/;

/** Commands that are there to print a secret, whatever it is called. */
const VAULTS = new RegExp(
  String.raw`(?:^|\s)${anyOf(
    '(?:gh|fly|flyctl|heroku) auth[ :]token, print-(?:access|identity)-token, get-login-password, get-secret-value, secrets versions access',
    String.raw`find-(?:generic|internet)-password .*-w, secret-tool lookup, (?:go)?pass show, op read, bw get password`,
    'keyvault secret show, get-parameter .*--with-decryption, secrets get, create token, keyring get',
  )}(?:\s|$)`,
);
/** The first group of each holds the names of what is printed. */
const NAMING = [
  /\bprintenv ([\w ]+)/,
  /^\$env:(\w+)$/,
  /\b[jy]q(?: -[\w-]+| e)* \S*\.([\w-]+)["']?(?:\s|$)/,
  /(?:jsonpath|template|format)\b.*\.([\w-]+)(?: ?\| ?base64decode)? ?\}/,
  /\s--?(?:fields?|query)[ =]["']?(?:\S*\.)?([\w-]+)/,
  /\b(?:config(?:ure)?(?: --\w+)*(?:[ :]get)?|output(?: -\w+)*|redis-cli .*?(?:get|GET)|dotenv get) \S*?([\w-]+)["']?(?: -.*)?$/,
  /(?:print|console\.log|puts|node -p)\b.{0,20}(?:process\.env\.|(?:environ(?:\.get)?|getenv|ENV)[[(]\\?["'])(\w+)/,
  /\b(?:grep|rg|awk|sed)\b[^|]*?\b([A-Z][A-Z\d_]+)\b.*(?:\| *(?:cut|awk|sed)\b|print \$2|\/\/p)/,
];
const SELECT =
  /\b(?:psql|mysql|mariadb|sqlite3?|duckdb|sqlcmd)\b[^]*?\bselect\s+(?:distinct\s+)?([^;]{1,500}?)\s+from\b/i;
/** A terminal's text that was pasted or logged, and Codex's record of a command that the user ran. */
const PROMPTED = /^(?:\S{0,80}[$%❯]|PS [^\n>]{0,100}>) (.{1,400})\n((?:(?!\S{0,80}[$%❯] |```).+(?:\n|$)){1,20})/dgm;
const RECORDED = /^<command>\s*([^]{1,400}?)\s*<\/command>[^]{0,200}?\nOutput:\n([^]{1,4000}?)\n*<\/result>/dg;

/** Where `output` has the secrets that `command` asked for. */
export function findPrinted(command: string, output: string): Stretch[] {
  const script = command.slice(0, LONGEST_COMMAND);
  if (!matchAt(NAME_PART, script, 0) && !VAULTS.test(script)) return [];
  const pipelines = pipelinesOf(script).filter((pipeline) => !SILENT.test(pipeline));
  const asked = pipelines.map(expectedOf);
  const expected = asked.flat();
  const selected = findSelected(script, output);
  if (expected.length === 0) return selected;
  const lines = linesFrom(output, 0).filter(({ text }) => text.trim() !== '' && !script.includes(text.trim()));
  // Where nothing else can have printed a line, even a plain word is the secret.
  const isAlone = asked.every(({ length }) => length > 0) && lines.length <= expected.length;
  const printed = lines.flatMap(({ text, start }) =>
    expected.flatMap(({ meaning, line }): Stretch[] => {
      const [from, to] = (text.length <= LONGEST_LINE ? line.exec(text)?.indices?.[1] : undefined) ?? [0, 0];
      return isSecret(meaning, text.slice(from, to), isAlone) ? [[start + from, start + to]] : [];
    }),
  );
  return [...selected, ...printed];
}

/** The same, where one text holds both the command and its output. */
export function findAfterPrompts(text: string): Stretch[] {
  return [...matchesOf(PROMPTED, text), ...matchesOf(RECORDED, text)].flatMap((match) => {
    const { 1: command = '', 2: output = '', indices } = match;
    const offset = indices?.[2]?.[0] ?? 0;
    return findPrinted(command, output).map(([start, end]): Stretch => [offset + start, offset + end]);
  });
}

function pipelinesOf(script: string): string[] {
  // A here-document is text for a file or a program, and none of its lines is run here.
  const commands = script.replace(/<<-? ?["']?(\w+)["']?(.*)\n[^]*?(?:\n\s*\1\b|$)/g, '$2');
  return (commands.match(PIPELINE) ?? []).flatMap((pipeline) => {
    const inner = INNER_SCRIPT.exec(pipeline)?.[2];
    // What is escaped is left for the inner shell to expand.
    return inner
      ? pipelinesOf(inner.replace(/\\(?=[$"])/g, ''))
      : pipeline.trim().replace(/^(?:then|else|do) /, '') || [];
  });
}

function expectedOf(pipeline: string): Expected[] {
  const line = pipeline.replace(/ 2> ?\S+/g, '');
  const [first = '', ...later] = line.match(STAGE) ?? [];
  const isRedirected = />(?!&)/.test(line.replace(/"[^"]*"|'[^']*'/g, ''));
  if (isRedirected || !PASSES_ON.test(later.at(-1) ?? 'cat')) return [];
  const echoed = echoedBy(first);
  if (echoed.length > 0) return echoed;
  const names = NAMING.flatMap((form) => form.exec(line)?.[1]?.trim().split(' ') ?? []);
  const expect = (meaning: SecretName | undefined, shape = WHOLE_LINE) => (meaning ? [{ meaning, line: shape }] : []);
  return [
    ...names.flatMap((name) => expect(meaningOf(name))),
    ...filesReadBy(first).flatMap((file) => expect(meaningOfFile(file), FILE_LINE)),
    ...expect(VAULTS.test(first) ? ANY_SECRET : undefined),
  ];
}

/** `echo "$USER:$PASSWORD"` prints a line of a known shape. */
function echoedBy(stage: string): Expected[] {
  const [, program, given = ''] = /(?:^|\s)(echo|printf|Write-(?:Output|Host))(?: -[neE]+)* (.*)/s.exec(stage) ?? [];
  const words = (given.match(WORD) ?? []).map((word) => word.replace(/["']/g, ''));
  const text = program === 'printf' ? words.shift()?.replace(/%s/g, () => words.shift() ?? '') : words.join(' ');
  return (text ?? '').split(/\\n|\n/).flatMap((template) => {
    const variables = matchesOf(VARIABLE, template);
    return variables.flatMap((variable) => {
      const meaning = meaningOf(variable.slice(1).join(''));
      if (!meaning) return [];
      const before = shapeOf(template.slice(0, variable.index));
      const after = shapeOf(template.slice(variable.index + variable[0].length));
      return { meaning, line: new RegExp(`^${before}(.+?)${after}$`, 'd') };
    });
  });
}

/** Each other variable stands for all up to the sign that follows it, so that a match never has to go back. */
function shapeOf(template: string): string {
  const escape = (text: string) => text.replace(/[^\w\s]/g, '\\$&');
  const [first = '', ...rest] = template.replace(VARIABLE, '\0').split(/\0+/);
  return escape(first) + rest.map((text) => `[^${escape(text.charAt(0)) || ' '}]*${escape(text)}`).join('');
}

function filesReadBy(stage: string): string[] {
  const [, program = '', given = ''] = PRINTING.exec(stage) ?? [];
  const words = (given.match(WORD) ?? []).map((word) => word.replace(/["'<)]/g, ''));
  const operands = words.filter((word) => !word.startsWith('-'));
  // Without a colon it is a branch, or a path whose diff has a header.
  if (program.startsWith('git')) return operands.flatMap((word) => /:(.+)/.exec(word)?.[1] ?? []);
  // A search is given words such as `password`, and folders such as `src/auth`.
  if (/^(?:grep|rg)$/.test(program)) return operands.slice(1).filter((word) => /secrets\/[^/]+$/.test(word));
  return /^(?:sed|awk)$/.test(program) ? operands.slice(1) : operands;
}

export function meaningOfFile(file: string): SecretName | undefined {
  const [name = '', folder = ''] = file.split(/[\\/]/).reverse();
  const variable = /^\$\{?(\w+?)_(?:FILE|PATH)\}?$/.exec(name)?.[1];
  if (variable) return meaningOf(variable);
  const stem = name === '*' ? '' : SECRET_FILE.exec(name)?.[1];
  // Source code has such names too, and an extension or a folder of programs. /etc/passwd holds no password.
  if (stem === undefined || stem.includes('.') || /^(?:s?bin|scripts)$/.test(folder) || file === '/etc/passwd')
    return undefined;
  const isKept = /^\.?secrets$/.test(folder) || /\.(?:key|secret)$/.test(name);
  return meaningOf(stem) ?? (isKept ? { kind: 'secret', isDoubtful: true } : undefined);
}

/** A script's `$key` and a `SESSION` are seldom secrets. */
function meaningOf(name: string): SecretName | undefined {
  const meaning = classifyName(name);
  return meaning?.kind === 'key' && !/.[_-]key$/i.test(name) ? undefined : meaning;
}

/** A client that prints no heads leaves the query to name the columns. */
function findSelected(script: string, output: string): Stretch[] {
  const names = SELECT.exec(script)?.[1]
    ?.split(',')
    .map((column) => /([\w]+)["`]?\s*$/.exec(column)?.[1] ?? '');
  if (!names?.some((name) => classifyName(name))) return [];
  const delimiter = ['|', '\t', ','].find((sign) => output.includes(sign)) ?? '|';
  const rows = linesFrom(output, 0).map((line) => splitCells(line, delimiter));
  return secretsInColumns(
    names,
    rows.filter((cells) => cells.length === names.length && cells.some(({ text }) => !names.includes(text))),
  );
}

export function isSecret({ kind, isDoubtful }: SecretName, value: string, isAlone: boolean): boolean {
  if (value.length < 4 || isPlaceholder(value) || isLocation(value)) return false;
  if (/: |\bnot (?:set|found|defined)\b|^[{[]|^[A-Za-z_]+=[^=]/i.test(value)) return false;
  if (isAlone && !isDoubtful && kind === 'password') return true;
  if (/\s/.test(value)) return false;
  if (isAlone && !isDoubtful && kind !== 'key') return value.length >= 8;
  if (/^v?[\d.]+\w?$|^[\w.-]+\/[\w./-]+\.\w+$|\(.*\)|[;,{]$/.test(value)) return false;
  return looksRandom(value) || (value.length >= 7 && looksChosen(value) && /\d/.test(value));
}
