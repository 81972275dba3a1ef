import { asNumber, asRecord } from '../../../support/json';
import { type LimitingConfig, readPossibleConfigs } from '../limits/config';
import type { Segment } from '../../shared/history/reading';
import { readRecords } from '../../shared/history/records';
import { isCompressed, readLinesBackwards } from '../../shared/lines';
import type { SessionStatus } from '../../../core/history/model';
import { eventOf, parseRecord, type Payload, type RolloutRecord, FORMAT } from './records';
import { listEarlier } from './chain';
import type { RolloutMeta } from './meta';
import { observeTurn, startTurnState } from './turn-state';
import { usageLimitIn } from './usage-limit';

/** Codex's terminal takes this off both sides, for the instructions that no thread can shed. */
const BASELINE_TOKENS = 12_000;
/** Rollouts report 95% of the model's window, and Codex compacts at 90% of it. */
const COMPACTION_SHARE = 0.9 / 0.95;
const TAIL = { longestLine: 1024 * 1024, mostBytes: 256 * 1024 * 1024 };
const RECORDS_TO_TELL_A_TURN = 60;
const MOST_RECORDS = 2000;

/** How full a session is, from the end of its rollout, or as it was at `endByte`. */
export async function readStatus(meta: RolloutMeta, endByte?: number): Promise<SessionStatus> {
  const tail: RolloutRecord[] = [];
  let hasCount = false;
  for await (const record of recordsBackwards({ meta, endByte })) {
    tail.push(record);
    hasCount ||= usedTokensIn(record) !== undefined;
    if (tail.length >= (hasCount ? RECORDS_TO_TELL_A_TURN : MOST_RECORDS)) break;
  }
  // A count from before a compaction describes a context that is gone.
  const count = tail.find((record) => usedTokensIn(record) !== undefined || record.type === 'compacted');
  const usedTokens = (count && usedTokensIn(count)) || null;
  const windowTokens = tail.map(windowTokensIn).find(Boolean) ?? null;
  const known = usedTokens !== null && windowTokens !== null;
  const config = known ? (await readPossibleConfigs(meta))[0].config : {};
  const turn = startTurnState(meta);
  for (const record of tail.toReversed()) observeTurn(turn, record);
  const usageLimit = usageLimitIn(tail);
  return {
    ...(usageLimit && { usageLimit }),
    threadId: meta.threadId,
    usedTokens,
    windowTokens,
    percentLeft: known ? percentLeft(usedTokens, windowTokens) : null,
    tokensBeforeCompaction: known ? Math.max(0, compactionTokens(windowTokens, config) - usedTokens) : null,
    turnInFlight: turn.inFlight,
    rateLimitPercent: rateLimitPercent(asRecord(tail.find(({ payload }) => payload.rate_limits)?.payload.rate_limits)),
  };
}

/** The same figure as in Codex's own terminal. */
export function percentLeft(usedTokens: number, windowTokens: number): number {
  if (windowTokens <= BASELINE_TOKENS) return 0;
  const left = Math.max(0, windowTokens - Math.max(usedTokens, BASELINE_TOKENS));
  return Math.round((100 * left) / (windowTokens - BASELINE_TOKENS));
}

/** Where Codex compacts. A setting can only lower that. */
export function compactionTokens(windowTokens: number, config: LimitingConfig): number {
  return Math.min(Math.round(windowTokens * COMPACTION_SHARE), config.model_auto_compact_token_limit ?? Infinity);
}

export function windowTokensIn(record: RolloutRecord): number | undefined {
  const { body } = eventOf(record);
  const window = asNumber(asRecord(body.info).model_context_window ?? body.model_context_window);
  return window && window > 0 ? window : undefined;
}

function usedTokensIn(record: RolloutRecord): number | undefined {
  const { name, body } = eventOf(record);
  return name === 'token_count' ? asNumber(asRecord(asRecord(body.info).last_token_usage).total_tokens) : undefined;
}

function rateLimitPercent(limits: Payload): number | null {
  const windows = [limits.primary, limits.secondary].map(asRecord);
  const current = windows.filter((limit) => (asNumber(limit.resets_at) ?? Infinity) * 1000 > Date.now());
  const shares = current.flatMap((limit) => asNumber(limit.used_percent) ?? []);
  return shares.length > 0 ? Math.max(...shares) : null;
}

async function* recordsBackwards(own: Segment): AsyncGenerator<RolloutRecord> {
  yield* segmentBackwards(own);
  for (const earlier of (await listEarlier(own.meta)).earlier.reverse()) yield* segmentBackwards(earlier);
}

async function* segmentBackwards(segment: Segment): AsyncGenerator<RolloutRecord> {
  if (isCompressed(segment.meta.path)) {
    yield* (await compressedTail(segment)).reverse();
    return;
  }
  for await (const line of readLinesBackwards(segment.meta.path, { ...TAIL, endByte: segment.endByte })) {
    const record = parseRecord(line);
    if (record) yield record;
  }
}

/** A compressed file can only be read from its start. Content is dropped on the way, since it may be huge. */
async function compressedTail(segment: Segment): Promise<RolloutRecord[]> {
  const tail: RolloutRecord[] = [];
  for await (const [record] of readRecords(FORMAT, segment)) {
    const { type, role, phase, info, rate_limits, model_context_window } = record.payload;
    tail.push({ ...record, payload: { type, role, phase, info, rate_limits, model_context_window } });
    if (tail.length > MOST_RECORDS) tail.shift();
  }
  return tail;
}
