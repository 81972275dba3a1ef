import fs from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadHistory, openHistory } from '../../agents/shared/history/open';
import { findThread } from '../../agents/shared/sessions/discover';
import { isInHome, relocateLog, readStatus } from '../../agents/shared/sessions/log';
import type { Session, SessionStatus } from '../../core/history/model';
import { typedText } from '../../core/history/user-text';
import type { Journal } from './journal';

const POLL_MS = 500;
/** A killed turn never ends, and looks the same as one that is waiting. */
const QUIET_MS = 30_000;

/** The thread that is handed off, as it stood at one moment. */
export interface Source {
  path: string;
  bytes: number;
  session: Session;
  status: SessionStatus;
  /** The threads of its chain of handoffs, itself included. */
  threadIds: string[];
  /** The user's own words in it. */
  latestRequest: string | undefined;
}

/** Waits until the turn in flight has ended or gone quiet, then reads the session. */
export async function readSettledSource(path: string, journal: Journal): Promise<Source> {
  let lastChange: { size: number; time: number } | undefined;
  for (;;) {
    const { size, mtimeMs } = await fs.stat(path);
    const isFirstLook = !lastChange;
    // The file's clock may be ahead of ours, and on Windows it may stand still while the file grows.
    if (size !== lastChange?.size)
      lastChange = { size, time: isFirstLook ? Math.min(mtimeMs, Date.now()) : Date.now() };
    if (!(await readStatus(path)).turnInFlight || Date.now() - lastChange.time >= QUIET_MS)
      return readSource(path, journal.signal);
    if (isFirstLook)
      journal.begin('waiting', 'Waiting for the turn in flight to end, which Esc in its terminal does at once');
    await sleep(POLL_MS);
    journal.signal?.throwIfAborted();
  }
}

export async function readSource(path: string, signal?: AbortSignal): Promise<Source> {
  const { size } = await fs.stat(path);
  const status = await readStatus(path);
  const { session, threadIds, events } = await loadHistory(path, signal);
  const latest = events.findLast((event) => event.kind === 'user');
  return { path, bytes: size, status, session, threadIds, latestRequest: latest && typedText(latest) };
}

/** The thread's log if its history or its settings have changed since `source` was read. Merely opening it also adds records. */
export async function findIfMovedOn(source: Source): Promise<string | undefined> {
  // Undoing a turn starts another file.
  const current = isInHome(source.path) ? await findThread(source.session.meta.threadId) : undefined;
  const path = current?.path ?? (await relocateLog(source.path));
  if (!path || (path === source.path && (await fs.stat(path)).size === source.bytes)) return undefined;
  const extent = ({ events, settings }: Session) => JSON.stringify([events.length, events.at(-1)?.address, settings]);
  return extent(await openHistory(path).session()) === extent(source.session) ? undefined : path;
}
