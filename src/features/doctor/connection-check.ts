import { codexConnector } from '../../agents/codex/setup/connection';
import { readRestoreSize } from '../restore/settings';
import type { Verdict } from './finding';

/** Whether Codex will run the hooks, in its own words, and what follows a compaction. */
export async function checkConnection(codexPath: string | undefined, signal?: AbortSignal): Promise<Verdict> {
  const { summary, remedy } = await codexConnector.examine(codexPath, signal);
  if (remedy) return { status: 'warning', summary, remedy };
  return { status: 'ok', summary: `${summary} Restores are ${await readRestoreSize()}.` };
}
