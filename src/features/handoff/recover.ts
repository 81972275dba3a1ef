import { agentOf } from '../../agents/list';
import type { ThreadProgram } from '../../agents/shared/threads/threads';
import { findThread } from '../../agents/shared/sessions/discover';
import { readSession } from '../../agents/shared/history/read';
import { isThreadLocked } from './lock';
import type { HandoffRecord } from './model';
import { listHandoffs, saveRecord } from './records';

/** Archives the threads that killed handoffs left with the agent of this one, and returns their ids. */
export async function archiveAbandoned(program: ThreadProgram, current: HandoffRecord): Promise<string[]> {
  const archived: string[] = [];
  for (const record of await listAbandoned(current.source.threadId)) {
    if (record.agent !== current.agent) continue;
    archived.push(...(await archiveOpenThreads(program, record)));
    if (record.status === 'running') Object.assign(record, { status: 'failed', error: 'Its process was stopped.' });
    await saveRecord(record);
  }
  return archived;
}

/**
 * Handoffs in the agents' present homes that were killed, or that failed and could not archive their threads. The caller holds
 * the lock of `heldThreadId`, so no other handoff of that thread can be alive.
 */
export async function listAbandoned(heldThreadId?: string): Promise<HandoffRecord[]> {
  const isUnsettled = ({ agent, home, status, openThreadIds }: HandoffRecord) =>
    home === agentOf({ agent }).home() && (status === 'running' || openThreadIds.length > 0);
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
export async function archiveOpenThreads(program: ThreadProgram, record: HandoffRecord): Promise<string[]> {
  const leftovers: string[] = [];
  for (const threadId of record.openThreadIds) if (await isLeftover(threadId)) leftovers.push(threadId);
  record.openThreadIds = leftovers;
  if (leftovers.length === 0) return [];
  const archived = (await program.archive?.(leftovers)) ?? [];
  record.openThreadIds = leftovers.filter((threadId) => !archived.includes(threadId));
  return archived;
}

/** A thread that the user has found and typed in is theirs. */
async function isLeftover(threadId: string): Promise<boolean> {
  const thread = await findThread(threadId);
  if (!thread || thread.archived) return false;
  return !(await readSession(thread.path)).events.some(({ kind }) => kind === 'user');
}
