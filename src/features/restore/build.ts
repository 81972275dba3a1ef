// What the builder's process does.
import { readCatalogue } from '../../agents/codex/app-server/abilities';
import { loadHistory } from '../../agents/shared/history/open';
import { locateCodex } from '../../agents/codex/locate';
import { takeCheckpoint } from '../../core/checkpoint/take';
import { buildPack } from '../../core/pack/build';
import { deletePack } from '../../core/pack/store';
import { describeError } from '../../support/errors';
import { attempt } from '../../support/hook-log';
import { boundStore } from '../storage/prune';
import * as sizes from './allowance';
import { buildToSend, readAbilities, readCircumstances } from './fit';
import { dropExpiredPages } from './kept-pages';
import { roundOf, type Round, type RoundEvent } from './phase';
import { advance, readStateWhenFree, type Thread } from './round';

const AUTOMATIC = {
  author: 'automatic',
  reason: 'Codex was about to compact the thread.',
  next: 'Verify, then carry on with the latest request.',
  handoff: false,
} as const;

type Result = Extract<RoundEvent, { type: 'built' }>['result'];

/** Saves a checkpoint and builds the pack of a thread's round. */
export async function buildRound(threadId: string): Promise<void> {
  const state = await readStateWhenFree(threadId);
  const round = state && roundOf(state.phase);
  if (state?.builder?.processId !== process.pid || round?.build.state !== 'building') return;
  const { countedTokens, sparePackId } = round.build;
  const result = await build(state, { ...round, countedTokens }).catch(async (error: unknown) => {
    await advance(state, { type: 'build-failed', round: round.time, error: describeError(error) });
    throw error;
  });
  await advance(state, { type: 'built', round: round.time, result });
  if (sparePackId && (result.state === 'none' || result.packId !== sparePackId)) await deletePack(sparePackId);
  await dropExpiredPages();
  // With no editor open, nothing else would clear out the packs of a long run.
  await boundStore();
}

async function build({ rollout }: Thread, round: Round & { countedTokens?: number }): Promise<Result> {
  // Awaited after the checkpoint, which must not wait for a Codex that is slow to list its models.
  const catalogue = locateCodex()
    .then(readCatalogue)
    .catch(() => undefined);
  const history = await loadHistory(rollout);
  if (round.countedTokens === undefined) await attempt('checkpoint', () => takeCheckpoint(history, AUTOMATIC));
  const { density, partBytes, configuredLimit } = await readAbilities(history.session, await catalogue);
  const circumstances = await readCircumstances(round, history.session, configuredLimit);
  const allowed = sizes.allowance(circumstances);
  if (round.sendsPack && 'asideReason' in allowed) {
    return { state: 'none', failure: { cause: 'no-room', detail: allowed.asideReason } };
  }
  const pack =
    round.sendsPack && 'tokens' in allowed
      ? await buildToSend(history, allowed.tokens, density, partBytes)
      : await buildPack(history, { density, draft: true, reader: 'same-thread' });
  const size = { density: pack.manifest.density, tokens: pack.manifest.tokens.total, pages: pack.pages.length };
  return {
    state: 'built',
    packId: pack.id,
    at: Date.now(),
    ...size,
    limitTokens: circumstances.limitTokens,
    partBytes,
  };
}
