// A few rows of the next denser type at the foot of the last page. A model that reads them exactly may be given that type.
import { pageTokens } from './cost';
import { GlyphStrip } from './glyph-strip';
import type { Sheet } from './layout';
import { MARKS } from './marks';
import { DENSER, type ImageDensity, type PageFormat, type Trial } from './model';
import type { Proof } from './proof';
import { fillRows, type Row } from './rows';
import { typefaceFor } from './typeface';

export const TRIAL_HEADING = 'Type sample, no part of the session:';

/** Of the pages' tokens. With the question about it, it stays under 3% of the pack's. */
const MOST_SHARE = 0.02;
/** A string is harder to read amid text, so it gets as much around it as the share allows. */
const WORDS_BETWEEN = [15, 9, 3];

export interface DrawnTrial extends Trial {
  rows: Row[];
}

/** The last sheet with a trial under its body, or as it was if none is small enough. */
export function withTrial(sheets: Sheet[], proof: Proof, own: ImageDensity, format: PageFormat): Sheet[] {
  const [last, density] = [sheets.at(-1), DENSER[own]];
  const bottom = last?.body.at(-1);
  if (!last || !bottom || !density) return sheets;
  const allowed = MOST_SHARE * sheets.reduce((total, sheet) => total + pageTokens(format, sheet), 0);
  const probes = proof.trialProbes;
  for (const count of WORDS_BETWEEN) {
    const strip = new GlyphStrip(typefaceFor(density)).addOwn(TRIAL_HEADING);
    for (const { label, value } of probes)
      strip.addOwn(` ${proof.filler(label, count)} ${MARKS.probe}${label}=${value}${MARKS.lineEnd}`);
    const rows = fillRows(strip, 0, { x: 0, y: bottom.y + bottom.height, width: last.width, height: format.height });
    const end = rows.at(-1);
    if (end?.end !== strip.length) continue;
    const height = Math.ceil((end.y + end.height) / format.patchSide) * format.patchSide;
    const sheet = { ...last, height, trial: { density, probes, rows } };
    if (pageTokens(format, sheet) - pageTokens(format, last) <= allowed) return [...sheets.slice(0, -1), sheet];
  }
  return sheets;
}
