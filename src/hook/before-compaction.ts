import { takeCheckpoint } from '../checkpoint/take';
import { densityFor } from '../handoff/densities';
import { buildPack } from '../pack/build';
import { loadHistory } from '../pack/history';
import { deletePack } from '../pack/store';
import { dropKeptPages, keepPages } from '../recall/kept-pages';
import { expectCompaction } from './delivery';
import type { HookInput } from './input';
import { attempt } from './log';

const AUTOMATIC = {
  author: 'automatic',
  reason: 'Codex was about to compact the thread.',
  next: 'Verify, then carry on with the latest request.',
  handoff: false,
} as const;

/** Saves a checkpoint and a pack. The quick steps come first, in case time runs out. */
export async function saveWorkingSet(threadId: string, { transcriptPath }: HookInput): Promise<void> {
  const earlierPackId = await attempt('old pages', () => dropKeptPages(threadId));
  await expectCompaction(threadId);
  const history = await loadHistory(transcriptPath);
  await attempt('checkpoint', () => takeCheckpoint(history, AUTOMATIC));
  const { provider = 'openai', model = '' } = history.session.settings;
  const pack = await buildPack({
    sessionPath: transcriptPath,
    density: await densityFor(provider, model),
    draft: true,
  });
  await keepPages(pack);
  // With no editor open, nothing else would clear out the drafts of a long run.
  if (earlierPackId && earlierPackId !== pack.id) await deletePack(earlierPackId);
}
