import { loadHistory } from '../../agents/shared/history/open';
import { buildPack, type PackOptions } from '../../core/pack/build';
import type { Pack } from '../../core/pack/manifest';

export interface SessionPackOptions extends PackOptions {
  sessionPath: string;
}

/** Packs a session as it now stands. The agent's files are only read. */
export async function packSession({ sessionPath, ...options }: SessionPackOptions): Promise<Pack> {
  return buildPack(await loadHistory(sessionPath, options.signal), options);
}
