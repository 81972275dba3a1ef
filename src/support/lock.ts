import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { check, lock } from 'proper-lockfile';
import { errorCode } from './errors';
import { makePrivateFolder } from './files';

const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 200;

interface LockOptions {
  /** How long a holder may be silent before it counts as killed. */
  staleMs: number;
  signal?: AbortSignal;
  /** Called once, if another holds the lock. */
  onWait?: () => void;
}

/**
 * Runs `work` while no other process or thread holds the lock on `target`, which need not exist. A holder that stalls
 * loses the lock unawares, so `work` must write atomically.
 */
export async function withLock<Result>(
  target: string,
  { staleMs, signal, onWait }: LockOptions,
  work: () => Promise<Result>,
): Promise<Result> {
  await makePrivateFolder(path.dirname(target));
  // The library's own retries cannot be cancelled, and go on in a folder that can never be written to.
  for (let attempt = 0; ; attempt++) {
    const release = await lock(target, { stale: staleMs, realpath: false, onCompromised: () => undefined }).catch(
      (error: unknown) => {
        if (errorCode(error) !== 'ELOCKED') throw error;
      },
    );
    if (release) return work().finally(() => release().catch(() => undefined));
    if (attempt === 0) onWait?.();
    await sleep(Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** attempt), undefined, { signal });
  }
}

/** Whether the lock on `target` has a holder that does not count as killed. */
export function isLocked(target: string, staleMs: number): Promise<boolean> {
  return check(target, { stale: staleMs, realpath: false });
}
