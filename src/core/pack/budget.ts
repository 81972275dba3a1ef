import { UsageError } from '../../support/errors';
import { formatNumber } from '../../support/text';

/** Shares of the session's window. */
export const PRESETS = { lean: 0.08, balanced: 0.2, full: 0.4 } as const;

export type Budget = keyof typeof PRESETS | number;

/**
 * `lean` and `balanced` are ceilings: every token is paid for again with each request, so they hold only text of at
 * least this promise. Any other budget is filled.
 */
export function leastPromise(budget: Budget): number {
  return budget === 'lean' ? 0.42 : budget === 'balanced' ? 0.17 : 0;
}

export const DEFAULT_BUDGET = 'balanced';
/** Below this, not even the headings of the state and the latest request fit. */
const SMALLEST_BUDGET = 1000;

/** Reads a preset's name or a number of tokens, as a person would write it: `lean`, `40000`, `40,000` or `40k`. */
export function parseBudget(value: string | number): Budget {
  const text = String(value).trim().toLowerCase();
  if (Object.hasOwn(PRESETS, text)) return text as keyof typeof PRESETS;
  const [, digits, thousands] = /^(\d{1,9}|\d{1,3}(?:[,_]\d{3}){1,2})(k?)$/.exec(text) ?? [];
  const tokens = Number(digits?.replace(/\D/g, '')) * (thousands ? 1000 : 1);
  if (tokens >= SMALLEST_BUDGET) return tokens;
  throw new UsageError(
    `"${String(value)}" is not a budget.`,
    `Give ${Object.keys(PRESETS).join(', ')} or a whole number of tokens, at least ${formatNumber(SMALLEST_BUDGET)}.`,
  );
}

export function budgetTokens(budget: Budget, windowTokens: number): number {
  if (typeof budget === 'number') return budget;
  return Math.max(SMALLEST_BUDGET, Math.floor(PRESETS[budget] * windowTokens));
}
