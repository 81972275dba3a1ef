// Files that are read in one command follow each other unmarked, and a file may end before the range that was asked for.
// So a line is given to a file only where numbers, counts, echoed lines or text seen elsewhere show that it belongs there.
import type { CommandPart, FileRead } from '../history/events';
import { splitListing } from '../history/listing';
import { MOST_BLANK_LINES } from './model';

/** What prints some of an output's lines. `other` prints any number of them. */
export type Printer = { read: FileRead & { from: number } } | { prints: string[] } | 'search' | 'other';

/** The lines [start, end) of an output. */
interface Stretch {
  start: number;
  end: number;
}

export interface ReadText extends Stretch {
  /** Several where they could not be told apart. */
  paths: string[];
  isMixed?: boolean;
  from?: number;
  slack: number;
  numbered?: boolean;
}

/** What is known of files from elsewhere. */
export interface Witness {
  /** Whether the file is known, or was taken by the agent, to have this many lines. */
  reaches(path: string, line: number): boolean;
  /** A few lines from this one on. */
  linesAt(path: string, line: number): string[] | undefined;
  lastLines(path: string): string[] | undefined;
  /** All that the read would print now, where the work tree has the file. */
  printedNow(read: FileRead & { from: number }): string[] | undefined;
}

const LINE_NUMBER = /^ *(\d{1,7})(?:\t|$)/;

export function withoutNumber(text: string): string {
  return text.replace(LINE_NUMBER, '');
}

export function printersOf({ reads, prints, purpose }: CommandPart): Printer[] {
  if (prints) return prints.length > 0 ? [{ prints }] : [];
  if (reads.length === 0) return [purpose === 'search' ? 'search' : 'other'];
  if (reads.every(({ heading }) => heading))
    return reads.flatMap(({ heading = '', from, ...read }, index): Printer[] => [
      { prints: index === 0 ? [heading] : ['', heading] },
      from === undefined ? 'other' : { read: { ...read, from } },
    ]);
  // Ranges and numbers that span several files say nothing of any one.
  const isPlain = reads.every(({ from, to, numbered }) => from === 1 && to === undefined && !numbered);
  if (!isPlain && reads.some(({ path }) => path !== reads[0]?.path)) return ['other'];
  return reads.map(({ from, ...read }) => (from === undefined ? 'other' : { read: { ...read, from } }));
}

/** Shares out the lines of one output. */
export class OutputSplitter {
  private readonly found: ReadText[] = [];
  private hits: boolean[] | undefined;

  constructor(
    private readonly lines: string[],
    private readonly witness: Witness,
  ) {}

  /** `cuts` are the indexes of the lines at which some of the output is missing. */
  split(printers: Printer[], cuts: number[]): ReadText[] {
    const [firstCut] = cuts;
    if (firstCut === undefined) this.divide(printers, { start: 0, end: this.lines.length });
    else {
      this.divide(printers, { start: 0, end: firstCut }, true);
      for (const [index, cut] of cuts.entries())
        this.takeAfterCut(printers, { start: cut + 1, end: cuts[index + 1] ?? this.lines.length });
    }
    return this.found.filter(({ start, end }) => end > start).sort((one, other) => one.start - other.start);
  }

  /** Parts the stretch at each printer whose own lines can be recognised. */
  private divide(printers: Printer[], { start, end }: Stretch, isCut = false): void {
    let waiting: Printer[] = [];
    for (const printer of printers) {
      const own = this.recognise(printer, { start, end }, waiting.length === 0);
      if (!own) {
        waiting.push(printer);
        continue;
      }
      this.share(waiting, { start, end: own.start }, false);
      if (isRead(printer)) this.take(printer.read, own, isCut && own.end === end);
      [waiting, start] = [[], own.end];
    }
    this.share(waiting, { start, end }, isCut);
  }

  private recognise(printer: Printer, stretch: Stretch, isNext: boolean): Stretch | undefined {
    if (printer === 'other') return undefined;
    if (printer === 'search') return this.findHits(stretch);
    if (isRead(printer)) return printer.read.numbered ? this.findNumbered(printer.read, stretch) : undefined;
    const { prints } = printer;
    if (!isNext && prints.join('').trim() === '') return undefined;
    const start = this.findLines(prints, stretch);
    return start === undefined ? undefined : { start, end: start + prints.length };
  }

  private findHits({ start, end }: Stretch): Stretch | undefined {
    this.hits ??= splitListing(this.lines).map(
      ({ number }, index) => number !== undefined && !LINE_NUMBER.test(this.lines[index] ?? ''),
    );
    const first = this.hits.indexOf(true, start);
    if (first < 0 || first >= end) return undefined;
    let last = first;
    while (last < end && (this.hits[last] || (this.lines[last] === '--' && this.hits[last + 1]))) last++;
    return { start: first, end: last };
  }

  private findNumbered({ from, to = Infinity }: FileRead & { from: number }, { start, end }: Stretch) {
    while (start < end && this.numberAt(start) !== from) start++;
    let last = start;
    while (last < end && from + last - start <= to && this.numberAt(last) === from + last - start) last++;
    return last > start ? { start, end: last } : undefined;
  }

  private numberAt(index: number): number {
    return Number(LINE_NUMBER.exec(this.lines[index] ?? '')?.[1]);
  }

