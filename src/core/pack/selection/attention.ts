// Where the agent's attention has been, and how lately.
import { isTelling } from '../../files/model';
import { wentThrough } from '../../history/changes';
import type { SessionEvent } from '../../history/events';
import { splitListing } from '../../history/listing';
import { linesOf } from '../../history/patches';
import type { Step } from '../../history/steps';
import { keyOf, type Block, type Entry, type Line } from './model';

/** What happened this many calls ago counts half. */
const HALVED_BY_CALLS = 30;
/** How much of a patch's nearness passes from one block to the next. */
const NEARNESS_KEPT = 0.6;
/** A word of any length is tried from its start only, so a long one takes no more than linear time. */
const FILE_NAME = /(?<![\w.-])[\w.-]+\.\w+/g;

export interface Work {
  events: SessionEvent[];
  steps: Step[];
}

/** A line of a file that a search or a compiler pointed at. */
interface Hit {
  path: string;
  number: number;
  position: number;
}

export class Attention {
  private readonly callsAfter: number[] = [];
  private readonly showings = new Map<string, number>();
  /** By file, the lines that its patches hold. */
  private readonly patched = new Map<string, Set<string>>();
  private readonly patchPositions = new Set<number>();
  /** These two go by a file's name without its folder. */
  private readonly hits = new Map<string, Hit[]>();
  private readonly namedAt = new Map<string, number>();

  constructor({ events, steps }: Work) {
    for (let position = events.length - 1, later = 0; position >= 0; position--) {
      this.callsAfter[position] = later;
      if (events[position]?.kind === 'call') later++;
    }
    for (const [position, { kind, text }] of events.entries()) {
      if (kind === 'output') this.noteOutput(text, position);
      if (kind !== 'user' && kind !== 'assistant') continue;
      for (const name of text.match(FILE_NAME) ?? []) this.namedAt.set(name, position);
    }
    for (const { patches, position } of steps.filter(wentThrough)) {
      for (const { path, movedTo = path, hunks } of patches) {
        const lines = this.patched.get(movedTo) ?? new Set<string>();
        for (const text of linesOf(hunks, 'kept', 'added').filter(isTelling)) lines.add(text);
        this.patched.set(movedTo, lines);
        this.patchPositions.add(position);
      }
    }
  }

  /** 1 for now, and 0 for never. */
  recency(position: number | undefined): number {
    return position === undefined ? 0 : 1 / (1 + (this.callsAfter[position] ?? 0) / HALVED_BY_CALLS);
  }

  /** Work goes on where it stopped. */
  recencyOf({ lines }: Block): number {
    return this.recency(lines.reduce((latest, line) => Math.max(latest, line.seenAt), 0));
  }

  /** A file that the conversation names is in use, however many others were opened since. */
  recencyOfMention({ file }: Entry): number {
    return this.recency(this.namedAt.get(nameOf(file?.paths[0] ?? '')));
  }

  /** For each block of a file, how lately something pointed into it. The agent goes there next. */
  recencyOfHits({ file, blocks }: Entry): number[] {
    const path = file && !file.isMixed ? (file.paths[0] ?? '').replaceAll('\\', '/') : '';
    const hits = this.hits.get(nameOf(path))?.filter((hit) => path.endsWith(hit.path) || hit.path.endsWith(path));
    if (!hits) return [];
    const hitAt = new Map<number | undefined, number>(hits.map(({ number, position }) => [number, position]));
    return blocks.map(({ lines }) =>
      lines.reduce((most, { number }) => Math.max(most, this.recency(hitAt.get(number))), 0),
    );
  }

  /** What the agent has gone back for once, it goes back for again. A log repeats itself unasked. */
  showingsOf({ entry, kind, lines }: Block): number {
    return entry.file || kind === 'view' ? this.usualShowings(lines) : 1;
  }

  /** For each block of a file: 1 where it holds a patch, and less with each block between it and one. */
  nearnessToEdits({ file, blocks }: Entry): number[] {
    const patched = (file?.paths ?? []).flatMap((path) => this.patched.get(path) ?? []);
    if (patched.length === 0) return [];
    // A later read hides that a line came from a patch. Then its text tells, but one line alone may be chance.
    const holdsPatch = ({ lines }: Block) =>
      lines.some(({ seenAt, source }) => this.patchPositions.has(seenAt) && !source.file) ||
      lines.filter(({ text }) => patched.some((texts) => texts.has(text))).length > 1;
    const nearness = blocks.map((block) => Number(holdsPatch(block)));
    for (let index = 1; index < blocks.length; index++) spread(nearness, index - 1, index);
    for (let index = blocks.length - 2; index >= 0; index--) spread(nearness, index + 1, index);
    return nearness;
  }

  private noteOutput(output: string, position: number): void {
    const lines = splitListing(output.split('\n'));
    for (const key of new Set(lines.map(({ text }) => keyOf(text))))
      this.showings.set(key, (this.showings.get(key) ?? 0) + 1);
    for (const { path, number } of lines) {
      if (!path || !number) continue;
      const hits = this.hits.get(nameOf(path)) ?? [];
      hits.push({ path: path.replaceAll('\\', '/').replace(/^\.\//, ''), number, position });
      this.hits.set(nameOf(path), hits);
    }
  }

  /** The median, so that a few lines that stand everywhere do not sway it. */
  private usualShowings(lines: Line[]): number {
    const counts = lines.filter(({ text }) => isTelling(text)).map(({ text }) => this.showings.get(keyOf(text)) ?? 1);
    return counts.sort((one, other) => one - other)[Math.floor(counts.length / 2)] ?? 1;
  }
}

function nameOf(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

function spread(nearness: number[], from: number, to: number): void {
  nearness[to] = Math.max(nearness[to] ?? 0, (nearness[from] ?? 0) * NEARNESS_KEPT);
}
