// Where a session stands, in the words that the gauge and the sessions view share.
import { followsCompaction, isPartial, type Restore } from '../restore/records';
import { isRetired, percentUsed, type TrackedSession } from './overview';

/** The restore that followed the last compaction, unless that one went without. */
export function currentRestore({ restores, compactionsMs }: TrackedSession): Restore | undefined {
  const restore = restores.at(-1);
  return restore && followsCompaction(restore, compactionsMs) ? restore : undefined;
}

/** Codex has compacted it, and the agent has not had its briefing back. */
export function lacksBriefing(session: TrackedSession): boolean {
  const outcome = currentRestore(session)?.outcome;
  return outcome ? outcome === 'stood-aside' : session.compactionsMs.length > 0;
}

/** Such as "24% left". */
export function describeRoom(session: TrackedSession): string {
  const used = percentUsed(session);
  return used === undefined ? 'context unknown' : `${100 - used}% left`;
}

/** What has happened to it, or else what will. */
export function describeFate(session: TrackedSession): string | undefined {
  if (session.successor) return isRetired(session) ? 'handed off' : 'handed off, used since';
  if (lacksBriefing(session)) return 'compacted';
  const restore = currentRestore(session);
  if (!restore) return session.outlook === 'will-restore' ? 'will be restored' : undefined;
  if (isPartial(restore)) return 'restored in part';
  const size = `${Math.max(1, Math.round(restore.tokens / 1000))}k`;
  return `restored ${size}, ${restore.outcome === 'failed' ? 'check failed' : restore.outcome}`;
}
