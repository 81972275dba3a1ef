import { threadFolder } from '../../core/checkpoint/store';
import { PackedInError } from '../../support/errors';
import { isLocked, withLock } from '../../support/lock';
import type { Journal } from './journal';
import { handedOffTo } from './records';

/** The wait after a killed handoff. With less, one that is busy drawing pages could be taken for killed. */
const STALE_MS = 30_000;

/** Runs `work` as the only handoff of its thread, in any process, unless one that it waited for has succeeded. */
export function withThreadLock<Result>(journal: Journal, work: () => Promise<Result>): Promise<Result> {
  const { source, startedAt } = journal.record;
  let hasWaited = false;
  const onWait = () => {
    hasWaited = true;
    journal.report('Waiting for another handoff of this session to end, or half a minute if it was stopped');
  };
  return withLock(lockTarget(source.threadId), { staleMs: STALE_MS, signal: journal.signal, onWait }, async () => {
    const successor = hasWaited ? await handedOffTo(source.threadId) : undefined;
    if (successor && successor.handedOffAt >= startedAt) {
      throw new PackedInError(
        'Another handoff of this session has just finished.',
        `Go on in its thread, ${successor.threadId}.`,
      );
    }
    return work();
  });
}

/** Whether a handoff of this thread is under way, or was killed a moment ago. */
export function isThreadLocked(threadId: string): Promise<boolean> {
  return isLocked(lockTarget(threadId), STALE_MS);
}

function lockTarget(threadId: string): string {
  return threadFolder('handoff-locks', threadId);
}
