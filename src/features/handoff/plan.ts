// All of a handoff that comes before the first token is spent. A dry run ends here.
import { agentOf } from '../../agents/list';
import type { Driver, NewThread, ThreadProgram } from '../../agents/shared/threads/threads';
import type { Manifest, Pack } from '../../core/pack/manifest';
import type { Density } from '../../core/pages/model';
import { assertRoomToWork, describeRestoration, findConcerns } from './concerns';
import { densityFor } from './densities';
import { HandoffPacks } from './handoff-packs';
import type { Journal } from './journal';
import type { Concern, HandoffRequest } from './model';
import { findMoveConcerns, type Move, moveSection, planMove } from './other-agent';
import type { Source } from './source';

/** What the steps of one handoff work with. */
export interface Setting {
  driver: Driver;
  source: Source;
  move: Move | undefined;
  request: HandoffRequest;
  journal: Journal;
}

/** Starts the new thread's agent. A session's settings go only to its own. Close the driver when done. */
export async function startSetting(
  program: ThreadProgram,
  source: Source,
  request: HandoffRequest,
  journal: Journal,
): Promise<Setting> {
  const move = await planMove(source, agentOf(journal.record));
  const driver = await program.start({
    ...(move ? { cwd: move.cwd } : { like: source.session }),
    signal: journal.signal,
    onRetry: (message) => journal.report(message),
  });
  return { driver, source, move, request, journal };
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
  const { driver, source, move, request, journal } = setting;
  const thread = await driver.startThread();
  const { provider, model, takesPages, windowTokens } = thread.model;
  const wanted = request.density ?? (await densityFor(provider, model));
  const density = takesPages ? wanted : 'text';
  const profile = agentOf(journal.record).profileOf(model);
  const reader = { profile, windowTokens, sections: move ? [await moveSection(move)] : [] };
  const packs = new HandoffPacks(source, request, reader, journal);
  const pack = await packs.build(density, packing);
  const context = { ...pack.manifest.context, window: windowTokens ?? null };
  assertRoomToWork(context);
  const notices = [
    density !== wanted && `${model} does not take images at full size, so the handoff uses the density "text".`,
    !move && describeRestoration(source, pack.manifest),
    ...pack.manifest.warnings,
  ].flatMap((notice) => notice || []);
  const concerns = [
    ...(move ? await findMoveConcerns(move) : []),
    ...(await findConcerns(source, pack.manifest, thread.losses)),
  ];
  return { thread, density, packs, pack, context, concerns, notices };
}
