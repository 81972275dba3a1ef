import type { ModelProfile } from '../../core/pack/profile';

/** Claude Code turns a PNG of 512,000 bytes or more into a JPEG. */
const IMAGES = { patchSide: 28, tokensPerPatch: 1, mostBytes: 511_000 };
/** A model with a larger window can be held to this one, and the log does not say whether it was. */
const COMMON = {
  agent: 'claude',
  usualWindowTokens: 200_000,
  instructionTokens: 42_000,
  keepsUserMessages: false,
} as const;

/** The API shrinks an image of more than 1,568 patches or 1,568 px. */
const SMALL_PAGE = { ...IMAGES, width: 1568, height: 784 };
/** The largest square within 4,784 patches. */
const LARGE_PAGE = { ...IMAGES, width: 1932, height: 1932 };

/** Medians of what tools' results added to the next request in real sessions. docs/pages.md has the method. */
const TEXT_PRICES = { earlier: 1.15, later: 1.65 };

/** With 4.7 came both larger images and another tokenizer. */
const FIRST_LATER_VERSION = { major: 4, minor: 7 };
/** As in `claude-opus-4-6`, `claude-3-5-sonnet-20241022` and `us.anthropic.claude-sonnet-4-20250514-v1:0`. */
const VERSION = /claude-(?:[a-z]+-)?(\d{1,2})(?!\d)(?:[-.](\d{1,2})(?!\d))?/i;

/** A name that gives no version gets the page that every model sees whole, and the higher price. */
export function profileOf(model = ''): ModelProfile {
  const [, major, minor = 0] = VERSION.exec(model) ?? [];
  if (major === undefined) return { ...COMMON, pageFormat: SMALL_PAGE, textPrice: TEXT_PRICES.later };
  const isLater = (Number(major) - FIRST_LATER_VERSION.major || Number(minor) - FIRST_LATER_VERSION.minor) >= 0;
  return isLater
    ? { ...COMMON, pageFormat: LARGE_PAGE, textPrice: TEXT_PRICES.later }
    : { ...COMMON, pageFormat: SMALL_PAGE, textPrice: TEXT_PRICES.earlier };
}

export function isKnownModel(model: string): boolean {
  return VERSION.test(model);
}

export function percentLeft(usedTokens: number, windowTokens: number): number {
  return Math.max(0, Math.round(100 * (1 - usedTokens / windowTokens)));
}
