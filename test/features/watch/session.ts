import type { TrackedSession } from '../../../src/features/watch/overview';

/** A session as the overview gives it, whose last record is this old. */
export function tracked(threadId, secondsAgo = 0, fields = {}) {
  return {
    agent: 'codex',
    threadId,
    title: threadId,
    client: 'terminal',
    lastRecordMs: Date.now() - secondsAgo * 1000,
    bytes: 100,
    status: { turnInFlight: false, usedTokens: 50, percentLeft: 20 },
    outlook: 'unconnected',
    compactionsMs: [],
    restores: [],
    ...fields,
  } as unknown as TrackedSession;
}
