// Says what a selection shows: on each page, and of each event.
import { oneLine } from '../../../support/text';
import type { Action, SessionEvent } from '../../history/events';
import { splitListing } from '../../history/listing';
import type { Page, Passage } from '../../pages/model';
import type { PackContents } from '../manifest';
import type { Subject } from '../subjects';
import { keyOf, type Entry, type Part } from './model';
import type { EntryPassage } from './passages';
import type { Selection } from './select';

const CHANCE_SHARE = 0.25;
const LONGEST_TITLE = 32;
const KINDS: Record<Part, Subject['kind']> = {
  conversation: 'conversation',
  'working files': 'file',
  results: 'results',
  'other files': 'file',
  'other output': 'other',
};

export function subjectsOf({ portions }: Page, passages: Map<Passage, EntryPassage>): Subject[] {
  const subjects: Subject[] = [];
  for (const {
    passage: drawn,
    lines: [first, last],
    x,
    y,
    offset,
  } of portions) {
    const passage = passages.get(drawn);
    if (!passage) continue;
    const { entry, numbers, form } = passage;
    const kind = KINDS[entry.part];
    const previous = subjects.at(-1);
    const place = { addresses: [entry.address], x, y, offset };
    if (entry.file) {
      const known = numbers.slice(first, last + 1).filter((number) => number !== undefined);
      const [from, to] = [known[0], known.at(-1)];
      const lines = from && to ? { lines: [from, to] as [number, number], hasGaps: known.length <= to - from } : {};
      subjects.push(...entry.file.paths.map((path) => ({ kind, path, ...lines, form, ...place })));
    } else if (kind !== 'conversation') subjects.push({ kind, title: titleOf(entry), ...place });
    else if (previous?.kind !== kind) subjects.push({ kind, ...place });
    else previous.addresses[1] = entry.address;
  }
  return subjects;
}

function titleOf({ title, label }: Entry): string {
  return title ? oneLine(title, LONGEST_TITLE) : label;
}

/** For each event with text, how many characters are shown, are shown from another source, or are left out. */
export function measureCoverage(
  events: SessionEvent[],
  { blocks, repeats }: Selection,
  inState: Set<string>,
): PackContents['coverage'] {
  const shown = [...blocks].flatMap(({ lines }) => lines).filter((line) => !repeats.has(line));
  const keys = new Set(shown.map(({ text }) => keyOf(text)));
  const places = new Set(shown.flatMap(({ source }) => (source.file ? [] : `${source.address}:${source.line ?? 1}`)));
  return events.filter(isEvidence).map(({ address, kind, text }) => {
    const sizes = { kept: 0, repeated: 0, omitted: 0 };
    const lines = text.split('\n');
    for (const [index, line] of splitListing(lines).entries()) {
      const key = keyOf(line.text);
      const isKept = inState.has(address) || places.has(`${address}:${index + 1}`);
      if (key) sizes[isKept ? 'kept' : keys.has(key) ? 'repeated' : 'omitted'] += key.length;
    }
    // Some lines of any text, such as `}`, are bound to stand elsewhere.
    const isByChance = sizes.repeated < sizes.omitted * CHANCE_SHARE;
    const counts = isByChance ? { kept: sizes.kept, repeated: 0, omitted: sizes.omitted + sizes.repeated } : sizes;
    return { address, kind, inState: inState.has(address), ...counts };
  });
}

/** Polls, plans and our own prompts say nothing. */
function isEvidence(event: SessionEvent): boolean {
  if (event.text.trim() === '' || event.kind === 'prompt') return false;
  const isIdle = (action: Action) => action.type === 'plan' || action.type === 'poll';
  return event.kind !== 'call' || event.actions.length === 0 || !event.actions.every(isIdle);
}
