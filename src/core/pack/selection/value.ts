// Ranks blocks by how likely the agent is to need them. A block's promise is its kind's worth times a few signals.
import { isTelling } from '../../files/model';
import { wentThrough } from '../../history/changes';
import type { SessionEvent } from '../../history/events';
import { splitListing } from '../../history/listing';
import { linesOf } from '../../history/patches';
import type { Step } from '../../history/steps';
import { keyOf, sizeOf, type Block, type Entry, type Kind, type Line } from './model';

/** Messages, results and steps cannot be read again from the work tree, so no data ranks them: theirs is a judgement. */
const WORTH: Record<Kind, number> = {
  message: 1,
  result: 1,
  report: 1,
  step: 0.5,
  thought: 0.3,
  file: 1,
  view: 0.4,
  search: 0.2,
  output: 0.35,
  bulk: 1e-6,
  replaced: 1e-6,
};

/** What happened this many calls ago counts half, and so does a file after which this many others were used. */
const HALVED_BY = { calls: 30, files: 4 };
/** The next patch mostly mends or extends an earlier one, so the lines of one count this much more. */
const PATCH_BONUS = 3;
/** How much of a patch's nearness passes from one block to the next. */
const NEARNESS_KEPT = 0.6;
/** All that is not a file goes stale faster than a file does, and these the fastest: their age counts this often again. */
const STALENESS: Partial<Record<Kind, number>> = { view: 2, output: 2, search: 4 };
/** A larger pack also brings the next compaction sooner, so the bar doubles once this many characters have passed it. */
const BAR_DOUBLES_AT = 65_000;

interface History {
  events: SessionEvent[];
  steps: Step[];
}

export interface RankedBlock {
  block: Block;
  /** 1 for the lines of a file that was read just now, and for the first time. */
  promise: number;
}

/** The blocks of all entries, those likeliest to be needed first. */
export function rankBlocks(entries: Entry[], history: History): RankedBlock[] {
  const attention = new Attention(history);
  const files = entries.filter(({ file }) => file).sort((one, other) => other.position - one.position);
  const ranked = entries.flatMap((entry) => {
    const nearness = attention.nearnessToEdits(entry);
    const amongFiles = 1 / (1 + files.indexOf(entry) / HALVED_BY.files);
    const recency = attention.recency(entry.position);
    return entry.blocks.map((block, index) => {
      const standing = entry.file ? amongFiles : recency ** (STALENESS[block.kind] ?? 1);
      const present =
        standing *
        attention.recencyOf(block) *
        attention.showingsOf(block) *
        (1 + PATCH_BONUS * (nearness[index] ?? 0));
      return { block, promise: WORTH[block.kind] * present };
    });
  });
  return ranked.sort((one, other) => other.promise - one.promise);
}

/** The leading blocks whose promise is worth their room. */
export function earningTheirPlace(ranked: RankedBlock[], leastPromise: number): Block[] {
  let size = 0;
  const end = ranked.findIndex(({ block, promise }) => {
    size += sizeOf(block);
    return promise < leastPromise * (1 + size / BAR_DOUBLES_AT);
  });
  return ranked.slice(0, end < 0 ? undefined : end).map(({ block }) => block);
}

/** Where the agent's attention has been, and how lately. */
class Attention {
  private readonly callsAfter: number[] = [];
  private readonly showings = new Map<string, number>();
  /** By file, the lines that its patches hold. */
  private readonly patched = new Map<string, Set<string>>();
  private readonly patchPositions = new Set<number>();

  constructor({ events, steps }: History) {
    for (let position = events.length - 1, later = 0; position >= 0; position--) {
      this.callsAfter[position] = later;
      if (events[position]?.kind === 'call') later++;
    }
    for (const { text } of events.filter(({ kind }) => kind === 'output')) {
      const keys = new Set(splitListing(text.split('\n')).map((line) => keyOf(line.text)));
      for (const key of keys) this.showings.set(key, (this.showings.get(key) ?? 0) + 1);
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

  /** Work goes on where it stopped. */
  recencyOf({ lines }: Block): number {
    return this.recency(lines.reduce((latest, line) => Math.max(latest, line.seenAt), 0));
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

  recency(position: number): number {
    return 1 / (1 + (this.callsAfter[position] ?? 0) / HALVED_BY.calls);
  }

  /** The median, so that a few lines that stand everywhere do not sway it. */
  private usualShowings(lines: Line[]): number {
    const counts = lines.filter(({ text }) => isTelling(text)).map(({ text }) => this.showings.get(keyOf(text)) ?? 1);
    return counts.sort((one, other) => one - other)[Math.floor(counts.length / 2)] ?? 1;
  }
}

function spread(nearness: number[], from: number, to: number): void {
  nearness[to] = Math.max(nearness[to] ?? 0, (nearness[from] ?? 0) * NEARNESS_KEPT);
}
