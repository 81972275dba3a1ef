import { opening } from '../../support/text';
import { endsFile, type Doubt, type Fragment } from '../files/model';
import type { RecalledFile } from './file';

const NOT_SHOWN = 'not in this history. Read them from the file.';
const DOUBTS: Record<Doubt['reason'], (address: string) => string> = {
  rewritten: (address) => `the step at ${address} may have changed it since`,
  differs: (address) => `it was found changed at ${address}, so older parts may be out of date`,
  undone: (address) => `an undone turn changed it (${address})`,
  gone: () => 'it is no longer on disk',
  outside: () => 'the file on disk differs, so read it before you edit',
};

interface Row {
  text: string;
  /** The line from which to go on if there is no room for this row. */
  line?: number;
}

/** A file's lines after their numbers, with a note wherever some are missing, in at most about `room` bytes. */
export function describeFile(recalled: RecalledFile, room = Infinity): string {
  const shown = [headingOf(recalled)];
  let left = room - Buffer.byteLength(shown.join(''));
  for (const { text, line } of rowsOf(recalled)) {
    const bytes = Buffer.byteLength(text);
    if (bytes >= left && shown.length > 1) return [...shown, continuation(recalled, line)].join('\n');
    shown.push(
      bytes < left
        ? text
        : `${opening(text, Math.floor((Math.max(0, left) * text.length) / bytes))} [The line goes on.]`,
    );
    left -= bytes + 1;
  }
  return shown.join('\n');
}

function continuation({ path, to, file }: RecalledFile, line: number | undefined): string {
  if (line === undefined) return `[There is no room for the rest. Read the file, or recall ${file.lastUse.address}.]`;
  return `[More: path ${path}:${line}-${to === Infinity ? '' : to}]`;
}

function headingOf({ path, file: { doubt, lastUse, isMixed, paths }, isCompared }: RecalledFile): string {
  const printed = `as printed at ${lastUse.address} with no mark where one file ends`;
  if (isMixed) return `${paths.join(', ')}, ${printed}${doubt ? `; ${DOUBTS[doubt.reason](doubt.address)}` : ''}:`;
  if (doubt) return `${path}, as last known (${lastUse.address}); ${DOUBTS[doubt.reason](doubt.address)}:`;
  return isCompared
    ? `${path}, as it now is:`
    : `${path}, after the session's reads and edits up to ${lastUse.address} (not compared with the disk):`;
}

function rowsOf({ file, from, to }: RecalledFile): Row[] {
  const plainRows = ({ lines }: Fragment) => lines.map(({ text }) => ({ text }));
  if (file.isMixed) return file.fragments.flatMap(plainRows);
  const rows: Row[] = [];
  let next = from;
  const noteGap = (last: number) => {
    const lines = last === Infinity ? `Any lines from ${next} on` : `Lines ${next}-${last}`;
    if (next <= last) rows.push({ text: `[${lines} are ${NOT_SHOWN}]`, line: next });
  };
  const placed = file.fragments.flatMap(({ start, ...rest }) => (start === undefined ? [] : { start, ...rest }));
  for (const { start, lines, isExact } of placed) {
    const numbered = lines.map(({ text }, index) => ({ text: `${start + index}\t${text}`, line: start + index }));
    const wanted = numbered.filter(({ line }) => line >= from && line <= to);
    const [first] = wanted;
    if (!first) continue;
    noteGap(first.line - 1);
    if (!isExact) rows.push({ text: '[These lines may have moved up or down.]', line: first.line });
    rows.push(...wanted);
    next = first.line + wanted.length;
  }
  const last = placed.at(-1);
  const length = last && endsFile(last) ? last.start + last.lines.length - 1 : Infinity;
  noteGap(Math.min(to, length));
  if (from > length) rows.push({ text: `[The file ends at line ${length}.]` });
  const unplaced = to === Infinity ? file.fragments.filter(({ start }) => start === undefined) : [];
  return [...rows, ...unplaced.flatMap((part) => [{ text: '[From an unknown place in it:]' }, ...plainRows(part)])];
}
