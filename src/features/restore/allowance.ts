// How large a restore may be. A pack that filled the context would bring on the next compaction, and so the next pack.
import { agentOf } from '../../agents/list';
import type { SessionEvent } from '../../core/history/events';
import type { Session } from '../../core/history/model';
import { budgetTokens, type PRESETS } from '../../core/pack/budget';
import { formatNumber } from '../../support/text';

const SHARE_OF_ROOM = 1 / 3;
/** The notice, the questions of the check and the answers to them. */
const OVERHEAD_TOKENS = 700;
/** A smaller pack says no more than the short text does. */
const SMALLEST_PACK = 2000;
/** Compactions are close together if fewer calls and messages of the user's than this lie between them. */
const STEPS_APART = 5;
const MOST_CLOSE_IN_A_ROW = 2;

/** From this share of the account's usage limit a restore is at most lean, and from the second half of that. */
const USAGE_PERCENT = { lean: 80, half: 90 };

const CHARACTERS_PER_TOKEN = 4;
const ESTIMATES = { mostInstructions: 35_000, mostKeptMessages: 64_000, summary: 4000, mostToolOutput: 10_000 };

export interface Circumstances {
  /** What the user's setting asks for. */
  wantedTokens: number;
  limitTokens: number;
  /** The context after the compaction. */
  usedTokens: number;
  closeInARow: number;
}

/** The size to build and its most tokens. Near the account's usage limit, work that gets done counts for more than a pack. */
export function sizeForUsage(chosen: keyof typeof PRESETS, windowTokens: number, usagePercent: number | null) {
  const percent = usagePercent ?? 0;
  const budget = percent >= USAGE_PERCENT.lean ? 'lean' : chosen;
  const tokens = Math.floor(budgetTokens(budget, windowTokens) / (percent >= USAGE_PERCENT.half ? 2 : 1));
  return { budget, tokens, isReduced: tokens < budgetTokens(chosen, windowTokens) };
}

export function roomForRestore(limitTokens: number, usedTokens: number): number {
  return Math.floor((limitTokens - usedTokens) * SHARE_OF_ROOM) - OVERHEAD_TOKENS;
}

/** The pack's budget, or why there should be no pack. */
export function allowance(circumstances: Circumstances): { tokens: number } | { asideReason: string } {
  const { wantedTokens, limitTokens, usedTokens, closeInARow } = circumstances;
  const room = roomForRestore(limitTokens, usedTokens);
  if (room < SMALLEST_PACK) {
    const left = formatNumber(Math.max(0, limitTokens - usedTokens));
    return { asideReason: `Only about ${left} tokens were left before the next compaction.` };
  }
  const tokens = Math.floor(Math.min(Math.max(wantedTokens, SMALLEST_PACK), room) / 2 ** closeInARow);
  const isTooClose = closeInARow > MOST_CLOSE_IN_A_ROW || tokens < SMALLEST_PACK;
  return isTooClose ? { asideReason: 'Compactions were coming close together.' } : { tokens };
}

/** The part of a session from before its latest compaction, if that one has already been written. */
export function beforeCompaction(session: Session, isWritten: boolean): Pick<Session, 'events' | 'usage'> {
  const end = isWritten ? session.events.findLastIndex(isCompaction) : -1;
  if (end < 0) return session;
  return {
    events: session.events.slice(0, end),
    usage: session.usage.filter((count) => count.inputTokens > 0 && count.eventCount <= end),
  };
}

/** How many compactions in a row, ending with the one that follows these events, came soon after the one before. */
export function countCloseCompactions(events: SessionEvent[]): number {
  let [close, steps] = [0, 0];
  for (const event of events.toReversed()) {
    if ((event.kind === 'call' || event.kind === 'user') && ++steps >= STEPS_APART) break;
    if (isCompaction(event)) [close, steps] = [close + 1, 0];
  }
  return close;
}

/**
 * How full the context was when the agent chose to compact: its last count, and what came after that request. This shows
 * a limit that no file does, such as one given on the command line.
 */
export function estimateTokensAtCompaction({ events, usage }: Pick<Session, 'events' | 'usage'>): number {
  const counted = usage.at(-1)?.usedTokens;
  if (counted === undefined) return Infinity;
  const lastAnswer = events.findLastIndex(({ kind }) => kind === 'call' || kind === 'assistant');
  const uncounted = events.slice(lastAnswer + 1).map((event) => Math.min(tokensOf(event), ESTIMATES.mostToolOutput));
  return counted + sum(uncounted);
}

/** The pack is built before the agent has counted what it keeps: its instructions, a summary, perhaps the user's messages. */
export function estimateTokensAfter({ events, usage, meta }: Pick<Session, 'events' | 'usage' | 'meta'>): number {
  const instructions = Math.min(usage[0]?.inputTokens ?? 0, ESTIMATES.mostInstructions);
  const messages = agentOf(meta).keepsUserMessages
    ? sum(events.filter(({ kind }) => kind === 'user').map(tokensOf))
    : 0;
  return instructions + Math.min(messages, ESTIMATES.mostKeptMessages) + ESTIMATES.summary;
}

export function isCompaction({ kind }: SessionEvent): boolean {
  return kind === 'compaction';
}

function tokensOf({ text }: SessionEvent): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
