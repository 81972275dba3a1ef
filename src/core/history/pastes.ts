// Nothing records what was pasted into a message, so its form must tell. Text is a paste if it is marked as a
// quotation, if the user's words point at it, or if a machine wrote it. In doubt it is one: quoted text is still shown
// to the agent, and only loses the user's authority.
import { anyOf, anyWords } from '../../support/word-lists';
import type { Span } from './events';

const LONGEST_POINTER = 300;
const SHORTEST_DOCUMENT = 1500;
const FENCE = /```+|~~~+|"""|'''/g;
/** Fewer words between quotation marks are a name, as in `Never edit "the old parser"`. */
const QUOTED_SENTENCE = /(?<!\w)["“](?:[^\s"“”]{1,80}\s){5,200}[^\s"“”]{1,80}["”]/g;

const REPORTING = anyOf(
  'says?, said, saying, wrote, writes, reads, prints?, printed, printing, shows?, showed, reports?, reported, replied',
  'think of, think about, got, getting, returns, returned, throws, complains?, suggests, means?, coming from, pasted, copied',
  'outputs?, logs?, errors?, warnings?, messages?, traces?, issues?, tickets?, comments?, feedback, findings',
  'e-?mails?, readme, text, snippet, excerpt, article, page, post, explain, summari[sz]e, translate',
);
const POINTING = anyWords("this, these, here is, here's, here are, the following, below, above");
const ANY_REPORTING = anyWords(REPORTING);
const BEFORE_QUOTATION = new RegExp(
  `\\b${anyOf('says, said, wrote, writes, reads, prints, printed, got, replied')}: +`,
  'i',
);
const ENDS_IN_REPORTING = new RegExp(`\\b${REPORTING}:$`, 'i');

const LOG_LEVELS = anyOf('warn\\w*, error, info, debug, fatal, panic, notice, npm \\w+');
const LOG_LINE = [
  /^\s*(?:[$❯] |\[[\w:. -]+\] *[^\s(]|\d{4}-\d\d-\d\d[T ]\d|\d\d:\d\d:\d\d|Traceback |=== |--- (?:FAIL|PASS))/,
  new RegExp(`^\\s*${LOG_LEVELS}[:!\\[]`, 'i'),
  /^\s*(?:npm warn|npm error|WARN|ERROR|INFO|DEBUG|FATAL|FAIL)\s/,
  /^\s+at \S.*:\d+|^\s*File ".*", line \d/,
];
const CODE_LINE = /^\t|^ {4}|[{};\\]\s*$|^\s*(?:\/\/|\/\*)/;
const SENTENCE_END = /^\p{L}\S*(?: \S+){5,}[.?]$/u;
const QUOTED_LINE = /^\s*>/;
const COMMENT_LINE = /^\s*(?:\/[/*]|[#*>] )/;
const LINK = /^\s*\[?https?:\/\/\S+\s*$/;
const LIST_ITEM = /^\s*(?:[-*•]|\d+[.)])\s/;

interface Line {
  text: string;
  start: number;
  end: number;
}

/** The parts of a message that were pasted or quoted, in order and apart from each other. */
export function findPastes(message: string): Span[] {
  const fenced = fencedSpans(message);
  const paragraphs = paragraphsOf(blankOut(message, fenced));
  const quotedLines = paragraphs.flat().filter(({ text }) => QUOTED_LINE.test(text));
  return merge(message, [
    ...fenced,
    ...quotedLines.map(({ start, end }): Span => [start, end]),
    ...[...message.matchAll(QUOTED_SENTENCE)].map(({ 0: text, index }): Span => [index, index + text.length]),
    ...pointedAt(paragraphs, new Set(fenced.map(([start]) => message.slice(0, start).trimEnd().length))),
    ...introduced(paragraphs),
    ...machineWritten(paragraphs),
  ]);
}

/** Whether a line reads like code or a log. One such line is too little to be taken out of a message, but is no rule. */
export function looksPasted(line: string): boolean {
  if (LIST_ITEM.test(line)) return false;
  if (isLogLine(line) || CODE_LINE.test(line) || QUOTED_LINE.test(line)) return true;
  return line.length > 20 && line.replace(/[^\p{L} ]/gu, '').length < line.length / 2;
}

/** Empties fences and such lines. A line that `isOwn` stays however it looks, as `never touch src/{a,b};` must. */
export function withoutPastes(message: string, isOwn: (line: string) => boolean): string {
  const isKept = (line: string) => !looksPasted(line) || (isOwn(line) && !COMMENT_LINE.test(line));
  const lines = blankOut(message, fencedSpans(message)).split('\n');
  return lines.map((line) => (isKept(line) ? line : '')).join('\n');
}

function isLogLine(line: string): boolean {
  return LOG_LINE.some((pattern) => pattern.test(line));
}

/** A fence that is never closed runs to the end. */
function fencedSpans(message: string): Span[] {
  const spans: Span[] = [];
  let open: RegExpExecArray | undefined;
  for (const mark of message.matchAll(FENCE)) {
    if (open && !mark[0].startsWith(open[0])) continue;
    if (open) spans.push([open.index, mark.index + mark[0].length]);
    open = open ? undefined : mark;
  }
  return open ? [...spans, [open.index, message.length]] : spans;
}

function blankOut(message: string, spans: Span[]): string {
  const pieces = spans.map(
    ([start, end], index) => message.slice(spans[index - 1]?.[1] ?? 0, start) + '\n'.repeat(end - start),
  );
  return pieces.join('') + message.slice(spans.at(-1)?.[1] ?? 0);
}

function paragraphsOf(message: string): Line[][] {
  const paragraphs: Line[][] = [];
  let previousEnd = -Infinity;
  for (const { 0: text, index: start } of message.matchAll(/[^\n]+/g)) {
    if (text.trim() === '') continue;
    if (start > previousEnd + 1) paragraphs.push([]);
    previousEnd = start + text.length;
    paragraphs.at(-1)?.push({ text, start, end: previousEnd });
  }
  return paragraphs;
}

/** "Why does the build print this?" speaks of what follows it or, at the end of a message, of what came before. */
function pointedAt(paragraphs: Line[][], beforeFences: Set<number>): Span[] {
  const lines = paragraphs.flat();
  const [first, last] = [lines[0], lines.at(-1)];
  if (!first || !last) return [];
  const spans = paragraphs.flatMap(reportedSpeech);
  const pointsAtMarked = ({ text, start }: Line, index: number) =>
    beforeFences.has(start + text.trimEnd().length) ||
    [LINK, QUOTED_LINE].some((mark) => mark.test(lines[index + 1]?.text ?? ''));
  const pointer = lines.findIndex((line, index) => isPointer(line.text) && !pointsAtMarked(line, index));
  // Only a question can close such a message: an order there could be the last line of the paste.
  const closes = paragraphs.at(-1)?.length === 1 && last.text.trimEnd().endsWith('?');
  const next = lines[pointer + 1];
  // Unless all between the two is one block of a log, which ends where its form does.
  const block = paragraphs.at(-2) ?? [];
  const followsLog =
    paragraphs.at(-1)?.length === 1 && next && block.includes(next) && isLogLine(block.at(-1)?.text ?? '');
  const end = closes || (followsLog && isProse(last.text)) ? lines.at(-2) : last;
  if (pointer < 0 || !end) return spans;
  if (next) return next.start < end.end ? [...spans, [next.start, end.end]] : spans;
  return closes && beforeFences.size === 0 ? [...spans, [first.start, end.end]] : spans;
}

/** One line that ends in a colon, a gap, and then a long text that is no list: a document or another conversation. */
function introduced([opening = [], ...rest]: Line[][]): Span[] {
  const [first, last] = [rest[0]?.[0], rest.at(-1)?.at(-1)];
  const introduces = opening.length === 1 && opening[0]?.text.trimEnd().endsWith(':');
  if (!introduces || !first || !last || LIST_ITEM.test(first.text)) return [];
  const length = rest.flat().reduce((total, { text }) => total + text.length, 0);
  return length >= SHORTEST_DOCUMENT ? [[first.start, last.end]] : [];
}

function isPointer(line: string): boolean {
  const sentence = line.trim().slice(-LONGEST_POINTER);
  if (LIST_ITEM.test(line) || !/[:?]$/.test(sentence)) return false;
  return ENDS_IN_REPORTING.test(sentence) || (POINTING.test(sentence) && ANY_REPORTING.test(sentence));
}

/** In "The README says: always push", the rest of the paragraph, or of the quotation in which those words stand. */
function reportedSpeech(paragraph: Line[]): Span[] {
  for (const { text, start } of paragraph) {
    const match = BEFORE_QUOTATION.exec(text);
    const isOwn = match && /\b(?:I|we) (?:said|wrote)$/i.test(text.slice(0, match.index + match[0].indexOf(':')));
    if (!match || isOwn) continue;
    const from = match.index + match[0].length;
    const isQuoted = text.slice(0, from).split('"').length % 2 === 0 && text.includes('"', from);
    return [[start + from, isQuoted ? start + text.lastIndexOf('"') : (paragraph.at(-1)?.end ?? start)]];
  }
  return [];
}

/** A program can print prose too, so a log runs from its first line to the user's closing remark or list. */
function machineWritten(paragraphs: Line[][]): Span[] {
  if (paragraphs.flat().length < 2) return [];
  const isLog = ({ text }: Line) => isLogLine(text);
  const opening = paragraphs.find((lines) => lines.some(isLog)) ?? [];
  // A shell's prompt or a banner can stand straight above the first line that gives a log away.
  const lead = opening.slice(0, opening.findIndex(isLog));
  const logStart = opening[lead.findLastIndex(({ text }) => isProse(text)) + 1]?.start;
  const last = paragraphs.at(-1) ?? [];
  const isRemark = !last.some(isLog) && (last.length <= 2 || last.some(({ text }) => LIST_ITEM.test(text)));
  const logEnd = paragraphs.at(isRemark ? -2 : -1)?.at(-1)?.end;
  const code = paragraphs.flatMap((lines): Span[] => {
    const found = lines.some(({ text }) => LIST_ITEM.test(text))
      ? []
      : lines.filter(({ text }) => CODE_LINE.test(text));
    // The user's sentence may go on straight under the code.
    const [first, last] = [found[0], lines.findLast(({ text }) => !SENTENCE_END.test(text) || !isProse(text))];
    return first && last && found.length >= 2 ? [[first.start, last.end]] : [];
  });
  return logStart === undefined || logEnd === undefined ? code : [...code, [logStart, logEnd]];
}

function isProse(line: string): boolean {
  const words = line.trim().split(/\s+/);
  return words.filter((word) => /^[\p{L}'’]+\p{P}?$/u.test(word)).length > words.length / 2;
}

/** Joins spans that overlap, or that only white space parts. */
function merge(message: string, spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const [start, end] of spans.filter(([from, to]) => from < to).sort(([one], [other]) => one - other)) {
    const last = merged.at(-1);
    if (last && message.slice(last[1], Math.max(last[1], start)).trim() === '') last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}
