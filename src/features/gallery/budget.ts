import { budgetTokens, leastPromise, parseBudget, PRESETS, type Budget } from '../../core/pack/budget';
import { openPack } from '../../core/pack/store';
import { agentOf } from '../../agents/list';
import { UsageError } from '../../support/errors';
import { formatNumber } from '../../support/text';
import { readRestoreSize, writeRestoreSize } from '../restore/settings';
import type { BudgetView } from './views';

/** The most that each budget would cost for a pack's session. */
export async function describeBudget({ packId, setting }: { packId: string; setting: Budget }): Promise<BudgetView> {
  const { context, tokens, agent, drawnFor = agent } = (await openPack(packId)).manifest;
  const reader = agentOf({ agent: drawnFor });
  const instructions = context.after - tokens.total;
  const sizes = [...new Set([...(Object.keys(PRESETS) as Budget[]), setting])].map((budget) => {
    const most = budgetTokens(budget, context.window ?? reader.profileOf().usualWindowTokens);
    return {
      budget,
      tokens: most,
      isCeiling: leastPromise(budget) > 0,
      percentLeft: context.window === null ? null : reader.percentLeft(most + instructions, context.window),
    };
  });
  return { setting, restoreSize: await readRestoreSize(), sizes };
}

/** A person thinks of one size. But restores that are off stay off, and they cannot be given a number. */
export async function sizeRestoresAlike(budget: Budget): Promise<void> {
  if (typeof budget === 'string' && (await readRestoreSize()) !== 'off') await writeRestoreSize(budget);
}

/** Reads a budget that was typed, and refuses one that the session's context could not hold. */
export async function checkBudget({ packId, text }: { packId: string; text: string }): Promise<Budget> {
  const budget = parseBudget(text);
  const { context, tokens } = (await openPack(packId)).manifest;
  const { window } = context;
  if (window === null) return budget;
  const room = window - (context.after - tokens.total);
  if (typeof budget !== 'number' || budget < room) return budget;
  throw new UsageError(
    `${formatNumber(budget)} tokens do not fit this session's window of ${formatNumber(window)}.`,
    `Give fewer than ${formatNumber(room)}, which is what the agent's instructions leave.`,
  );
}
