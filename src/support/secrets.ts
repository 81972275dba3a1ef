import { isRecord } from './json';
import { KnownSecrets } from './known-secrets';
import { findInCommands } from './secret-forms/commands';
import { findInFiles } from './secret-forms/files';
import { findInHooks } from './secret-forms/hooks';
import { findIssued } from './secret-forms/issued';
import { findNamed } from './secret-forms/named';
import { findInPlaces } from './secret-forms/places';
import { findAfterPrompts, findPrinted } from './secret-forms/printed';
import { findInTables } from './secret-forms/tables';
import { isDistinctive, SECRET_MASK, type Stretch } from './secret-forms/values';

export { isDistinctive, SECRET_MASK };

/** Raise it when more is recognised. Packs that were masked by an earlier one are then masked again as they are read. */
export const MASKING_VERSION = 2;

const FINDERS = [findNamed, findInPlaces, findInHooks, findInCommands, findInTables, findInFiles, findAfterPrompts];

export interface Masked {
  text: string;
  /** How many secrets were recognised by their form or place. Repeats of a known value are not counted. */
  count: number;
}

/**
 * Masks keys, tokens and passwords, and each value that `known` holds. What is recognised here is added to `known`.
 * For a command's output, give the command: it may name what it prints.
 */
export function maskSecrets(text: string, known = new KnownSecrets(), command = ''): Masked {
  const recognised = recogniseSecrets(text, known, command);
  return { text: maskStretches(text, joinStretches([...recognised, ...known.find(text)])), count: recognised.length };
}

/** Where a text has secrets that their form or place gives away, in order. Their values are added to `known`. */
export function recogniseSecrets(text: string, known: KnownSecrets, command = ''): Stretch[] {
  const issued = findIssued(text);
  const placed = [...FINDERS.flatMap((find) => find(text)), ...findPrinted(command, text)];
  for (const stretch of placed) {
    const value = text.slice(...stretch);
    // An issued token is recognised wherever it stands, so it need not be remembered.
    if (isDistinctive(value) && findIssued(value).length === 0) known.learn(value);
  }
  return joinStretches([...issued, ...placed]);
}

/** Sorts stretches, and makes one of those that overlap. */
export function joinStretches(stretches: Stretch[]): Stretch[] {
  const joined: Stretch[] = [];
  for (const [start, end] of stretches.toSorted((one, other) => one[0] - other[0])) {
    const last = joined.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}

/** `stretches` are in order and apart. */
export function maskStretches(text: string, stretches: Stretch[]): string {
  const kept = stretches.map(([start], index) => text.slice(stretches[index - 1]?.[1] ?? 0, start));
  return [...kept, text.slice(stretches.at(-1)?.[1] ?? 0)].join(SECRET_MASK);
}

/** A copy of plain data, with each of its strings changed. */
export function mapStrings<Data>(data: Data, change: (text: string) => string): Data {
  if (typeof data === 'string') return change(data) as Data;
  if (Array.isArray(data)) return data.map((item: unknown) => mapStrings(item, change)) as Data;
  if (!isRecord(data)) return data;
  return Object.fromEntries(Object.entries(data).map(([name, value]) => [name, mapStrings(value, change)])) as Data;
}
