import type { TurnEndEvent } from '../../core/history/events';
import type { Session, SessionStatus } from '../../core/history/model';
import { formatNumber } from '../../support/text';
import { isSample } from '../sample/is-sample';
import { percentUsed, type TrackedSession } from './overview';
import { agentOf } from '../../agents/list';

const FULL_PERCENT = 80;
const RECENT_TURNS = 3;
/** A handoff sends the context several times over, and must not be what uses up the account's allowance. */
const NEAR_RATE_LIMIT_PERCENT = 90;

/** What the user's settings ask for. */
export interface Wishes {
  autopilot: 'off' | 'unlessRestored' | 'ask' | 'auto';
  warnAtPercent: number;
  /** The user has set `warnAtPercent` themselves. */
  choseWarning: boolean;
}

/** A session that will be restored needs no handoff, so it is offered one only where the user chose that. */
export function wantsHandoff({ outlook }: TrackedSession, { autopilot }: Wishes): boolean {
  return autopilot === 'unlessRestored' ? outlook !== 'will-restore' : autopilot !== 'off';
}

/** Whether it is full enough to warn of, and filling up would cost the user something. */
export function isRunningLow(session: TrackedSession, wishes: Wishes): boolean {
  const matters = session.outlook !== 'will-restore' || wishes.choseWarning || wantsHandoff(session, wishes);
  if (!matters || session.successor || isSample(session) || wishes.warnAtPercent === 0) return false;
  return (percentUsed(session) ?? 0) >= wishes.warnAtPercent;
}

/** What has happened since a handoff was offered that makes it needless, as a phrase that follows the session's name. */
export function whyStale(offered: TrackedSession, now: TrackedSession | undefined): string | undefined {
  if (!now) return 'is no longer in this workspace';
  if (now.successor?.threadId !== offered.successor?.threadId) return 'has been handed off since';
  return (now.compactionsMs[0] ?? 0) > (offered.compactionsMs[0] ?? 0) ? 'has been compacted since' : undefined;
}

/** What autopilot needs to know from the whole session. */
export interface TurnReport {
  outcome: TurnEndEvent['outcome'] | undefined;
  runningSubagents: number;
  /** How much the last few turns added to the context, on average. */
  tokensPerTurn: number;
}

export function reportOnTurns({ events, usage, runningSubagents }: Session): TurnReport {
  const ends = events.flatMap((event, index) => (event.kind === 'turnEnd' ? { index, outcome: event.outcome } : []));
  const turns = Math.min(RECENT_TURNS, Math.max(1, ends.length));
  const since = ends.at(-turns - 1)?.index ?? -1;
  // Only rises are added up, because a compaction in mid-turn would otherwise hide all that the turn added.
  const growth = usage
    .map(({ usedTokens, eventCount }, index) => ({
      eventCount,
      rise: usedTokens - (usage[index - 1]?.usedTokens ?? usedTokens),
    }))
    .filter(({ eventCount, rise }) => eventCount > since && rise > 0)
    .reduce((sum, { rise }) => sum + rise, 0);
  return { outcome: ends.at(-1)?.outcome, runningSubagents, tokensPerTurn: Math.round(growth / turns) };
}

/** The reason to hand off now, as a sentence for the user. */
export function whyHandOff(
  { percentLeft, tokensBeforeCompaction }: SessionStatus,
  report: TurnReport,
  { title, agent }: Pick<TrackedSession, 'title' | 'agent'>,
): string | undefined {
  if (percentLeft === null || tokensBeforeCompaction === null) return undefined;
  if (100 - percentLeft >= FULL_PERCENT) return `"${title}" has ${percentLeft}% of its context left.`;
  if (report.tokensPerTurn <= tokensBeforeCompaction) return undefined;
  return (
    `Recent turns of "${title}" took about ${formatNumber(report.tokensPerTurn)} tokens each, ` +
    `and ${agentOf({ agent }).name} compacts in about ${formatNumber(tokensBeforeCompaction)}.`
  );
}

/** The reason to leave the session alone for now, as a phrase for the log. */
export function whyWait(
  { rateLimitPercent, usageLimit }: SessionStatus,
  { runningSubagents }: TurnReport,
): string | undefined {
  if (runningSubagents > 0) return 'it has running subagents';
  if (usageLimit) return 'the account is at its usage limit';
  return (rateLimitPercent ?? 0) >= NEAR_RATE_LIMIT_PERCENT ? 'the account is near its rate limit' : undefined;
}
