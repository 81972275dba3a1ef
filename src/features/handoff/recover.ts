import { AppServer, RefusedError } from '../../agents/codex/app-server/client';
import { archiveThread } from '../../agents/codex/app-server/threads';
import type { CodexProgram } from '../../agents/codex/locate';
import { findThread } from '../../agents/shared/sessions/discover';
import { readSession } from '../../agents/shared/history/read';
import { codexPath } from '../../agents/codex/home';
import { isThreadLocked } from './lock';
import type { HandoffRecord } from './model';
import { listHandoffs, saveRecord } from './records';

/** Archives the threads that killed handoffs left in this Codex home, and returns their ids. */
export async function archiveAbandoned(codex: CodexProgram, heldThreadId: string): Promise<string[]> {
  const archived: string[] = [];
  for (const record of await listAbandoned(heldThreadId)) {
    archived.push(...(await archiveOpenThreads(codex, record)));
    if (record.status === 'running') Object.assign(record, { status: 'failed', error: 'Its process was stopped.' });
    await saveRecord(record);
  }
  return archived;
}

/**
 * Handoffs in this Codex home that were killed, or that failed and could not archive their threads. The caller holds
 * the lock of `heldThreadId`, so no other handoff of that thread can be alive.
 */
export async function listAbandoned(heldThreadId?: string): Promise<HandoffRecord[]> {
  const isUnsettled = ({ codexHome, status, openThreadIds }: HandoffRecord) =>
    codexHome === codexPath() && (status === 'running' || openThreadIds.length > 0);
  const ownerless = new Set<string>();
  for (const { id, source } of (await listHandoffs()).filter(isUnsettled)) {
    if (source.threadId === heldThreadId || !(await isThreadLocked(source.threadId))) ownerless.add(id);
  }
  // One of them may have succeeded between the reading of its record and that of its lock, so they are read again.
  return ownerless.size
    ? (await listHandoffs()).filter((record) => ownerless.has(record.id) && isUnsettled(record))
    : [];
}

/** Archives what it can of a record's open threads, takes those off its list, and returns them. */
export async function archiveOpenThreads(codex: CodexProgram, record: HandoffRecord): Promise<string[]> {
  const leftovers: string[] = [];
  for (const threadId of record.openThreadIds) if (await isLeftover(threadId)) leftovers.push(threadId);
  record.openThreadIds = leftovers;
  if (leftovers.length === 0) return [];
  const server = await AppServer.start(codex);
  try {
    for (const threadId of leftovers) {
      await archiveThread(server, threadId);
      record.openThreadIds = record.openThreadIds.filter((id) => id !== threadId);
    }
  } catch (error) {
    // The Codex of a killed handoff may hold the thread a moment longer. The next run tries again.
    if (!(error instanceof RefusedError)) throw error;
  } finally {
    await server.close();
  }
  return leftovers.filter((threadId) => !record.openThreadIds.includes(threadId));
}

/** A thread that the user has found and typed in is theirs. */
async function isLeftover(threadId: string): Promise<boolean> {
  const thread = await findThread(threadId);
  if (!thread || thread.archived) return false;
  return !(await readSession(thread.path)).events.some(({ kind }) => kind === 'user');
}
