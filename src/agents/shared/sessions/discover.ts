import { statSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import pMap from 'p-map';
import { PackedInError, undefinedIfMissing } from '../../../support/errors';
import { pathExists } from '../../../support/files';
import { codexPath } from '../../../support/locations';
import { isInside } from '../../../support/paths';
import { isCompressed } from '../lines';
import { idsInName, readMeta } from '../../codex/rollouts/meta';
import { rankSessions } from './rank';
import type { SessionMeta, SessionSummary } from '../../../core/history/model';

const FILES_AT_ONCE = 16;
const SHORTEST_ID_START = 4;
export const ROLLOUT_NAME = /\.jsonl(?:\.zst)?$/;
const NEWEST_FILES = 32;

export interface SessionFilter {
  /** Only sessions that run in or below one of these. */
  folders?: string[];
  includeSubagents?: boolean;
  includeArchived?: boolean;
}

/** A rollout's first line never changes, so it is read once. */
const knownMeta = new Map<string, SessionMeta>();

/**
 * Codex's threads, newest first, each by its current file. Those of some folders are ranked by their last records. A
 * survey of all goes by the files' times, which spares it a look at the end of each.
 */
export async function listSessions(filter: SessionFilter = {}): Promise<SessionSummary[]> {
  const isWanted = await wantedBy(filter);
  const sessions = (await summarizeThreads(await listRollouts(filter.includeArchived ?? false))).filter(isWanted);
  return filter.folders ? rankSessions(sessions) : sessions.sort((one, other) => other.modifiedMs - one.modifiedMs);
}

/** A quick start on `listSessions`. It reads the newest files first, and stops at the first few with a person's session. */
export async function listNewestSessions(folders: string[]): Promise<SessionSummary[]> {
  const isWanted = await wantedBy({ folders });
  const files = (await listRollouts(false))
    .map((file) => ({ file, timeMs: fileTimeMs(file) }))
    .sort((one, other) => other.timeMs - one.timeMs)
    .map(({ file }) => file);
  const sessions: SessionSummary[] = [];
  while (files.length > 0 && sessions.every(({ client }) => client === 'exec')) {
    sessions.push(...(await summarizeThreads(files.splice(0, NEWEST_FILES))).filter(isWanted));
  }
  return rankSessions(sessions);
}

/** Thousands of these are several times as quick in a row as through the thread pool. */
function fileTimeMs(file: string): number {
  try {
    return statSync(file).mtimeMs;
  } catch {
    return 0;
  }
}

async function wantedBy({ folders, includeSubagents }: SessionFilter): Promise<(session: SessionMeta) => boolean> {
  const roots = folders && (await withRealPaths(folders));
  return ({ client, cwd }) =>
    (includeSubagents || client !== 'subagent') &&
    (!roots || roots.some((root) => cwd !== undefined && isInside(root, cwd)));
}

export async function findThread(threadId: string): Promise<SessionSummary | undefined> {
  return twice(async () => {
    const files = (await listRollouts(true)).filter((file) => (idsInName(file).threadId ?? threadId) === threadId);
    return (await summarizeThreads(files)).find((session) => session.threadId === threadId);
  });
}

/** Codex may archive or compress a rollout during the first look for it. */
export async function twice<Found>(look: () => Promise<Found | undefined>): Promise<Found | undefined> {
  return (await look()) ?? look();
}

/**
 * The rollout that a SESSION argument means: a path, a thread's id or its start, or by default the current folder's
 * newest. The default is a thread that `isPassedOver` only where the folder has no other.
 */
export async function resolveSession(
  argument: string | undefined,
  isPassedOver?: (threadId: string) => boolean,
): Promise<string> {
  const remedy =
    "Run `packedin sessions --all` and name one by its thread id or path, or set CODEX_HOME to Codex's home.";
  if (argument === undefined) {
    const all = await listSessions({ folders: [process.cwd()] });
    const current = all.filter(({ threadId }) => !isPassedOver?.(threadId));
    const sessions = current.length > 0 ? current : all;
    const newest = sessions.find(({ cwd }) => cwd && isInside(cwd, process.cwd())) ?? sessions[0];
    if (newest) return newest.path;
    throw new PackedInError(`${codexPath()} has no Codex session for ${process.cwd()}.`, remedy);
  }
  const found = (await relocateLog(path.resolve(argument))) ?? (await twice(() => findByIdStart(argument)))?.path;
  if (found) return found;
  throw new PackedInError(`"${argument}" is neither a file nor a thread in ${codexPath()}.`, remedy);
}

async function findByIdStart(typed: string): Promise<SessionSummary | undefined> {
  const start = typed.trim().toLowerCase();
  if (start.length < SHORTEST_ID_START) return findThread(typed);
  const matches = (id: string) => id.toLowerCase().startsWith(start);
  const files = (await listRollouts(true)).filter((file) => matches(idsInName(file).threadId ?? start));
  const found = (await summarizeThreads(files)).filter(({ threadId }) => matches(threadId));
  if (found.length < 2) return found[0];
  const exact = found.find(({ threadId }) => threadId === typed);
  if (exact) return exact;
  const examples = found.slice(0, 2).map(({ threadId }) => threadId);
  throw new PackedInError(
    `"${typed}" is the start of ${found.length} threads' ids, such as ${examples.join(' and ')}.`,
    'Give more of the id, as `packedin sessions` shows it.',
  );
}

/** Where a rollout is now, after Codex may have archived, restored or compressed it. */
export async function relocateLog(file: string): Promise<string | undefined> {
  const plain = file.replace(/\.zst$/, '');
  for (const candidate of [file, plain, `${plain}.zst`]) if (await pathExists(candidate)) return candidate;
  const { rolloutId } = idsInName(file);
  return rolloutId && ROLLOUT_NAME.test(file) ? findRollout(rolloutId, file) : undefined;
}

/** The file with this rollout id: beside `near`, in the home that holds `near`, or in CODEX_HOME. */
export async function findRollout(rolloutId: string, near: string): Promise<string | undefined> {
  const ownHome = /^(.*)[\\/](?:archived_)?sessions[\\/]/.exec(near)?.[1];
  const searches = [
    () => rolloutsBelow(path.dirname(near), 0),
    ...(ownHome ? [() => listRollouts(true, ownHome)] : []),
    () => listRollouts(true),
  ];
  for (const search of searches) {
    const [found] = (await search()).filter((file) => idsInName(file).rolloutId === rolloutId).sort();
    if (found) return found;
  }
  return undefined;
}

async function listRollouts(includeArchived: boolean, home = codexPath()): Promise<string[]> {
  const folders = includeArchived ? ['sessions', 'archived_sessions'] : ['sessions'];
  return (await Promise.all(folders.map((name) => rolloutsBelow(path.join(home, name), 3)))).flat();
}

async function rolloutsBelow(folder: string, depth: number): Promise<string[]> {
  const files: string[] = [];
  for (const entry of (await fs.readdir(folder, { withFileTypes: true }).catch(undefinedIfMissing)) ?? []) {
    const child = path.join(folder, entry.name);
    if (ROLLOUT_NAME.test(entry.name)) files.push(child);
    else if (depth > 0 && !entry.isFile()) for (const file of await rolloutsBelow(child, depth - 1)) files.push(file);
  }
  return files;
}

async function summarizeThreads(files: string[]): Promise<SessionSummary[]> {
  const threads = new Map<string, SessionSummary>();
  for (const session of await pMap(files, summarizeLog, { concurrency: FILES_AT_ONCE })) {
    const rival = session && threads.get(session.threadId);
    if (session && (!rival || currency(session) > currency(rival))) threads.set(session.threadId, session);
  }
  return [...threads.values()];
}

/** Sorts a thread's files. A revert's rollout id begins with its time, and a plain file outranks its compressed copy. */
function currency({ path: file }: SessionSummary): string {
  const { threadId, rolloutId = '' } = idsInName(file);
  return `${rolloutId === threadId ? '0' : `1${rolloutId}`}${isCompressed(file) ? '0' : '1'}`;
}

/** Undefined for a file that has gone, is still empty or is no rollout: one such file must not hide the rest. */
export async function summarizeLog(file: string): Promise<SessionSummary | undefined> {
  try {
    const { mtimeMs, size } = await fs.stat(file);
    const meta = knownMeta.get(file) ?? (await readMeta(file));
    if (meta.cwd) knownMeta.set(file, meta);
    return { ...meta, modifiedMs: mtimeMs, bytes: size, archived: path.dirname(file).endsWith('archived_sessions') };
  } catch {
    return undefined;
  }
}

async function withRealPaths(folders: string[]): Promise<string[]> {
  return [...folders, ...(await Promise.all(folders.map((folder) => fs.realpath(folder).catch(() => folder))))];
}
