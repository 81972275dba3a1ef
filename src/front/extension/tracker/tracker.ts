import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { SessionMeta } from '../../../core/history/model';
import { logError } from '../host/commands';
import type { ActiveSession, Services } from '../host/services';
import { WorkerClient } from '../../../support/worker-client';
import { isSample } from '../../../features/sample/is-sample';
import { hasEndedTurn, hasGrown, wasPrompted } from '../../../features/watch/changes';
import { chooseActive, isInUse } from '../../../features/watch/choose-active';
import {
  earlierThreads,
  type Overview,
  type RestoringByAgent,
  type TrackedSession,
} from '../../../features/watch/overview';
import { TerminalWatch } from './terminal-watch';
import type { TrackerTasks } from './tracker.worker';

const PIN_KEY = 'pinnedSession';
const RETRY_MS = 10_000;

type Pin = Pick<SessionMeta, 'threadId' | 'path'>;

/** Knows this workspace's sessions and which of them is active. All reading happens in its worker. */
export class SessionTracker implements ActiveSession, vscode.Disposable {
  current: TrackedSession | undefined;
  readonly terminals: TerminalWatch;
  /** The sample is pinned only in memory, so that a reload lets go of it. */
  private sample: Pin | undefined;
  private attendedId: string | undefined;
  private overview: Overview | undefined;
  private readonly worker = new WorkerClient<TrackerTasks>('tracker');
  private disposed = false;
  private scopeChanged = new AbortController();

  private readonly changed = new vscode.EventEmitter<void>();
  private readonly updated = new vscode.EventEmitter<void>();
  private readonly grew = new vscode.EventEmitter<{ session: TrackedSession; endedTurn: boolean }>();
  private readonly turnEnded = new vscode.EventEmitter<TrackedSession>();
  readonly onDidChange = this.changed.event;
  /** Fires for any change to any session, or to what the store holds on it. */
  readonly onDidUpdate = this.updated.event;
  readonly onDidGrow = this.grew.event;
  readonly onDidEndTurn = this.turnEnded.event;

  constructor(private readonly host: Omit<Services, 'session'>) {
    const folders = vscode.workspace.onDidChangeWorkspaceFolders(() => this.scopeChanged.abort());
    host.context.subscriptions.push(this, folders, this.changed, this.updated, this.grew, this.turnEnded);
    this.terminals = new TerminalWatch(host);
    this.terminals.onDidAttend((threadId) => this.attend(threadId));
    this.terminals.onDidChange(() => {
      const isGone = this.attendedId !== undefined && !this.terminals.links.terminalOf(this.attendedId);
      if (isGone) this.attendedId = undefined;
      if (this.overview) this.accept(this.overview);
    });
  }

  /** Starts to read at once, and holds the first news back until those who must hear it are `ready`. */
  start(ready: Promise<void>): void {
    void this.follow(ready);
  }

  /** Newest first. */
  get sessions(): TrackedSession[] {
    return this.overview?.sessions ?? [];
  }

  get pinned(): Pin | undefined {
    const stored = this.host.context.workspaceState.get<Pin>(PIN_KEY);
    return this.sample ?? (stored && !isSample(stored) ? stored : undefined);
  }

  get restoring(): RestoringByAgent | undefined {
    return this.overview?.restoring;
  }

  /** The session of the terminal in front. */
  get front(): TrackedSession | undefined {
    return this.find(this.terminals.frontThreadId);
  }

  /** The sessions in which the user may still be working. */
  get inUse(): TrackedSession[] {
    return this.sessions.filter((session) => isInUse(session, this.terminals.links.placeOf(session.threadId)));
  }

  /** The thread in which a session goes on, after every handoff. */
  endOfChain(session: TrackedSession): Pin {
    const next = this.find(session.successor?.threadId);
    return next ? this.endOfChain(next) : (session.successor ?? session);
  }

  find(threadId: string | undefined): TrackedSession | undefined {
    return this.sessions.find((session) => session.threadId === threadId);
  }

  /** Whether its chain began in Codex's app or official extension, whose users have no terminal to go on in. */
  runsInApp(session: SessionMeta): boolean {
    const first = earlierThreads(session.threadId, this.sessions).at(-1) ?? session;
    return first.client === 'app' && first.agent === session.agent;
  }

