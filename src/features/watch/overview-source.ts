import type { FSWatcher } from 'chokidar';
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { SessionFollower, type FollowedSession, type FollowScope } from '../../agents/shared/sessions/follow';
import { sessionName } from '../../agents/shared/sessions/name';
import { isSample, SAMPLE_NAME } from '../sample/is-sample';
import { outlookOf, readRestoring } from './outlook';
import type { Overview, RestoringByAgent } from './overview';
import { readStoreView, watchStore, type StoreView } from './store-view';

/** Codex writes several records at a time, and one overview should cover them all. */
const SETTLE_MS = 200;
const NOTHING_STORED = { isUnfinished: false, packs: [], checkpoints: [], restores: [] };

interface Stored {
  revision: number;
  view: StoreView;
  restoring: RestoringByAgent | undefined;
}

/** It outlives a change of scope, so that only a change to the store changes it. */
let storeRevision = 0;

/** Joins the followed sessions with what the store holds on them. */
export class OverviewSource {
  private readonly follower: SessionFollower;
  private storeWatcher: FSWatcher | undefined;
  private readonly events = new EventEmitter();
  private stale = true;
  private store: Stored | undefined;

  constructor(
    scope: FollowScope,
    private readonly onError: (error: unknown) => void,
    /** The first overview has only the newest sessions, so that the gauge need not wait for thousands. */
    startsQuickly = false,
  ) {
    this.follower = new SessionFollower(scope, () => this.markStale(), onError, startsQuickly);
  }

  async next(signal: AbortSignal): Promise<Overview> {
    if (!this.stale) await once(this.events, 'stale', { signal });
    if (this.store) await sleep(SETTLE_MS, undefined, { signal });
    this.stale = false;
    const followed = await this.follower.read();
    const { revision, view, restoring } = await this.readStore(followed);
    const sessions = followed.flatMap((session) => {
      const { isUnfinished, ...facts } = view.get(session.threadId) ?? NOTHING_STORED;
      const title = isSample(session) ? SAMPLE_NAME : sessionName(session);
      const own = restoring?.[session.agent];
      const outlook = own && !isSample(session) ? outlookOf(session, own, facts.restores.length > 0) : 'off';
      // A thread that a handoff is still filling may yet fail its checks and be archived.
      return isUnfinished ? [] : { ...session, ...facts, title, outlook };
    });
    const onStoreChange = () => {
      storeRevision++;
      this.markStale();
    };
    this.storeWatcher ??= watchStore(onStoreChange, this.onError).on('ready', onStoreChange);
    return { sessions, storeRevision: revision, restoring };
  }

  async close(): Promise<void> {
    await Promise.all([this.follower.close(), this.storeWatcher?.close()]);
  }

  private async readStore(sessions: FollowedSession[]): Promise<Stored> {
    const known = this.store;
    if (known?.revision === storeRevision && sessions.every(({ threadId }) => known.view.has(threadId))) return known;
    const revision = storeRevision;
    // The gauge needs nothing from the store, so it goes on when that cannot be read.
    const view = await readStoreView(sessions).catch((error: unknown): StoreView => {
      this.onError(error);
      return new Map(sessions.map(({ threadId }) => [threadId, NOTHING_STORED]));
    });
    const restoring = await readRestoring().catch((error: unknown) => {
      this.onError(error);
      return undefined;
    });
    return (this.store = { revision, view, restoring });
  }

  private markStale(): void {
    this.stale = true;
    this.events.emit('stale');
  }
}
