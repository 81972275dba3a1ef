import { findRollout } from './files';
import { twice } from '../../../support/files';
import { readMeta, type RolloutMeta } from './meta';
import type { Segment } from '../../shared/history/reading';

/** The files before a thread's own, oldest first: a fork or a revert continues the file that `history_base` names. */
export async function listEarlier(own: RolloutMeta): Promise<{ earlier: Segment[]; notices: string[] }> {
  const earlier: (Segment & { meta: RolloutMeta })[] = [];
  for (let base = own.historyBase; base; base = earlier[0]?.meta.historyBase) {
    const { rolloutId } = base;
    const meta = await twice(() => findMeta(rolloutId, own.path));
    if (!meta || [{ meta: own }, ...earlier].some((segment) => segment.meta.path === meta.path)) {
      return { earlier, notices: [`The thread's earlier history is missing: rollout ${rolloutId} could not be read.`] };
    }
    earlier.unshift({ meta, endOrdinal: base.endOrdinal, endByte: base.endByte });
  }
  return { earlier, notices: [] };
}

async function findMeta(rolloutId: string, near: string): Promise<RolloutMeta | undefined> {
  const found = await findRollout(rolloutId, near);
  return found === undefined ? undefined : readMeta(found).catch(() => undefined);
}
