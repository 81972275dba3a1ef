// What the builder's process does.
import { loadHistory, openHistory } from '../../agents/shared/history/open';
import { takeCheckpoint } from '../../core/checkpoint/take';
import { buildPack } from '../../core/pack/build';
import { deletePack } from '../../core/pack/store';
import { describeError } from '../../support/errors';
import { attempt } from '../../support/hook-log';
import { followLastRestore, followSession, surveyCompactions } from '../follow-up/follow';
import { boundStore } from '../storage/prune';
import * as sizes from './allowance';
import { buildToSend, readAbilities, readCircumstances, readWish } from './fit';
import { dropExpiredPages } from './kept-pages';
import { roundOf, type Round, type RoundEvent } from './phase';
import { advance, readStateWhenFree, type Thread } from './round';

const AUTOMATIC = {
  author: 'automatic',
  reason: 'The agent was about to compact the thread.',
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
  // Before the store is bounded, which may delete the packs that are followed up.
  const session = await attempt('follow-up', () => openHistory(state.rollout).session());
  if (session) await attempt('follow-up', () => followSession(session));
  // With no editor open, nothing else would clear out the packs of a long run.
  await boundStore();
  if (session) await attempt('survey', () => surveyCompactions(session.meta.agent));
}

async function build({ rollout }: Thread, round: Round & { countedTokens?: number }): Promise<Result> {
  const history = await loadHistory(rollout);
  // Side by side, since the checkpoint must not wait for an agent that is slow to answer.
  const [abilities] = await Promise.all([
    readAbilities(history.session),
    round.countedTokens === undefined && attempt('checkpoint', () => takeCheckpoint(history, AUTOMATIC)),
    attempt('follow-up', () => followLastRestore(history.session)),
  ]);
  const { density, partBytes, partImages, configuredLimit } = abilities;
  const circumstances = await readCircumstances(round, history.session, configuredLimit);
  const wish = await readWish(history.session);
  const allowed = sizes.allowance({ ...circumstances, wantedTokens: wish.tokens });
  if (round.sendsPack && 'asideReason' in allowed) {
    return { state: 'none', failure: { cause: 'no-room', detail: allowed.asideReason } };
  }
  const pack =
    round.sendsPack && 'tokens' in allowed
      ? await buildToSend(history, { ...wish, ...allowed }, abilities)
      : await buildPack(history, { density, draft: true, reader: 'same-thread' });
  const { provider, model } = history.session.settings;
  const size = { density: pack.manifest.density, tokens: pack.manifest.tokens.total, pages: pack.pages.length };
  return {
    state: 'built',
    packId: pack.id,
    at: Date.now(),
    ...size,
    ...(wish.reduced.length > 0 && { reduced: wish.reduced }),
    limitTokens: circumstances.limitTokens,
    partBytes,
    partImages,
    provider,
    model,
  };
}
