import path from 'node:path';
import type { TextIndex } from '../support/text-index';
import type { Mod, Passage, Source } from './model';
import { type Catalog, readPassages } from './store';
import { contentWords, type Word } from './words';

const MOST_WORDS = 48;
const SHORTLIST_LENGTH = 40;
/** How much of the query a passage must account for to be an answer at all. */
const LEAST_COVERAGE = 0.35;
/** Rarity is judged as if the library had this many more passages, since a small one says little about it. */
const UNSEEN_PASSAGES = 200;
const SUBJECT_BOOST = 0.3;
const SENTENCE_BOOST = 0.5;

export interface Match {
  mod: Mod;
  source: Source;
  passage: Passage;
  score: number;
}

/** One passage of the index, before its text is loaded. */
interface Hit {
  mod: Mod;
  source: Source;
  offset: number;
  score: number;
  /** For each of the query's stems, how much of that word the passage has, from 0 to 1. */
  found: Map<string, number>;
}

/** The passages that bear on a query, best first. */
export async function rankPassages(catalog: Catalog, index: TextIndex, query: string, only?: string): Promise<Match[]> {
  const words = [...new Map(contentWords(query).map((word) => [word.stem, word])).values()].slice(0, MOST_WORDS);
  const { hits, weights } = findHits(catalog, index, words);
  const subjects = new Map<Source, Set<string>>();
  const total = sum([...weights.values()]);
  const shortlist = hits
    .filter(({ mod }) => only === undefined || mod.name === only)
    .flatMap((hit) => {
      const subject = subjects.get(hit.source) ?? subjectOf(hit.mod, hit.source);
      subjects.set(hit.source, subject);
      const covered = sum(
        [...weights].map(([stem, weight]) => weight * (subject.has(stem) ? 1 : (hit.found.get(stem) ?? 0))),
      );
      if (covered / total < LEAST_COVERAGE) return [];
      const named = words.some(({ stem }) => subject.has(stem));
      return { ...hit, score: hit.score * (named ? 1 + SUBJECT_BOOST : 1) };
    })
    .sort(byScore)
    .slice(0, SHORTLIST_LENGTH);
  const loaded = new Map<string, Passage[]>();
  const matches: Match[] = [];
  for (const { mod, source, offset, score } of shortlist) {
    const passages = loaded.get(source.contentId) ?? (await readPassages(catalog.root, source.contentId));
    loaded.set(source.contentId, passages);
    const passage = passages[offset];
    if (passage)
      matches.push({
        mod,
        source,
        passage,
        score: score * (1 + (SENTENCE_BOOST * bestSentence(passage, weights)) / total),
      });
  }
  return matches.sort(byScore);
}

function findHits(catalog: Catalog, index: TextIndex, words: Word[]) {
  const places = catalog.mods.flatMap((mod) =>
    mod.sources.flatMap((source) =>
      Array.from({ length: source.passageCount }, (_, offset) => ({ mod, source, offset })),
    ),
  );
  const hits = new Map<number, Hit>();
  const weights = new Map<string, number>();
  for (const { text, stem } of words) {
    const results = index.search(text);
    weights.set(stem, Math.log((places.length + UNSEEN_PASSAGES) / (results.length + 1)));
    for (const { position, score, coverage } of results) {
      const place = places[position];
      if (!place) continue;
      const hit = hits.get(position) ?? { ...place, score: 0, found: new Map<string, number>() };
      hit.score += score;
      hit.found.set(stem, coverage);
      hits.set(position, hit);
    }
  }
  return { hits: [...hits.values()], weights };
}

/** The words by which a query can name a source: its mod, its label and its file. */
function subjectOf(mod: Mod, source: Source): Set<string> {
  const names = [mod.name, ...mod.aliases, source.label, path.posix.parse(source.source).name];
  return new Set(contentWords(names.join(' ')).map(({ stem }) => stem));
}

/** The weight of the query's words in the one sentence that has most of them. */
function bestSentence(passage: Passage, weights: Map<string, number>): number {
  return passage.text.split(/\n\n|(?<=[.!?])\s/).reduce((best, sentence) => {
    const stems = new Set(contentWords(sentence).map(({ stem }) => stem));
    return Math.max(best, sum([...stems].map((stem) => weights.get(stem) ?? 0)));
  }, 0);
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function byScore(one: { score: number }, other: { score: number }): number {
  return other.score - one.score;
}
