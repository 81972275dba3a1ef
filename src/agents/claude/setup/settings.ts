// What Claude Code's own commands record of the plugin: two entries in the user's settings, and two lists of its own.
import path from 'node:path';
import { asArray, asRecord, asString, isRecord, parseJson } from '../../../support/json';
import { brokenFile, readConfigFile, valueAt, type FileChange, type Table } from '../../shared/setup/config-file';
import { JsonFile } from '../../shared/setup/json-file';
import { claudePath } from '../logs/files';
import { marketplacePath, NAME, PLUGIN_ID } from './plugin';

const MARKETPLACE = ['extraKnownMarketplaces', NAME] as const;
const PLUGIN = ['enabledPlugins', PLUGIN_ID] as const;
/** Claude Code reads past it. */
const BYTE_ORDER_MARK = /^\uFEFF?/;

export function settingsPath(home = claudePath()): string {
  return path.join(home, 'settings.json');
}

export function listPaths(): [plugins: string, marketplaces: string] {
  return [claudePath('plugins', 'installed_plugins.json'), claudePath('plugins', 'known_marketplaces.json')];
}

export interface Declared {
  settings: Table;
  /** Undefined where the settings do not name the plugin. */
  isEnabled: boolean | undefined;
  marketplaceFolder: string | undefined;
}

export async function readDeclared(home?: string): Promise<Declared> {
  const settings = openSettings(settingsPath(home), await readConfigFile(settingsPath(home))).data;
  const entry = valueAt(settings, [...PLUGIN]);
  return {
    settings,
    isEnabled: entry === undefined ? undefined : entry !== false,
    marketplaceFolder: asString(valueAt(settings, [...MARKETPLACE, 'source', 'path'])),
  };
}

export async function readListed(): Promise<{ isInstalled: boolean; marketplaceFolder: string | undefined }> {
  const [plugins, marketplaces] = (await Promise.all(listPaths().map(readConfigFile))).map((text) => parseJson(text));
  return {
    isInstalled: asArray(valueAt(plugins, ['plugins', PLUGIN_ID])).some((each) => asRecord(each).scope === 'user'),
    marketplaceFolder: asString(valueAt(marketplaces, [NAME, 'source', 'path'])),
  };
}

/** The settings as they are to be. `before` and `after` may be the same. */
export async function planSettings({ remove }: { remove: boolean }): Promise<FileChange> {
  const before = await readConfigFile(settingsPath());
  const file = openSettings(settingsPath(), before);
  if (remove) {
    for (const [holder, key] of [PLUGIN, MARKETPLACE]) {
      const keys = Object.keys(asRecord(file.data[holder]));
      if (keys.includes(key)) file.remove(keys.length === 1 ? [holder] : [holder, key]);
    }
  } else {
    if (valueAt(file.data, [...MARKETPLACE, 'source', 'path']) !== marketplacePath()) {
      file.set([...MARKETPLACE], { source: { source: 'directory', path: marketplacePath() } });
    }
    file.set([...PLUGIN], true);
  }
  return { path: file.path, before, after: (BYTE_ORDER_MARK.exec(before)?.[0] ?? '') + file.text };
}

function openSettings(location: string, text: string): JsonFile {
  const file = new JsonFile(location, text.replace(BYTE_ORDER_MARK, ''));
  for (const [holder] of [PLUGIN, MARKETPLACE]) {
    if (holder in file.data && !isRecord(file.data[holder])) throw brokenFile(location, `"${holder}" is not an object`);
  }
  return file;
}
