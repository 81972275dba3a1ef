import { stemmer } from 'stemmer';

const LONGEST_TERM = 80;
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const UNSPACED_SCRIPT = /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー]+)/u;
const CAMEL_BOUNDARY = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;

/**
 * The terms by which text is indexed and searched: stemmed words, the parts of identifiers and, in scripts without
 * spaces, single characters and pairs. A term holds only letters and digits, so a query can never be syntax.
 */
export function searchTerms(text: string): string[] {
  const known = new Map<string, string[]>();
  return (text.normalize('NFKC').match(WORD) ?? []).flatMap((word) => {
    const terms = known.get(word) ?? termsOfWord(word);
    known.set(word, terms);
    return terms;
  });
}

function termsOfWord(word: string): string[] {
  if (/^[a-z\d]+$/.test(word)) return [normalize(word)];
  return word.split(UNSPACED_SCRIPT).flatMap((piece, index) => {
    if (index % 2 === 1) return charactersAndPairs(piece);
    const parts = piece.split(CAMEL_BOUNDARY);
    return (parts.length > 1 ? [piece, ...parts] : parts).filter(Boolean).map(normalize);
  });
}

function normalize(word: string): string {
  const lower = word.slice(0, LONGEST_TERM).toLowerCase();
  return /^[a-z]{4,}$/.test(lower) ? stemmer(lower) : lower;
}

function charactersAndPairs(run: string): string[] {
  const characters = Array.from(run);
  return [...characters, ...characters.slice(1).map((character, index) => `${characters[index] ?? ''}${character}`)];
}
