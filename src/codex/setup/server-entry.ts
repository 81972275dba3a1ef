// Edits config.toml line by line, because no TOML library for Node writes comments back. Every edit is then parsed
// and compared with what was meant.
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { PackedInError } from '../../support/errors';
import { asRecord } from '../../support/json';
import { brokenFile, lineEndOf } from './config-file';

export interface ServerEntry {
  command: string;
  args: string[];
  env: Record<string, string>;
}

type Table = Record<string, unknown>;

/** The text with our server in it. Whatever the user added to the entry, such as a timeout, stays. */
export function withServer(file: string, text: string, server: ServerEntry): string {
  const current = serverIn(parseConfig(file, text));
  const entry = { ...current, ...server, env: { ...asRecord(current?.env), ...server.env } };
  if (sameData(current, entry)) return text;
  const rest = current ? withoutServer(file, text) : text;
  const lineEnd = lineEndOf(text);
  const table = stringify({ mcp_servers: { packedin: entry } })
    .trimEnd()
    .replaceAll('\n', lineEnd);
  const separated = rest === '' || rest.endsWith('\n') ? `${rest && lineEnd}${table}${lineEnd}` : undefined;
  return checked(file, text, rest + (separated ?? lineEnd + lineEnd + table), entry);
}

export function withoutServer(file: string, text: string): string {
  if (!serverIn(parseConfig(file, text))) return text;
  const lines = text.split(/(?<=\n)/);
  const kept: string[] = [];
  let inOurTable = false;
  for (const [index, line] of lines.entries()) {
    // A line in a long string or an array can look like a header, but the text before it is then incomplete.
    if (/^\s*\[/.test(line) && tryParse(lines.slice(0, index).join(''))) {
      inOurTable = serverIn(tryParse(line)) !== undefined;
      if (inOurTable && kept.at(-1)?.trim() === '') kept.pop();
    }
    if (!inOurTable || /^\s*(#|$)/.test(line)) kept.push(line);
  }
  const edited = kept.join('');
  return checked(file, text, text.endsWith('\n') ? edited : edited.replace(/\r?\n$/, ''), undefined);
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

export function serverIn(config: Table | undefined): Table | undefined {
  const entry = asRecord(config?.mcp_servers).packedin;
  return entry === undefined ? undefined : asRecord(entry);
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

function checked(file: string, before: string, after: string, entry: Table | undefined): string {
  const config = tryParse(after);
  if (config && sameData(serverIn(config), entry) && sameData(others(config), others(parseToml(before)))) return after;
  throw new PackedInError(
    `${file} lists its MCP servers inline, which PackedIn cannot edit safely.`,
    'Nothing was changed. Write each server as a table, such as [mcp_servers.NAME], and try again.',
  );
}

function others(config: Table): Table {
  return { ...config, mcp_servers: { ...asRecord(config.mcp_servers), packedin: undefined } };
}

/** Cloning gives both sides the same prototypes, which the parser's tables lack. */
function sameData(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(structuredClone(one), structuredClone(other));
}
