// The homes of an agent that are connected to this store. They share its launcher.
import * as z from 'zod';
import type { AgentId } from '../../../core/history/model';
import { storePath } from '../../../support/locations';
import { readStored, undefinedIfDamaged, writeStored } from '../../../support/stored';

const schema = z.object({ connectedAtMs: z.record(z.string(), z.number()) });
const FORMAT = { name: 'list of connected homes', version: 1, schema };

/** It is the last thing that Connect writes. */
export function homesFile(agent: AgentId): string {
  return storePath(`${agent}-homes.json`);
}

/** `isNew` says that running sessions lack its hooks. */
export async function recordHome(agent: AgentId, home: string, { isNew }: { isNew: boolean }): Promise<void> {
  const homes = await readHomes(agent);
  const connectedAtMs = { ...homes, [home]: isNew ? Date.now() : (homes[home] ?? 0) };
  await writeStored(homesFile(agent), { connectedAtMs }, FORMAT);
}

/** When each home was connected. One that was disconnected since is still listed. */
export async function readHomes(agent: AgentId): Promise<Record<string, number>> {
  return (await readStored(homesFile(agent), FORMAT).catch(undefinedIfDamaged))?.connectedAtMs ?? {};
}

/** A home whose settings cannot be read may well be connected. */
export async function someHomeIsConnected(
  agent: AgentId,
  unlisted: string[],
  isConnected: (home: string) => Promise<boolean>,
): Promise<boolean> {
  for (const home of [...Object.keys(await readHomes(agent)), ...unlisted]) {
    if (await isConnected(home).catch(() => true)) return true;
  }
  return false;
}
