import { openHistory } from '../../agents/shared/history/open';
import { packSession, type SessionPackOptions } from '../pack/pack-session';
import { densityFor } from './densities';
import { replaceDrafts } from '../storage/prune';

export type PreviewOptions = Pick<SessionPackOptions, 'sessionPath' | 'budget' | 'density' | 'draft'>;

/** Packs a session at the density that a handoff would use, in place of its earlier drafts, and gives the figures. */
export async function previewPack(options: PreviewOptions, signal: AbortSignal) {
  const density = options.density ?? (await rememberedDensity(options.sessionPath, signal));
  const pack = await packSession({ ...options, density, signal });
  await replaceDrafts(pack);
  const { id, tokens, context, warnings } = pack.manifest;
  return { id, tokens, context, warnings, pages: pack.pages.length };
}

async function rememberedDensity(sessionPath: string, signal: AbortSignal) {
  const { provider = '', model = '' } = (await openHistory(sessionPath).facts(signal)).settings;
  return densityFor(provider, model);
}
