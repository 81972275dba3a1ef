import type { ViewerRequest } from '../../src/front/extension/gallery/messages';
import type { Destination, ToWebview, ViewerModel } from '../../src/features/gallery/views';
import { connectToHost } from '../shared/host';

/** Where the user is in the viewer. It outlives a hidden tab and a reload of the window. */
export interface Place extends Destination {
  page: number;
  query: string;
  /** The viewer goes to the hit as soon as the query's hits are known. */
  seeking: boolean;
  /** What has been typed of a note to pin. */
  note: string;
  zoom: number | 'fit';
  asText: boolean;
}

export type Move = (changes: Partial<Place>) => void;

export const host = connectToHost<ToWebview<ViewerModel>, ViewerRequest, Place>();

/** VS Code asks a webview every 250 ms whether it has the focus. */
const FOCUS_NOTICED_MS = 300;

let focusedAt = performance.now();
addEventListener('focus', () => (focusedAt = performance.now()));

/**
 * Asks for another editor, once VS Code knows that the viewer has the focus. If it learned that during the jump, it
 * would make the viewer's group active while the keyboard is in the other, and Close Editor would close the viewer.
 */
export function jump(request: ViewerRequest): void {
  setTimeout(() => host.send(request), focusedAt + FOCUS_NOTICED_MS - performance.now());
}
