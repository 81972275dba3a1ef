// The MCP server's tables in config.toml.
import { asRecord } from '../../../support/json';
import { codexPath } from '../home';
import { valueAt, type SettingsFile, type Table } from '../../shared/setup/config-file';
import { launcherPath } from '../../shared/setup/launcher';
import { sameData } from '../../shared/setup/toml-file';

const SERVER = ['mcp_servers', 'packedin'];
const CODE_MODE = ['features', 'code_mode'];
const DIRECT_TOOLS = { direct_only_tool_namespaces: ['mcp__packedin'] };

/** Where Codex would otherwise put the tools: inside scripts, or behind a search. */
const HIDING_PLACES = ['code_mode', 'deferred'];

/** Whatever the user added to the entry, such as a timeout, stays. */
export function addServer(config: SettingsFile): void {
  const entry = { command: launcherPath(), args: ['mcp'], omit_tools_from: HIDING_PLACES };
  if (!serverIn(config.data)) config.set(SERVER, entry);
  for (const [key, value] of Object.entries(entry)) config.set([...SERVER, key], value);
  // Codex starts a server with next to no environment, so it must be told where the sessions are.
  if (serverIn(config.data)?.env) config.set([...SERVER, 'env', 'CODEX_HOME'], codexPath());
  else config.set([...SERVER, 'env'], { CODEX_HOME: codexPath() });
}

export function removeServer(config: SettingsFile): void {
  config.remove(SERVER);
}

export function serverIn(config: Table): Table | undefined {
  const entry = valueAt(config, SERVER);
  return entry === undefined ? undefined : asRecord(entry);
}

/** Where the user has settings of their own for code mode, they stay, and the agent reaches `restore` from a script. */
export function addDirectTools(config: SettingsFile): void {
  if (valueAt(config.data, CODE_MODE) === undefined) config.set(CODE_MODE, DIRECT_TOOLS);
}

export function removeDirectTools(config: SettingsFile): void {
  if (sameData(valueAt(config.data, CODE_MODE), DIRECT_TOOLS)) config.remove(CODE_MODE);
}
