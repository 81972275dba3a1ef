// Ranks blocks by how likely the agent is to need them. A block's promise is its kind's worth times a few signals.
import { Attention, type Work } from './attention';
import { sizeOf, type Block, type Entry, type Kind } from './model';

/** Messages, results and steps cannot be read again from the work tree, so no data ranks them: theirs is a judgement. */
const WORTH: Record<Kind, number> = {
  message: 1,
  result: 1,
  report: 1,
  step: 0.2,
  thought: 0.15,
  file: 1,
  view: 0.25,
  search: 0.1,
  output: 0.2,
  bulk: 0.08,
  replaced: 1e-6,
};

/** A file after which this many others were used counts half. */
const HALVED_BY_FILES = 6;
/** The next patch mostly mends or extends an earlier one, so an edited file counts more, and a patch's lines more yet. */
const BONUS = { editedFile: 1.5, patch: 3 };
/** All that is not a file goes stale faster than a file does, and these the fastest: their age counts this often again. */
const STALENESS: Partial<Record<Kind, number>> = { view: 2, output: 2, search: 4 };
/** A larger pack also brings the next compaction sooner, so the bar doubles once this many characters have passed it. */
const BAR_DOUBLES_AT = 65_000;

export interface RankedBlock {
  block: Block;
  /** 1 for the lines of a file that was read just now, and for the first time. */
  promise: number;
}

/** The blocks of all entries, those likeliest to be needed first. */
export function rankBlocks(entries: Entry[], work: Work): RankedBlock[] {
  const attention = new Attention(work);
  const files = entries.filter(({ file }) => file).sort((one, other) => other.position - one.position);
  const ranked = entries.flatMap((entry) => {
    const nearness = attention.nearnessToEdits(entry);
    const hits = attention.recencyOfHits(entry);
    const recency = attention.recency(entry.position);
    const amongFiles = Math.max(1 / (1 + files.indexOf(entry) / HALVED_BY_FILES), attention.recencyOfMention(entry));
    const ofFile = amongFiles * (entry.file?.editedAt === undefined ? 1 : BONUS.editedFile);
    return entry.blocks.map((block, index) => {
      const standing = entry.file ? ofFile : recency ** (STALENESS[block.kind] ?? 1);
      const seen =
        standing *
        attention.recencyOf(block) *
        attention.showingsOf(block) *
        (1 + BONUS.patch * (nearness[index] ?? 0));
      // A hit counts as a first reading of its block at that time.
      return { block, promise: WORTH[block.kind] * Math.max(seen, (hits[index] ?? 0) ** 2) };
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
