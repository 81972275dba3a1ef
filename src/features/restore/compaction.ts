import type { SessionEvent } from '../../core/history/events';
import { isCompaction } from './allowance';
import type { Round } from './round';

const RECENT_EVENTS = 200;

export async function latestCompaction(rollout: string): Promise<SessionEvent | undefined> {
  // Most hooks never get here, and loading the reader would slow them all.
  const history = (await import('../../codex/history/open')).openHistory(rollout);
  const recent = (await history.session(-RECENT_EVENTS)).events.findLast(isCompaction);
  return recent ?? (await history.session()).events.findLast(isCompaction);
}

/** Whether Codex wrote this compaction after the round began. */
export function isSince({ time }: Round, compaction: SessionEvent | undefined): boolean {
  return Date.parse(compaction?.time ?? '') >= Date.parse(time);
}
