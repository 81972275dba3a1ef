// toml-patch edits values, dotted keys and inline tables. Whole tables are added and cut as lines, because there it
// loses the user's text: with a table it deletes the comments that follow, and with one item of an array of tables
// the other items' subtables. Every edit is parsed, and kept only if it means what was asked for.
import { isDeepStrictEqual } from 'node:util';
import { parse as parseForPatch, patch } from '@decimalturn/toml-patch';
import { parse, stringify, TomlError } from 'smol-toml';
import { PackedInError } from '../../../support/errors';
import { asArray, asRecord, isRecord } from '../../../support/json';
import { brokenFile, lineEndOf, valueAt, type KeyPath, type SettingsFile, type Table } from './config-file';

export class TomlFile implements SettingsFile {
  data: Table;

  constructor(
    readonly path: string,
    public text: string,
  ) {
    this.data = parseConfig(path, text);
  }

  set(keys: KeyPath, value: unknown): void {
    if (sameData(valueAt(this.data, keys), value)) return;
    this.edit(keys, value, isRecord(value) ? appendTable(this.text, keys, value) : undefined);
  }

  append(keys: KeyPath, item: unknown): void {
    const index = asArray(valueAt(this.data, keys)).length;
    this.edit([...keys, index], item, appendTable(this.text, keys, [item]));
  }

  remove(keys: KeyPath): void {
    if (valueAt(this.data, keys) !== undefined) this.edit(keys, undefined, cutTables(this.text, keys));
  }

  private edit(keys: KeyPath, value: unknown, byLines: string | undefined): void {
    const meant = withoutEmpty(withValue(this.data, keys, value), keys);
    const isRight = (text: string | undefined): text is string => {
      const data = text === undefined ? undefined : tryParse(text);
      return data !== undefined && sameData(withoutEmpty(data, keys), meant);
    };
    const text = isRight(byLines) ? byLines : tryPatch(this.text, keys, value);
    if (!isRight(text)) {
      const message = `PackedIn cannot safely edit ${keys.join('.')} in ${this.path}, as it is written there.`;
      throw new PackedInError(message, 'Nothing was changed. Write it as a table under a header, and try again.');
    }
    [this.text, this.data] = [text, parseToml(text)];
  }
}

/** Cloning gives both sides the same prototypes, which the parser's tables lack. */
export function sameData(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(structuredClone(one), structuredClone(other));
}

export function parseConfig(file: string, text: string): Table {
  try {
    return parseToml(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, which may hold secrets.
    const reason = error.message.replace(/^Invalid TOML document: |\n[^]*/g, '');
    throw brokenFile(file, `line ${error.line} is not valid TOML (${reason})`);
  }
}

function parseToml(text: string): Table {
  return parse(text.replace(/^\uFEFF/, ''), { integersAsBigInt: 'asNeeded' });
}

function tryParse(text: string): Table | undefined {
  try {
    return parseToml(text);
  } catch {
    return undefined;
  }
}

function tryPatch(text: string, keys: KeyPath, value: unknown): string | undefined {
  try {
    return patch(text, withValue(parseForPatch(text), keys, value));
  } catch {
    return undefined;
  }
}

/** A copy with that value, or without the key if it is undefined. */
function withValue(data: unknown, [key, ...rest]: KeyPath, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValue(valueAt(data, [key]), rest, value);
  if (typeof key === 'number') return asArray(data).toSpliced(key, 1, ...(inner === undefined ? [] : [inner]));
  const entries = Object.entries({ ...asRecord(data), [key]: inner });
  return Object.fromEntries(entries.filter(([, content]) => content !== undefined));
}

/** A table that only held what was removed may go with it or stay. */
function withoutEmpty(data: unknown, keys: KeyPath): unknown {
  const holder = keys.slice(0, -1);
  if (holder.length === 0) return data;
  const isEmpty = [{}, []].some((empty) => sameData(valueAt(data, holder), empty));
  return withoutEmpty(isEmpty ? withValue(data, holder, undefined) : data, holder);
}

function appendTable(text: string, keys: KeyPath, content: unknown): string {
  const lineEnd = lineEndOf(text);
  const table = stringify(withValue({}, keys, content))
    .trimEnd()
    .replaceAll('\n', lineEnd);
  const separated = text === '' || text.endsWith('\n') ? `${text && lineEnd}${table}${lineEnd}` : undefined;
  return text + (separated ?? lineEnd + lineEnd + table);
}

/** Without the tables at and below `keys`. Comments stay. */
function cutTables(text: string, keys: KeyPath): string {
  const byteOrderMark = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const lines = text.slice(byteOrderMark.length).split(/(?<=\n)/);
  const kept: string[] = [];
  let isCutting = false;
  for (const [index, line] of lines.entries()) {
    const header = /^\s*\[/.test(line) ? tryParse(line) : undefined;
    const matters: boolean = header !== undefined && (isCutting || valueAt(header, keys.slice(0, 1)) !== undefined);
    // A line in a long string or an array can look like a header, but the text up to it is then incomplete.
    const soFar: Table | undefined = matters ? tryParse(lines.slice(0, index + 1).join('')) : undefined;
    if (soFar) {
      isCutting = isDeepStrictEqual(keysOf(header, soFar).slice(0, keys.length), keys);
      if (isCutting && kept.at(-1)?.trim() === '') kept.pop();
    }
    if (!isCutting || /^\s*(#|$)/.test(line)) kept.push(line);
  }
  const edited = byteOrderMark + kept.join('');
  return text.endsWith('\n') ? edited : edited.replace(/\r?\n$/, '');
}

/** Where a header leads. In an array of tables it means the last item so far. */
function keysOf(header: unknown, soFar: unknown): KeyPath {
  if (Array.isArray(soFar)) return [soFar.length - 1, ...keysOf(header, soFar.at(-1))];
  const [key] = Object.keys(asRecord(header));
  return key === undefined ? [] : [key, ...keysOf(valueAt(header, [key]), valueAt(soFar, [key]))];
}
