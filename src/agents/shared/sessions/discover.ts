// The sessions of every agent, as one list.
import { existsSync, statSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import pMap from 'p-map';
import { PackedInError } from '../../../support/errors';
import { twice } from '../../../support/files';
import { isInside } from '../../../support/paths';
import { rankSessions } from './rank';
import type { SessionMeta, SessionSummary } from '../../../core/history/model';
import { AGENTS, agentOf } from '../../list';
import { readMeta, relocateLog, threadIdInName } from './log';

const FILES_AT_ONCE = 16;
const SHORTEST_ID_START = 4;
const NEWEST_FILES = 32;
const EVERY_LOG = { includeArchived: true, includeSubagents: true };

export interface SessionFilter {
  /** Only sessions that run in or below one of these. */
  folders?: string[];
  includeSubagents?: boolean;
  includeArchived?: boolean;
}

/** A log's first line never changes, so it is read once. */
const knownMeta = new Map<string, SessionMeta>();

/**
 * The threads, newest first, each by its current file. Those of some folders are ranked by their last records. A
 * survey of all goes by the files' times, which spares it a look at the end of each.
 */
export async function listSessions(filter: SessionFilter = {}): Promise<SessionSummary[]> {
  const isWanted = await wantedBy(filter);
  const sessions = (await summarizeThreads(await listLogs(filter))).filter(isWanted);
  return filter.folders ? rankSessions(sessions) : sessions.sort((one, other) => other.modifiedMs - one.modifiedMs);
}

/** A quick start on `listSessions`. It reads the newest files first, and stops at the first few with a person's session. */
export async function listNewestSessions(folders: string[]): Promise<SessionSummary[]> {
  const isWanted = await wantedBy({ folders });
  const files = (await listLogs({}))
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
    const files = (await listLogs(EVERY_LOG)).filter((file) => (threadIdInName(file) ?? threadId) === threadId);
    return (await summarizeThreads(files)).find((session) => session.threadId === threadId);
  });
}

/**
 * The log that a SESSION argument means: a path, a thread's id or its start, or by default the current folder's
 * newest. The default is a thread that `isPassedOver` only where the folder has no other.
 */
export async function resolveSession(
  argument: string | undefined,
  isPassedOver?: (threadId: string) => boolean,
): Promise<string> {
  const remedy = `Run \`packedin sessions --all\` and name one by its thread id or path, or set ${homeVariables()}.`;
  if (argument === undefined) {
    const all = await listSessions({ folders: [process.cwd()] });
    const current = all.filter(({ threadId }) => !isPassedOver?.(threadId));
    const sessions = current.length > 0 ? current : all;
    const newest = sessions.find(({ cwd }) => cwd && isInside(cwd, process.cwd())) ?? sessions[0];
    if (newest) return newest.path;
    throw new PackedInError(`There is no session for ${process.cwd()} in ${describeHomes()}.`, remedy);
  }
  const found = (await relocateLog(path.resolve(argument))) ?? (await twice(() => findByIdStart(argument)))?.path;
  if (found) return found;
  throw new PackedInError(`"${argument}" is neither a file nor a thread in ${describeHomes()}.`, remedy);
}

async function findByIdStart(typed: string): Promise<SessionSummary | undefined> {
  const start = typed.trim().toLowerCase();
  if (start.length < SHORTEST_ID_START) return findThread(typed);
  const matches = (id: string) => id.toLowerCase().startsWith(start);
  const files = (await listLogs(EVERY_LOG)).filter((file) => matches(threadIdInName(file) ?? start));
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

/** The folders in which sessions are looked for. Those of agents that are not installed are left out. */
export function describeHomes(): string {
  const homes = [...new Set(AGENTS.map((agent) => agent.home()))];
  const present = homes.filter((home) => existsSync(home));
  return (present.length > 0 ? present : homes).join(' or ');
}

export function homeVariables(): string {
  return AGENTS.map(({ homeVariable }) => homeVariable).join(' or ');
}

async function listLogs(filter: SessionFilter): Promise<string[]> {
  return (await Promise.all(AGENTS.map(({ logs }) => logs.list(filter)))).flat();
}

async function summarizeThreads(files: string[]): Promise<SessionSummary[]> {
  const threads = new Map<string, SessionSummary>();
  for (const session of await pMap(files, summarizeLog, { concurrency: FILES_AT_ONCE })) {
    const rival = session && threads.get(session.threadId);
    if (session && (!rival || currency(session) > currency(rival))) threads.set(session.threadId, session);
  }
  return [...threads.values()];
}

function currency(session: SessionSummary): string {
  return agentOf(session).logs.moves?.currency(session.path) ?? '';
}

/** Undefined for a file that has gone, is still empty or is no log: one such file must not hide the rest. */
export async function summarizeLog(file: string): Promise<SessionSummary | undefined> {
  try {
    const { mtimeMs, size } = await fs.stat(file);
    const meta = knownMeta.get(file) ?? (await readMeta(file));
    if (meta.cwd) knownMeta.set(file, meta);
    return { ...meta, modifiedMs: mtimeMs, bytes: size, archived: agentOf(meta).logs.moves?.isArchived(file) ?? false };
  } catch {
    return undefined;
  }
}

async function withRealPaths(folders: string[]): Promise<string[]> {
  return [...folders, ...(await Promise.all(folders.map((folder) => fs.realpath(folder).catch(() => folder))))];
}
