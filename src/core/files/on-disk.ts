// The work tree may confirm a file's text, and bring it up to date. It never adds what was kept from the agent, so a
// difference is taken over only as far as a later step of the session explains it.
import type { FileSnapshot, WorkTree } from '../work-tree/freshness';
import { endsFile, isTelling, isWhole, type FileLine, type Fragment, type KnownFile, type Rewrite } from './model';

/** A line that stands more often than this says little about where a fragment is. */
const MOST_PLACES = 20;
/** The clocks of a file system and of a log need not agree. */
const CLOCK_SLACK_MS = 60_000;
/** What filters put in place of a value. Not every log records that one was at work. */
const MASK = /\*{3}|[█•]|[xX]{4}|#{4}|[<[{][A-Z][A-Z\d_ :-]{2,}[>\]}]/;
const MASK_WORD = /redact|mask|hidden|withheld|censor|scrub|removed|filtered|omitted/i;

type LinesOnDisk = (path: string) => string[] | undefined;

export function linesOnDisk({ files }: WorkTree): LinesOnDisk {
  const split = new Map<string, string[] | undefined>();
  return (path) => {
    if (!split.has(path))
      split.set(
        path,
        files
          .get(path)
          ?.text?.replace(/^\uFEFF|\n$/g, '')
          .split('\n'),
      );
    return split.get(path);
  };
}

/** Gives only the parts that the agent was shown or wrote. `isWithheld` is a file of which a read was refused or altered. */
export function checkOnDisk(file: KnownFile, tree: WorkTree, onDisk: LinesOnDisk, isWithheld: boolean): KnownFile {
  const [path = ''] = file.paths;
  const { address, position } = file.lastUse;
  const snapshot = tree.files.get(path);
  if (snapshot === null) return { ...file, doubt: { position: Infinity, address, reason: 'gone' } };
  const texts = onDisk(path);
  if (!snapshot || !texts || file.fragments.length === 0) return file;
  const lines = texts.map((text, index): FileLine => ({
    text,
    source: { address, file: path, line: index + 1 },
    seenAt: position,
  }));
  const places = placesOf(texts);
  const isCovered = texts.map(() => false);
  for (const fragment of file.fragments) isCovered.fill(true, ...layOver(fragment, lines, places));
  const seen = file.fragments.flatMap((fragment) => fragment.lines);
  const isNew = ({ source, text }: FileLine) => source.file !== undefined && text.trim() !== '';
  const isUnchanged = file.fragments.every((fragment) => standsIn(fragment, texts));
  const rewrites = isWithheld || looksMasked(seen, texts) ? [] : rewritesSince(file, seen);
  const unsettled: KnownFile = { ...file, doubt: { position: Infinity, address, reason: 'outside' } };
  if (!isUnchanged && rewrites.length === 0) return unsettled;
  const isReplaced =
    isWhole(file) && rewrites.some(({ byGit, timeMs }) => byGit && snapshot.modifiedMs > timeMs - CLOCK_SLACK_MS);
  const fromGit = isReplaced ? linesFromGit(snapshot, seen) : new Set();
  const words = new Set(isUnchanged ? [] : [...seen, ...rewrites].flatMap(({ text }) => wordsOf(text)));
  const isExplained = ({ text }: FileLine) =>
    !isUnchanged && (fromGit.has(text.trim()) || wordsOf(text).every((word) => words.has(word)));
  const fragments = runsOf(lines, (line, index) => isCovered[index] === true && (!isNew(line) || isExplained(line)));
  const isOfUse = fragments.some((fragment) => fragment.lines.some(({ text }) => wordsOf(text).length > 0));
  return isOfUse ? { ...file, fragments, doubt: undefined } : isUnchanged ? file : unsettled;
}

/** Outputs lose the blank lines at their ends, and a file's start and end are part of what is known. */
function standsIn(fragment: Fragment, texts: string[]): boolean {
  const join = (lines: string[]) =>
    `\n${lines.map((line) => `${line.trimEnd()}\n`).join('')}`.replace(/^\n+/, '\n').replace(/\n+$/, '\n');
  const [whole, part] = [join(texts), join(fragment.lines.map(({ text }) => text))];
  const [opens, ends] = [fragment.start === 1 && fragment.isExact, endsFile(fragment)];
  if (opens) return ends ? whole === part : whole.startsWith(part);
  return ends ? whole.endsWith(part) : whole.includes(part);
}

