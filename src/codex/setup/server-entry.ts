// The MCP server's tables in config.toml.
import { PackedInError } from '../../support/errors';
import { asRecord } from '../../support/json';
import { lineEndOf } from './config-file';
import { appendTable, parseConfig, parseToml, removeTables, sameData, tryParse, type Table } from './toml-tables';

export interface ServerEntry {
  command: string;
  args: string[];
  env: Record<string, string>;
  omit_tools_from?: string[];
}

const DIRECT_TOOLS = { direct_only_tool_namespaces: ['mcp__packedin'] };

/** The text with our server in it. Whatever the user added to the entry, such as a timeout, stays. */
export function withServer(file: string, text: string, server: ServerEntry): string {
  const current = serverIn(parseConfig(file, text));
  const entry = { ...current, ...server, env: { ...asRecord(current?.env), ...server.env } };
  if (sameData(current, entry)) return text;
  const rest = current ? withoutServer(file, text) : text;
  return checked(file, text, appendTable(rest, { mcp_servers: { packedin: entry } }, lineEndOf(text)), entry);
}

/**
 * Codex 0.144 offers a server's tools directly only through this table. Where the user has settings of their own for
 * code mode, they stay as they are, and its agent reaches `restore` from a script.
 */
export function withDirectTools(file: string, text: string): string {
  if (codeModeIn(parseConfig(file, text)) !== undefined) return text;
  const edited = appendTable(text, { features: { code_mode: DIRECT_TOOLS } }, lineEndOf(text));
  return sameData(codeModeIn(tryParse(edited)), DIRECT_TOOLS) ? edited : text;
}

export function withoutDirectTools(file: string, text: string): string {
  if (!sameData(codeModeIn(parseConfig(file, text)), DIRECT_TOOLS)) return text;
  return removeTables(text, (header) => codeModeIn(header) !== undefined);
}

function codeModeIn(config: Table | undefined): unknown {
  return asRecord(config?.features).code_mode;
}

export function withoutServer(file: string, text: string): string {
  if (!serverIn(parseConfig(file, text))) return text;
  return checked(
    file,
    text,
    removeTables(text, (header) => serverIn(header) !== undefined),
    undefined,
  );
}

export function serverIn(config: Table | undefined): Table | undefined {
  const entry = asRecord(config?.mcp_servers).packedin;
  return entry === undefined ? undefined : asRecord(entry);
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
