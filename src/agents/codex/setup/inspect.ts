// The state of the connection: by Codex's files, and in Codex's own words.
import fs from 'node:fs/promises';
import { describeError } from '../../../support/errors';
import { asRecord } from '../../../support/json';
import { counted } from '../../../support/text';
import { AppServer } from '../app-server/client';
import type { ListedHook } from '../app-server/protocol';
import { changesToConnect, readSettings } from './changes';
import type { Connection } from '../../shared/setup/connector';
import { readHomes } from '../../shared/setup/homes';
import { codexPath } from '../home';
import { HOOK_EVENTS, listHooks, OUR_COMMAND } from './hook-entries';
import { hookCommand, launcherIsInstalled, launcherPath } from '../../shared/setup/launcher';
import * as plugin from './plugin';
import { findReleases, refuseIfTooOld, type Release } from './releases';
import { serverIn } from './server-entry';
import { trustIsRecorded } from './trust';

export const RESTART_NOTICE =
  "Sessions that are running need a restart. Codex's daemon keeps them open after their terminal closes, so run " +
  '`codex app-server daemon restart` when none is at work.';

const TRUST_NOTICE =
  'Codex skips new hooks until you trust them. Start Codex in a terminal and accept its prompt to review the hooks, ' +
  `or type /hooks there. PackedIn never answers that prompt for you. ${RESTART_NOTICE}`;

const CONNECT_REMEDY = 'Run "PackedIn: Connect" or `packedin setup`.';

const OUT_OF_DATE = {
  isOutOfDate: true,
  summary: 'The connection to Codex is out of date.',
  remedy: `${CONNECT_REMEDY} That shows the change, and renews it.`,
};

/** Whether Codex will start the server and run the hooks, as far as its files and `releases` tell. It never throws. */
export async function readConnection(releases: Release[] = []): Promise<Connection> {
  try {
    const connection = await readState();
    if (connection.state === 'disconnected' || (await changesToConnect(releases)).length === 0) return connection;
    return { ...connection, ...OUT_OF_DATE };
  } catch (error) {
    return { state: 'broken', summary: 'The connection could not be checked.', remedy: describeError(error) };
  }
}

/** Only Codex can tell its version, and that a hook was edited after it was trusted. */
export async function examineConnection(program?: string, signal?: AbortSignal): Promise<Connection> {
  const byFiles = await readConnection();
  if (byFiles.state === 'disconnected' || byFiles.state === 'broken') return byFiles;
  const releases = await findReleases(program, signal);
  refuseIfTooOld(releases);
  const connection = await readConnection(releases);
  if (connection.remedy) return connection;
  const listed = releases[0] && (await askForHooks(releases[0], signal).catch(() => undefined));
  if (listed) return { ...connection, ...faultIn(listed) };
  const summary = 'All is registered, but Codex could not be asked whether it trusts the hooks.';
  return { ...connection, summary, remedy: 'Type /hooks in Codex to see.' };
}

async function readState(): Promise<Connection> {
  const { config, hooks } = await readSettings();
  const ours = [config, hooks].flatMap(listHooks).filter(({ isOurs, event }) => isOurs && event in HOOK_EVENTS);
  const server = serverIn(config.data);
  const incomplete = (summary: string, remedy = CONNECT_REMEDY) => ({ state: 'incomplete' as const, summary, remedy });
  if (!server && ours.length === 0) {
    return { state: 'disconnected', summary: 'PackedIn is not connected to Codex.', remedy: CONNECT_REMEDY };
  }
  const events = ours.filter(({ command }) => command === hookCommand()).map(({ event }) => event);
  if (plugin.isOn(config.data) && plugin.isInstalled()) events.push(plugin.EVENT);
  if (server?.command !== launcherPath() || Object.keys(HOOK_EVENTS).some((event) => !events.includes(event))) {
    return incomplete('The MCP server or a hook is missing.');
  }
  if (!(await launcherIsInstalled())) return incomplete(`The program behind ${launcherPath()} is missing.`);
  if (server.enabled === false || asRecord(config.data.features).hooks === false) {
    const what = server.enabled === false ? "PackedIn's MCP server" : 'hooks';
    return incomplete(`${config.path} switches ${what} off.`, 'Remove that line.');
  }
  if (!trustIsRecorded(config.data, ours)) {
    return { state: 'untrusted', summary: 'Connected, but not every hook is trusted and on.', remedy: TRUST_NOTICE };
  }
  // Codex itself writes to config.toml, so the time of that file says nothing about the hooks.
  const sinceMs =
    listHooks(hooks).length > 0 ? (await fs.stat(hooks.path)).mtimeMs : (await readHomes('codex'))[codexPath()];
  const summary = 'The MCP server and the hooks are registered, and the hooks are trusted.';
  return { state: 'connected', sinceMs, summary };
}

interface Listing {
  hooks: ListedHook[];
  warnings: string[];
}

async function askForHooks({ codex }: Release, signal?: AbortSignal): Promise<Listing | undefined> {
  const server = await AppServer.start(codex, { signal });
  try {
    return (await server.request('hooks/list', { cwds: [process.cwd()] })).data[0];
  } finally {
    await server.close();
  }
}

function faultIn({ hooks, warnings }: Listing): Connection | undefined {
  const ours = hooks.filter(
    ({ command, pluginId }) => pluginId === plugin.PLUGIN_ID || OUR_COMMAND.test(command ?? ''),
  );
  if (new Set(ours.map(({ eventName }) => eventName)).size < Object.keys(HOOK_EVENTS).length) {
    const remedy = warnings[0] ?? 'Type /hooks in Codex to see why.';
    return { state: 'incomplete', summary: "Codex does not load all of PackedIn's hooks.", remedy };
  }
  const skipped = ours.filter(({ enabled, trustStatus }) => !enabled || !['trusted', 'managed'].includes(trustStatus));
  if (skipped.length === 0) return undefined;
  const wasEdited = skipped.some(({ trustStatus }) => trustStatus === 'modified');
  const why = wasEdited ? 'edited since it was trusted' : 'not trusted';
  const summary = `Codex skips ${counted(skipped.length, 'hook')} of PackedIn's: ${why}.`;
  return { state: 'untrusted', summary, remedy: TRUST_NOTICE };
}