  private findLines(wanted: string[] | undefined, { start, end }: Stretch): number | undefined {
    for (let index = start; wanted && index + wanted.length <= end; index++) {
      if (wanted.every((text, step) => this.lines[index + step]?.trimEnd() === text.trimEnd())) return index;
    }
    return undefined;
  }

  /** Takes reads off the front for as long as their lengths are sure, and then off the back. What is left stays mixed. */
  private share(all: Printer[], { start, end }: Stretch, isCut: boolean): void {
    const printers = all.filter((printer) => !(isRead(printer) && printer.read.numbered));
    for (let first = printers[0]; first; first = printers[0]) {
      const length = this.lengthOfFirst(printers, { start, end }, isCut);
      if (length === undefined) break;
      if (isRead(first)) this.take(first.read, { start, end: start + length }, isCut && start + length === end);
      printers.shift();
      start += length;
    }
    for (let last = printers.at(-1); last && isRead(last) && !isCut; last = printers.at(-1)) {
      const now = this.witness.printedNow(last.read);
      const opening =
        this.findLines(now, { start: Math.max(start, end - (now?.length ?? 0)), end }) ??
        this.findLines(this.witness.linesAt(last.read.path, last.read.from), { start, end });
      if (opening === undefined || end - opening > askedOf(last)) break;
      this.take(last.read, { start: opening, end }, false);
      printers.pop();
      end = opening;
    }
    this.takeMixed(printers, { start, end });
  }

  private lengthOfFirst([first, ...rest]: Printer[], { start, end }: Stretch, isCut: boolean): number | undefined {
    if (!first || !isRead(first)) return undefined;
    const { path, to = Infinity } = first.read;
    const [asked, left] = [askedOf(first), end - start];
    if (rest.length === 0) return left <= asked ? left : undefined;
    const now = this.witness.printedNow(first.read);
    // However short its lines, a file that is there to the letter ends where it does on disk.
    if (now && this.findLines(now, { start, end: Math.min(end, start + now.length) }) === start) return now.length;
    const missing = rest.reduce((total, printer) => total + askedOf(printer), asked) - left;
    const lostBlanks = end === this.lines.length ? MOST_BLANK_LINES : 0;
    if (!isCut && missing >= 0 && missing <= lostBlanks) return Math.min(asked, left);
    const within = { start, end: Math.min(end, start + asked) };
    const lastLines = this.witness.lastLines(path);
    const ending = this.findLines(lastLines, within);
    if (lastLines && ending !== undefined) return ending + lastLines.length - start;
    const [next] = rest;
    const opening = next && isRead(next) ? this.witness.linesAt(next.read.path, next.read.from) : undefined;
    const nextStart = this.findLines(opening, {
      start: start + 1,
      end: Math.min(end, within.end + (opening?.length ?? 0)),
    });
    if (nextStart !== undefined) return nextStart - start;
    if (this.witness.reaches(path, to)) return asked <= left || isCut ? Math.min(asked, left) : undefined;
    const othersAreFull = rest.every(
      (other) => isRead(other) && this.witness.reaches(other.read.path, other.read.to ?? Infinity),
    );
    return othersAreFull && !isCut && missing > 0 && missing <= asked ? asked - missing : undefined;
  }

  /** After a cut only numbered lines have a known place. */
  private takeAfterCut(printers: Printer[], stretch: Stretch): void {
    const reads = printers.filter(isRead).map(({ read }) => read);
    const [only] = reads;
    if (!only || reads.some(({ path }) => path !== only.path) || (reads.length < printers.length && !only.numbered))
      this.takeMixed(printers, stretch);
    else if (reads.every(({ numbered }) => numbered)) {
      for (let { start } = stretch; start < stretch.end; start++) {
        const from = this.numberAt(start);
        const own = from > 0 ? this.findNumbered({ ...only, from, to: Infinity }, { ...stretch, start }) : undefined;
        if (own) this.take({ ...only, from }, own, true);
        start = own ? own.end - 1 : start;
      }
    } else if (reads.length === 1) this.found.push({ ...stretch, paths: [only.path], slack: 0 });
    else this.takeMixed(printers, stretch);
  }

  private take(read: FileRead & { from: number }, stretch: Stretch, isCut: boolean): void {
    const missing = askedOf({ read }) - (stretch.end - stretch.start);
    // Only the end of an unnumbered output can have lost blank lines.
    const mayBeBlank = stretch.end === this.lines.length && !read.numbered;
    const slack = isCut || missing <= 0 ? 0 : mayBeBlank ? missing : Infinity;
    this.found.push({ ...stretch, paths: [read.path], from: read.from, numbered: read.numbered, slack });
  }

  private takeMixed(printers: Printer[], stretch: Stretch): void {
    const paths = new Set(printers.filter(isRead).map(({ read }) => read.path));
    if (paths.size > 0) this.found.push({ ...stretch, paths: [...paths], isMixed: true, slack: 0 });
  }
}

function isRead(printer: Printer): printer is Extract<Printer, { read: unknown }> {
  return typeof printer === 'object' && 'read' in printer;
}

function askedOf(printer: Printer): number {
  if (typeof printer === 'string') return Infinity;
  return isRead(printer) ? (printer.read.to ?? Infinity) - printer.read.from + 1 : printer.prints.length;
}
