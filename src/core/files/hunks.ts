// Applies hunks to a file of which only parts may be known. They did apply to the real file, so their old lines were there.
import type { Hunk, LineChange } from '../history/events';
import { mergeFragment } from './merge';
import { endsFile, isTelling, isWhole, type FileLine, type Fragment, type KnownFile } from './model';

/** A hunk whose lines know their source. */
export interface PlacedHunk extends Omit<Hunk, 'runs'> {
  lines: (FileLine & { change: LineChange })[];
}

interface Spot {
  fragment: Fragment;
  index: number;
}

const LONGEST_UNJOINED = 12;
/** Lines are matched to the letter first, and then without the space at their end, and at both ends. */
const LIKENESSES = [(text: string) => text, (text: string) => text.trimEnd(), (text: string) => text.trim()];

/** Returns whether the file turned out to differ from what was known of it. */
export function applyHunks(file: KnownFile, hunks: PlacedHunk[]): boolean {
  let cursor: Spot | undefined;
  let differs = false;
  for (const hunk of hunks) {
    if (hunk.inText && replaceInText(file, hunk)) continue;
    const old = hunk.lines.filter(({ change }) => change !== 'added');
    if (old.length === 0) {
      append(file, hunk.lines);
      continue;
    }
    let spot = locate(file, hunk, old, cursor);
    if (!spot) {
      const wasWhole = isWhole(file);
      const joined = mergeFragment(file, { lines: old, isExact: false, slack: hunk.atEnd ? Infinity : 0 });
      differs ||= joined.differs || wasWhole;
      spot = { fragment: joined.merged, index: joined.merged.lines.findIndex((line) => line === old[0]) };
    }
    trimCopies(file, spot.fragment, old);
    cursor = replace(file, spot, hunk);
  }
  return differs;
}

/** For text that may be of several files: applies only the hunks whose old lines are in it. */
export function applyHunksFound(file: KnownFile, hunks: PlacedHunk[]): void {
  for (const hunk of hunks) {
    const old = hunk.lines.filter(({ change }) => change !== 'added');
    if (hunk.inText && old.some(({ text }) => isTelling(text)) && replaceInText(file, hunk)) continue;
    const spot = old.some(({ text }) => isTelling(text)) ? seek(file, old, undefined) : undefined;
    if (spot) replace(file, spot, hunk);
  }
}

/** Returns whether the old text was found. Text that is replaced once stood only once in the file. */
function replaceInText(file: KnownFile, hunk: PlacedHunk): boolean {
  const side = (without: LineChange) => hunk.lines.filter(({ change }) => change !== without);
  const [before, after] = [side('added'), side('removed')];
  const wanted = before.map(({ text }) => text).join('\n');
  let isFound = false;
  for (const fragment of wanted === '' ? [] : file.fragments) {
    const pieces = fragment.lines
      .map(({ text }) => text)
      .join('\n')
      .split(wanted);
    // From the last place to the first, so that each is still where it was.
    for (let piece = pieces.length - 1; piece > 0; piece--) {
      const linesBefore = pieces.slice(0, piece).join(wanted).split('\n');
      const [index, opening = ''] = [linesBefore.length - 1, linesBefore.at(-1)];
      const old = fragment.lines.slice(index, index + before.length);
      const ending = old
        .map(({ text }) => text)
        .join('\n')
        .slice(opening.length + wanted.length);
      const lines = after.map(({ text, source, seenAt }, line) => ({
        text: `${line === 0 ? opening : ''}${text}${line === after.length - 1 ? ending : ''}`,
        source,
        seenAt,
      }));
      fragment.lines = fragment.lines.toSpliced(index, old.length, ...lines);
      shiftOthers(file, fragment, lines.length - old.length);
      isFound = true;
    }
  }
  return isFound;
}

