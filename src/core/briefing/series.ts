// Finds the labelled numbers that recur, and counts each real one once. Running a program is an event, so every run
// counts. Looking at a file is not, so a line counts once however often and by whatever command it is shown.
import Big from 'big.js';
import type { Address, SessionEvent } from '../history/events';
import { findLabelledNumbers, MEASURE, type LabelledNumber } from './labelled-numbers';
import { commonNotation } from './notation';
import { splitListing, splitPath } from '../history/listing';
import { changedPaths } from '../history/changes';
import { linesOf } from '../history/patches';
import { pathResolver, type Step } from '../history/steps';
import { typedText } from '../history/user-text';

const CODE_OR_CONFIGURATION =
  /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|swift|c|h|cc|cpp|cs|rb|php|sh|css|scss|html|vue|svelte|sql|toml|lock|mdx|ini|cfg)$|(?:package|config|schema|lock|SKILL|AGENTS|README)[^/]*$|\.packedin\/|transcript\.txt$/;
const MULTIPLIER = /(?:^| )(?:[kKM]|thousand|[mb]illion|[mb]n)$/;

const EDITORS = ['sed', 'perl'];
const RECORD_LINES = 5;
const IDENTITY = /\b(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,64}\b|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:[\d.]+/g;

export interface Series {
  label: string;
  unit: string;
  count: number;
  sum: string;
  minimum: string;
  maximum: string;
  latest: string;
  /** The user typed several of the values. One alone is more likely a remark than an entry. */
  isTyped: boolean;
  /** An output that gave some of them was cut, and may have held more. */
  isPartial: boolean;
  /** Each event that gave a value, once. */
  sources: Address[];
}

interface Sighting extends LabelledNumber {
  address: Address;
  byUser: boolean;
}

/** A sighting, read in the notation of its label. */
interface Value extends Sighting {
  value: string;
}

/** The series, with the most recently extended first. */
export function deriveSeries(events: SessionEvent[], steps: Step[], cwd: string | undefined): Series[] {
  const stepsAt = new Map<number, Step[]>();
  for (const step of steps) stepsAt.set(step.position, [...(stepsAt.get(step.position) ?? []), step]);
  const ledger = new Ledger(cwd);
  for (const [position, event] of events.entries()) {
    if (event.kind === 'user' || event.kind === 'assistant') ledger.addMessage(event);
    for (const step of stepsAt.get(position) ?? []) ledger.addStep(step);
  }
  const cut = new Set(steps.flatMap(({ cutShort, outputAddresses }) => (cutShort ? outputAddresses : [])));
  return [...ledger.sightings]
    .flatMap(([label, sightings]) => (ledger.corrected.has(label) ? [] : readByUnit(sightings)))
    .filter(isWorthShowing)
    .map(summarize)
    .map((series) => ({ ...series, isPartial: series.sources.some((address) => cut.has(address)) }))
    .reverse();
}

/** The values of one label, unit by unit. There are none unless all can be read, and in only one way. */
function readByUnit(sightings: Sighting[]): Value[][] {
  const notation = commonNotation(sightings.map(({ readings }) => readings));
  const units = [...new Set(sightings.map(({ unit }) => unit))];
  // `1.2k` belongs in one sum with `300`, and is rounded.
  if (!notation || (units.length > 1 && units.some((unit) => MULTIPLIER.test(unit)))) return [];
  const values = sightings.map((sighting) => ({ ...sighting, value: sighting.readings[notation] ?? '' }));
  return units.map((unit) => values.filter((value) => value.unit === unit));
}

class Ledger {
  /** By label, with the most recently seen last. */
  readonly sightings = new Map<string, Sighting[]>();
  /** The labels of values that were counted and then edited out of their file. A sum would hold the old and the new. */
  readonly corrected = new Set<string>();
  /** Values that a tool or the assistant has shown, which the user may then quote. */
  private readonly shown = new Set<string>();
  private readonly counted = new Set<string>();
  /** Values that a run printed together with an id or a time. To print one again is only to look at it again. */
  private readonly records = new Set<string>();
  /** For each line of text, one entry for every copy that was counted: the files that it may be in. */
  private readonly copies = new Map<string, string[][]>();
  /** The lines that were counted from a look at some files. */
  private readonly looks: { text: string; files: string[] }[] = [];
  /** The lines of each file that have been seen, by number. */
  private readonly views = new Map<string, Map<number, string>>();

  constructor(private readonly cwd: string | undefined) {}

