import { useEffect, useRef } from 'preact/hooks';
import type { Run } from '../../src/core/pages/model';
import type { PageDetail, PageHit, PagePlace } from '../../src/features/gallery/views';
import { marked, openText, scrollToMiddle } from './parts';

/** A second click within this time selects a word. */
const DOUBLE_CLICK_MS = 300;

export interface PageContent {
  /** Undefined while it loads. */
  detail: PageDetail | undefined;
  hits: PageHit[];
  current: PageHit | undefined;
  /** The start of the file that was asked for, if it is on this page. */
  start: PagePlace | undefined;
}

/** The page's plain text, passage by passage. A click on it, or Enter on a hit, opens the source there. */
export function PageText({ detail, hits, current, start: wanted }: PageContent) {
  useEffect(() => scrollToMiddle('mark.current'), [current, detail]);
  useEffect(() => wanted && scrollToMiddle(`#at-${wanted.offset} .link`), [wanted, detail]);
  const clickTimer = useRef<ReturnType<typeof setTimeout>>(undefined);
  if (!detail) return <div class="document" />;

  const { text, number } = detail;
  const hasHeading = ({ address, start }: Run) => text.startsWith(`@${address} `, start);
  const openers = detail.runs.filter((run, index) => index === 0 || (hasHeading(run) && text[run.start - 1] === '\n'));
  const openHit = ({ target }: Event) => {
    const offset = target instanceof HTMLElement ? target.dataset.offset : undefined;
    if (offset !== undefined) openText(number, Number(offset));
    return offset !== undefined;
  };
  const onClick = (event: MouseEvent, from: number) => {
    clearTimeout(clickTimer.current);
    if (event.detail > 1 || getSelection()?.type === 'Range' || openHit(event)) return;
    const offset = caretIn(event.currentTarget as Element);
    if (offset !== undefined) clickTimer.current = setTimeout(() => openText(number, from + offset), DOUBLE_CLICK_MS);
  };
  const onKeyDown = (event: KeyboardEvent) => event.key === 'Enter' && openHit(event);
  return (
    <div class="document" key={number} tabIndex={0} aria-label={`Page ${number} as text`} onKeyDown={onKeyDown}>
      {openers.map((run, index) => {
        const label = `@${run.address}`;
        const from = hasHeading(run) ? run.start + label.length : run.start;
        return (
          <pre class="passage" id={`at-${run.start}`}>
            <button class="link code" title="Open its source" onClick={() => openText(number, run.start)}>
              {label}
            </button>
            {!hasHeading(run) && <i class="muted"> continued: </i>}
            <span onClick={(event) => onClick(event, from)}>
              {marked(text, [from, openers[index + 1]?.start ?? text.length], { hits, current }, { areLinks: true })}
            </span>
          </pre>
        );
      })}
    </div>
  );
}

/** How much of an element's text stands before the place that was clicked. */
function caretIn(element: Element): number | undefined {
  const selection = getSelection();
  if (!selection?.focusNode || !element.contains(selection.focusNode)) return undefined;
  const before = new Range();
  before.setStart(element, 0);
  before.setEnd(selection.focusNode, selection.focusOffset);
  return before.toString().length;
}
