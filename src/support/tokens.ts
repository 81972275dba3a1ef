type Tokenizer = typeof import('gpt-tokenizer/encoding/o200k_base');

/** Byte-pair encoding is quadratic in the length of one word, so an unbroken run is counted in pieces. */
const LONG_RUN = /(\S{400}|\s{400})/;
const SPECIAL_TOKENS_AS_TEXT = { disallowedSpecial: new Set<string>() };

/** Our estimate of any text: its tokens in o200k_base. The first call loads the tables, which takes about 0.2 s. */
export function countTokens(text: string): number {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Loaded on first use, and callers are synchronous.
  const tokenizer = require('gpt-tokenizer/encoding/o200k_base') as Tokenizer;
  return text.split(LONG_RUN).reduce((total, piece) => total + tokenizer.countTokens(piece, SPECIAL_TOKENS_AS_TEXT), 0);
}

/** For a model that bills `textPrice` tokens for each of ours. */
export function billedTokens(text: string, textPrice: number): number {
  return Math.ceil(countTokens(text) * textPrice);
}
