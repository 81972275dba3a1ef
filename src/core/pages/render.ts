import type { Part } from './compose';
import { pageTokens } from './cost';
import { layOut, type Sheet } from './layout';
import type { Page, Passage, Portion, RenderOptions, Run } from './model';
import { drawPng } from './png';
import type { Row } from './rows';

/** A run, with the first and last of its passage's lines that it has. */
interface Piece extends Pick<Portion, 'passage' | 'lines'> {
  run: Run;
}

/** The number of line ends in the plain text from one offset up to another. */
type LineCounter = (from: number, to: number) => number;

/** Draws passages in order on as many pages as they need. The same input always gives the same pixels. */
export function renderPages(passages: Passage[], options: RenderOptions): Page[] {
  const { strip, parts, sheets } = layOut(passages, options);
  const plainText = strip.plainText();
  const countLines = lineCounter(plainText);
  return sheets.map((sheet) => {
    const { width, height, checkWords, trial, start, end } = sheet;
    const partsOnPage = overlapping(parts, sheet);
    const pieces = sheet.body.flatMap((row) => piecesInRow(row, partsOnPage, strip.offsetOf(start), countLines));
    return {
      png: drawPng([...sheet.header, ...sheet.body, ...(trial?.rows ?? [])], width, height),
      width,
      height,
      tokens: pageTokens(options.format, sheet),
      text: plainText.slice(strip.offsetOf(start), strip.offsetOf(end)),
      checkWords,
      probes: partsOnPage.flatMap((part) => part.probe ?? []),
      ...(trial && { trial: { density: trial.density, probes: trial.probes } }),
      runs: pieces.map(({ run }) => run),
      portions: portionsOf(pieces),
    };
  });
}

/** What `renderPages` would cost, without drawing anything. */
export function measurePages(passages: Passage[], options: RenderOptions): { tokens: number; pageCount: number } {
  const { sheets } = layOut(passages, options);
  const tokens = sheets.reduce((total, sheet) => total + pageTokens(options.format, sheet), 0);
  return { tokens, pageCount: sheets.length };
}

function overlapping(parts: Part[], { start, end }: Sheet | Row): Part[] {
  return parts.filter((part) => part.start < end && part.end > start);
}

function piecesInRow(row: Row, parts: Part[], pageOffset: number, countLines: LineCounter): Piece[] {
  const { strip } = row;
  return overlapping(parts, row).flatMap(({ passage, line: partLine = 0, ...part }): Piece[] => {
    const [start, end] = [Math.max(part.start, row.start), Math.min(part.end, row.end)];
    if (!passage?.address || start === end) return [];
    const [from, to] = [strip.offsetOf(start), strip.offsetOf(end)];
    const lineAt = (offset: number) => partLine + countLines(strip.offsetOf(part.start), offset);
    const lines: Piece['lines'] = [lineAt(from), lineAt(Math.max(from, to - 1))];
    const box = {
      x: row.x + strip.width(row.start, start),
      y: row.y,
      width: strip.width(start, end),
      height: row.height,
    };
    const source = passage.sources?.[lines[0]] ?? { address: passage.address };
    return [{ passage, lines, run: { ...source, ...box, start: from - pageOffset, end: to - pageOffset } }];
  });
}

/** Offsets are asked for in order, so the count goes on from where it last stood. */
function lineCounter(text: string): LineCounter {
  let [start, position, count] = [0, 0, 0];
  return (from, to) => {
    if (from !== start || to < position) [start, position, count] = [from, from, 0];
    for (; position < to; position++) if (text[position] === '\n') count++;
    return count;
  };
}

function portionsOf(pieces: Piece[]): Portion[] {
  const portions: Portion[] = [];
  for (const { passage, lines, run } of pieces) {
    const last = portions.at(-1);
    if (last?.passage === passage) last.lines = [last.lines[0], lines[1]];
    else portions.push({ passage, lines, x: run.x, y: run.y, offset: run.start });
  }
  return portions;
}
