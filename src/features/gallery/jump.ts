// From a place on a page to the same text in its event, or in the work tree.
import fs from 'node:fs/promises';
import type { SessionEvent } from '../../core/history/events';
import { labelOf } from '../../core/pack/transcript';
import { textLocator } from '../../core/pages/locate';
import type { Run } from '../../core/pages/model';
import { pathRulesFor } from '../../support/paths';
import type { Spot } from '../transcript/parts';
import type { Position } from '../transcript/shown-text';
import { literalPattern } from './literal-pattern';
import { eventsOfRun, openWholePack, type OpenPack, type PageText } from './open-pack';
import type { Point } from './views';

/** So many lines on either side tell a `}` from the others. */
const NEIGHBOURS = [-3, -2, -1, 1, 2, 3];
/** What a page puts before a line of its source: the heading of a passage, or a listing's line number. */
const LEAD = /^(?:@[a-z]{1,3}\d+ \w+: )?(?:\d+:)?\s*/;
const HEADING = /^@[a-z]{1,3}\d+ \w+: /;
/** A page shortens long lines and rules, so a line is known by its opening. */
const OPENING_LENGTH = 60;

export type Origin = { spot: Spot } | { file: string; position: Position };

/** A page's lines, and the place among them that was picked. */
interface Picked extends Position {
  lines: string[];
  /** The index of that line in the source, where the pack says. */
  expected: number | undefined;
}

/** `at` is a point on the page, or an offset into its plain text. */
export async function findOrigin(input: { packId: string; page: number; at: Point | number }): Promise<Origin | null> {
  const open = await openWholePack(input.packId);
  const page = open.pages[input.page - 1];
  const offset = typeof input.at === 'number' ? input.at : page && offsetAt(page, input.at, open);
  // A line's end, or white space at a row's end, may be in no run.
  const run = offset === undefined ? undefined : page?.runs.findLast(({ start }) => start <= offset);
  if (!page || !run || offset === undefined) return null;
  const picked = pick(page, run, offset);
  if (run.file !== undefined) return inWorkTree(open, run.file, picked);
  return { spot: spotInEvent(eventsOfRun(open, page, run), run, picked) };
}

function offsetAt(page: PageText, { x, y }: Point, { pack }: OpenPack): number | undefined {
  const { density } = pack.manifest;
  const run = page.runs.find((one) => x >= one.x && x < one.x + one.width && y >= one.y && y < one.y + one.height);
  if (!run || density === 'text') return undefined;
  const locate = textLocator({ text: page.text, runs: [run] }, density);
  const endsBeyondPoint = (end: number) => locate(run.start, end).some((box) => box.x + box.width > x);
  let offset = run.start;
  while (offset < run.end - 1 && !endsBeyondPoint(offset + 1)) offset++;
  return offset;
}

function pick({ text }: PageText, run: Run, offset: number): Picked {
  const before = text.slice(0, offset).split('\n');
  const linesIntoRun = text.slice(run.start, offset).split('\n').length - 1;
  return {
    lines: text.split('\n'),
    line: before.length - 1,
    column: before.at(-1)?.length ?? 0,
    expected: run.line === undefined ? undefined : run.line - 1 + linesIntoRun,
  };
}

/** Messages that survive only in a compaction's record share an address and a label, so each of them is tried. */
function spotInEvent(candidates: SessionEvent[], { address }: Run, picked: Picked): Spot {
  for (const event of candidates) {
    const { text } = event;
    const offset = offsetInJoinedLines(text, picked) ?? offsetInLine(text, picked, candidates.length === 1);
    if (offset === undefined) continue;
    return { address, label: labelOf(event), offset, text: text.slice(offset, offset + OPENING_LENGTH) };
  }
  return { address, label: candidates[0] && labelOf(candidates[0]) };
}

/** A page shows a command, or a message that the briefing holds, as its opening on one line. */
function offsetInJoinedLines(text: string, { lines, line, column, expected }: Picked): number | undefined {
  const shown = lines[line] ?? '';
  const start = HEADING.exec(shown)?.[0].length;
  if (expected !== undefined || start === undefined) return undefined;
  const upToPicked = shown.slice(start, Math.max(start, column) + 1);
  const match = literalPattern(upToPicked).exec(text);
  return match?.[0] ? match.index + match[0].length - 1 : undefined;
}

function offsetInLine(text: string, picked: Picked, isOnlyCandidate: boolean): number | undefined {
  const lines = text.split('\n');
  const line = (isOnlyCandidate ? picked.expected : undefined) ?? findLine(lines, picked);
  if (line === undefined || line >= lines.length) return undefined;
  const lineStart = lines.slice(0, line).reduce((total, { length }) => total + length + 1, 0);
  return lineStart + columnIn(lines[line] ?? '', picked);
}

/** The file may have been edited since it was drawn, so the line is followed to where it now is. */
async function inWorkTree({ pack }: OpenPack, name: string, picked: Picked): Promise<Origin> {
  const { cwd = '' } = pack.manifest;
  const file = pathRulesFor(cwd).resolve(cwd, name);
  const lines = (await fs.readFile(file, 'utf8').catch(() => '')).split('\n');
  const line = findLine(lines, picked) ?? picked.expected ?? 0;
  return { file, position: { line, column: columnIn(lines[line] ?? '', picked) } };
}

/** Of the source's lines with the picked text, the one with most of its neighbours, and then the nearest to the expected. */
function findLine(source: string[], { lines, line, expected = 0 }: Picked): number | undefined {
  const agrees = (index: number, step: number) => {
    const wanted = openingOf(lines[line + step] ?? '');
    const found = source[index + step];
    return found !== undefined && (wanted === '' ? found.trim() === '' : found.includes(wanted));
  };
  const candidates = [...source.keys()]
    .filter((index) => agrees(index, 0))
    .map((index) => ({ index, score: NEIGHBOURS.filter((step) => agrees(index, step)).length }));
  const distance = ({ index }: { index: number }) => Math.abs(index - expected);
  return candidates.sort((one, other) => other.score - one.score || distance(one) - distance(other))[0]?.index;
}

function columnIn(sourceLine: string, { lines, line, column }: Picked): number {
  const shown = lines[line] ?? '';
  const wanted = openingOf(shown);
  const start = sourceLine.indexOf(wanted);
  if (start < 0) return 0;
  return Math.min(sourceLine.length, start + Math.max(0, column - (LEAD.exec(shown)?.[0].length ?? 0)));
}

function openingOf(shown: string): string {
  return shown.replace(LEAD, '').slice(0, OPENING_LENGTH).trimEnd();
}