function looksMasked(seen: FileLine[], texts: string[]): boolean {
  const squeeze = (text: string) => text.replace(/[\s'",;]/g, '');
  const marked = seen.filter(({ text }) => MASK.test(text) || MASK_WORD.test(text));
  const whole = marked.length > 0 ? squeeze(texts.join('')) : '';
  return marked.some(({ text }) => !whole.includes(squeeze(text)));
}

/**
 * The lines that git may have brought. There are none unless the agent knew every line that was committed before: a hook
 * can drop lines from a read and leave no mark. Nor does git explain a line that is in no commit.
 */
function linesFromGit({ committed }: FileSnapshot, seen: FileLine[]): Set<string> {
  const linesOf = (text: string) => text.split('\n').map((line) => line.trim());
  const known = new Set(['', ...seen.map(({ text }) => text.trim())]);
  return new Set(committed && linesOf(committed.then).every((line) => known.has(line)) ? linesOf(committed.now) : []);
}

function rewritesSince({ rewrites = [] }: KnownFile, seen: FileLine[]): Rewrite[] {
  return rewrites.filter(({ position }) => seen.some(({ seenAt }) => seenAt < position));
}

/** A formatter moves words about, and an editing command names those that it adds. Neither explains any other. */
function wordsOf(text: string): string[] {
  const parted = text.replace(/\\[nt\d]/g, ' $& ').replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  return parted.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

function runsOf(lines: FileLine[], isShown: (line: FileLine, index: number) => boolean): Fragment[] {
  const shown = lines.map(isShown);
  const fragments: Fragment[] = [];
  for (const [index, line] of lines.entries()) {
    if (shown[index] && !shown[index - 1]) fragments.push({ lines: [], start: index + 1, isExact: true, slack: 0 });
    if (shown[index]) fragments.at(-1)?.lines.push(line);
  }
  const last = fragments.at(-1);
  if (last && shown.at(-1)) last.slack = Infinity;
  return fragments;
}

function placesOf(texts: string[]): Map<string, number[]> {
  const places = new Map<string, number[]>();
  for (const [index, text] of texts.entries()) {
    const known = places.get(text.trim()) ?? [];
    if (isTelling(text) && known.length < MOST_PLACES) places.set(text.trim(), [...known, index]);
  }
  return places;
}

/** Puts a fragment's lines in the place of their equals, and returns the part [from, to) of the file that it stands for. */
function layOver(fragment: Fragment, lines: FileLine[], places: Map<string, number[]>): [number, number] {
  const expected = (fragment.start ?? 1) - 1;
  let [next, from, to] = [expected, Infinity, 0];
  let [firstFound, lastFound] = [Infinity, 0];
  for (const [index, line] of fragment.lines.entries()) {
    const isAt = (place: number) => lines[place]?.text.trim() === line.text.trim();
    const moved = isAt(next) ? undefined : nearest(places.get(line.text.trim()), next);
    if (moved === undefined && !isAt(next)) continue;
    next = moved ?? next;
    // Slight lines are placed from the telling ones, so those that open the fragment are looked for above the first.
    const lead = from === Infinity && isTelling(line.text) ? Math.min(index, next) : 0;
    for (let back = lead; back >= 0; back--) keepSource(lines, next - back, fragment.lines[index - back]);
    if (isTelling(line.text) || to === next) {
      [from, to] = [Math.min(from, next - lead), Math.max(to, next + 1)];
      [firstFound, lastFound] = [Math.min(firstFound, index - lead), index];
    }
    next++;
  }
  if (from >= to) [from, to] = fragment.start === undefined ? [0, 0] : [expected, expected + fragment.lines.length];
  // Lines at its ends that were not found have been rewritten, and stand beside the others.
  else [from, to] = [Math.max(0, from - firstFound), to + fragment.lines.length - 1 - lastFound];
  return [fragment.start === 1 ? 0 : from, endsFile(fragment) ? lines.length : to];
}

function keepSource(lines: FileLine[], index: number, seen: FileLine | undefined): void {
  const line = lines[index];
  if (line && seen && line.text.trimEnd() === seen.text.trimEnd()) lines[index] = { ...seen, text: line.text };
}

function nearest(places: number[] | undefined, target: number): number | undefined {
  return places?.reduce((best, place) => (Math.abs(place - target) < Math.abs(best - target) ? place : best));
}
