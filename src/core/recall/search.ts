import type { Address, SessionEvent, Source } from '../history/events';
import { searchTerms } from '../../support/search-terms';
import { ending, opening } from '../../support/text';
import { answersAboutChecks, type RunAnswer } from './check-questions';
import { presentText } from './present-text';
import type { LaterSteps } from './later-steps';
import { DEFINITION, failedPatches, standingOf } from './standing';
import type { Archive, RankedPassage } from './archive';

const CHARACTERS_BEFORE = 80;
const CHARACTERS_AFTER = 160;
const LONGEST_QUERY = 1000;
const MOST_MATCHES_IN_AN_EVENT = 200;
const RIVAL_SHARE = 0.5;
/** A question is mostly answered by what was said. A summary or a thought only repeats that, and less exactly. */
const WEIGHTS: Partial<Record<SessionEvent['kind'], number>> = {
  user: 1.5,
  assistant: 1.5,
  compaction: 0.5,
  reasoning: 0.5,
};
const WORD_CHARACTER = /[\p{L}\p{N}_]/u;
/** Rare in logs and code, so that BM25 would take them for the point of a question. */
const QUESTION_WORDS =
  /(?<!\S)(?:a|about|an|and|are|can|could|did|do|does|for|get|got|had|has|have|how|i|in|is|it|of|on|that|the|to|was|we|were|what|when|where|which|who|why|with|you)(?!\S)/gi;

export interface Hit {
  address: Address;
  kind: SessionEvent['kind'];
  /** An excerpt, to the letter. */
  text: string;
  /** Where the excerpt starts in the event's text, and how long all of that text is. */
  offset: number;
  length: number;
  /** Where the match starts in the excerpt. */
  matchAt: number;
  /** The query itself is in the excerpt, and not only some of its words. */
  exact: boolean;
  source: Source;
  /** On a first hit that is a definition which was edited since: its text as it now is, under a heading. */
  present?: string;
  /** The later step that replaced what it says. */
  replaced?: string;
  /** On the answer to a question about the tests or the build: which run this is, and how it ended. */
  run?: string;
}

interface Match {
  event: SessionEvent;
  start: number;
  end: number;
  /** Higher for a whole word, then for the same case, and then for a definition. Lowest for text that is no more. */
  quality: number;
}

/**
 * The best hits: events that hold the query itself, and then those with its words. Of two equals, one that still holds
 * comes first, and then the later.
 */
export function searchArchive(archive: Archive, query: string, limit: number): Hit[] {
  const wanted = opening(query.trim(), LONGEST_QUERY);
  if (!wanted) return [];
  const echoes = earlierRecalls(archive.events);
  const words = wanted.replace(QUESTION_WORDS, '').trim() || wanted;
  const ranked = archive.rank(words).filter(({ event }) => !echoes.has(event));
  const failed = failedPatches(archive.events);
  const pattern = literalPattern(wanted);
  const later = archive.laterSteps();
  const matches = archive.events
    .flatMap((event) => (echoes.has(event) ? [] : (bestMatch(event, pattern, wanted, failed.has(event)) ?? [])))
    .map((match) => ({ ...match, isReplaced: later.replacementOf(match.event, match.start) !== undefined }))
    .reverse()
    .sort((one, other) => other.quality - one.quality || Number(one.isReplaced) - Number(other.isReplaced));
  const matched = new Set(matches.map(({ event }) => event));
  // Beside a real match, a passage with only part of a path or a phrase is noise.
  const related = ranked.filter(({ event, complete }) => !matched.has(event) && (complete || matches.length === 0));
  const runs = answersAboutChecks(words, archive.events, later);
  const hits = distinctHits(candidates({ runs, matches, related }, words, later), limit);
  const [hit, best] = [hits[0], matches[0]];
  if (best && hit?.address === best.event.address && standingOf(best.event, best.start, best.end) === DEFINITION)
    hit.present = presentText(archive.events, archive.cwd, best.event, best.start);
  return hits;
}

/** Passages that answer about as well as the best are about one subject, and there the later word counts. */
function partRivals(passages: RankedPassage[]): [RankedPassage[], RankedPassage[]] {
  const ranked = passages
    .map((passage) => ({ ...passage, score: passage.score * (WEIGHTS[passage.event.kind] ?? 1) }))
    .sort((one, other) => other.score - one.score);
  const [best] = ranked;
  const isRival = ({ score, coverage }: RankedPassage) =>
    best !== undefined && coverage >= best.coverage && score >= best.score * RIVAL_SHARE;
  const rivals = ranked.filter(isRival).sort((one, other) => other.position - one.position);
  return [rivals, ranked.filter((passage) => !isRival(passage))];
}

