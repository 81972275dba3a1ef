// Connect edits Codex's own files. A plugin cannot do its work: that cannot make Codex 0.144 offer `restore` directly,
// is lost where plugins are switched off, and would ask everyone for new trust. So a plugin holds one hook at most.
import fs from 'node:fs/promises';
import { describeError } from '../../support/errors';
import { asRecord, asStrings } from '../../support/json';
import { codexPath } from '../../support/locations';
import { checkChange, isLink, readConfigFile, writeChanges, type FileChange } from './config-file';
import { findOurHooks, HOOK_EVENTS, withHooks, withoutHooks, type HookEntry } from './hook-entries';
import { hookCommand, installLauncher, launcherIsInstalled, launcherPath } from './launcher';
import * as plugin from './plugin';
import { serverIn, withDirectTools, withoutDirectTools, withoutServer, withServer } from './server-entry';
import { parseConfig, type Table } from './toml-tables';

const RESTART_NOTICE =
  "Sessions that are running need a restart. Codex's daemon keeps them open after their terminal closes, so run " +
  '`codex app-server daemon restart` when none is at work.';

export const TRUST_NOTICE =
  'Codex skips new hooks until you trust them. Start Codex in a terminal and accept its prompt to review the hooks, ' +
  `or type /hooks there. PackedIn never answers that prompt for you. ${RESTART_NOTICE}`;

const CONNECT_REMEDY = 'Run "PackedIn: Connect to Codex" or `packedin setup`.';

const BEFORE_RESTORES =
  'Connected by an earlier release: after a compaction the agent gets a short text, and not its briefing and pages.';

/** Where Codex 0.177 would otherwise put the tools: inside scripts, or behind a search. */
const HIDING_PLACES = ['code_mode', 'deferred'];

export interface SetupPlan {
  remove: boolean;
  /** Only the files that would differ. */
  changes: FileChange[];
}

/** Works out what connecting, or removing, would change. It writes nothing, and throws if a file is broken. */
export async function planSetup({ remove }: { remove: boolean }): Promise<SetupPlan> {
  const config = await planChange(codexPath('config.toml'), remove ? disconnectConfig : connectConfig);
  const usesPlugin = plugin.isOn(parseConfig(config.path, config.after));
  const keepFile = await isLink(codexPath('hooks.json'));
  const hooks = await planChange(codexPath('hooks.json'), (file, text) =>
    remove ? withoutHooks(file, text, { keepFile }) : connectHooks(file, text, usesPlugin),
  );
  const changes = [config, hooks, ...(await plugin.planFiles(usesPlugin && !remove))];
  return { remove, changes: changes.filter(({ before, after }) => before !== after) };
}

function connectConfig(file: string, text: string): string {
  const connected = withDirectTools(file, withServer(file, text, { ...serverEntry(), omit_tools_from: HIDING_PLACES }));
  return plugin.IS_NEEDED ? plugin.withEntry(file, connected) : connected;
}

function disconnectConfig(file: string, text: string): string {
  return withoutServer(file, withoutDirectTools(file, plugin.withoutEntry(file, text)));
}

function connectHooks(file: string, text: string, usesPlugin: boolean): string {
  return withHooks(file, text, hookCommand(), usesPlugin ? plugin.EVENT : undefined);
}

/** Codex starts a server with next to no environment, so it must be told where the sessions are. */
function serverEntry() {
  return { command: launcherPath(), args: ['mcp'], env: { CODEX_HOME: codexPath() } };
}

/** Whether the user has connected since there are restores. An earlier connection never agreed to their cost. */
export async function offersRestore(): Promise<boolean> {
  const file = codexPath('config.toml');
  return isForRestores(serverIn(parseConfig(file, await readConfigFile(file))));
}

function isForRestores(server: Record<string, unknown> | undefined): boolean {
  return server?.enabled !== false && asStrings(server?.omit_tools_from).includes('code_mode');
}

async function planChange(path: string, edit: (file: string, text: string) => string): Promise<FileChange> {
  const before = await readConfigFile(path);
  return { path, before, after: edit(path, before) };
}

/** Removing leaves the launcher in the store, because running sessions and other Codex homes still call it. */
export async function applySetup({ remove, changes }: SetupPlan): Promise<void> {
  if (!remove) await installLauncher();
  for (const change of changes) await checkChange(change);
  await writeChanges(changes);
  await plugin.removeUnusedFolder();
}

