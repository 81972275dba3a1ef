import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { SessionFollower, type FollowScope } from '../../session/follow';
import type { Overview } from './overview';

/** Codex writes several records at a time, and one overview should cover them all. */
const SETTLE_MS = 200;

/** Joins the followed sessions with what the store holds on them. */
export class OverviewSource {
  private readonly follower: SessionFollower;
  private readonly events = new EventEmitter();
  private stale = true;

  constructor(scope: FollowScope, onError: (error: unknown) => void) {
    this.follower = new SessionFollower(scope, () => this.markStale(), onError);
  }

  async next(signal: AbortSignal): Promise<Overview> {
    if (!this.stale) await once(this.events, 'stale', { signal });
    await sleep(SETTLE_MS, undefined, { signal });
    this.stale = false;
    const sessions = await this.follower.read();
    return { sessions: sessions.map((session) => ({ ...session, packs: [], checkpoints: [] })), storeRevision: 0 };
  }

  async close(): Promise<void> {
    await this.follower.close();
  }

  private markStale(): void {
    this.stale = true;
    this.events.emit('stale');
  }
}
