// Where a session stands, in the words that the gauge and the sessions view share.
import { followsCompaction, isPartial, type Restore, describeCheck } from '../restore/records';
import { isRetired, percentUsed, type TrackedSession } from './overview';
import { describeUsageLimit } from './usage-limit';

/** The restore that followed the last compaction, unless that one went without. */
export function currentRestore({ restores, compactionsMs }: TrackedSession): Restore | undefined {
  const restore = restores.at(-1);
  return restore && followsCompaction(restore, compactionsMs) ? restore : undefined;
}

/** It was compacted, and the agent has not had its briefing back. */
export function lacksBriefing(session: TrackedSession): boolean {
  if (session.isRestoring) return false;
  const outcome = currentRestore(session)?.outcome;
  return outcome ? outcome === 'stood-aside' : session.compactionsMs.length > 0;
}

/** Such as "24% left", or "48k tokens" where the window is not known. */
export function describeRoom(session: TrackedSession): string {
  const used = percentUsed(session);
  if (used !== undefined) return `${100 - used}% left`;
  return session.status?.usedTokens ? `${inThousands(session.status.usedTokens)} tokens` : 'context unknown';
}

/** What has happened to it, or else what will. */
export function describeFate(session: TrackedSession): string | undefined {
  if (session.successor) return isRetired(session) ? 'handed off' : 'handed off, used since';
  if (session.status?.usageLimit) return describeUsageLimit(session.status.usageLimit);
  const restore = currentRestore(session);
  // After /compact, or a turn that was cut off, the round waits for the agent to run again.
  if (session.isRestoring && session.status?.turnInFlight) return 'restoring';
  if (session.isRestoring && !restore) return 'will be restored';
  if (lacksBriefing(session)) return restore ? 'not restored' : 'compacted';
  if (!restore) return session.outlook === 'will-restore' ? 'will be restored' : undefined;
  if (isPartial(restore)) return 'restored in part';
  return `restored ${inThousands(restore.tokens)}, ${describeCheck(restore)}`;
}

function inThousands(tokens: number): string {
  return `${Math.max(1, Math.round(tokens / 1000))}k`;
}
