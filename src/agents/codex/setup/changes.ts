// What Connect and Disconnect write. Connect edits Codex's own files. A plugin cannot do its work: that cannot make
// Codex 0.144 offer `restore` directly, is lost where plugins are switched off, and would ask everyone for new trust.
// So a plugin holds one hook at most.
import { codexPath } from '../home';
import { isLink, readConfigFile, type FileChange, type SettingsFile } from '../../shared/setup/config-file';
import { addHooks, checkHookShape, declaresHooks, listHooks, removeEmptyGroups, removeHooks } from './hook-entries';
import { JsonFile } from '../../shared/setup/json-file';
import { hookCommand } from '../../shared/setup/launcher';
import * as plugin from './plugin';
import { needsDirectTools, skipsServerHooks, type Release } from './releases';
import { addDirectTools, addServer, removeDirectTools, removeServer } from './server-entry';
import { sameData, TomlFile } from '../../shared/setup/toml-file';
import { forgetTrust, moveTrust } from './trust';

export interface Settings {
  config: SettingsFile;
  hooks: SettingsFile;
}

export async function readSettings(): Promise<Settings> {
  const [configFile, hooksFile] = [codexPath('config.toml'), codexPath('hooks.json')];
  const config = new TomlFile(configFile, await readConfigFile(configFile));
  const hooks = new JsonFile(hooksFile, await readConfigFile(hooksFile));
  for (const file of [config, hooks]) checkHookShape(file);
  return { config, hooks };
}

/** Without `releases`, what depends on the version of Codex stays as it is. */
export function changesToConnect(releases: Release[]): Promise<FileChange[]> {
  return changesOf(({ config, hooks }) => {
    addServer(config);
    if (releases.length > 0) suitReleases(config, releases);
    // Codex warns at every start if both files declare hooks, so ours go where the user's are.
    const belongInConfig = declaresHooks(config) && listHooks(hooks).every(({ isOurs }) => isOurs);
    removeHooks(belongInConfig ? hooks : config);
    addHooks(belongInConfig ? config : hooks, hookCommand(), plugin.isOn(config.data) ? plugin.EVENT : undefined);
  });
}

export function changesToDisconnect(): Promise<FileChange[]> {
  return changesOf(({ config, hooks }) => {
    // Where the plugin took this hook over, its group may have been left to hold a place.
    if (plugin.isOn(config.data)) removeEmptyGroups(hooks, plugin.EVENT);
    forgetTrust(config, plugin.TRUST_KEYS.flat());
    for (const file of [config, hooks]) removeHooks(file);
    plugin.removeEntry(config);
    removeDirectTools(config);
    removeServer(config);
  });
}

function suitReleases(config: SettingsFile, releases: Release[]): void {
  if (needsDirectTools(releases)) addDirectTools(config);
  else removeDirectTools(config);
  if (!releases.some(skipsServerHooks)) {
    if (plugin.IS_NEEDED) plugin.addEntry(config);
  } else if (plugin.isOn(config.data)) plugin.removeEntry(config);
}

async function changesOf(edit: (settings: Settings) => void): Promise<FileChange[]> {
  const { config, hooks } = await readSettings();
  const before = { config: config.text, hooks: hooks.text, entries: [config, hooks].flatMap(listHooks) };
  edit({ config, hooks });
  moveTrust(config, before.entries, [config, hooks].flatMap(listHooks));
  // A link must keep its target, and Codex takes an empty file for a broken one.
  const isSpent = hooks.text !== before.hooks && sameData(hooks.data, { hooks: {} }) && !(await isLink(hooks.path));
  const changes = [
    { path: config.path, before: before.config, after: config.text },
    { path: hooks.path, before: before.hooks, after: isSpent ? '' : hooks.text },
    ...(await plugin.planFiles(plugin.isOn(config.data))),
  ];
  return changes.filter((change) => change.before !== change.after);
}
