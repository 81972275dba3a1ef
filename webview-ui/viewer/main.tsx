import { render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { TABS, type ViewerModel } from '../../src/features/gallery/views';
import '../gallery/base.css';
import { useModel } from '../gallery/hooks';
import { NoPack, Notice } from '../gallery/parts';
import { BriefingTab } from './briefing-tab';
import { host, type Move, type Place } from './host';
import { focusContent, keepFocus } from './keep-focus';
import { PagesTab } from './pages-tab';
import './pages.css';
import { ReviewTab } from './review-tab';
import './review.css';
import { SearchControls, useSearch } from './search';
import './viewer.css';

const START: Place = { tab: 'pages', page: 1, query: '', seeking: false, note: '', zoom: 1, asText: false };
const TAB_NAMES = { pages: 'Pages', briefing: 'Briefing', review: 'Review' };

render(<Viewer />, document.body);
keepFocus();

/** What an earlier version saved may lack a field, or name a tab that is no more. */
function restorePlace(): Place {
  const place = { ...START, ...host.restore() };
  return TABS.includes(place.tab) ? place : START;
}

function Viewer() {
  const [place, setPlace] = useState(restorePlace);
  const move: Move = (changes) => setPlace((current) => ({ ...current, ...changes }));
  const model = useModel<ViewerModel>(host, (to) => {
    move({ query: '', hit: undefined, start: undefined, seeking: true, ...to });
    focusContent();
  });
  const found = useSearch({ model: model ?? {}, place, move });
  useEffect(() => {
    if (model?.pinnedNote?.text === place.note) move({ note: '' });
  }, [model?.pinnedNote]);
  useEffect(() => host.save(place), [place]);
  if (!model) return null;
  const { pack } = model;
  if (!pack) return <NoPack model={model} send={(request) => host.send(request)} />;

  const props = { model, pack, place, move, found };
  return (
    <div class="viewer">
      <header class="top">
        <Tabs tab={place.tab} move={move} />
        {model.busy ? <Notice icon="loading">{model.busy}</Notice> : <span class="clipped muted">{pack.title}</span>}
        {place.tab !== 'review' && <SearchControls {...props} />}
      </header>
      {model.problem && <Notice icon="error">{model.problem}</Notice>}
      <div class="panel" role="tabpanel" aria-label={TAB_NAMES[place.tab]}>
        {place.tab === 'pages' && <PagesTab {...props} />}
        {place.tab === 'briefing' && <BriefingTab {...props} />}
        {place.tab === 'review' && <ReviewTab {...props} />}
      </div>
    </div>
  );
}

function Tabs({ tab, move }: { tab: Place['tab']; move: Move }) {
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = step && TABS.at((TABS.indexOf(tab) + step) % TABS.length);
    if (!next) return;
    move({ tab: next });
    document.getElementById(`tab-${next}`)?.focus();
  };
  return (
    <div class="tabs" role="tablist" onKeyDown={onKeyDown}>
      {TABS.map((name) => (
        <button
          id={`tab-${name}`}
          role="tab"
          aria-selected={name === tab}
          tabIndex={name === tab ? 0 : -1}
          onClick={() => move({ tab: name })}
        >
          {TAB_NAMES[name]}
        </button>
      ))}
    </div>
  );
}
