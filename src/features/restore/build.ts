// What the builder's process does.
import { abilitiesIn, readCatalogue, type Catalogue } from '../../codex/app-server/abilities';
import { loadHistory } from '../../codex/history/open';
import { locateCodex } from '../../codex/locate';
import { compactionTokens } from '../../codex/rollouts/status';
import { readConfiguredLimits } from '../../codex/setup/limits';
import { takeCheckpoint } from '../../core/checkpoint/take';
import type { Session } from '../../core/history/model';
import { budgetTokens, DEFAULT_BUDGET, USUAL_WINDOW_TOKENS } from '../../core/pack/budget';
import { buildPack } from '../../core/pack/build';
import type { History } from '../../core/pack/history';
import type { Pack } from '../../core/pack/manifest';
import { deletePack } from '../../core/pack/store';
import type { Density } from '../../core/pages/model';
import { describeError } from '../../support/errors';
import { attempt } from '../../support/hook-log';
import { densityFor } from '../handoff/densities';
import { boundStore } from '../storage/prune';
import * as sizes from './allowance';
import { isSince } from './compaction';
import { dropExpiredPages, keepPages } from './kept-pages';
import { mostTextTokens, partBytesFor, shareOfLimits } from './parts';
import { changeRound, replaceRound, type Round } from './round';
import { readRestoreSize } from './settings';

const AUTOMATIC = {
  author: 'automatic',
  reason: 'Codex was about to compact the thread.',
  next: 'Verify, then carry on with the latest request.',
  handoff: false,
} as const;

/** A pack that is too large to send is built again this much smaller than would just fit. */
const SHRINK_MARGIN = 0.85;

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

/** What this model, under the user's configuration, can be sent. */
async function readAbilities({ settings }: Session, catalogue: Catalogue | undefined) {
  const { provider = 'openai', model = '', cwd } = settings;
  const limits = await readConfiguredLimits(cwd);
  const abilities = catalogue && abilitiesIn(catalogue, model);
  // A provider that refuses an image would refuse every later request too, since the pages stay in the thread.
  const untried = abilities?.isCatalogued || provider === 'openai' ? undefined : 'text';
  const density: Density =
    abilities?.takesFullSizeImages === false ? 'text' : await densityFor(provider, model, untried);
  const partBytes = partBytesFor(Math.min(limits.toolOutputTokens, abilities?.toolOutputTokens ?? Infinity));
  return { density, partBytes, configuredLimit: limits.compactionTokens };
}

async function readCircumstances(
  round: Round,
  session: Session,
  configuredLimit: number,
): Promise<sizes.Circumstances> {
  const size = await readRestoreSize();
  const before = sizes.beforeCompaction(session, isSince(round, session.events.findLast(sizes.isCompaction)));
  const usualLimit = compactionTokens(session.windowTokens ?? USUAL_WINDOW_TOKENS);
  const observedLimit = round.automatic ? sizes.estimateTokensAtCompaction(before) : Infinity;
  return {
    wantedTokens: budgetTokens(size === 'off' ? DEFAULT_BUDGET : size, session.windowTokens),
    limitTokens: Math.min(usualLimit, configuredLimit, observedLimit),
    usedTokens: round.countedTokens ?? sizes.estimateTokensAfter(before),
    closeInARow: round.automatic ? sizes.countCloseCompactions(before.events) : 0,
  };
}

async function buildToSend(history: History, tokens: number, density: Density, partBytes: number): Promise<Pack> {
  const budget = density === 'text' ? Math.min(tokens, mostTextTokens(partBytes)) : tokens;
  // OpenAI's own compaction keeps the images in the user's messages. Any other provider's drops them.
  const carriesImages = density !== 'text' && (history.session.settings.provider ?? 'openai') !== 'openai';
  const pack = await buildPack(history, { budget, density, reader: 'same-thread', carriesImages });
  const share = await shareOfLimits(pack, partBytes);
  if (share <= 1) return pack;
  await deletePack(pack.id);
  const smaller = Math.floor((Math.min(budget, pack.manifest.tokens.total) / share) * SHRINK_MARGIN);
  return buildToSend(history, smaller, density, partBytes);
}
