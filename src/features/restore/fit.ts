// Fits a restore's pack to the model, its endpoint and the room in the context.
import { sessionProfile } from '../../agents/list';
import { compactedAtLimit, readThreadLimits } from '../../agents/shared/limits/thread-limits';
import type { Session } from '../../core/history/model';
import { budgetTokens, DEFAULT_BUDGET } from '../../core/pack/budget';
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

export interface Compaction {
  /** When it began. */
  time: string;
  automatic: boolean;
  /** The context after it, once the agent has counted that. */
  countedTokens?: number;
}

/** What this model, under the user's configuration, can be sent. */
export async function readAbilities(session: Session) {
  const { provider = 'openai', model = '' } = session.settings;
  const limits = await readThreadLimits(session, { asks: true, asksAboutModel: true });
  const density: Density = limits.takesPages ? await densityFor(provider, model) : 'text';
  const partSize = { partBytes: partBytesFor(limits.toolResultTokens), partImages: limits.toolResultImages };
  const carriesImages = density !== 'text' && !limits.keepsUserImages;
  return { density, ...partSize, carriesImages, advice: limits.advice, configuredLimit: limits.compactionTokens };
}

export async function readCircumstances(
  round: Compaction,
  session: Session,
  configuredLimit: number,
): Promise<sizes.Circumstances> {
  const size = await readRestoreSize();
  const isWritten = Date.parse(session.events.findLast(sizes.isCompaction)?.time ?? '') >= Date.parse(round.time);
  const before = sizes.beforeCompaction(session, isWritten);
  const wasFull = round.automatic && (await compactedAtLimit(session, isWritten));
  const observedLimit = wasFull ? sizes.estimateTokensAtCompaction(before) : Infinity;
  return {
    wantedTokens: budgetTokens(
      size === 'off' ? DEFAULT_BUDGET : size,
      session.windowTokens ?? sessionProfile(session).usualWindowTokens,
    ),
    limitTokens: Math.min(configuredLimit, observedLimit),
    usedTokens: round.countedTokens ?? sizes.estimateTokensAfter({ ...session, ...before }),
    closeInARow: wasFull ? sizes.countCloseCompactions(before.events) : 0,
  };
}

export async function buildToSend(
  history: History,
  tokens: number,
  abilities: Awaited<ReturnType<typeof readAbilities>>,
): Promise<Pack> {
  const { density, partBytes, carriesImages, advice } = abilities;
  const budget = density === 'text' ? Math.min(tokens, mostTextTokens(partBytes)) : tokens;
  const size = await readRestoreSize();
  const chosen = size === 'off' ? DEFAULT_BUDGET : size;
  const pack = await buildPack(history, {
    budget: chosen,
    ceiling: budget,
    density,
    reader: 'same-thread',
    carriesImages,
    extraSections: advice ? [{ id: 'advice', title: 'Working from this', origin: 'packedin', body: advice }] : [],
  });
  const share = await shareOfLimits(pack, abilities);
  if (share <= 1) return pack;
  await deletePack(pack.id);
  const smaller = Math.floor((Math.min(budget, pack.manifest.tokens.total) / share) * SHRINK_MARGIN);
  return buildToSend(history, smaller, abilities);
}
