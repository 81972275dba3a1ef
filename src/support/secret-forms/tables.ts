// Values whose name is a column's head: what database clients print, CSV and its like, and SQL that fills a table.
import { isPlainPhrase } from './judge';
import { classifyName, type SecretName } from './names';
import { isLocation, isPlaceholder, looksChosen, looksRandom, matchAt, matchesOf, type Stretch } from './values';

export interface Cell {
  text: string;
  stretch: Stretch;
}

export interface Line {
  text: string;
  start: number;
}

type Split = (line: Line) => Cell[];

const LONGEST_HEAD = 2000;
const TELLING = /pass|pw|secret|token|key|credential/gi;
const HEAD = /^(?:[\p{L}_#][\p{L}\d_.()/#-]{0,40}(?: [\p{L}\d_()#-]{1,20}){0,3})?$/u;
/** Most lines with a telling word are code, and this spares them the rest. */
const CODE_SIGN = /[={}<>[\]`]|: /;
const RULE = /^[\s|+:─-╿]*[-=─━═]{2}[-=\s|+:─-╿]*$/;
/** What `cat -n`, `grep -n` or a diff puts before each line. */
const MARGIN = /^(?: *\d+[\t→]|(?:[\w./-]+[:-])?\d+[:-]|\+(?!-))/;
/** In a hunk every line has a sign. Git repeats a head that is far above after the hunk's range. */
const DIFF_MARGIN = /^(?:[-+ ]|\\ No newline.*|@@ [-+\d, ]+ @@ (?=\S+$))/;
const HUNK_OPENING = /(?:^|\n)(?:@@|\*\*\* Update File: ).*\n(?:[-+ ].*\n){0,4}$/;
const LONGEST_OPENING = 600;
const RECORD = /(?:"[^"]{0,2000}"|[^"\n]){1,4000}(?=\n|$)/y;
const DELIMITERS = ['|', '│', '\t', ',', ';'];
const INSERT = /\bINSERT (?:OR \w+ )?INTO [^\s(]{1,100} ?\(([^()]{1,2000})\)\s+VALUES\s*/gi;
const TUPLE = /,?\s*\(((?:'[^']{0,2000}'|\([^()']{0,200}\)|[^()']){1,4000})\)/y;
const COPY = /^COPY \S{1,100} \(([^()\n]{1,2000})\) FROM stdin;\n/gm;

export function findInTables(text: string): Stretch[] {
  const found = [findInInserts(text), findInDumps(text)];
  for (let from = 0, word; (word = matchAt(TELLING, text, from));) {
    const head = lineAt(text, text.lastIndexOf('\n', word.index) + 1);
    const table = head.text.length <= LONGEST_HEAD && !CODE_SIGN.test(head.text) ? readTable(text, head) : undefined;
    if (table) found.push(table.secrets);
    from = table?.end ?? endOf(head);
  }
  return found.flat();
}

/** The secrets in rows whose columns have these names. */
export function secretsInColumns(names: string[], rows: Cell[][]): Stretch[] {
  return names.flatMap((name, column) => {
    const meaning = classifyName(name);
    // A bare `key` or `session` only tells one row from another.
    if (!meaning || (meaning.kind === 'key' && !/.[_ ]key$/i.test(name))) return [];
    return rows.flatMap(({ [column]: cell }) => (cell && isSecretCell(meaning, cell.text) ? [cell.stretch] : []));
  });
}

/** A delimiter between quotation marks parts nothing. */
export function splitCells({ text, start }: Line, delimiter: string): Cell[] {
  const cell = new RegExp(
    `(?:^|(?<=[${delimiter}]))(?: *(?:"[^"]*")+ *| *(?:'[^']*')+ *|[^${delimiter}]*)(?=[${delimiter}]|$)`,
    'g',
  );
  return [...text.matchAll(cell)].map(({ 0: raw, index }) => toCell(raw, start + index));
}

export function linesFrom(
  text: string,
  start: number,
  belongs: (line: Line) => boolean = () => true,
  read = lineAt,
): Line[] {
  const lines: Line[] = [];
  for (let line = read(text, start); line.start < text.length && belongs(line); line = read(text, endOf(line)))
    lines.push(line);
  return lines;
}

function readTable(text: string, head: Line): { secrets: Stretch[]; end: number } | undefined {
  const margin = marginOf(text, head);
  const bare = (line: Line) => (margin ? withoutMargin(line, margin) : line);
  const isRuled = RULE.test(bare(lineAt(text, endOf(head))).text);
  const split = chooseSplit(bare(head), isRuled);
  if (!split) return undefined;
  const names = split(bare(head)).map((cell) => cell.text);
  if (!names.every((name) => HEAD.test(name)) || !names.some((name) => classifyName(name))) return undefined;
  // Under a line of the same shape it is a row, such as one field of a record that is printed downwards.
  const hasAbove = head.start > 1 && !head.text.startsWith('@@');
  const above = hasAbove ? split(bare(lineAt(text, text.lastIndexOf('\n', head.start - 2) + 1))) : [];
  if (!isRuled && above.length === names.length && above.every((cell) => /^[\w.@-]+$/.test(cell.text)))
    return undefined;
  const isRow = (line: Line) => (line.text.trim() === '' ? !isRuled : split(line).length === names.length);
  const belongs = (line: Line) => !line.text.startsWith('@@') && (RULE.test(bare(line).text) || isRow(bare(line)));
  const lines = linesFrom(text, endOf(head), belongs, recordAt);
  const rows = lines.map(bare).filter((line) => !RULE.test(line.text) && !/^\(\d+ rows?\b/.test(line.text));
  return { secrets: secretsInColumns(names, rows.map(split)), end: endOf(lines.at(-1) ?? head) };
}

function chooseSplit(head: Line, isRuled: boolean): Split | undefined {
  const delimiter = DELIMITERS.find((sign) => head.text.trim().slice(0, -1).includes(sign));
  if (delimiter) {
    // Code lists names too, but indents them, or spaces them out.
    const isCode = /^\s|, .*,$/.test(head.text) || (/[,|] /.test(head.text) && /[a-z][A-Z]|^\w+ \w+,/.test(head.text));
    return isRuled || !isCode ? (line) => splitCells(line, delimiter) : undefined;
  }
  const starts = matchesOf(/\S+(?: \S+)*/g, head.text).map(({ index }) => index);
  // A heading is underlined too, and prose follows it.
  if (starts.length === 1)
    return isRuled ? ({ text, start }) => (/\S\s+\S/.test(text) ? [] : [toCell(text, start)]) : undefined;
  return isRuled || !/[a-z]/.test(head.text) ? (line) => splitAligned(line, starts) : undefined;
}

/** Gives no cells for a line whose words run across the columns. */
function splitAligned({ text, start }: Line, starts: number[]): Cell[] {
  if (starts.slice(1).some((column) => /\S/.test(text.charAt(column - 1)))) return [];
  return starts.map((column, index) => toCell(text.slice(column, starts[index + 1]), start + column));
}

function findInInserts(text: string): Stretch[] {
  return matchesOf(INSERT, text).flatMap(({ index, 0: whole, 1: columns = '' }) => {
    const rows: Cell[][] = [];
    for (let from = index + whole.length, tuple; (tuple = matchAt(TUPLE, text, from));) {
      const values = tuple[1] ?? '';
      from += tuple[0].length;
      const cells = splitCells({ text: values, start: from - 1 - values.length }, ',');
      // What is not a string is a parameter or a call.
      rows.push(cells.map((cell) => (text[cell.stretch[1]] === "'" ? cell : { ...cell, text: '' })));
    }
    return secretsInColumns(columnNames(columns), rows);
  });
}

function findInDumps(text: string): Stretch[] {
  return matchesOf(COPY, text).flatMap(({ index, 0: whole, 1: columns = '' }) => {
    const lines = linesFrom(text, index + whole.length, (line) => !/^(?:\\\.$|COPY )/.test(line.text));
    return secretsInColumns(
      columnNames(columns),
      lines.map((line) => splitCells(line, '\t')),
    );
  });
}

function columnNames(list: string): string[] {
  return list.split(',').map((name) => name.replace(/\W/g, ''));
}

/** A manual's table has such heads too, and under them the names of variables, or descriptions. */
function isSecretCell({ kind, isDoubtful }: SecretName, text: string): boolean {
  if (text.length < 4 || isPlaceholder(text) || isLocation(text) || /^`|^[A-Z]+(?:_[A-Z\d]+)+$/.test(text))
    return false;
  if (/\s/.test(text)) return kind === 'password' && !isDoubtful && isPlainPhrase(text, 2);
  if (kind === 'password' && !isDoubtful) return !/^pass(?:word)?$/i.test(text);
  if (kind === 'key') return text.length >= 16 && looksRandom(text);
  return (
    looksRandom(text) || (text.length >= 8 && looksChosen(text) && /\d/.test(text) && !/^[\d.,]+\w?$|^--/.test(text))
  );
}

function toCell(raw: string, start: number): Cell {
  const trimmed = raw.trim();
  const isQuoted = /^(["']).*\1$/.test(trimmed);
  const text = isQuoted ? trimmed.slice(1, -1) : trimmed;
  const from = start + raw.indexOf(trimmed) + Number(isQuoted);
  return { text, stretch: [from, from + text.length] };
}

function marginOf(text: string, { text: head, start }: Line): RegExp | undefined {
  const above = text.slice(Math.max(0, start - LONGEST_OPENING), start);
  if (DIFF_MARGIN.test(head) && (head.startsWith('@@') || HUNK_OPENING.test(above))) return DIFF_MARGIN;
  return MARGIN.test(head) ? MARGIN : undefined;
}

function withoutMargin({ text, start }: Line, margin: RegExp): Line {
  const length = margin.exec(text)?.[0].length ?? 0;
  return { text: text.slice(length), start: start + length };
}

/** A row of a CSV file goes on where a line ends between quotation marks. */
function recordAt(text: string, start: number): Line {
  const line = lineAt(text, start);
  const isOpen = line.text.split('"').length % 2 === 0 && /(?:^|[,;\t])"[^"]*$/.test(line.text);
  return isOpen ? { text: matchAt(RECORD, text, start)?.[0] ?? line.text, start } : line;
}

function lineAt(text: string, start: number): Line {
  const end = text.indexOf('\n', start);
  return { text: text.slice(start, end < 0 ? undefined : end), start };
}

function endOf({ text, start }: Line): number {
  return start + text.length + 1;
}
