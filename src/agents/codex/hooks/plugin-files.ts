// What both Connect and the running server know of the plugin that carries a hook on Windows.
import { codexPath } from '../home';

export const HOOK_TOOL = 'hook';
export const MANIFEST = '.codex-plugin/plugin.json';

/** As `codex plugin add` lays it out: by marketplace, plugin and version. */
export function pluginPath(name: string): string {
  return codexPath('plugins', 'cache', 'packedin', 'packedin', 'local', name);
}
