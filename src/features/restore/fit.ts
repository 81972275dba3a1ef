// Fits a restore's pack to the model, its endpoint and the room in the context.
import { abilitiesIn, type Catalogue } from '../../codex/app-server/abilities';
import { compactionTokens } from '../../codex/rollouts/status';
import { readConfiguredLimits } from '../../codex/setup/limits';
import type { Session } from '../../core/history/model';
import { budgetTokens, DEFAULT_BUDGET, USUAL_WINDOW_TOKENS } from '../../core/pack/budget';
import { buildPack } from '../../core/pack/build';
import type { History } from '../../core/pack/history';
import type { Pack } from '../../core/pack/manifest';
import { deletePack } from '../../core/pack/store';
import type { Density } from '../../core/pages/model';
import { densityFor } from '../handoff/densities';
import * as sizes from './allowance';
import { mostTextTokens, partBytesFor, shareOfLimits } from './parts';
import { readRestoreSize } from './settings';

/** A pack that is too large to send is built again this much smaller than would just fit. */
const SHRINK_MARGIN = 0.85;

/** The compaction that a pack is for. */
export interface Compaction {
  /** When it began. */
  time: string;
  automatic: boolean;
  countedTokens?: number;
}

/** What this model, under the user's configuration, can be sent. */
export async function readAbilities({ settings }: Session, catalogue: Catalogue | undefined) {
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

export async function readCircumstances(
  round: Compaction,
  session: Session,
  configuredLimit: number,
): Promise<sizes.Circumstances> {
  const size = await readRestoreSize();
  const before = sizes.beforeCompaction(
    session,
    Date.parse(session.events.findLast(sizes.isCompaction)?.time ?? '') >= Date.parse(round.time),
  );
  const usualLimit = compactionTokens(session.windowTokens ?? USUAL_WINDOW_TOKENS);
  const observedLimit = round.automatic ? sizes.estimateTokensAtCompaction(before) : Infinity;
  return {
    wantedTokens: budgetTokens(size === 'off' ? DEFAULT_BUDGET : size, session.windowTokens),
    limitTokens: Math.min(usualLimit, configuredLimit, observedLimit),
    usedTokens: round.countedTokens ?? sizes.estimateTokensAfter(before),
    closeInARow: round.automatic ? sizes.countCloseCompactions(before.events) : 0,
  };
}

export async function buildToSend(
  history: History,
  tokens: number,
  density: Density,
  partBytes: number,
): Promise<Pack> {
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
