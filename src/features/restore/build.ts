// What the builder's process does.
import { readCatalogue } from '../../codex/app-server/abilities';
import { loadHistory } from '../../codex/history/open';
import { locateCodex } from '../../codex/locate';
import { takeCheckpoint } from '../../core/checkpoint/take';
import { buildPack } from '../../core/pack/build';
import type { Pack } from '../../core/pack/manifest';
import { deletePack } from '../../core/pack/store';
import { describeError } from '../../support/errors';
import { attempt } from '../../support/hook-log';
import { boundStore } from '../storage/prune';
import * as sizes from './allowance';
import { buildToSend, readAbilities, readCircumstances } from './fit';
import { dropExpiredPages, keepPages } from './kept-pages';
import { changeRound, replaceRound, type Round } from './round';

const AUTOMATIC = {
  author: 'automatic',
  reason: 'Codex was about to compact the thread.',
  next: 'Verify, then carry on with the latest request.',
  handoff: false,
} as const;

type Result = Pick<Round, 'built' | 'asideReason'> & { pack?: Pack };

/** Saves a checkpoint and builds the pack of a thread's round. */
export async function buildRound(threadId: string): Promise<void> {
  // Through the lock, which the process that started this one holds until it has noted that.
  const round = await replaceRound(threadId, (current) => current);
  if (!round) return;
  try {
    const { pack, ...result } = await build(round);
    await changeRound(round, async (current) => {
      if (current.builder?.processId !== process.pid) return;
      if (pack) await keepPages(pack);
      Object.assign(current, result, { builder: undefined, sparePackId: undefined });
    });
    if (round.sparePackId && round.sparePackId !== pack?.id) await deletePack(round.sparePackId);
    await dropExpiredPages();
    // With no editor open, nothing else would clear out the packs of a long run.
    await boundStore();
  } catch (error) {
    await changeRound(round, (current) =>
      Object.assign(current, { builder: undefined, buildError: describeError(error) }),
    );
    throw error;
  }
}

async function build(round: Round): Promise<Result> {
  // Awaited after the checkpoint, which must not wait for a Codex that is slow to list its models.
  const catalogue = locateCodex()
    .then(readCatalogue)
    .catch(() => undefined);
  const history = await loadHistory(round.rollout);
  if (round.countedTokens === undefined) await attempt('checkpoint', () => takeCheckpoint(history, AUTOMATIC));
  const { density, partBytes, configuredLimit } = await readAbilities(history.session, await catalogue);
  const circumstances = await readCircumstances(round, history.session, configuredLimit);
  const allowed = sizes.allowance(circumstances);
  if (round.sendsPack && 'asideReason' in allowed) return allowed;
  const pack =
    round.sendsPack && 'tokens' in allowed
      ? await buildToSend(history, allowed.tokens, density, partBytes)
      : await buildPack(history, { density, draft: true, reader: 'same-thread' });
  return { pack, built: { packId: pack.id, at: Date.now(), limitTokens: circumstances.limitTokens, partBytes } };
}
