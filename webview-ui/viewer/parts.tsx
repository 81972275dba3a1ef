// Small pieces that the viewer's tabs share.
import type { ComponentChildren } from 'preact';
import type { EventView, Fate, Hit, PackView, PinView, Point, ViewerModel } from '../../src/features/gallery/views';
import type { EventName } from '../../src/features/transcript/source';
import { Icon } from '../gallery/parts';
import { host, jump, type Move, type Place } from './host';

export interface TabProps {
  model: Partial<ViewerModel>;
  pack: PackView;
  place: Place;
  move: Move;
  found: Found;
}

export interface Found {
  /** Undefined without a query, and until its hits are known. */
  hits: Hit[] | undefined;
  current: Hit | undefined;
}

interface IconButtonProps {
  icon: string;
  label: string;
  onClick: () => void;
  disabled?: boolean;
  pressed?: boolean;
}

/** A button that is really disabled drops the focus, as Next page would on the last page. */
export function IconButton({ icon, label, onClick, disabled, pressed }: IconButtonProps) {
  return (
    <button
      class="icon-button"
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      aria-disabled={disabled}
      onClick={disabled ? undefined : onClick}
    >
      <Icon name={icon} />
    </button>
  );
}

/** Opens the source of a point on a page, or of an offset into its plain text. */
export function openText(page: number, at: Point | number): void {
  jump({ type: 'openText', page, at });
}

/** `scrollIntoView` would also shift the editor's frames around the viewer. */
export function scrollToMiddle(selector: string): void {
  const element = document.querySelector(selector);
  const frame = element?.closest('.document');
  if (!element || !frame) return;
  frame.scrollBy(0, element.getBoundingClientRect().top - frame.getBoundingClientRect().top - frame.clientHeight / 2);
}

export function AddressLink({ address, label }: EventName) {
  const open = () => jump({ type: 'openSource', address, label });
  return (
    <button class="link code" title={`Open ${address} in the transcript`} onClick={open}>
      {address}
    </button>
  );
}

interface Marking {
  /** Draws what is between the hits. */
  show?: (plain: string) => ComponentChildren;
  /** The hits can be reached by keyboard, and Enter opens their source. */
  areLinks?: boolean;
}

/** The part [start, end) of a text with its hits marked. */
export function marked(
  text: string,
  [start, end]: [number, number],
  { hits = [], current }: Found,
  { show = (plain) => plain, areLinks }: Marking,
): ComponentChildren {
  const inside = hits.filter((hit) => hit.start < end && hit.end > start);
  const pieces = inside.flatMap((hit, index) => [
    show(text.slice(inside[index - 1]?.end ?? start, hit.start)),
    <mark
      class={hit === current ? 'current' : ''}
      data-offset={hit.start}
      {...(areLinks && { role: 'link', tabIndex: 0 })}
    >
      {text.slice(Math.max(start, hit.start), Math.min(end, hit.end))}
    </mark>,
  ]);
  return [...pieces, show(text.slice(inside.at(-1)?.end ?? start, end))];
}

function findPin({ address, label }: EventName, pins: PinView[] = []): PinView | undefined {
  return pins.find((pin) => pin.address === address && pin.label === label);
}

export function togglePin(event: EventName, pins?: PinView[]): void {
  const pin = findPin(event, pins);
  host.send(pin ? { type: 'unpin', id: pin.id } : { type: 'pin', address: event.address, label: event.label });
}

export function PinButton({ event, pins }: { event: EventName; pins?: PinView[] }) {
  const pinned = findPin(event, pins) !== undefined;
  const icon = pinned ? 'pinned' : 'pin';
  return (
    <IconButton icon={icon} label={`Pin ${event.address}`} pressed={pinned} onClick={() => togglePin(event, pins)} />
  );
}

export function fateName(fate: Fate, pack: PackView): string {
  const pages = pack.pages.length > 0 ? 'On pages' : 'Kept as text';
  return { briefing: 'In the briefing', pages, partly: 'Partly kept', repeat: 'Repeat', omitted: 'Left out' }[fate];
}

export function describeFate({ fate, percentKept }: EventView, pack: PackView): string {
  return fate === 'partly' ? `${percentKept}% kept` : fateName(fate, pack);
}
