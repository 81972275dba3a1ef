// On Windows a command hook starts PowerShell, and under Codex's daemon may open a console window. So there the hook
// after each tool call is a call of our running MCP server. Such a hook cannot stand in hooks.json: Codex 0.144 would
// reject that whole file, with the user's own hooks. It stands in a plugin's manifest. A Codex that cannot read it
// there passes over it, and takes the plugin's default file, which has the command.
import fs from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { asRecord } from '../../../support/json';
import { codexPath } from '../home';
import { HOOK_TOOL, MANIFEST, pluginPath } from '../hooks/plugin-files';
import {
  readConfigFile,
  valueAt,
  type FileChange,
  type SettingsFile,
  type Table,
} from '../../shared/setup/config-file';
import { HOOK_EVENTS } from './hook-entries';
import { hookCommand } from '../../shared/setup/launcher';

export const IS_NEEDED = process.platform === 'win32';
export const PLUGIN_ID = 'packedin@packedin';
export const EVENT = 'PostToolUse';

const ENTRY = ['plugins', PLUGIN_ID];
const DEFAULT_HOOKS = 'hooks/hooks.json';

const FIELDS = ['hook_event_name', 'transcript_path', 'cwd', 'turn_id', 'tool_name'];

/**
 * Only memory reads a result, and only a command's. Another tool's may hold more images than the server takes in one
 * message. Codex's patterns cannot say "not Bash", but no other tool of its own starts with a capital.
 */
const SERVER_GROUPS = [serverGroup('Bash', [...FIELDS, 'tool_input', 'tool_response']), serverGroup('^[^B]', FIELDS)];

/** Where Codex files its trust: in the manifest's hooks, or else in the default file's. */
export const TRUST_KEYS = [
  SERVER_GROUPS.map((_, group) => `${PLUGIN_ID}:plugin.json#hooks[0]:post_tool_use:${group}:0`),
  [`${PLUGIN_ID}:${DEFAULT_HOOKS}:post_tool_use:0:0`],
];

function serverGroup(matcher: string, fields: string[]) {
  const input = Object.fromEntries(fields.map((field) => [field, `\${${field}}`]));
  return { matcher, hooks: [{ type: 'mcp_tool', server: 'packedin', tool: HOOK_TOOL, input, ...HOOK_EVENTS[EVENT] }] };
}

/** Where it is not, the hook is a command in hooks.json, like the others. */
export function isOn(config: Table): boolean {
  const entry = valueAt(config, ENTRY);
  return entry !== undefined && asRecord(entry).enabled !== false && allowsPlugins(config);
}

export function isInstalled(): boolean {
  return existsSync(pluginPath(MANIFEST));
}

/** An entry that the user switched off stays off. */
export function addEntry(config: SettingsFile): void {
  if (valueAt(config.data, ENTRY) === undefined && allowsPlugins(config.data)) config.set(ENTRY, { enabled: true });
}

export function removeEntry(config: SettingsFile): void {
  config.remove(ENTRY);
}

/** Codex asks for new trust when these files change, so they name no release. */
export function planFiles(isWanted: boolean): Promise<FileChange[]> {
  const commandGroup = { hooks: [{ type: 'command', command: hookCommand(), ...HOOK_EVENTS[EVENT] }] };
  const contents = {
    [MANIFEST]: { name: 'packedin', hooks: { hooks: { [EVENT]: SERVER_GROUPS } } },
    [DEFAULT_HOOKS]: { hooks: { [EVENT]: [commandGroup] } },
  };
  return Promise.all(
    Object.entries(contents).map(async ([name, content]) => ({
      path: pluginPath(name),
      before: await readConfigFile(pluginPath(name)),
      after: isWanted ? `${JSON.stringify(content, null, 2)}\n` : '',
    })),
  );
}

export async function removeUnusedFolder(): Promise<void> {
  if (!isInstalled()) await fs.rm(codexPath('plugins', 'cache', 'packedin'), { recursive: true, force: true });
}

function allowsPlugins(config: Table): boolean {
  return asRecord(config.features).plugins !== false;
}
