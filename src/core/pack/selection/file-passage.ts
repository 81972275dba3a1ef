import { endsFile, type Doubt, type KnownFile } from '../../files/model';
import type { FileForm } from '../subjects';
import type { Entry, Line } from './model';

const DOUBTS: Record<Doubt['reason'], (address: string) => string> = {
  rewritten: (address) => `${address} may have changed it`,
  differs: (address) => `${address} found other text in it`,
  undone: (address) => `a turn that edited it was undone at ${address}`,
  outside: () => 'the work tree has other text',
  gone: () => 'it is no longer in the work tree',
};

export function formOf({ doubt, isMixed }: KnownFile, shown: Line[]): FileForm {
  if (isMixed || shown.some(({ seenAt }) => seenAt < (doubt?.position ?? 0))) return 'uncertain';
  return shown.some(({ source }) => source.file !== undefined) ? 'work-tree' : 'current';
}

/** Such as `src/parser.go, current`. */
export function fileTitle(file: KnownFile, shown: Line[]): string {
  const { paths, doubt, isMixed } = file;
  const form = formOf(file, shown);
  const doubted = doubt ? DOUBTS[doubt.reason](doubt.address) : '';
  if (isMixed) return `${paths.join(' + ')}, uncertain: read in one go, with no sign of where each part ends`;
  const words = { current: 'current', 'work-tree': 'as the work tree has it', uncertain: `uncertain: ${doubted}` };
  return `${paths.join()}, ${words[form]}`;
}

/** A file's lines that are shown, in runs without a gap, each with the mark that goes before it. */
export function fileRuns(entry: Entry, isShown: (line: Line) => boolean): { mark: string; lines: Line[] }[] {
  const runs: Line[][] = [];
  let previous: Line | undefined;
  for (const line of entry.blocks.flatMap(({ lines }) => lines)) {
    if (isShown(line) && (line.opensFragment || !previous || !isShown(previous))) runs.push([]);
    if (isShown(line)) runs.at(-1)?.push(line);
    previous = line;
  }
  return runs.map((lines, index) => ({ mark: markBefore(lines, runs[index - 1]?.at(-1)), lines }));
}

function markBefore(lines: Line[], previous: Line | undefined): string {
  const [first, last] = [lines[0], lines.at(-1)];
  if (first?.number === undefined || last?.number === undefined) return `[${previous ? '… ' : ''}line numbers unknown]`;
  const isGapKnown = previous?.number !== undefined && !previous.isRoughlyPlaced && !first.isRoughlyPlaced;
  const missing = isGapKnown ? `${span((previous.number ?? 0) + 1, first.number - 1)} left out; ` : '';
  return `[${previous ? `… ${missing}` : ''}${first.isRoughlyPlaced ? 'about ' : ''}lines ${span(first.number, last.number)}]`;
}

function span(from: number, to: number): string {
  return from < to ? `${from}-${to}` : String(from);
}

/** What follows the last line that is shown. */
export function closingMark({ fragments }: KnownFile, isLastShown: boolean): string {
  const last = fragments.at(-1);
  return isLastShown && last && endsFile(last) ? '[end of file]' : '[… any later lines are left out]';
}
