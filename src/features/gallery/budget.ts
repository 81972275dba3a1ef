import { budgetTokens, parseBudget, PRESETS, USUAL_WINDOW_TOKENS, type Budget } from '../../core/pack/budget';
import { openPack } from '../../core/pack/store';
import { percentLeft } from '../../agents/codex/rollouts/status';
import { UsageError } from '../../support/errors';
import { formatNumber } from '../../support/text';
import type { BudgetView } from './views';

/** The most that each budget would cost for a pack's session. */
export async function describeBudget({ packId, setting }: { packId: string; setting: Budget }): Promise<BudgetView> {
  const { context, tokens } = (await openPack(packId)).manifest;
  const instructions = context.after - tokens.total;
  const sizes = [...new Set([...(Object.keys(PRESETS) as Budget[]), setting])].map((budget) => {
    const most = budgetTokens(budget, context.window);
    return {
      budget,
      tokens: most,
      percentLeft: percentLeft(most + instructions, context.window ?? USUAL_WINDOW_TOKENS),
    };
  });
  return { setting, sizes };
}

/** Reads a budget that was typed, and refuses one that the session's context could not hold. */
export async function checkBudget({ packId, text }: { packId: string; text: string }): Promise<Budget> {
  const budget = parseBudget(text);
  const { context, tokens } = (await openPack(packId)).manifest;
  const window = context.window ?? USUAL_WINDOW_TOKENS;
  const room = window - (context.after - tokens.total);
  if (typeof budget !== 'number' || budget < room) return budget;
  throw new UsageError(
    `${formatNumber(budget)} tokens do not fit this session's window of ${formatNumber(window)}.`,
    `Give fewer than ${formatNumber(room)}, which is what Codex's instructions leave.`,
  );
}
