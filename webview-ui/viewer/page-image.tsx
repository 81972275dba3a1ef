import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { LabelledRun, PackView, PageView, SourceView } from '../../src/features/gallery/views';
import { Boxes, formatTime, Notice } from '../gallery/parts';
import type { PageContent } from './page-text';
import { useInSight, usePan } from './pan';
import { describeFate, openText, type TabProps } from './parts';
import { useScale, zoomKeys } from './zoom';

interface Props extends TabProps, PageContent {
  page: PageView;
  selected: SourceView | undefined;
  select: (source: SourceView) => void;
  keys: Record<string, () => unknown>;
}

interface Hover {
  source: SourceView;
  x: number;
  y: number;
}

const KEY_HELP = 'Up and Down pick an event, Enter opens its source, P pins it, and Page Down turns the page.';

/** The page as the model gets it, with zoom and pan. Its runs of text lead to their sources. */
export function PageImage({ pack, place, move, page, detail, hits, current, start, selected, select, keys }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const [hover, setHover] = useState<Hover>();
  const { scale, frameWidth, onWheel } = useScale(frame, place.zoom, page.width, (zoom) => move({ zoom }));
  const runsOf = (source?: SourceView) => detail?.runs.filter((run) => source && isFrom(run, source)) ?? [];
  const pointOf = ({ offsetX, offsetY }: PointerEvent) => ({ x: offsetX / scale, y: offsetY / scale });
  const sourceAt = (pointer: PointerEvent) => {
    const { x, y } = pointOf(pointer);
    const run = detail?.runs.find((one) => x >= one.x && x < one.x + one.width && y >= one.y && y < one.y + one.height);
    return run && detail?.sources.find((source) => isFrom(run, source));
  };
  const keepInSight = useInSight(frame, scale, frameWidth);
  const { drag, ...panHandlers } = usePan(frame, (pointer) => {
    const source = sourceAt(pointer);
    if (!source) return;
    keepInSight(pointOf(pointer));
    select(source);
    openText(page.number, pointOf(pointer));
  });
  const onPointerMove = (pointer: PointerEvent) => {
    const source = drag(pointer) ? undefined : sourceAt(pointer);
    setHover(source && { source, x: pointer.clientX, y: pointer.clientY });
  };
  const currentBoxes = current?.boxes ?? detail?.runs.filter((run) => run.start === start?.offset) ?? [];
  useEffect(() => keepInSight({ x: 0, y: 0 }), [page.number]);
  useEffect(() => keepInSight(currentBoxes[0]), [currentBoxes[0], start]);
  useEffect(() => (hover ? undefined : keepInSight(runsOf(selected)[0])), [selected]);
  useKeys({ ...keys, ...zoomKeys(place.zoom, (zoom) => move({ zoom })) }, () => setHover(undefined));
  if (detail?.image === null) return <MissingPage />;

  const size = { width: `${page.width * scale}px`, height: `${page.height * scale}px` };
  const label = `Page ${page.number}. ${KEY_HELP}`;
  return (
    <div class="frame" ref={frame} role="application" tabIndex={0} aria-label={label} onWheel={onWheel}>
      <div
        class="sheet"
        style={size}
        {...panHandlers}
        {...{ onPointerMove }}
        onPointerLeave={() => setHover(undefined)}
      >
        {detail && <img class={scale * devicePixelRatio >= 1 ? 'crisp' : ''} src={detail.image} alt="" />}
        <svg class="overlay" viewBox={`0 0 ${page.width} ${page.height}`} aria-hidden>
          <Boxes boxes={runsOf(selected)} kind="selected" />
          {hover && hover.source !== selected && <Boxes boxes={runsOf(hover.source)} kind="hovered" />}
          <Boxes boxes={hits.flatMap((hit) => hit.boxes)} kind="hit" />
          <Boxes boxes={currentBoxes} kind="current" />
        </svg>
      </div>
      {hover && <HoverCard hover={hover} pack={pack} />}
    </div>
  );
}

export function isFrom(run: Pick<LabelledRun, 'address' | 'label' | 'file'>, source: SourceView): boolean {
  return run.address === source.address && run.label === source.label && run.file === source.file;
}

/** The keys work wherever the focus is in the viewer. Typing, a button's Enter and the editor's shortcuts are left alone. */
function useKeys(keys: Props['keys'], afterwards: () => void): void {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const { key, target, ctrlKey, metaKey, altKey } = event;
      const isTaken = target instanceof HTMLInputElement || (key === 'Enter' && target instanceof HTMLButtonElement);
      const action = isTaken || ctrlKey || metaKey || altKey ? undefined : keys[key];
      if (!action) return;
      event.preventDefault();
      action();
      afterwards();
    };
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  });
}

function MissingPage() {
  return (
    <div class="frame">
      <div class="empty">
        <Notice icon="error">This page is missing or damaged. Pack the session again.</Notice>
      </div>
    </div>
  );
}

function HoverCard({ hover: { source, x, y }, pack }: { hover: Hover; pack: PackView }) {
  const gap = 18;
  const position = {
    // The card slides from the pointer's right to its left as the pointer crosses the window, so it always fits.
    left: `${x}px`,
    top: `${y}px`,
    translate: `${(-100 * x) / innerWidth}% ${y > innerHeight / 2 ? `calc(-100% - ${gap}px)` : `${gap}px`}`,
  };
  const facts = source.file ? [] : [source.time && formatTime(source.time), describeFate(source, pack)];
  return (
    <div class="hover-card" role="tooltip" style={position}>
      <p>
        <b>{source.kind}</b> {!source.file && <span class="code muted">{source.address}</span>}
      </p>
      <p class="code">{source.summary}</p>
      <p class="muted">{[...facts, 'Click to open'].filter(Boolean).join(' · ')}</p>
    </div>
  );
}
