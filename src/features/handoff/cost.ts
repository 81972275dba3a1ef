interface Sizes {
  usedTokens: number;
  contextAfter: number;
  summary: boolean;
  /** The new thread is sent once for the check, and once more where it needs a turn to be in its agent's picker. */
  hasFirstTurn?: boolean;
}

/** An estimate of the input tokens that a handoff spends if its first attempt passes. Some of them will be cached. */
export function estimateHandoffTokens({ usedTokens, contextAfter, summary, hasFirstTurn = true }: Sizes): number {
  return (summary ? usedTokens : 0) + (hasFirstTurn ? 2 : 1) * contextAfter;
}