export interface Connection {
  /** `untrusted`: all is registered, and Codex has no record that the user trusted the hooks. */
  state: 'connected' | 'untrusted' | 'incomplete' | 'disconnected' | 'broken';
  /** Whether Codex will run the hooks and offer `restore`. The user may still have set its size to `off`. */
  restores: boolean;
  summary: string;
  remedy?: string;
}

/**
 * Whether Codex will start the server and run the hooks. It only reads files, and never throws. Only Codex can tell
 * that a hook was edited after it was trusted, so Doctor asks it.
 */
export async function readConnection(): Promise<Connection> {
  try {
    const connection = await inspectConnection();
    if (connection.state !== 'connected') return { ...connection, restores: false };
    if (await offersRestore()) return { ...connection, restores: true };
    const trust = plugin.IS_NEEDED ? 'and Codex asks again about the hook after tool calls' : 'and needs no new trust';
    const remedy = `${CONNECT_REMEDY} That adds restores, ${trust}.`;
    return { state: 'connected', restores: false, summary: BEFORE_RESTORES, remedy };
  } catch (error) {
    return {
      state: 'broken',
      restores: false,
      summary: 'The connection could not be checked.',
      remedy: describeError(error),
    };
  }
}

/** The connection once a plan is applied. Hooks that were trusted before leave only the restart to do. */
export async function connectionAfter({ remove, changes }: SetupPlan): Promise<Connection> {
  const connection = await readConnection();
  return remove || changes.length === 0 ? connection : { remedy: RESTART_NOTICE, ...connection };
}

async function inspectConnection(): Promise<Omit<Connection, 'restores'>> {
  const [configFile, hooksFile] = [codexPath('config.toml'), codexPath('hooks.json')];
  const [configText, hooksText] = [await readConfigFile(configFile), await readConfigFile(hooksFile)];
  const config = parseConfig(configFile, configText);
  const hooks = findOurHooks(hooksFile, hooksText);
  const server = serverIn(config);
  const incomplete = (summary: string, remedy = CONNECT_REMEDY) => ({ state: 'incomplete' as const, summary, remedy });
  if (!server && hooks.length === 0) {
    return { state: 'disconnected', summary: 'PackedIn is not connected to Codex.', remedy: CONNECT_REMEDY };
  }
  const hasServer = withServer(configFile, configText, serverEntry()) === configText;
  const hasHooks = connectHooks(hooksFile, hooksText, plugin.isOn(config)) === hooksText;
  const hasPlugin = !plugin.isOn(config) || (await plugin.planFiles(true)).every((it) => it.before === it.after);
  if (!hasServer || !hasHooks || !hasPlugin) return incomplete('The MCP server or a hook is missing or out of date.');
  if (!(await launcherIsInstalled())) return incomplete(`The program behind ${launcherPath()} is missing.`);
  if (server?.enabled === false || asRecord(config.features).hooks === false) {
    const what = server?.enabled === false ? "PackedIn's MCP server" : 'hooks';
    return incomplete(`${configFile} switches ${what} off.`, 'Remove that line.');
  }
  return (await trustIsRecorded(config, hooksFile, hooks))
    ? { state: 'connected', summary: 'The MCP server and the hooks are registered, and the hooks are trusted.' }
    : { state: 'untrusted', summary: 'Connected, but not every hook is trusted and on.', remedy: TRUST_NOTICE };
}

async function trustIsRecorded(config: Table, hooksFile: string, hooks: HookEntry[]): Promise<boolean> {
  const isTrusted = (key: string) => {
    const record = asRecord(asRecord(asRecord(config.hooks).state)[key]);
    return Boolean(record.trusted_hash) && record.enabled !== false;
  };
  if (plugin.isOn(config) && !plugin.TRUST_KEYS.some((keys) => keys.every(isTrusted))) return false;
  const spellings = [hooksFile, await fs.realpath(hooksFile)];
  return hooks
    .filter(({ event }) => event in HOOK_EVENTS)
    .every((hook) => spellings.some((file) => isTrusted(trustKey(file, hook))));
}

function trustKey(file: string, { event, group, position }: HookEntry): string {
  return `${file}:${event.replace(/\B[A-Z]/g, '_$&').toLowerCase()}:${group}:${position}`;
}
