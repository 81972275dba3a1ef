import type { ImageDensity, Page, PageFormat } from '../pages/model';
import { measurePages, renderPages } from '../pages/render';
import type { SessionEvent } from '../history/events';
import { takePortion, type Portion } from './range';

/** More than a page holds of ordinary text at any density. */
const MOST_CHARACTERS = 64_000;
const FEWEST_CHARACTERS = 250;

/** As much of a range as one page holds. */
export function drawPortion(
  range: SessionEvent[],
  offset: number,
  density: ImageDensity,
  format: PageFormat,
): Portion & { page: Page | undefined } {
  const options = { density, format, proof: false };
  const passages = ({ events }: Portion) => events.map(({ address, kind, text }) => ({ address, label: kind, text }));
  let room = FEWEST_CHARACTERS;
  for (let step = MOST_CHARACTERS / 2; step >= FEWEST_CHARACTERS; step /= 2) {
    if (measurePages(passages(takePortion(range, offset, room + step)), options).pageCount <= 1) room += step;
  }
  const portion = takePortion(range, offset, room);
  return { ...portion, page: renderPages(passages(portion), options)[0] };
}
