import type { Galley } from './galley';
import { MARKS } from './marks';

/** The glyphs [start, end) of a galley, and where they stand on a page. */
export interface Row {
  galley: Galley;
  start: number;
  end: number;
  x: number;
  y: number;
  height: number;
}

interface Space {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The most glyphs that move down a row to keep a word whole. */
const LONGEST_CARRY = 14;
const SPACE = 0x20;
const WORD = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}\p{M}]/u;
const IN_WORD = Array.from({ length: 0x2000 }, (_, code) => WORD.test(String.fromCharCode(code)));
const OPENING_MARKS = new Set([MARKS.passage, MARKS.probe, MARKS.codeStart].map((mark) => mark.charCodeAt(0)));

/** Breaks a galley into rows, from the glyph `start` until it ends or the page is full. The first row starts at `x`. */
export function fillRows(galley: Galley, start: number, { x, y, width, height }: Space): Row[] {
  const rows: Row[] = [];
  while (start < galley.length) {
    const end = rowEnd(galley, start, width - x);
    const row = { galley, start, end, x, y, height: rowHeight(galley, start, end) };
    if (y + row.height > height) break;
    rows.push(row);
    [start, x, y] = [end, 0, y + row.height];
  }
  return rows;
}

/** A space at a break opens the next row. So a row's blank end means nothing, and no break can hide or add a space. */
function rowEnd(galley: Galley, start: number, room: number): number {
  const { codes, typeface, length } = galley;
  let end = start;
  for (; end < length; end++) {
    room -= typeface.glyph(codes[end] ?? 0).advance;
    if (room < 0) break;
  }
  if (end === length) return end;
  for (let candidate = end; candidate >= Math.max(start, end - LONGEST_CARRY); candidate--) {
    if (candidate === start || canBreakBefore(codes, candidate)) return candidate;
  }
  return codes[end - 1] === SPACE ? end - 1 : end;
}

function canBreakBefore(codes: Uint16Array, index: number): boolean {
  const before = codes[index - 1] ?? 0;
  if (before === SPACE || (IN_WORD[before] && IN_WORD[codes[index] ?? 0])) return false;
  return !insideSign(codes, index);
}

/** Whether this glyph is part of an address, a probe or a code point, which are read as one piece. */
function insideSign(codes: Uint16Array, index: number): boolean {
  for (let earlier = index - 1; earlier >= Math.max(0, index - LONGEST_CARRY); earlier--) {
    const code = codes[earlier] ?? 0;
    if (OPENING_MARKS.has(code)) return true;
    if (code === SPACE || code >= IN_WORD.length) return false;
  }
  return false;
}

function rowHeight({ codes, typeface }: Galley, start: number, end: number): number {
  let height = typeface.rowHeight;
  for (let index = start; index < end; index++) {
    const code = codes[index] ?? 0;
    if (code > 0x7f) height = Math.max(height, typeface.glyph(code).height);
  }
  return height;
}