function* candidates(
  { runs, matches, related }: { runs: RunAnswer[]; matches: Match[]; related: RankedPassage[] },
  query: string,
  later: LaterSteps,
): Generator<Hit> {
  const marked = (event: SessionEvent, start: number, end: number, exact: boolean): Hit => {
    const replaced = later.replacementOf(event, start);
    return { ...excerpt(event, start, end, exact), ...(replaced && { replaced }) };
  };
  for (const { event, start, run } of runs) yield { ...excerpt(event, start, start, false), run };
  for (const { event, start, end } of matches) yield marked(event, start, end, true);
  const terms = new Set(searchTerms(query));
  for (const passages of partRivals(related)) {
    const outdated: Hit[] = [];
    for (const { event, offset, text } of passages) {
      const start = offset + densestPlace(text, terms);
      const hit = marked(event, start, start, false);
      if (hit.replaced) outdated.push(hit);
      else yield hit;
    }
    yield* outdated;
  }
}

/** A file that was read five times would otherwise fill the list. */
function distinctHits(ordered: Iterable<Hit>, limit: number): Hit[] {
  const hits: Hit[] = [];
  for (const hit of ordered) {
    if (!hits.some(({ address, text }) => address === hit.address || text === hit.text)) hits.push(hit);
    if (hits.length >= limit) break;
  }
  return hits;
}

/** The agent's own searches and their results are in its history too, and would be the first hits for themselves. */
function earlierRecalls(events: SessionEvent[]): Set<SessionEvent> {
  const callIds = new Set<string>();
  return new Set(
    events.filter((event) => {
      if (event.kind === 'output') return callIds.has(event.callId);
      if (event.kind !== 'call' || event.actions.length === 0) return false;
      const onlyRecalls = event.actions.every((action) => action.type === 'tool' && action.own === 'recall');
      if (onlyRecalls) callIds.add(event.callId);
      return onlyRecalls;
    }),
  );
}

/** Matches the query as plain text, whatever the case, the kind of white space and the direction of slashes. */
function literalPattern(query: string): RegExp {
  const source = query.replace(/(\s+)|([\\/]+)|[.*+?^${}()|[\]]/g, (text, space?: string, slashes?: string) => {
    if (space) return '\\s+';
    return slashes ? `[\\\\/]{${text.length},${text.length * 4}}` : `\\${text}`;
  });
  return new RegExp(source, 'gi');
}

function bestMatch(event: SessionEvent, pattern: RegExp, query: string, hasFailed: boolean): Match | undefined {
  let best: Match | undefined;
  let seen = 0;
  for (const { 0: found, index: start } of event.text.matchAll(pattern)) {
    const end = start + found.length;
    const whole = !WORD_CHARACTER.test(event.text.charAt(start - 1) + event.text.charAt(end));
    const standing = hasFailed ? 0 : standingOf(event, start, end);
    const quality = (whole ? 6 : 0) + (found === query ? 3 : 0) + standing;
    if (!best || quality > best.quality) best = { event, start, end, quality };
    if ((whole && found === query && standing === DEFINITION) || ++seen === MOST_MATCHES_IN_AN_EVENT) break;
  }
  return best;
}

/** Where the stretch of one line with most of the query's terms starts. */
function densestPlace(text: string, terms: Set<string>): number {
  let best = { index: 0, count: 0 };
  for (const { 0: stretch, index } of text.matchAll(/\S.{0,140}(?!\S)|\S{1,140}/gu)) {
    const count = new Set(searchTerms(stretch).filter((term) => terms.has(term))).size;
    if (count > best.count) best = { index, count };
  }
  return best.index;
}

/** A hash or a path at the edge is given whole, since half of one could be taken for all of it. */
function excerpt(event: SessionEvent, start: number, end: number, exact: boolean): Hit {
  const { address, kind, text, source } = event;
  const before = ending(text.slice(0, start), CHARACTERS_BEFORE);
  const after = opening(text.slice(end), CHARACTERS_AFTER);
  const headRoom = ending(text.slice(0, start - before.length), CHARACTERS_BEFORE);
  const head = /[!-~]*$/.exec(headRoom)?.[0] ?? '';
  const tail = /^[!-~]{0,80}/.exec(text.slice(end + after.length))?.[0] ?? '';
  const offset = start - before.length - head.length;
  const shown = text.slice(offset, end + after.length + tail.length);
  return { address, kind, text: shown, offset, length: text.length, matchAt: start - offset, exact, source };
}