/** A fragment that shares too few lines with another to be joined to it would keep those lines as they were before the hunk. */
function trimCopies(file: KnownFile, changed: Fragment, old: PlacedHunk['lines']): void {
  const areSame = (some: PlacedHunk['lines'], others: FileLine[]) =>
    some.every(({ text }, index) => text === others[index]?.text) &&
    some.some(({ text, change }) => isTelling(text) || (change === 'removed' && changed.start === undefined));
  for (const other of file.fragments.filter((one) => one !== changed && !(one.isExact && changed.isExact))) {
    for (let count = Math.min(old.length, other.lines.length, LONGEST_UNJOINED); count > 0; count--) {
      const { lines, start } = other;
      if (areSame(old.slice(0, count), lines.slice(-count)))
        Object.assign(other, { lines: lines.slice(0, -count), slack: 0 });
      else if (areSame(old.slice(-count), lines))
        Object.assign(other, { lines: lines.slice(count), start: start && start + count });
      else continue;
      break;
    }
  }
  // Slight lines of no sure place could be a copy of any others.
  const isOfUse = ({ lines, isExact }: Fragment) => isExact || lines.some(({ text }) => isTelling(text));
  file.fragments = file.fragments.filter((one) => one === changed || (one.lines.length > 0 && isOfUse(one)));
}

/** The first match after the heading and the hunk before. Slight lines count only where nothing unknown could hide an earlier one. */
function locate(file: KnownFile, hunk: PlacedHunk, old: FileLine[], cursor: Spot | undefined): Spot | undefined {
  const heading = hunk.heading ? seek(file, [{ text: hunk.heading }], cursor, LIKENESSES.slice(-1)) : undefined;
  const after = heading ? { ...heading, index: heading.index + 1 } : cursor;
  const last = hunk.atEnd ? file.fragments.findLast(endsFile) : undefined;
  const spot = seek(file, old, last ? { fragment: last, index: Math.max(0, last.lines.length - old.length) } : after);
  if (old.some(({ text }) => isTelling(text))) return spot ?? seek(file, old, undefined);
  const searchedFrom = last ?? after?.fragment ?? file.fragments.find(({ start }) => start === 1);
  return spot?.fragment === searchedFrom && (heading || !hunk.heading) ? spot : undefined;
}

function seek(file: KnownFile, wanted: { text: string }[], after: Spot | undefined, likenesses = LIKENESSES) {
  const fragments = file.fragments.slice(after ? Math.max(0, file.fragments.indexOf(after.fragment)) : 0);
  for (const likeness of likenesses) {
    const texts = wanted.map(({ text }) => likeness(text));
    for (const fragment of fragments) {
      const { lines } = fragment;
      for (let index = fragment === after?.fragment ? after.index : 0; index + texts.length <= lines.length; index++) {
        if (texts.every((text, step) => likeness(lines[index + step]?.text ?? '') === text)) return { fragment, index };
      }
    }
  }
  return undefined;
}

/** Returns the spot after the new lines. */
function replace(file: KnownFile, { fragment, index }: Spot, hunk: PlacedHunk): Spot {
  let end = index;
  const lines = hunk.lines.flatMap(({ change, ...line }) => {
    const known = change === 'added' ? undefined : fragment.lines[end++];
    if (change === 'removed') return [];
    return known?.text === line.text ? { ...known, seenAt: line.seenAt } : line;
  });
  fragment.lines = [...fragment.lines.slice(0, index), ...lines, ...fragment.lines.slice(end)];
  shiftOthers(file, fragment, lines.length - (end - index));
  return { fragment, index: index + lines.length };
}

function shiftOthers({ fragments }: KnownFile, changed: Fragment, growth: number): void {
  if (growth === 0) return;
  for (const [index, other] of fragments.entries()) {
    if (other === changed || other.start === undefined || other.start === 1) continue;
    if (changed.start === undefined) other.isExact = false;
    else if (index > fragments.indexOf(changed)) other.start = Math.max(2, other.start + growth);
  }
}

/** A hunk with no old lines adds to the end of the file. */
function append(file: KnownFile, lines: FileLine[]): void {
  const last = file.fragments.findLast(endsFile);
  if (last) last.lines = [...last.lines, ...lines];
  else file.fragments.push({ lines, isExact: false, slack: Infinity });
}
