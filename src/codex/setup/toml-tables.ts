// Edits config.toml line by line, because no TOML library for Node writes comments back. Callers parse each edit and
// compare it with what was meant.
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { brokenFile } from './config-file';

export type Table = Record<string, unknown>;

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

export function parseToml(text: string): Table {
  return parse(text.replace(/^\uFEFF/, ''), { integersAsBigInt: 'asNeeded' });
}

export function tryParse(text: string): Table | undefined {
  try {
    return parseToml(text);
  } catch {
    return undefined;
  }
}

export function appendTable(text: string, content: Table, lineEnd: string): string {
  const table = stringify(content).trimEnd().replaceAll('\n', lineEnd);
  const separated = text === '' || text.endsWith('\n') ? `${text && lineEnd}${table}${lineEnd}` : undefined;
  return text + (separated ?? lineEnd + lineEnd + table);
}

export function removeTables(text: string, isOurs: (header: Table | undefined) => boolean): string {
  const lines = text.split(/(?<=\n)/);
  const kept: string[] = [];
  let inOurTable = false;
  for (const [index, line] of lines.entries()) {
    // A line in a long string or an array can look like a header, but the text before it is then incomplete.
    if (/^\s*\[/.test(line) && tryParse(lines.slice(0, index).join(''))) {
      inOurTable = isOurs(tryParse(line));
      if (inOurTable && kept.at(-1)?.trim() === '') kept.pop();
    }
    if (!inOurTable || /^\s*(#|$)/.test(line)) kept.push(line);
  }
  const edited = kept.join('');
  return text.endsWith('\n') ? edited : edited.replace(/\r?\n$/, '');
}

/** Cloning gives both sides the same prototypes, which the parser's tables lack. */
export function sameData(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(structuredClone(one), structuredClone(other));
}
