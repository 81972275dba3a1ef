import fs from 'node:fs/promises';
import type { Pack } from '../../core/pack/manifest';
import { deletePack, listPacks, removeLeftovers } from '../../core/pack/store';
import { undefinedIfMissing } from '../../support/errors';
import { listFolder } from '../../support/files';
import { storePath } from '../../support/locations';
import { listRestores } from '../restore/records';
import { findNeeds } from './needed';
import { boundedBytes, folderBytes, readBound, saveBound } from './size';

/** A handoff or a restore in another process builds its pack a while before its record names it. */
const FRESH_MS = 15 * 60_000;
/** Without its cache a thread is only read once more, so that is kept just for those in use. */
const CACHE_IN_USE_MS = 24 * 60 * 60_000;

/** Something that may be deleted. */
interface Spare {
  folder: string;
  packId?: string;
}

/** Deletes the thread's drafts from before `latest`. Two windows that draft at once must not delete each other's. */
export async function replaceDrafts(latest: Pack): Promise<void> {
  const { threadId, createdAt } = latest.manifest;
  const restored = new Set((await listRestores(threadId)).map(({ packId }) => packId));
  const obsolete = (await listPacks()).filter(
    ({ id, manifest }) =>
      manifest.draft && manifest.threadId === threadId && id !== latest.id && manifest.createdAt <= createdAt,
  );
  for (const { id } of obsolete) if (!restored.has(id)) await deletePack(id);
}

/** Sets the bound, for hooks too, and applies it. */
export async function prunePacks(mostBytes: number, now = Date.now()): Promise<string[]> {
  await saveBound(mostBytes);
  return boundStore(now);
}

/**
 * Deletes what is spare until the store is within its bound, and gives the ids of the packs among that. What a live
 * thread, a handoff or a pin relies on stays, even if the store then remains too large.
 */
export async function boundStore(now = Date.now()): Promise<string[]> {
  await removeLeftovers();
  let excess = (await boundedBytes()) - (await readBound());
  const deleted: string[] = [];
  for (const { folder, packId } of excess > 0 ? await listSpare(now) : []) {
    if (excess <= 0) break;
    excess -= await folderBytes(folder);
    await (packId ? deletePack(packId) : fs.rm(folder, { recursive: true, force: true }));
    if (packId) deleted.push(packId);
  }
  return deleted;
}

/** What is least missed comes first: idle caches, the pages kept for idle threads, drafts, and then the oldest packs. */
async function listSpare(now: number): Promise<Spare[]> {
  const packs = await listPacks();
  const { needs, liveThreadIds } = await findNeeds(packs, now);
  const packIds = new Set(needs.map(({ packId }) => packId));
  const caches = await untouchedSince('histories', now - CACHE_IN_USE_MS);
  const compactions = await untouchedSince('compactions', now - FRESH_MS);
  const sparePacks = packs
    .filter(({ id, manifest }) => !packIds.has(id) && now - Date.parse(manifest.createdAt) > FRESH_MS)
    .reverse()
    .sort((one, other) => Number(other.manifest.draft) - Number(one.manifest.draft));
  return [
    ...caches,
    ...compactions.filter(({ threadId }) => !liveThreadIds.has(threadId)),
    ...sparePacks.map(({ id, dir }) => ({ folder: dir, packId: id })),
  ];
}

/** The threads' folders in an area of the store, oldest first. */
async function untouchedSince(area: string, time: number): Promise<(Spare & { threadId: string })[]> {
  const folders = [];
  for (const threadId of await listFolder(storePath(area))) {
    const folder = storePath(area, threadId);
    const stats = await fs.stat(folder).catch(undefinedIfMissing);
    if (stats && stats.mtimeMs < time) folders.push({ threadId, folder, modifiedMs: stats.mtimeMs });
  }
  return folders.sort((one, other) => one.modifiedMs - other.modifiedMs);
}
