// A follow-up in words and as bars. It sets figures side by side, and never takes one from the other.
import { counted, formatNumber } from '../../support/text';
import { addUpFollowUps, hasWork, type Totals, type Worth } from './model';

export const WORTH_PARTS = {
  added: 'Added by the pack',
  held: 'Read again, though the pack held it',
  lacked: 'Read again, in no pack',
} as const;

export type WorthPart = keyof typeof WORTH_PARTS;

const CAVEAT =
  'Requests and edits are counted in the log, and tokens are estimates. The work differed, so a gap is no saving.';
const BLOCKS: Record<WorthPart, string> = { added: '█', held: '▒', lacked: '░' };
const BAR_COLUMNS = 36;

export interface WorthBar {
  label: string;
  /** Estimated tokens for one compaction. */
  parts: Record<WorthPart, number>;
}

export interface WorthView {
  sentence: string;
  bars: WorthBar[];
  caveat: string;
}

/** One restore, beside the compactions that had none. */
export function viewWorth({ followUp, without }: Worth): WorthView {
  const { restore, isOver } = followUp;
  const added = `about ${roughly(restore?.tokens ?? 0)} tokens to each of ${counted(restore?.requests ?? 0, 'request')}`;
  const opening = isOver ? `The restore added ${added}.` : `So far the restore has added ${added}.`;
  const own = addUpFollowUps([followUp]);
  const work = hasWork(followUp) ? describeWork(own) : 'The agent has done too little since to tell more.';
  const bars = [barOf(isOver ? 'This restore' : 'This restore, so far', own), ...barWithout(without)];
  return { sentence: `${opening} ${work} ${describeWithout(without)}`, bars, caveat: CAVEAT };
}

/** Many restores, beside the compactions that had none. */
export function viewTotals(restored: Totals, without: Totals): WorthView {
  const { count, addedTokens, requests } = restored;
  const added = `about ${roughly(addedTokens / count)} tokens, and ${counted(Math.round(requests / count), 'request')} followed`;
  const own = `${count > 1 ? `On average, each of ${count} restores` : '1 restore'} added ${added}. ${describeWork(restored)}`;
  const bars = [barOf(`With a restore, mean of ${count}`, restored), ...barWithout(without)];
  return { sentence: `${own} ${describeWithout(without)}`, bars, caveat: CAVEAT };
}

export function totalOf({ parts }: WorthBar): number {
  return parts.added + parts.held + parts.lacked;
}

export function partsOf(bars: WorthBar[]): WorthPart[] {
  return (Object.keys(WORTH_PARTS) as WorthPart[]).filter((part) => bars.some(({ parts }) => parts[part] > 0));
}

/** The sentence and the picture for a terminal. */
export function worthLines({ sentence, bars, caveat }: WorthView): string[] {
  const scale = BAR_COLUMNS / Math.max(1, ...bars.map(totalOf));
  const width = Math.max(...bars.map(({ label }) => label.length));
  const rows = bars.map((bar) => {
    const blocks = partsOf([bar]).map((part) => BLOCKS[part].repeat(Math.max(1, Math.round(bar.parts[part] * scale))));
    return `${bar.label.padEnd(width)}  ${blocks.join('')} ~${formatNumber(totalOf(bar))}`;
  });
  const legend = partsOf(bars).map((part) => `${BLOCKS[part]} ${WORTH_PARTS[part].toLowerCase()}`);
  return [...sentence.split(/(?<=\.) /), ...rows, legend.join('  '), caveat].filter(Boolean);
}

function describeWork({ count, edits, editsFromPack, failedEdits, heldAgain, readAgain }: Totals): string {
  const editing =
    edits > 0
      ? `Of ${counted(edits, 'edit')}, ${editsFromPack} came straight from the pack and ${failedEdits} failed.`
      : 'The agent made no edit.';
  const [held, lacked] = [heldAgain, readAgain - heldAgain].map((tokens) => roughly(tokens / count));
  return `${editing} The agent read again about ${held} tokens that the pack held, and ${lacked} that it lacked${onAverage(count)}.`;
}

function describeWithout({ count, requests, readAgain, edits, failedEdits }: Totals): string {
  if (count === 0) return 'No compaction without a restore has been measured to set beside it.';
  const reading = `about ${roughly(readAgain / count)} tokens in ${counted(Math.round(requests / count), 'request')}`;
  const editing = edits > 0 ? `, and ${failedEdits} of ${counted(edits, 'edit')} failed` : '';
  return `After ${counted(count, 'compaction')} with no restore, it read again ${reading}${onAverage(count)}${editing}.`;
}

function onAverage(count: number): string {
  return count > 1 ? ' on average' : '';
}

function barWithout(without: Totals): WorthBar[] {
  return without.count > 0 ? [barOf(`No restore, mean of ${without.count}`, without)] : [];
}

function barOf(label: string, { count, addedTokens, heldAgain, readAgain }: Totals): WorthBar {
  const mean = (tokens: number) => rounded(tokens / count);
  return { label, parts: { added: mean(addedTokens), held: mean(heldAgain), lacked: mean(readAgain - heldAgain) } };
}

/** An estimate shows no more digits than it can bear. */
function rounded(tokens: number): number {
  const step = tokens < 1000 ? 10 : 100;
  return Math.round(tokens / step) * step;
}

function roughly(tokens: number): string {
  return formatNumber(rounded(tokens));
}
