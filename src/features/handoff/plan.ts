// All of a handoff that comes before the first token is spent. A dry run ends here.
import type { Driver, NewThread } from '../../agents/shared/threads/threads';
import type { Manifest, Pack } from '../../core/pack/manifest';
import type { Density } from '../../core/pages/model';
import { assertRoomToWork, describeRestoration, findConcerns } from './concerns';
import { densityFor } from './densities';
import { HandoffPacks } from './handoff-packs';
import type { Journal } from './journal';
import type { Concern, HandoffRequest } from './model';
import type { Source } from './source';

/** What the steps of one handoff work with. */
export interface Setting {
  driver: Driver;
  source: Source;
  request: HandoffRequest;
  journal: Journal;
}

export interface Plan {
  /** It is not on disk until something is injected. */
  thread: NewThread;
  density: Density;
  packs: HandoffPacks;
  pack: Pack;
  /** As in the manifest, with the new thread's window. */
  context: Manifest['context'];
  concerns: Concern[];
  /** What the user should know, and need not be asked about. */
  notices: string[];
}

export async function planHandoff(setting: Setting, packing: { summary?: string; draft: boolean }): Promise<Plan> {
  const { driver, source, request, journal } = setting;
  const thread = await driver.startThread();
  const { provider, model, takesPages, windowTokens } = thread.model;
  const wanted = request.density ?? (await densityFor(provider, model));
  const density = takesPages ? wanted : 'text';
  const packs = new HandoffPacks(source, request, windowTokens, journal);
  const pack = await packs.build(density, packing);
  const context = { ...pack.manifest.context, window: windowTokens };
  assertRoomToWork(context);
  const notices = [
    density !== wanted && `${model} does not take images at full size, so the handoff uses the density "text".`,
    describeRestoration(source, pack.manifest),
    ...pack.manifest.warnings,
  ].flatMap((notice) => notice || []);
  const concerns = await findConcerns(source, pack.manifest, thread.losses);
  return { thread, density, packs, pack, context, concerns, notices };
}
