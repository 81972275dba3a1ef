import { AppServer } from '../../codex/app-server/client';
import type { ListedHook } from '../../codex/app-server/protocol';
import { locateCodex } from '../../codex/locate';
import { readConnection, TRUST_NOTICE } from '../../codex/setup/connection';
import { HOOK_EVENTS, OUR_COMMAND } from '../../codex/setup/hook-entries';
import { PLUGIN_ID } from '../../codex/setup/plugin';
import { counted } from '../../support/text';
import { readRestoreSize } from '../restore/settings';
import type { Verdict } from './finding';

/** Whether Codex will run the hooks, in its own words, and what follows a compaction. */
export async function checkConnection(codexPath: string | undefined, signal?: AbortSignal): Promise<Verdict> {
  const { state, restores, summary, remedy } = await readConnection();
  if (state !== 'connected') return { status: 'warning', summary, remedy };
  const listed = await listHooks(codexPath, signal).catch(() => undefined);
  if (!listed) {
    const unasked = 'All is registered, but Codex could not be asked whether it trusts the hooks.';
    return { status: 'warning', summary: unasked, remedy: 'Type /hooks in Codex to see.' };
  }
  const fault = faultIn(listed);
  if (fault) return fault;
  if (!restores) return { status: 'warning', summary, remedy };
  const size = await readRestoreSize();
  return { status: 'ok', summary: `${summary} Restores are ${size}.` };
}

interface Listing {
  hooks: ListedHook[];
  warnings: string[];
}

async function listHooks(codexPath: string | undefined, signal?: AbortSignal): Promise<Listing | undefined> {
  const server = await AppServer.start(await locateCodex(codexPath), { signal });
  try {
    return (await server.request('hooks/list', { cwds: [process.cwd()] })).data[0];
  } finally {
    await server.close();
  }
}

function faultIn({ hooks, warnings }: Listing): Verdict | undefined {
  const ours = hooks.filter(({ command, pluginId }) => pluginId === PLUGIN_ID || OUR_COMMAND.test(command ?? ''));
  if (new Set(ours.map(({ eventName }) => eventName)).size < Object.keys(HOOK_EVENTS).length) {
    const remedy = warnings[0] ?? 'Type /hooks in Codex to see why.';
    return { status: 'warning', summary: "Codex does not load all of PackedIn's hooks.", remedy };
  }
  const skipped = ours.filter(({ enabled, trustStatus }) => !enabled || !['trusted', 'managed'].includes(trustStatus));
  if (skipped.length === 0) return undefined;
  const why = skipped.some(({ trustStatus }) => trustStatus === 'modified')
    ? 'edited since it was trusted'
    : 'not trusted';
  return {
    status: 'warning',
    summary: `Codex skips ${counted(skipped.length, 'hook')} of PackedIn's: ${why}.`,
    remedy: TRUST_NOTICE,
  };
}
