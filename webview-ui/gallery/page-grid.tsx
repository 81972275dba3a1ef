import type { GalleryModel, Hit, PackView, PageHit, PageView, SearchView } from '../../src/features/gallery/views';
import { counted } from '../../src/support/text';
import { useSettledEffect } from './hooks';
import { host } from './host';
import { Boxes, Notice } from './parts';

const LISTED_HITS = 5;
const WIDEST_SHAPE = 2;

interface Props {
  model: Partial<GalleryModel>;
  pack: PackView;
  query: string;
  onQuery: (query: string) => void;
}

export function PageGrid({ model, pack, query, onQuery }: Props) {
  useSettledEffect(() => host.send({ type: 'search', query }), [query, pack.id]);
  const search = query.trim() && model.search?.query ? model.search : undefined;
  const hasHits = (page: PageView) => !search || hitsOn(page, search).length > 0;
  // The hits on show may be those of an earlier query, so the viewer is left to find the first.
  const openFirstHit = () => host.send({ type: 'open', to: { tab: 'pages', query } });
  const mayHaveHits = search?.query === query ? search.hits.length > 0 : query.trim() !== '';
  return (
    <>
      <input
        class="field"
        aria-label="Search this pack"
        placeholder="Search this pack"
        maxLength={500}
        value={query}
        onInput={(event) => onQuery(event.currentTarget.value)}
        onKeyDown={({ key }) => {
          if (key === 'Escape') onQuery('');
          if (key === 'Enter' && mayHaveHits) openFirstHit();
        }}
      />
      {search && <Hits search={search} typed={query} />}
      {pack.pages.length === 0 && (
        <p class="muted">This pack has no pages. All that it holds is text, in the briefing.</p>
      )}
      <ul class="thumbnails" style={{ '--page-shape': shapeOf(pack.pages) }}>
        {pack.pages.filter(hasHits).map((page) => (
          <Thumbnail key={page.number} page={page} source={model.thumbnails?.[page.number - 1]} search={search} />
        ))}
      </ul>
    </>
  );
}

/** Width over height. Pages differ by model, and the last of a pack may be only a few rows high. */
function shapeOf(pages: PageView[]): number {
  return Math.min(WIDEST_SHAPE, ...pages.map(({ width, height }) => width / height));
}

function hitsOn({ number }: PageView, search: SearchView | undefined): PageHit[] {
  return search?.hits.filter((hit): hit is PageHit => hit.tab === 'pages' && hit.page === number) ?? [];
}

function openHit({ query, hits }: SearchView, hit: Hit): void {
  const page = hit.tab === 'pages' ? hit.page : undefined;
  host.send({ type: 'open', to: { tab: hit.tab, page, query, hit: hits.indexOf(hit) } });
}

function Hits({ search, typed }: { search: SearchView; typed: string }) {
  const { hits } = search;
  const inBriefing = hits.filter(({ tab }) => tab === 'briefing');
  const [firstInBriefing] = inBriefing;
  const onPages = hits.length - inBriefing.length;
  return (
    <div class="hits">
      <p class="muted" role="status">
        {search.cut && 'At least '}
        {onPages > 0 ? counted(onPages, 'hit') : 'No hits'} on the pages
        {firstInBriefing && [
          ', ',
          <button class="link" onClick={() => openHit(search, firstInBriefing)}>
            {inBriefing.length} in the briefing
          </button>,
        ]}
      </p>
      {hits.slice(0, LISTED_HITS).map((hit) => (
        <button class="list-row" onClick={() => openHit(search, hit)}>
          <span class="clipped">
            {hit.excerpt[0]}
            <mark>{hit.excerpt[1]}</mark>
            {hit.excerpt[2]}
          </span>
          <span class="muted">{hit.tab === 'pages' ? `p. ${hit.page}` : 'briefing'}</span>
        </button>
      ))}
      <button class="link" onClick={() => host.send({ type: 'searchHistory', query: typed })}>
        Search the whole history
      </button>
    </div>
  );
}

function Thumbnail({ page, source, search }: { page: PageView; source?: string | null; search?: SearchView }) {
  const { number, width, height, caption, subjects } = page;
  const hits = hitsOn(page, search);
  const open = () => {
    if (search && hits[0]) openHit(search, hits[0]);
    else host.send({ type: 'open', to: { tab: 'pages', page: number } });
  };
  const name = `Page ${number}: ${subjects}`;
  return (
    <li>
      <button class="thumbnail" aria-label={name} title={name} onClick={open}>
        <span class="paper">
          {source && <img src={source} alt="" />}
          {source === null && <Notice icon="error">Damaged</Notice>}
          <svg class="overlay" viewBox={`0 0 ${width} ${height}`} preserveAspectRatio="xMinYMin" aria-hidden>
            <Boxes boxes={hits.flatMap((hit) => hit.boxes)} kind="hit" />
          </svg>
          {search && <span class="badge">{hits.length}</span>}
        </span>
        <span class="caption">
          <b>{number}</b> <span class="muted">{caption}</span>
        </span>
      </button>
    </li>
  );
}