  addMessage(event: SessionEvent): void {
    const { kind, text, address } = event;
    const typed = event.kind === 'user' ? typedText(event).split('\n').flatMap(findLabelledNumbers).map(valueKey) : [];
    for (const number of text.split('\n').flatMap(findLabelledNumbers)) {
      if (kind === 'user' && !this.shown.has(valueKey(number)))
        this.count({ ...number, address, byUser: typed.includes(valueKey(number)) });
      // The assistant repeating the user's number does not make the user's next, equal one a quotation.
      else if (!this.counted.has(valueKey(number))) this.shown.add(valueKey(number));
    }
  }

  addStep(step: Step): void {
    const address = step.outputAddresses.at(-1) ?? step.address;
    this.noteCorrections(step);
    this.noteCopiedNumbers(step);
    if (step.action.type === 'tool' && step.action.own) return;
    const showsFiles = !step.parts.some(({ runs }) => runs) && step.reads.length + viewedBy(step).length > 0;
    if (step.purpose === 'read' || step.purpose === 'search' || showsFiles) this.addLook(step, address);
    else if (step.action.type !== 'patch') this.addRun(step, address);
  }

  /** What a run prints is new, but for the known lines of a file that it also shows. It may save them, as `tee` does. */
  private addRun({ output = '', reads, parts }: Step, address: Address): void {
    const written = parts.flatMap((part) => part.written.map(({ path }) => path));
    const shown = reads.map(({ path }) => path);
    const met = new Map<string, number>();
    const lines = output.split('\n');
    const earlierRecords = new Set(this.records);
    for (const [index, line] of lines.entries()) {
      if (findLabelledNumbers(line).length === 0) continue;
      const record = recordAt(lines, index);
      if (record && earlierRecords.has(record)) continue;
      if (record) this.records.add(record);
      const text = line.trim();
      met.set(text, (met.get(text) ?? 0) + 1);
      const copies = this.copiesOf(text);
      if (copies.filter((places) => overlap(places, shown)).length >= (met.get(text) ?? 0)) continue;
      if (written.length > 0) copies.push(written);
      this.countLine(text, address);
    }
  }

  private noteCorrections(step: Step): void {
    const paths = changedPaths(step);
    if (paths.length === 0) return;
    const removed = step.patches.flatMap(({ hunks }) => linesOf(hunks, 'removed')).flatMap((line) => line.trim() || []);
    // An editor's script does not say which lines it changes.
    const isEditor = step.parts.some(({ words = [], written }) => written[0] && EDITORS.includes(words[0] ?? ''));
    for (const { text, files } of this.looks)
      if (overlap(files, paths) && (isEditor || removed.some((part) => text.includes(part))))
        for (const { label } of findLabelledNumbers(text)) this.corrected.add(label);
  }

