import { ending } from '../../support/text';
import { compose, type Composition, type Part } from './compose';
import { pageTokens } from './cost';
import { GlyphStrip } from './glyph-strip';
import { countMark, MARKS } from './marks';
import type { PageFormat, Passage, RenderOptions } from './model';
import { proofFor } from './proof';
import { fillRows, type Row } from './rows';
import { withTrial, type DrawnTrial } from './trial';
import { typefaceFor } from './typeface';

export interface Layout extends Composition {
  sheets: Sheet[];
}

/** A page before it is drawn. */
export interface Sheet {
  width: number;
  height: number;
  checkWords: string;
  header: Row[];
  body: Row[];
  trial?: DrawnTrial;
  /** The glyphs [start, end) of the composition's strip. */
  start: number;
  end: number;
}

type FilledSheet = Omit<Sheet, 'checkWords'>;

const LEGEND = [
  `${MARKS.lineEnd} line end`,
  `${MARKS.blankLine} blank line`,
  `${countMark(4)} 4 spaces`,
  `${countMark(12)} 12 spaces`,
  `${MARKS.tab} tab`,
  `${countMark(3)}${MARKS.tab} 3 tabs`,
  `${MARKS.shortened} long rule`,
];
const EVENT_LEGEND = [
  `${MARKS.passage}@address kind: starts an event or a file`,
  '[= name] repeats text shown there',
  '[#40] line 40 follows',
  '[… ] is left out, and in the archive',
];

/** A page ends with a whole line, unless that would leave more than this many rows empty. */
const MOST_ROWS_GIVEN_UP = 2;
/** A last page of a few rows is tried at these shares of the width too, where less of its last patches is empty. */
const NARROW_SHARES = [1 / 2, 1 / 4];
const LONGEST_NAME = 120;
const LINE_ENDS = [MARKS.lineEnd, MARKS.blankLine].map((mark) => mark.charCodeAt(0));

export function layOut(passages: Passage[], options: RenderOptions): Layout {
  const typeface = typefaceFor(options.density);
  const proof = options.proof ? proofFor(passages, options.density) : undefined;
  const { strip, parts } = compose(passages, proof?.probes ?? [], typeface);
  const legend = [...LEGEND, ...(passages.some((passage) => passage.address) ? EVENT_LEGEND : [])].join(', ');

  const sheets: Sheet[] = [];
  for (let start = 0; start < strip.length; start = sheets.at(-1)?.end ?? strip.length) {
    const number = sheets.length + 1;
    const checkWords = proof?.checkWords(number) ?? '';
    const header = new GlyphStrip(typeface).addOwn(
      `Page ${number}. ${checkWords && `Check words: ${checkWords}. `}${legend}`,
    );
    const continued = continuedPassage(strip, parts, start);
    if (continued?.address)
      header.addText(`. Continues ${ending(continued.name ?? `@${continued.address}`, LONGEST_NAME)}`);
    header.addOwn(` ${MARKS.headerEnd}`);
    sheets.push({ ...cheapestSheet(header, strip, start, options.format), checkWords });
  }
  return { strip, parts, sheets: proof ? withTrial(sheets, proof, options.density, options.format) : sheets };
}

/** The passage that a page starts in the middle of. */
function continuedPassage(strip: GlyphStrip, parts: Part[], start: number): Passage | undefined {
  const next = parts.find((part) => part.passage && part.end > start);
  const opensPassage = strip.codes[Math.max(start, next?.start ?? 0)] === MARKS.passage.charCodeAt(0);
  return opensPassage ? undefined : next?.passage;
}

function cheapestSheet(header: GlyphStrip, strip: GlyphStrip, start: number, format: PageFormat): FilledSheet {
  let best = fillSheet(header, strip, start, format);
  for (const share of NARROW_SHARES) {
    const width = Math.floor((format.width * share) / format.patchSide) * format.patchSide;
    if (best.end < strip.length || best.height > width / 2) break;
    const narrower = fillSheet(header, strip, start, { ...format, width });
    if (narrower.end === strip.length && pageTokens(format, narrower) <= pageTokens(format, best)) best = narrower;
  }
  return best;
}

function fillSheet(headerStrip: GlyphStrip, strip: GlyphStrip, start: number, format: PageFormat): FilledSheet {
  const { width, patchSide } = format;
  const header = fillRows(headerStrip, 0, { x: 0, y: 0, width, height: format.height });
  // The body starts in the header's last row, since a row of its own would cost the page 0.8%.
  const shared = header.at(-1);
  const x = headerStrip.width(shared?.start);
  const body = endWithWholeLine(fillRows(strip, start, { x, y: shared?.y ?? 0, width, height: format.height }));
  if (shared && body[0]) shared.height = body[0].height;

  const last = body.at(-1);
  if (!last) throw new Error('The header left no room on the page.');
  const height = Math.ceil((last.y + last.height) / patchSide) * patchSide;
  return { width, height, header, body, start, end: last.end };
}

function endWithWholeLine(rows: Row[]): Row[] {
  for (const row of rows.slice(-MOST_ROWS_GIVEN_UP).reverse()) {
    const lineEnd = row.strip.codes.subarray(row.start, row.end).findLastIndex((code) => LINE_ENDS.includes(code));
    if (lineEnd >= 0) return [...rows.slice(0, rows.indexOf(row)), { ...row, end: row.start + lineEnd + 1 }];
  }
  return rows;
}
