import type { KnownFile } from '../../files/model';
import type { Density, Passage, TextSource } from '../../pages/model';
import { counted } from '../../../support/text';
import type { FileForm } from '../subjects';
import { GIVEN_MARK } from './conversation';
import { closingMark, fileRuns, fileTitle, formOf } from './file-passage';
import { PARTS, type Entry, type Line } from './model';
import type { Selection } from './select';

/** In lines. */
const NUMBER_EVERY = { least: 12, most: 25 };

/** A passage, with what an index needs to name it. */
export interface EntryPassage extends Passage {
  entry: Entry;
  sources: TextSource[];
  form?: FileForm;
  /** For each line of a file's passage, its number in the file. */
  numbers: (number | undefined)[];
}

type ShownLine = Pick<Line, 'text' | 'source' | 'number'>;

/** The selection by subject, with a mark wherever something is left out or is a repeat. */
export function toPassages(entries: Entry[], selection: Selection, density: Density): EntryPassage[] {
  const passages: EntryPassage[] = [];
  for (const part of PARTS) {
    let skipped: Entry[] = [];
    for (const entry of entries.filter((one) => one.part === part)) {
      const lines = entry.blocks.filter((block) => selection.blocks.has(block)).flatMap((block) => block.lines);
      const shown = new Set(lines.filter((line) => !selection.repeats.has(line)));
      if (shown.size === 0) {
        skipped.push(entry);
        continue;
      }
      if (part === 'conversation') markSkipped(passages, skipped);
      if (entry.file) passages.push(filePassage(entry, entry.file, shown, selection));
      // In a pack of text, it stands a little higher in the same document.
      else if (entry.isGivenRequest && density === 'text')
        passages.push(passageOf(entry, [{ text: GIVEN_MARK, source: { address: entry.address } }]));
      else passages.push(eventPassage(entry, shown, selection));
      skipped = [];
    }
    if (part === 'conversation' && passages.length > 0) markSkipped(passages, skipped);
  }
  return passages;
}

function markSkipped(passages: EntryPassage[], skipped: Entry[]): void {
  const [first, last] = [skipped[0], skipped.at(-1)];
  if (!first || !last) return;
  const { address } = first;
  const text = `[… ${[...new Set([address, last.address])].join('-')}]`;
  const previous = passages.at(-1);
  if (previous) {
    previous.text += `\n${text}`;
    previous.sources.push({ address });
  } else passages.push({ ...passageOf(first, [{ text, source: { address } }]), label: 'gap' });
}

function passageOf(entry: Entry, lines: ShownLine[]): EntryPassage {
  return {
    entry,
    address: entry.address,
    label: entry.label,
    isWhole: true,
    text: lines.map(({ text }) => text).join('\n'),
    sources: lines.map(({ source }) => source),
    numbers: entry.file ? lines.map(({ number }) => number) : [],
  };
}

function filePassage(entry: Entry, file: KnownFile, shown: Set<Line>, selection: Selection): EntryPassage {
  const { address, blocks } = entry;
  const own = (text: string) => ({ text, source: { address } });
  const last = blocks.at(-1)?.lines.at(-1);
  const body = file.isMixed
    ? withGaps(entry, shown, selection)
    : [
        ...fileRuns(entry, (line) => shown.has(line)).flatMap(({ mark, lines }) => [
          own(mark),
          ...withNumbers(lines, own),
        ]),
        own(closingMark(file, last !== undefined && shown.has(last))),
      ];
  const lines = [own(fileTitle(file, [...shown])), ...body];
  return { ...passageOf(entry, lines), name: file.paths.join(' + '), startsRow: true, form: formOf(file, [...shown]) };
}

/** A line's number stands before it at the start of a paragraph or, where none comes, all the same. */
function withNumbers(lines: Line[], own: (text: string) => ShownLine): ShownLine[] {
  let since = 0;
  return lines.flatMap((line, index) => {
    const opensParagraph = lines[index - 1]?.text.trim() === '';
    const isDue = since++ >= (opensParagraph ? NUMBER_EVERY.least : NUMBER_EVERY.most);
    if (!isDue || line.number === undefined || line.text.trim() === '') return line;
    since = 1;
    return [own(`[#${line.isRoughlyPlaced ? '~' : ''}${line.number}]`), line];
  });
}

function eventPassage(entry: Entry, shown: Set<Line>, selection: Selection): EntryPassage {
  const { title, address } = entry;
  const heading = title ? [{ text: `(${title})`, source: { address } }] : [];
  return passageOf(entry, [...heading, ...withGaps(entry, shown, selection)]);
}

function withGaps({ blocks, address }: Entry, shown: Set<Line>, { repeats }: Selection): ShownLine[] {
  const lines: ShownLine[] = [];
  let gap: Line[] = [];
  let previous: Line | undefined;
  const markGap = () => {
    const said = gap.filter(({ text }) => text.trim());
    const holders = new Set(said.map((line) => repeats.get(line)));
    const names = [...holders].map((holder) => holder?.file?.paths[0] ?? holder?.address);
    const count = counted(gap.length, 'line');
    const text = holders.has(undefined)
      ? `[… ${count} left out]`
      : `[= ${count} of ${[...new Set(names)].slice(0, 2).join(', ')}]`;
    if (said.length > 0) lines.push({ text, source: { address } });
    gap = [];
  };
  for (const line of blocks.flatMap((block) => block.lines)) {
    if (!shown.has(line)) {
      gap.push(line);
      continue;
    }
    markGap();
    lines.push(...withPrefix(line, previous));
    previous = line;
  }
  markGap();
  return lines;
}

/** A listing's path is shown when it changes, and a line's number when it does not follow from the one before. */
function withPrefix({ text, source, path, number }: Line, previous: Line | undefined): ShownLine[] {
  if (number === undefined) return [{ text, source }];
  const isSameFile = previous?.number !== undefined && previous.path === path;
  const follows = isSameFile && previous.number === number - 1;
  return [
    ...(path && !isSameFile ? [{ text: `${path}:`, source }] : []),
    { text: follows ? text : `${number}:${text}`, source },
  ];
}