  /** A number that the agent copied into a file is not new when the file is read. */
  private noteCopiedNumbers(step: Step): void {
    for (const path of new Set(changedPaths(step))) {
      const hunks = step.patches.flatMap((patch) => (patch.path === path ? patch.hunks : []));
      const added = step.action.type === 'patch' ? linesOf(hunks, 'added') : step.text.split(/\n|\\n|['"]/);
      const isCopied = (line: string) => findLabelledNumbers(line).some((number) => this.counted.has(valueKey(number)));
      for (const line of added.filter(isCopied)) this.copiesOf(line.trim()).push([path]);
    }
  }

  private addLook(step: Step, address: Address): void {
    const named = [...step.reads.map(({ path }) => path), ...step.searched, ...viewedBy(step)];
    if (step.purpose === 'search' && named.length === 0) named.push('.');
    if (!step.output || named.length === 0) return;
    const resolve = pathResolver(this.cwd, step.action);
    const from = step.isSingle && step.reads.length === 1 ? step.reads[0]?.from : undefined;
    const unplaced = new Map<string, number>();
    const isNumbered = step.reads.some(({ numbered }) => numbered);
    for (const [index, listed] of splitListing(step.output.split('\n'), isNumbered).entries()) {
      const line = step.purpose === 'search' ? splitPath(listed) : listed;
      const files = line.path ? [resolve(line.path)] : named;
      if (files.some((file) => CODE_OR_CONFIGURATION.test(file))) continue;
      const text = line.text.trim();
      const number = line.number ?? (from === undefined ? undefined : from + index);
      const [file] = files;
      const isPlaced = file !== undefined && files.length === 1 && number !== undefined;
      if (isPlaced) this.see(file, number, text);
      if (findLabelledNumbers(text).length === 0) continue;
      unplaced.set(`${files.join()}\n${text}`, (unplaced.get(`${files.join()}\n${text}`) ?? 0) + 1);
      const known = isPlaced ? this.timesSeen(file, text) : (unplaced.get(`${files.join()}\n${text}`) ?? 0);
      const copies = this.copiesOf(text);
      if (copies.filter((places) => overlap(places, files)).length >= known) continue;
      copies.push(files);
      this.looks.push({ text, files });
      this.countLine(text, address);
    }
  }

  /** Other text at a known line means that the file changed, and that the other line numbers no longer hold. */
  private see(file: string, number: number, text: string): void {
    const view = this.views.get(file) ?? new Map<number, string>();
    this.views.set(file, view);
    if ((view.get(number) ?? text) !== text) for (const later of view.keys()) if (later >= number) view.delete(later);
    view.set(number, text);
  }

  private timesSeen(file: string, text: string): number {
    let times = 0;
    for (const seen of this.views.get(file)?.values() ?? []) if (seen === text) times++;
    return times;
  }

  private copiesOf(text: string): string[][] {
    const copies = this.copies.get(text) ?? [];
    this.copies.set(text, copies);
    return copies;
  }

  private countLine(line: string, address: Address): void {
    for (const number of findLabelledNumbers(line)) {
      this.shown.add(valueKey(number));
      this.count({ ...number, address, byUser: false });
    }
  }

  private count(sighting: Sighting): void {
    const sightings = this.sightings.get(sighting.label) ?? [];
    sightings.push(sighting);
    this.sightings.delete(sighting.label);
    this.sightings.set(sighting.label, sightings);
    this.counted.add(valueKey(sighting));
  }
}

/** A line with the ids and times that stand on it or just above it, or undefined where there are none. */
function recordAt(lines: string[], index: number): string | undefined {
  const identities = lines
    .slice(Math.max(0, index - RECORD_LINES), index + 1)
    .join('\n')
    .match(IDENTITY);
  return identities ? `${identities.join()}\n${lines[index]?.trim()}` : undefined;
}

/** A search names folders, which hold the files below them, and a pattern holds the files that match it. */
function overlap(some: string[], others: string[]): boolean {
  const holds = (folder: string, file: string) =>
    folder === file || folder === '.' || file.startsWith(`${folder.replace(/\/$/, '')}/`) || fits(folder, file);
  return some.some((one) => others.some((other) => holds(one, other) || holds(other, one)));
}

function fits(pattern: string, file: string): boolean {
  const parts = pattern.split('*');
  return parts.length > 1 && file.startsWith(parts[0] ?? '') && file.endsWith(parts.at(-1) ?? '');
}

function valueKey({ label, written, readings, unit }: LabelledNumber): string {
  const value = readings.point ?? readings.comma;
  return `${label}\n${value ? new Big(value).toFixed() : written}\n${unit}`;
}

function isWorthShowing(sightings: Value[]): boolean {
  const [first] = sightings;
  if (!first || sightings.length < 2) return false;
  const distinct = new Set(sightings.map(({ value }) => value));
  if (distinct.size === 1 && ['0', '1'].includes(first.value)) return false;
  // The last redraw of a progress bar.
  if (distinct.size === 1 && first.value === '100' && first.unit === '%') return false;
  const isNamed = MEASURE.test(first.label) || sightings.some(({ byUser }) => byUser);
  // The parameters of a script, or the groups of a pattern.
  if (!isNamed && first.unit === '$' && sightings.every(({ written }) => written.length === 1)) return false;
  // An unnamed quantity counts if it is followed from run to run, and not if it is a field of every row of a listing.
  const sources = new Set(sightings.map(({ address }) => address)).size;
  return isNamed || first.unit !== '' || (distinct.size >= 2 && sources >= 3 && sightings.length <= sources * 2);
}

function summarize(sightings: Value[]): Omit<Series, 'isPartial'> {
  const values = sightings.map(({ value }) => new Big(value));
  const decimals = sightings.reduce((most, { value }) => Math.max(most, value.split('.')[1]?.length ?? 0), 0);
  const { label = '', unit = '', value: latest = '' } = sightings.at(-1) ?? {};
  return {
    label,
    unit,
    count: values.length,
    sum: values.reduce((total, value) => total.plus(value)).toFixed(decimals),
    minimum: values.reduce((least, value) => (value.lt(least) ? value : least)).toFixed(decimals),
    maximum: values.reduce((most, value) => (value.gt(most) ? value : most)).toFixed(decimals),
    latest,
    isTyped: sightings.filter(({ byUser }) => byUser).length > 1,
    sources: [...new Set(sightings.map(({ address }) => address))],
  };
}

function viewedBy({ parts }: Step): string[] {
  return parts.flatMap(({ viewed }) => viewed);
}
