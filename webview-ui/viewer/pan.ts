import type { RefObject } from 'preact';
import { useRef } from 'preact/hooks';
import type { Box } from '../../src/pages/model';

/** A press that moves less than this many pixels is a click. */
const DRAG_DISTANCE = 4;

/** Pointer handlers with which dragging scrolls the frame. They go on its content, so that its scroll bars work too. */
export function usePan(frame: RefObject<HTMLElement | null>, onClick: (event: PointerEvent) => void) {
  const press = useRef<{ x: number; y: number; left: number; top: number; dragged: boolean }>(undefined);
  return {
    onPointerDown: (event: PointerEvent) => {
      if (!frame.current || event.button !== 0) return;
      const { scrollLeft: left, scrollTop: top } = frame.current;
      press.current = { x: event.clientX, y: event.clientY, left, top, dragged: false };
      (event.currentTarget as Element).setPointerCapture(event.pointerId);
    },
    /** Says whether the move was part of a drag. */
    drag: (event: PointerEvent): boolean => {
      const start = press.current;
      if (!start) return false;
      const [x, y] = [start.x - event.clientX, start.y - event.clientY];
      start.dragged ||= Math.hypot(x, y) >= DRAG_DISTANCE;
      if (start.dragged) frame.current?.scrollTo(start.left + x, start.top + y);
      return start.dragged;
    },
    onPointerUp: (event: PointerEvent) => {
      if (press.current?.dragged === false) onClick(event);
      press.current = undefined;
    },
    onPointerCancel: () => (press.current = undefined),
  };
}

/** Scrolls the start of a box to the middle of the frame, in each direction in which it is out of sight. */
export function reveal(frame: HTMLElement | null, box: Box | undefined, scale: number): void {
  if (!frame || !box) return;
  const margin = 40;
  const centred = (position: number, scroll: number, size: number) =>
    position >= scroll && position < scroll + size - margin ? scroll : position - size / 2;
  frame.scrollTo(
    centred(box.x * scale, frame.scrollLeft, frame.clientWidth),
    centred(box.y * scale, frame.scrollTop, frame.clientHeight),
  );
}