  /** Resolves once the sessions have been listed. A command can be called before that, and so start the extension. */
  async whenLoaded(): Promise<void> {
    if (!this.overview) await this.nextUpdate();
  }

  /** Makes any rollout the active one until it is unpinned, and resolves when it is. */
  async pin(session: Pin | undefined): Promise<void> {
    const pin = session && { threadId: session.threadId, path: session.path };
    const touchesOnlySample = pin ? isSample(pin) : this.sample !== undefined;
    this.sample = touchesOnlySample ? pin : undefined;
    if (!touchesOnlySample) await this.host.context.workspaceState.update(PIN_KEY, pin);
    this.scopeChanged.abort();
    if (this.overview) this.accept(this.overview);
    // An overview of the old scope may still be on its way, so the one after it is waited for too.
    for (let waits = 0; waits < 2 && pin && !this.find(pin.threadId); waits++) await this.nextUpdate();
  }

  dispose(): void {
    this.disposed = true;
    this.worker.dispose();
  }

  private async follow(ready: Promise<void>): Promise<void> {
    const report = (problem: string) => this.host.log.warn(problem);
    while (!this.disposed) {
      const { signal } = (this.scopeChanged = new AbortController());
      const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
      const files = this.pinned ? [this.pinned.path] : [];
      try {
        const overview = await this.worker
          .run('nextOverview', { folders, files }, { signal, report })
          .finally(() => ready);
        this.accept(overview);
      } catch (error) {
        if (error instanceof Error && error.name === 'AbortError') continue;
        logError(this.host, error);
        this.accept(this.overview ?? { sessions: [], storeRevision: 0 });
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }

  private accept(overview: Overview): void {
    const [earlier, earlierActive] = [this.overview, this.current];
    const before = new Map(this.sessions.map((session) => [session.threadId, session]));
    const grown = earlier ? overview.sessions.filter((session) => hasGrown(session, before.get(session.threadId))) : [];
    const wokenIds = grown.map(({ threadId }) => threadId).filter((id) => !before.get(id)?.status?.turnInFlight);
    const [currentId, pinnedId] = [earlierActive?.threadId, this.pinned?.threadId];
    this.overview = overview;
    this.current = chooseActive({
      sessions: overview.sessions,
      currentId,
      pinnedId,
      attendedId: this.attendedId,
      wokenIds,
    });
    if (this.current?.threadId !== currentId) this.host.log.info(`Following ${this.current?.path ?? 'no session'}.`);

    this.updated.fire();
    if (this.current?.path !== earlierActive?.path || this.current?.bytes !== earlierActive?.bytes) this.changed.fire();
    if (earlier && earlier.storeRevision !== overview.storeRevision) this.host.storeChanged.fire();
    for (const session of grown) {
      const endedTurn = hasEndedTurn(session, before.get(session.threadId));
      this.grew.fire({ session, endedTurn });
      if (endedTurn) this.turnEnded.fire(session);
      if (wasPrompted(session, before.get(session.threadId))) void this.followPrompt(session);
    }
    if (this.sample && grown.some(({ isOutside }) => !isOutside)) void this.pin(undefined);
    const pinnedWasOpen = pinnedId !== undefined && pinnedId === currentId && !earlierActive?.successor;
    const replacement = this.find(pinnedId)?.successor;
    if (pinnedWasOpen && replacement) void this.pin(replacement);
  }

  /** A prompt from outside this window's terminals shows that the user has turned away from them. */
  private async followPrompt(session: TrackedSession): Promise<void> {
    const { threadId, promptedMs = 0 } = session;
    const mayBeHere = !this.runsInApp(session) || this.terminals.links.terminalOf(threadId) !== undefined;
    if (!mayBeHere || !(await this.terminals.notePrompt(threadId, promptedMs))) this.attend(undefined);
  }

  private attend(threadId: string | undefined): void {
    if (threadId && this.sample) void this.pin(undefined);
    if (threadId === this.attendedId) return;
    this.attendedId = threadId;
    if (this.overview) this.accept(this.overview);
  }

  private nextUpdate(): Promise<void> {
    return new Promise((resolve) => {
      const listener = this.onDidUpdate(() => {
        listener.dispose();
        resolve();
      });
    });
  }
}
