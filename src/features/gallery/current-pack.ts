import type { HandoffRecord } from '../handoff/model';
import { listHandoffs } from '../handoff/records';
import { describeCheck, explainRestore, listRestores } from '../restore/records';
import { isSample, SAMPLE_NAME } from '../sample/is-sample';
import { relocateLog } from '../../agents/shared/sessions/log';
import { readSessionName } from '../../agents/shared/sessions/name';
import type { Manifest, Pack } from '../../core/pack/manifest';
import { findPack, listPacks } from '../../core/pack/store';
import type { PackView } from './views';
import { pruneThumbnails } from './pages';
import { describePages, listFiles } from './subjects';

export interface ShownPack {
  view: PackView;
  sessionPath: string;
  /** False where it is the active thread's pack anyway. */
  chosen: boolean;
}

export interface Choice {
  chosenId?: string;
  /** Set on a preview, which lasts until the active thread's next restore: how many had sent a pack by then. */
  restoresSent?: number;
}

export async function countRestoresSent(threadId: string): Promise<number> {
  return (await listRestores(threadId)).filter(({ packId }) => packId).length;
}

/** The chosen pack while it exists, or else the active thread's. */
export async function findPackToShow(wanted: Choice & { threadId?: string }): Promise<ShownPack | undefined> {
  const [packs, handoffs] = await Promise.all([listPacks(), listHandoffs()]);
  await pruneThumbnails(packs);
  const followed = wanted.threadId ? await packOfThread(wanted.threadId, packs, handoffs) : undefined;
  const { chosenId, threadId, restoresSent = Infinity } = wanted;
  const isOutdated = threadId !== undefined && (await countRestoresSent(threadId)) > restoresSent;
  const pack = (chosenId && !isOutdated ? await findPack(chosenId) : undefined) ?? followed;
  if (!pack) return undefined;
  const handoff = handoffs.find(({ packId }) => packId === pack.id);
  return {
    view: await describePack(pack, handoff),
    sessionPath: pack.manifest.sessionPath,
    chosen: pack.id !== followed?.id,
  };
}

/**
 * Its newest pack, or else the one that it came from. A thread that was restored works from the pack that it was sent,
 * so there a later draft does not count.
 */
async function packOfThread(threadId: string, packs: Pack[], handoffs: HandoffRecord[]): Promise<Pack | undefined> {
  const own = packs.filter(({ manifest }) => manifest.threadId === threadId);
  const restoredId = (await listRestores(threadId)).findLast(({ packId }) => packId)?.packId;
  const wasSent = ({ id }: Pack) => id === restoredId || handoffs.some(({ packId }) => packId === id);
  const origin = handoffs.find(({ thread }) => thread?.id === threadId);
  return (restoredId ? own.find(wasSent) : undefined) ?? own[0] ?? packs.find(({ id }) => id === origin?.packId);
}

/** The check words and probes stay behind: they are the answers to the check. */
async function describePack({ manifest }: Pack, handoff: HandoffRecord | undefined): Promise<PackView> {
  const { id, threadId, draft, createdAt, budget, tokens, warnings } = manifest;
  const restore = (await listRestores(threadId)).findLast(({ packId }) => packId === id);
  return {
    id,
    threadId,
    title: await nameOfSession(manifest),
    draft,
    createdAt,
    budget,
    tokens,
    warnings,
    pages: describePages(manifest),
    files: listFiles(manifest),
    restore: restore && {
      time: restore.time,
      outcome: restore.outcome,
      check: describeCheck(restore),
      explanation: explainRestore(restore),
    },
    handoff: handoff && {
      status: handoff.status,
      error: handoff.error,
      acks: handoff.acks,
      earlierAcks: handoff.earlierAcks,
    },
  };
}

async function nameOfSession(manifest: Manifest): Promise<string> {
  if (isSample(manifest)) return SAMPLE_NAME;
  const path = await relocateLog(manifest.sessionPath);
  return path ? readSessionName(path) : manifest.title;
}
