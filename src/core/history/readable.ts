// Takes what a service answered out of its JSON or its log format. It goes a line at a time and parses nothing, because
// such answers are often cut in the middle, or stand between the outputs of other commands.
import { oneLine } from '../../support/text';
import { wordList } from '../../support/word-lists';

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const FIELD = new RegExp(String.raw`"([\w@$.+-]{1,60})":\s*(${STRING}|[-\w.]+)?`, 'g');
const COMPACT_JSON = /[[{,]"[\w@$.+-]{1,60}": ?["\d[{tfn]/;
const INDENTED_JSON = /^\s+"[\w@$.+-]{1,60}": |^\s*[[\]{}]+,?$/;
const SHORTEST_JSON_LINE = 200;
/** As a CI service stamps each line: perhaps the job and the step, and then the time. */
const LOG_STAMP = /^(?:\d+[:-])?((?:[^\t]*\t){2})?\uFEFF?\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7}Z ?/;
/** Links to other parts of an API, and the like. */
const PLUMBING = /^(?!html_|details_|target_)\w+_url$|^(?:href|node_id|gravatar_id|\w*_view_type|site_admin)$/;
const BOOKKEEPING =
  wordList(`+1, -1, laugh, hooray, confused, heart, rocket, eyes, original_commit_id, original_position,
  position, updated_at, updatedAt, author_association, authorAssociation, includesCreatedEdit, viewerDidAuthor`);
/** Stands after a field until the lines are known, so that no semicolon of the text itself is taken for ours. */
const FIELD_END = '\0';
const EMPTY_VALUE = /^(?:null|""|"https:\/\/api\.[^"]*")$/;
const PROSE_FIELD = /^(?:body|description)$/;
const HIDDEN_MARKUP = /<!--[^]*?-->|<\/?(?:details|summary|blockquote|picture|sub|sup|a|img|source)(?: [^<>]*)?>/g;
const CODE_SPAN = /(```[^]*?```|`[^`\n]*`)/;
const LONG_LINK = /https?:\/\/[^\s)"]{160,}/g;
/** A review's comment is about the last lines of the hunk that comes with it. */
const HUNK_LINES = 6;
const LONGEST_GIST = 110;

export interface Readable {
  /** For each line of the text, the lines that stand for it. */
  lines: string[][];
  /** The opening of each comment on a file, after that file's path. */
  comments: string[];
}

export function isStampedLog(text: string): boolean {
  return text.split('\n', 40).some((line) => LOG_STAMP.test(line));
}

/** Of a text that was not `fetched`, only long lines of JSON are unpacked, and every field is kept. */
export function readable(text: string, { fetched }: { fetched: boolean }): Readable {
  const unpacker = new Unpacker(fetched);
  const lines = text.split('\n').map((line) => unpacker.read(line));
  if (unpacker.leftOut.size > 0) lines.at(-1)?.push(`[… fields left out: ${[...unpacker.leftOut].join(', ')}]`);
  return { lines, comments: [...unpacker.comments] };
}

interface NestedText {
  text: string;
  depth: number;
}

class Unpacker {
  readonly leftOut = new Set<string>();
  readonly comments = new Set<string>();
  private logStep = '';
  private depth = 0;
  private comment: { path?: NestedText; opening?: NestedText } = {};

  constructor(private readonly fetched: boolean) {}

  read(line: string): string[] {
    const stamp = this.fetched ? LOG_STAMP.exec(line) : null;
    if (stamp) return this.readLog(line.slice(stamp[0].length), stamp[1] ?? '');
    const isJson = line.length >= SHORTEST_JSON_LINE ? COMPACT_JSON.test(line) : false;
    return isJson || (this.fetched && (INDENTED_JSON.test(line) || /^\[?\{"/.test(line)))
      ? this.readJson(line)
      : [line];
  }

  private readLog(text: string, step: string): string[] {
    const heading = step === this.logStep || step === '' ? [] : [`${step.trim().replace('\t', ', ')}:`];
    this.logStep = step;
    return [...heading, text];
  }

  /** Short fields run on in one line, and each record and each longer text starts a new one. */
  private readJson(line: string): string[] {
    let [text, end] = ['', 0];
    for (const { 0: whole, 1: name = '', 2: value, index } of line.matchAll(FIELD)) {
      text += this.followNesting(line.slice(end, index)) + this.readField(name, value);
      end = index + whole.length;
    }
    const lines = (text + this.followNesting(line.slice(end)))
      .split('\n')
      .map((one) => one.split(FIELD_END).filter(Boolean).join('; ').trimEnd());
    return lines.filter((one, index) => one !== '' || (lines[index - 1] && index < lines.length - 1));
  }

  private readField(name: string, value: string | undefined): string {
    if (value === undefined) return `${name}: `;
    if (this.fetched && (PLUMBING.test(name) || BOOKKEEPING.includes(name) || EMPTY_VALUE.test(value))) {
      this.leftOut.add(name);
      return '';
    }
    let text = value.startsWith('"') ? unescaped(value.slice(1, -1)) : value;
    if (this.fetched && PROSE_FIELD.test(name)) text = asShown(text);
    if (this.fetched && /^diff_?hunk$/i.test(name)) text = lastLines(text);
    this.noteComment(name, text);
    return text.includes('\n') || PROSE_FIELD.test(name) ? `\n${name}: ${text}\n` : `${name}: ${text}${FIELD_END}`;
  }

  /** A path and a text are one comment only in one record, or where the text is in a thread on that path. */
  private noteComment(name: string, text: string): void {
    const { depth } = this;
    if (name === 'path') this.comment.path = { text, depth };
    if (name === 'body')
      this.comment.opening = { text: oneLine(text.replace(/!\[[^\]]*\]\([^)]*\)|[*#]/g, ''), LONGEST_GIST), depth };
    const { path, opening } = this.comment;
    if (!path || !opening?.text || opening.depth < path.depth) return;
    this.comments.add(`${oneLine(path.text, 200)}: ${opening.text}`);
    this.comment = {};
  }

  /** A field is forgotten when its record closes. */
  private followNesting(punctuation: string): string {
    for (const brace of punctuation.match(/[{}]/g) ?? []) {
      this.depth += brace === '{' ? 1 : -1;
      const ifOpen = (field: NestedText | undefined) => (field && field.depth <= this.depth ? field : undefined);
      this.comment = { path: ifOpen(this.comment.path), opening: ifOpen(this.comment.opening) };
    }
    return between(punctuation);
  }
}

/** What stands between two fields: punctuation, the items of a list, or the rest of a text that was cut. */
function between(text: string): string {
  if (/[^\s[\]{},]/.test(text))
    return `${unescaped(text.replace(/^[\s[\]{},]+/, '').replace(/[[\]{},]{1,20}$/, ''))}${FIELD_END}`;
  return /\},\s*\{/.test(text) ? '\n' : '';
}

function unescaped(text: string): string {
  const decode = (escape: string) => (JSON.parse(`"${escape}"`) as string).replace(/[^\P{Cc}\n\t]/u, '');
  return text.replace(/\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g, decode);
}

/** Markdown without what a browser would not show. Code keeps its tags. */
function asShown(markdown: string): string {
  return markdown
    .split(CODE_SPAN)
    .map((part, index) => (index % 2 ? part : part.replace(HIDDEN_MARKUP, '').replace(LONG_LINK, '[… a link]')))
    .join('')
    .trim();
}

function lastLines(hunk: string): string {
  const lines = hunk.split('\n');
  return lines.length > HUNK_LINES ? ['[… its start]', ...lines.slice(-HUNK_LINES)].join('\n') : hunk;
}
