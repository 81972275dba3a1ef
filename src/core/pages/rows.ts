import type { GlyphStrip } from './glyph-strip';
import { COUNT_DIGITS, MARKS } from './marks';
import type { Box } from './model';

/** The glyphs [start, end) of a strip, and where they stand on a page. */
export interface Row {
  strip: GlyphStrip;
  start: number;
  end: number;
  x: number;
  y: number;
  height: number;
}

const LONGEST_SIGN = 14;
const SPACE = 0x20;
/** Two characters of an identifier or a number, in a script that spaces its words. */
const INSIDE_WORD = /^[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}\p{M}_$]{2}/u;
const INSIDE_COUNT = new RegExp(`^[${COUNT_DIGITS}][${COUNT_DIGITS}${MARKS.tab}]`);
const LAST_ASCII = 0x7f;
const PASSAGE_MARK = MARKS.passage.charCodeAt(0);
const OPENING_MARKS = new Set([MARKS.passage, MARKS.probe, MARKS.codeStart].map((mark) => mark.charCodeAt(0)));

/** Breaks a strip into rows, from the glyph `start` until it ends or the page is full. The first row starts at `x`. */
export function fillRows(strip: GlyphStrip, start: number, { x, y, width, height }: Box): Row[] {
  const rows: Row[] = [];
  while (start < strip.length) {
    const end = rowEnd(strip, start, width - x, width);
    const row = { strip, start, end, x, y, height: rowHeight(strip, start, end) };
    if (y + row.height > height) break;
    rows.push(row);
    [start, x, y] = [end, 0, y + row.height];
  }
  return rows;
}

/** A space at a break opens the next row. So a row's blank end means nothing, and no break can hide or add a space. */
function rowEnd(strip: GlyphStrip, start: number, room: number, width: number): number {
  const { codes, typeface, length } = strip;
  let end = start;
  const isRowEmpty = room === width;
  for (; end < length; end++) {
    const code = codes[end] ?? 0;
    if (code === PASSAGE_MARK && strip.rowStarts.has(end) && (end > start || !isRowEmpty)) return end;
    room -= typeface.glyph(code).advance;
    if (room < 0) break;
  }
  if (end === length) return end;
  const wordStart = signStart(codes, end) ?? startOfWord(strip, end, width);
  return Math.max(start, codes[wordStart - 1] === SPACE ? wordStart - 1 : wordStart);
}

/** Where the address, probe or code point starts that this glyph is in. Each is read as one piece. */
function signStart(codes: Uint16Array, index: number): number | undefined {
  for (let earlier = index - 1; earlier >= Math.max(0, index - LONGEST_SIGN); earlier--) {
    const code = codes[earlier] ?? 0;
    if (OPENING_MARKS.has(code)) return earlier;
    if (code === SPACE || code > LAST_ASCII) break;
  }
  return undefined;
}

/** Where the word starts that this glyph is in, or the glyph itself if the word and a space before it are wider than a row. */
function startOfWord({ codes, typeface, length }: GlyphStrip, index: number, width: number): number {
  const isJoined = (glyph: number) => {
    const pair = String.fromCharCode(codes[glyph - 1] ?? 0, codes[glyph] ?? 0);
    return glyph < length && (COUNT_DIGITS.includes(pair.charAt(0)) ? INSIDE_COUNT : INSIDE_WORD).test(pair);
  };
  const advance = (glyph: number) => typeface.glyph(codes[glyph] ?? 0).advance;
  let [start, end, left] = [index, index + 1, width - advance(index) - typeface.glyph(SPACE).advance];
  while (left >= 0 && isJoined(start)) left -= advance(--start);
  while (left >= 0 && isJoined(end)) left -= advance(end++);
  return left >= 0 ? start : index;
}

function rowHeight({ codes, typeface }: GlyphStrip, start: number, end: number): number {
  let height = typeface.rowHeight;
  for (let index = start; index < end; index++) {
    const code = codes[index] ?? 0;
    if (code > LAST_ASCII) height = Math.max(height, typeface.glyph(code).height);
  }
  return height;
}
