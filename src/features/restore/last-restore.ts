import { latestCompactionTime } from '../../agents/shared/hooks/compactions';
import { roundOf, type Phase } from './phase';
import { followsCompaction, listRestores, withoutPack, type Restore } from './records';
import { readPhase, type Thread } from './round';

/** A pack is on its way, or has arrived and the agent may yet take the check. */
export function isRestoring(phase: Phase | undefined): boolean {
  const round = phase && roundOf(phase);
  return round !== undefined && round.sendsPack && !round.userWasTold;
}

/** What became of a thread's latest compaction, and never of an earlier one. Undefined if no restore was due. */
export async function readLastRestore({ threadId, rollout }: Thread): Promise<Restore | 'restoring' | undefined> {
  const restore = (await listRestores(threadId)).at(-1);
  const phase = await readPhase(threadId).catch(() => undefined);
  const round = phase && roundOf(phase);
  const compactedAt = restore || round ? await latestCompactionTime(rollout) : undefined;
  if (!compactedAt || (restore && followsCompaction(restore, [Date.parse(compactedAt)]))) return restore;
  if (round && (round.compactedAt ? round.compactedAt >= compactedAt : round.time <= compactedAt)) {
    return round.sendsPack ? 'restoring' : undefined;
  }
  // The compaction before one that is under way may be older than the connection.
  return restore && withoutPack(threadId, compactedAt, { cause: 'unheard' });
}
