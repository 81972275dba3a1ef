import { watch, type FSWatcher } from 'chokidar';
import { unwatchFile, watchFile } from 'node:fs';
import path from 'node:path';
import { asRecord, asString } from '../../../support/json';
import { listNewestSessions, listSessions, summarizeLog } from './discover';
import { relocateLog } from './log';
import { glanceAt, readThreadNames, type Glance } from './glance';
import { rankSessions, type RankedSession } from './rank';
import type { SessionSummary } from '../../../core/history/model';
import { AGENTS } from '../../list';
import type { Agent } from '../../agent';
import { relativeInside } from '../../../support/paths';

const MOST_SESSIONS = 50;
const POLLED_SESSIONS = 8;
const POLL_MS = 1500;
const LOG_NAME = /\.jsonl(?:\.zst)?$/;

export interface FollowScope {
  /** The newest sessions that run in or below these are followed. */
  folders: string[];
  /** Logs to follow too, wherever they are and however old. */
  files: string[];
}

export interface FollowedSession extends Glance, RankedSession {
  /** The name that the thread has in its agent. */
  name: string | undefined;
  /** It is followed only because the scope names its file. */
  isOutside: boolean;
}

/**
 * Keeps the sessions of some folders up to date. It calls `onStale` when something may have changed and does no work
 * until `read`, so its owner decides how often that happens.
 */
export class SessionFollower {
  private watchers: FSWatcher[] | undefined;
  private isClosed = false;
  private sessions: FollowedSession[] = [];
  private readonly outside = new Set<string>();
  private readonly touched = new Set<string>();
  /** Logs of other folders and of subagents. They grow all day, and that must not cost a new listing. */
  private readonly foreign = new Set<string>();
  private readonly polled = new Map<string, () => void>();
  private mustList = true;

  constructor(
    private readonly scope: FollowScope,
    private readonly onStale: () => void,
    private readonly onError: (error: unknown) => void,
    /** The first `read` gives only the newest sessions, and the rest follow as a change. */
    private readonly startsQuickly = false,
  ) {}

  /** Newest first. Calls must not overlap. */
  async read(): Promise<FollowedSession[]> {
    const touched = [...this.touched];
    this.touched.clear();
    const summaries = (await this.update(touched)) ?? (await this.list(touched));
    const before = new Map(this.sessions.map((session) => [session.path, session]));
    const names = await readThreadNames(summaries);
    const sessions: FollowedSession[] = [];
    for (const summary of await rankSessions(summaries)) {
      sessions.push({
        ...(await glanceAt(summary, before.get(summary.path))),
        lastRecordMs: summary.lastRecordMs,
        name: names.get(summary.threadId),
        isOutside: this.outside.has(summary.threadId),
      });
    }
    this.sessions = sessions;
    this.poll([...sessions.slice(0, POLLED_SESSIONS).map((session) => session.path), ...this.scope.files]);
    if (!this.isClosed) this.watchers ??= AGENTS.map((agent) => this.watchLogs(agent));
    return sessions;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.poll([]);
    await Promise.all(this.watchers?.map((watcher) => watcher.close()) ?? []);
  }

  /** A folder's watcher tells of its files too, so thousands of logs need none of their own. */
  private watchLogs({ logs }: Agent): FSWatcher {
    const { folder: root, depth, namesFile } = logs.place();
    const isLog = (file: string) => LOG_NAME.test(file) && file !== namesFile;
    // The watcher's own `depth` counts from a parent where the folder is yet to be made.
    const ignored = (file: string) => isLog(file) || (relativeInside(root, file)?.split('/').length ?? 0) > depth;
    const onRawEvent = (_event: string, name: string | null, details: unknown) => {
      const folder = asString(asRecord(details).watchedPath);
      if (name && folder && isLog(path.join(folder, name))) this.touch(path.join(folder, name));
    };
    return (
      watch(namesFile ? [root, namesFile] : root, { ignored, ignoreInitial: true })
        .on('all', (_event, file) => this.touch(file))
        .on('raw', onRawEvent)
        .on('error', this.onError)
        // This catches up with whatever the first listing left out, or has changed since.
        .on('ready', () => this.touch(root))
    );
  }

  private touch(file: string): void {
    if (this.foreign.has(file)) return;
    this.touched.add(file);
    this.onStale();
  }

  /** The usual case, in which known files have grown. Undefined if anything else has happened. */
  private async update(touched: string[]): Promise<SessionSummary[] | undefined> {
    const summaries = new Map<string, SessionSummary>(this.sessions.map((session) => [session.path, session]));
    if (this.mustList || touched.some((file) => !summaries.has(file))) return undefined;
    for (const file of touched) {
      const summary = await summarizeLog(file);
      if (!summary) return undefined;
      summaries.set(file, summary);
    }
    return [...summaries.values()];
  }

  private async list(touched: string[]): Promise<SessionSummary[]> {
    this.mustList = true;
    // Only a file that could be read before the listing is known to have been left out for good reason.
    const readable = await Promise.all(touched.map(summarizeLog));
    const { folders } = this.scope;
    const isQuick = this.startsQuickly && !this.watchers;
    const inFolders = await (isQuick ? listNewestSessions(folders) : listSessions({ folders }));
    const threads = new Map(inFolders.map((session) => [session.threadId, session]));
    this.outside.clear();
    const followed = new Set(inFolders.slice(0, MOST_SESSIONS));
    for (const file of this.scope.files) {
      const summary = await summarizeLog((await relocateLog(file)) ?? file);
      if (!summary) continue;
      if (!threads.has(summary.threadId)) this.outside.add(summary.threadId);
      followed.add(threads.get(summary.threadId) ?? summary);
      threads.set(summary.threadId, summary);
    }
    for (const summary of readable) if (summary?.cwd && !threads.has(summary.threadId)) this.foreign.add(summary.path);
    this.mustList = false;
    return [...followed];
  }

  /** An agent may keep its log open, and macOS reports no change to a file until it is closed. */
  private poll(files: string[]): void {
    for (const [file, listener] of this.polled) {
      if (files.includes(file)) continue;
      unwatchFile(file, listener);
      this.polled.delete(file);
    }
    for (const file of files) {
      if (this.isClosed || this.polled.has(file)) continue;
      const listener = () => this.touch(file);
      this.polled.set(file, listener);
      watchFile(file, { interval: POLL_MS }, listener);
    }
  }
}
