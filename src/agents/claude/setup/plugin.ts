// The plugin, and the marketplace that offers it: a folder in the store. Claude Code copies an installed plugin to its
// cache, but loads one from a local marketplace in place, so rewriting these files is all that an update takes.
import path from 'node:path';
import { storePath } from '../../../support/locations';
import { readConfigFile, type FileChange } from '../../shared/setup/config-file';
import { launcherPath } from '../../shared/setup/launcher';
import { pluginEntries } from '../hooks/entries';

/** Of the marketplace and of the plugin. The tools' names are made from it. */
export const NAME = 'packedin';
export const PLUGIN_ID = `${NAME}@${NAME}`;

export function marketplacePath(...parts: string[]): string {
  return storePath('claude-plugin', ...parts);
}

/** Only the files that differ from what this release writes. */
export async function planPluginFiles(): Promise<FileChange[]> {
  const description = 'Gives the agent its working set back after every compaction.';
  const plugin = { '.claude-plugin/plugin.json': { name: NAME, description }, ...pluginEntries(launcherPath()) };
  const marketplace = { name: NAME, owner: { name: 'PackedIn' }, plugins: [{ name: NAME, source: `./${NAME}` }] };
  const contents: [string, unknown][] = [
    ...Object.entries(plugin).map(([name, content]): [string, unknown] => [path.join(NAME, name), content]),
    ['.claude-plugin/marketplace.json', marketplace],
  ];
  const changes = await Promise.all(
    contents.map(async ([name, content]) => ({
      path: marketplacePath(name),
      before: await readConfigFile(marketplacePath(name)),
      after: `${JSON.stringify(content, null, 2)}\n`,
    })),
  );
  return changes.filter(({ before, after }) => before !== after);
}
