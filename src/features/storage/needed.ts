// What the store's bound must leave alone.
import fs from 'node:fs/promises';
import { listSessions } from '../../agents/shared/sessions/discover';
import type { SessionSummary } from '../../core/history/model';
import type { Pack } from '../../core/pack/manifest';
import { listPacks } from '../../core/pack/store';
import { listFolder, pathExists } from '../../support/files';
import { storePath } from '../../support/locations';
import { agentOf } from '../../agents/list';
import { listHandoffs } from '../handoff/records';
import { listRestores } from '../restore/records';

const LIVE_FOR_MS = 14 * 24 * 60 * 60_000;

interface Need {
  packId: string;
  /** A sentence for the user who is about to remove the pack. */
  reason: string;
}

export interface Needs {
  needs: Need[];
  /** The threads that are not archived, and were written to in the last two weeks. */
  liveThreadIds: Set<string>;
}

export async function neededPackIds(): Promise<Set<string>> {
  return new Set((await findNeeds(await listPacks(), Date.now())).needs.map(({ packId }) => packId));
}

/** `packs` are newest first. */
export async function findNeeds(packs: Pack[], now: number): Promise<Needs> {
  const sessions = await listSessions({ includeArchived: true, includeSubagents: true });
  const liveThreadIds = await findLiveThreads(sessions, packs, now);
  const needs = [
    ...(await handedOffPacks(sessions, packs)),
    ...(await restoredPacks(liveThreadIds)),
    ...(await pinnedPacks(packs)),
  ];
  return { needs, liveThreadIds };
}

async function findLiveThreads(sessions: SessionSummary[], packs: Pack[], now: number): Promise<Set<string>> {
  const isRecent = (modifiedMs: number) => now - modifiedMs < LIVE_FOR_MS;
  const listed = new Set(sessions.map(({ threadId }) => threadId));
  const live = sessions.filter(({ archived, modifiedMs }) => !archived && isRecent(modifiedMs));
  const threadIds = new Set(live.map(({ threadId }) => threadId));
  // A thread of another home is known only from its packs.
  for (const { manifest } of packs.filter((pack) => !listed.has(pack.manifest.threadId))) {
    const stats = await fs.stat(manifest.sessionPath).catch(() => undefined);
    if (stats && isRecent(stats.mtimeMs)) threadIds.add(manifest.threadId);
  }
  return threadIds;
}

/** The packs from which a surviving thread was started, and those that they continue. An archived thread survives. */
async function handedOffPacks(sessions: SessionSummary[], packs: Pack[]): Promise<Need[]> {
  const unreadable: Error[] = [];
  const records = await listHandoffs((problem) => unreadable.push(problem));
  // A record that cannot be read may name any pack that a handoff can use.
  if (unreadable.length > 0) {
    const reason = 'A handoff whose record cannot be read may have used it.';
    return packs.flatMap(({ id, manifest }) => (manifest.draft ? [] : { packId: id, reason }));
  }
  const surviving = new Set(sessions.flatMap(({ threadId, forkedFromId }) => [threadId, forkedFromId ?? threadId]));
  const needed: Need[] = [];
  for (const { status, packId, thread, agent, home } of records) {
    // The threads of another home are not listed here, so they count as alive for as long as that home exists.
    const survives = thread && (home === agentOf({ agent }).home() ? surviving.has(thread.id) : await pathExists(home));
    if (!packId || !(survives || status === 'running')) continue;
    const reason = thread
      ? `Thread ${thread.id} continues from it, and its agent was told to search this archive.`
      : 'A handoff that is under way uses it.';
    const earlier = packs.find(({ id }) => id === packId)?.manifest.earlierPackIds ?? [];
    needed.push(...[packId, ...earlier].map((id) => ({ packId: id, reason })));
  }
  return needed;
}

/** Only the latest restore is still in a thread's context. */
async function restoredPacks(threadIds: Iterable<string>): Promise<Need[]> {
  const needed: Need[] = [];
  for (const threadId of threadIds) {
    const packId = (await listRestores(threadId)).findLast((restore) => restore.packId)?.packId;
    if (packId) needed.push({ packId, reason: `It is the latest restore of thread ${threadId}, which is in use.` });
  }
  return needed;
}

/** A pin holds its own text, but what stood around it is in the thread's newest pack, even once the thread is deleted. */
async function pinnedPacks(packs: Pack[]): Promise<Need[]> {
  const needed: Need[] = [];
  for (const threadId of await listFolder(storePath('pins'))) {
    const newest = packs.find(({ manifest }) => manifest.threadId === threadId);
    if (newest && (await listFolder(storePath('pins', threadId))).length > 0)
      needed.push({ packId: newest.id, reason: `It holds what stood around the pins of thread ${threadId}.` });
  }
  return needed;
}
