import { relocateLog } from '../../agents/shared/sessions/log';
import { textLocator } from '../../core/pages/locate';
import { ending, opening } from '../../support/text';
import type { HistorySource } from '../transcript/source';
import { literalPattern } from './literal-pattern';
import type { Hit, SearchView } from './views';
import { openWholePack, type OpenPack } from './open-pack';

const MOST_HITS = 500;
const EXCERPT = { before: 12, after: 80 };

/** Finds the query as it was typed, on the pages and then in the briefing. */
export async function searchPack({ packId, query }: { packId: string; query: string }): Promise<SearchView | null> {
  if (!query.trim()) return null;
  const open = await openWholePack(packId);
  const found = [hitsOnPages(open, literalPattern(query)), hitsInBriefing(open, literalPattern(query))].map(firstHits);
  return {
    query,
    hits: found.flatMap((hits) => hits.slice(0, MOST_HITS)),
    cut: found.some((hits) => hits.length > MOST_HITS),
  };
}

/** The session as it is now, which goes on past its pack. The pack's archive stands in once the log is gone. */
export async function findWholeHistory({ packId, sessionPath }: HistorySource): Promise<HistorySource> {
  const path = sessionPath && (await relocateLog(sessionPath));
  return path ? { sessionPath: path } : { packId };
}

/** One more than are listed, which shows that there are more. */
function firstHits(all: Iterable<Hit>): Hit[] {
  const hits: Hit[] = [];
  for (const hit of all) if (hits.push(hit) > MOST_HITS) break;
  return hits;
}

function* hitsOnPages({ pack, pages }: OpenPack, pattern: RegExp): Generator<Hit> {
  const { density } = pack.manifest;
  if (density === 'text') return;
  for (const [index, page] of pages.entries()) {
    const locate = textLocator(page, density);
    for (const match of matches(page.text, pattern)) {
      yield { ...match, tab: 'pages', page: index + 1, boxes: locate(match.start, match.end) };
    }
  }
}

function* hitsInBriefing({ contents }: OpenPack, pattern: RegExp): Generator<Hit> {
  for (const [section, { body }] of contents.sections.entries()) {
    for (const match of matches(body, pattern)) yield { ...match, tab: 'briefing', section };
  }
}

function* matches(text: string, pattern: RegExp): Generator<Pick<Hit, 'start' | 'end' | 'excerpt'>> {
  for (const { 0: found, index: start } of text.matchAll(pattern)) {
    const end = start + found.length;
    yield { start, end, excerpt: excerptOf(text, start, end) };
  }
}

function excerptOf(text: string, start: number, end: number): Hit['excerpt'] {
  const before = text.slice(text.slice(0, start).lastIndexOf('\n') + 1, start).trimStart();
  const [after = ''] = opening(text.slice(end), EXCERPT.after).split('\n');
  return [
    before.length > EXCERPT.before ? `…${ending(before, EXCERPT.before)}` : before,
    text.slice(start, end),
    after,
  ];
}
