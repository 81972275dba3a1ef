// Fits a restore's pack to the model, its endpoint and the room in the context.
import { sessionProfile } from '../../agents/list';
import { compactedAtLimit, readThreadLimits } from '../../agents/shared/limits/thread-limits';
import { readStatus } from '../../agents/shared/sessions/log';
import type { Session } from '../../core/history/model';
import { DEFAULT_BUDGET, type Budget } from '../../core/pack/budget';
import { buildPack } from '../../core/pack/build';
import type { History } from '../../core/pack/history';
import type { Pack } from '../../core/pack/manifest';
import { deletePack } from '../../core/pack/store';
import type { Density } from '../../core/pages/model';
import { attempt } from '../../support/hook-log';
import { getsMapOnly } from '../follow-up/steer';
import { densityFor } from '../handoff/densities';
import * as sizes from './allowance';
import type { Reduction } from './outcome';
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

interface Wish {
  budget: Budget;
  /** The most that it may take. */
  tokens: number;
  reduced: Reduction[];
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

/** What the user's setting asks for, less what the account's usage and this model's follow-ups advise against. */
export async function readWish(session: Session): Promise<Wish> {
  const size = await readRestoreSize();
  const windowTokens = session.windowTokens ?? sessionProfile(session).usualWindowTokens;
  const usage = await attempt('usage', () => readStatus(session.meta.path));
  const chosen = size === 'off' ? DEFAULT_BUDGET : size;
  const { budget, tokens, isReduced } = sizes.sizeForUsage(chosen, windowTokens, usage?.rateLimitPercent ?? null);
  const reduced: Reduction[] = isReduced ? ['usage-limit'] : [];
  if (await attempt('follow-up', () => getsMapOnly(session))) reduced.push('map');
  return { budget, tokens, reduced };
}

export async function readCircumstances(
  round: Compaction,
  session: Session,
  configuredLimit: number,
): Promise<Omit<sizes.Circumstances, 'wantedTokens'>> {
  const isWritten = Date.parse(session.events.findLast(sizes.isCompaction)?.time ?? '') >= Date.parse(round.time);
  const before = sizes.beforeCompaction(session, isWritten);
  const wasFull = round.automatic && (await compactedAtLimit(session, isWritten));
  const observedLimit = wasFull ? sizes.estimateTokensAtCompaction(before) : Infinity;
  return {
    limitTokens: Math.min(configuredLimit, observedLimit),
    usedTokens: round.countedTokens ?? sizes.estimateTokensAfter({ ...session, ...before }),
    closeInARow: wasFull ? sizes.countCloseCompactions(before.events) : 0,
  };
}

export async function buildToSend(
  history: History,
  wish: Wish,
  abilities: Awaited<ReturnType<typeof readAbilities>>,
): Promise<Pack> {
  const { density, partBytes, carriesImages, advice } = abilities;
  const budget = density === 'text' ? Math.min(wish.tokens, mostTextTokens(partBytes)) : wish.tokens;
  const pack = await buildPack(history, {
    budget: wish.budget,
    ceiling: budget,
    holdsFiles: !wish.reduced.includes('map'),
    density,
    reader: 'same-thread',
    carriesImages,
    extraSections: advice ? [{ id: 'advice', title: 'Working from this', origin: 'packedin', body: advice }] : [],
  });
  const share = await shareOfLimits(pack, abilities);
  if (share <= 1) return pack;
  await deletePack(pack.id);
  const smaller = Math.floor((Math.min(budget, pack.manifest.tokens.total) / share) * SHRINK_MARGIN);
  return buildToSend(history, { ...wish, tokens: smaller }, abilities);
}
