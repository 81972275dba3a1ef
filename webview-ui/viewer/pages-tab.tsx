import { useEffect, useState } from 'preact/hooks';
import type { PageHit, SourceView } from '../../src/features/gallery/views';
import { host } from './host';
import { isFrom, PageImage } from './page-image';
import { PageText } from './page-text';
import { AddressLink, IconButton, openText, PinButton, togglePin, type TabProps } from './parts';
import { steppedZoom } from './zoom';

export function PagesTab(props: TabProps) {
  const { model, pack, place, move, found } = props;
  const page = pack.pages[Math.min(place.page, pack.pages.length) - 1];
  const [selected, select] = useState<SourceView>();
  useEffect(() => page && host.send({ type: 'loadPage', number: page.number }), [pack.id, page?.number]);
  useEffect(() => select(undefined), [pack.threadId, page?.number]);
  if (!page) return <p class="empty">This pack has no pages. All that it holds is text, in the briefing.</p>;

  const detail = model.page?.number === page.number ? model.page : undefined;
  const hits = found.hits?.filter((hit): hit is PageHit => hit.tab === 'pages' && hit.page === page.number) ?? [];
  const current = hits.find((hit) => hit === found.current);
  const step = (by: number) => {
    const sources = detail?.sources ?? [];
    const index = selected ? sources.findIndex((source) => isFrom(source, selected)) + by : 0;
    select(sources[Math.max(0, Math.min(sources.length - 1, index))]);
  };
  const open = () => {
    const offset = selected ? detail?.runs.find((run) => isFrom(run, selected))?.start : current?.start;
    if (offset !== undefined) openText(page.number, offset);
  };
  const pin = () => selected && !selected.file && togglePin(selected, model.pins);
  const turn = (by: number) => move({ page: Math.max(1, Math.min(pack.pages.length, page.number + by)) });
  const keys = {
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
    PageDown: () => turn(1),
    PageUp: () => turn(-1),
    Enter: open,
    p: pin,
    P: pin,
    Escape: () => select(undefined),
  };
  const shown = { detail, hits, current, start: place.start?.page === page.number ? place.start : undefined };
  return (
    <>
      <div class="toolbar" role="toolbar" aria-label="Page">
        <span class="group">
          <IconButton icon="chevron-left" label="Previous page" disabled={page.number === 1} onClick={() => turn(-1)} />
          <span class="figure">{`Page ${page.number} of ${pack.pages.length}`}</span>
          <IconButton
            icon="chevron-right"
            label="Next page"
            disabled={page === pack.pages.at(-1)}
            onClick={() => turn(1)}
          />
        </span>
        <ViewControls {...props} />
        <span class="subjects clipped muted" title={page.subjects}>
          {page.subjects}
        </span>
      </div>
      {place.asText ? (
        <PageText {...shown} />
      ) : (
        <PageImage {...props} {...shown} {...{ page, selected, select, keys }} />
      )}
      {!place.asText && <Footer {...props} source={selected} />}
    </>
  );
}

function ViewControls({ place: { zoom, asText }, move }: TabProps) {
  const zoomBy = (direction: 1 | -1) => () => move({ zoom: steppedZoom(zoom, direction) });
  return (
    <span class="group">
      <IconButton icon="zoom-out" label="Zoom out" disabled={asText} onClick={zoomBy(-1)} />
      <button class="figure zoom" title="Actual pixels" disabled={asText} onClick={() => move({ zoom: 1 })}>
        {zoom === 'fit' ? 'Fit' : `${zoom * 100}%`}
      </button>
      <IconButton icon="zoom-in" label="Zoom in" disabled={asText} onClick={zoomBy(1)} />
      <IconButton icon="screen-full" label="Fit to width" disabled={asText} onClick={() => move({ zoom: 'fit' })} />
      <IconButton icon="file-text" label="Show as text" pressed={asText} onClick={() => move({ asText: !asText })} />
    </span>
  );
}

function Footer({ model, source }: TabProps & { source?: SourceView }) {
  return (
    <footer class="footer" aria-live="polite">
      {source ? (
        <>
          {!source.file && <AddressLink address={source.address} label={source.label} />}
          <b>{source.kind}</b>
          <span class="clipped">{source.summary}</span>
          {!source.file && <PinButton event={source} pins={model.pins} />}
        </>
      ) : (
        <span class="clipped muted">Click text to open its source, or pick an event with ↑ and ↓. Drag to pan.</span>
      )}
    </footer>
  );
}
