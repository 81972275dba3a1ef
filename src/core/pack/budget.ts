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
  return budget === 'lean' ? 0.3 : budget === 'balanced' ? 0.12 : 0;
}

export const DEFAULT_BUDGET = 'balanced';
/** The window of most of Codex's models, for a session that records none. */
export const USUAL_WINDOW_TOKENS = 258_400;
/** Below this, not even the headings of the state and the latest request fit. */
const SMALLEST_BUDGET = 1000;
/** The median first request of a real thread: Codex's instructions, tools and AGENTS.md. */
const USUAL_INSTRUCTION_TOKENS = 16_800;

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

export function budgetTokens(budget: Budget, windowTokens: number | null | undefined): number {
  if (typeof budget === 'number') return budget;
  return Math.max(SMALLEST_BUDGET, Math.floor(PRESETS[budget] * (windowTokens ?? USUAL_WINDOW_TOKENS)));
}

/** An estimate of the new thread's context: the pack, and the instructions that every thread pays for again. */
export function estimateContextAfter(packTokens: number, instructionTokens = USUAL_INSTRUCTION_TOKENS): number {
  return packTokens + instructionTokens;
}
