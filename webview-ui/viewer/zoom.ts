import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Place } from './host';

/** Above actual size only whole steps, at which every pixel stays square. */
const ZOOM_STEPS = [0.25, 0.5, 0.75, 1, 2, 3, 4, 6, 8];
/** A pinch on a touchpad is many small wheel events. */
const WHEEL_FOR_A_STEP = 50;

export function steppedZoom(zoom: Place['zoom'], direction: 1 | -1): number {
  if (zoom === 'fit') return direction > 0 ? 1 : 0.25;
  return ZOOM_STEPS[ZOOM_STEPS.indexOf(zoom) + direction] ?? zoom;
}

export function zoomKeys(zoom: Place['zoom'], onZoom: (zoom: number) => void) {
  const zoomIn = () => onZoom(steppedZoom(zoom, 1));
  return { '+': zoomIn, '=': zoomIn, '-': () => onZoom(steppedZoom(zoom, -1)), '0': () => onZoom(1) };
}

/**
 * The CSS pixels for each pixel of the page. When it changes, the point under the pointer stays where it is, or else
 * the middle of the frame.
 */
export function useScale(
  frame: RefObject<HTMLElement | null>,
  zoom: Place['zoom'],
  pageWidth: number,
  onZoom: (zoom: number) => void,
) {
  const frameWidth = useWidth(frame);
  // On a screen scaled by 125%, one CSS pixel for each pixel would thicken every fourth line.
  const crispPixel = Math.max(1, Math.round(devicePixelRatio)) / devicePixelRatio;
  const scale = zoom === 'fit' ? frameWidth / pageWidth : zoom * crispPixel;
  const last = useRef({ scale, left: 0, top: 0, wheel: 0, anchor: undefined as [number, number] | undefined }).current;
  // A smaller page cuts the scroll position short, so it is noted before the page is resized.
  if (frame.current) Object.assign(last, { left: frame.current.scrollLeft, top: frame.current.scrollTop });

  useLayoutEffect(() => {
    const element = frame.current;
    if (element && last.scale > 0) {
      const [x, y] = last.anchor ?? [element.clientWidth / 2, element.clientHeight / 2];
      const growth = scale / last.scale;
      element.scrollTo((last.left + x) * growth - x, (last.top + y) * growth - y);
    }
    Object.assign(last, { scale, anchor: undefined });
  }, [scale]);

  const onWheel = (event: WheelEvent) => {
    if (!frame.current || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    last.wheel += event.deltaY;
    if (Math.abs(last.wheel) < WHEEL_FOR_A_STEP) return;
    const { left, top } = frame.current.getBoundingClientRect();
    onZoom(steppedZoom(zoom, last.wheel < 0 ? 1 : -1));
    Object.assign(last, { wheel: 0, anchor: [event.clientX - left, event.clientY - top] });
  };
  return { scale, frameWidth, onWheel };
}

function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return width;
}
