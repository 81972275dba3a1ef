// All of a handoff that comes before the first token is spent. A dry run ends here.
import { describeModel } from '../../agents/codex/app-server/abilities';
import type { AppServer } from '../../agents/codex/app-server/client';
import { type NewThread, startThread } from '../../agents/codex/app-server/new-thread';
import type { Goal } from '../../agents/codex/app-server/protocol';
import { type CarriedSettings, carryDeveloperInstructions } from '../../agents/codex/app-server/thread-settings';
import { unfinishedGoal } from '../../agents/codex/app-server/threads';
import type { CodexProgram } from '../../agents/codex/locate';
import { readDeveloperInstructions } from '../../agents/codex/rollouts/developer-instructions';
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
  codex: CodexProgram;
  server: AppServer;
  source: Source;
  request: HandoffRequest;
  journal: Journal;
}

export interface Plan {
  /** It is not on disk until something is injected. */
  thread: NewThread;
  goal: Goal | undefined;
  density: Density;
  packs: HandoffPacks;
  pack: Pack;
  /** As in the manifest, with the new thread's window. */
  context: Manifest['context'];
  concerns: Concern[];
  /** What the user should know, and need not be asked about. */
  notices: string[];
}

export async function planHandoff(
  setting: Setting,
  carried: CarriedSettings,
  packing: { summary?: string; draft: boolean },
): Promise<Plan> {
  const { codex, server, source, request, journal } = setting;
  const config = await server.readConfig(carried.cwd);
  const instructions = await readDeveloperInstructions(source.path);
  const thread = await startThread(server, carryDeveloperInstructions(carried, instructions, config));
  const { provider, model, losses } = thread.settings;
  const { takesFullSizeImages, windowTokens } = await describeModel(codex, model, config);
  const wanted = request.density ?? (await densityFor(provider, model));
  const density = takesFullSizeImages ? wanted : 'text';
  const packs = new HandoffPacks(source, request, windowTokens, journal);
  const pack = await packs.build(density, packing);
  const context = { ...pack.manifest.context, window: windowTokens };
  assertRoomToWork(context);
  const notices = [
    density !== wanted && `${model} does not take images at full size, so the handoff uses the density "text".`,
    describeRestoration(source, pack.manifest),
    ...pack.manifest.warnings,
  ].flatMap((notice) => notice || []);
  const goal = await unfinishedGoal(server, source.session.meta.threadId);
  const concerns = await findConcerns(source, pack.manifest, losses);
  return { thread, goal, density, packs, pack, context, concerns, notices };
}
