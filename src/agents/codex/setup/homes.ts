// The homes of Codex that are connected to this store. They share its launcher.
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { storePath } from '../../../support/locations';
import { codexPath } from '../home';
import { readStored, undefinedIfDamaged, writeStored } from '../../../support/stored';
import { readConfigFile } from '../../shared/setup/config-file';
import { launcherPath } from '../../shared/setup/launcher';
import { serverIn } from './server-entry';
import { parseConfig } from '../../shared/setup/toml-file';

const FILE = 'codex-homes.json';
const schema = z.object({ connectedAtMs: z.record(z.string(), z.number()) });
const FORMAT = { name: 'list of connected homes', version: 1, schema };

/** `isNew` says that running sessions lack its hooks. */
export async function recordHome({ isNew }: { isNew: boolean }): Promise<void> {
  const homes = await readHomes();
  const connectedAtMs = { ...homes, [codexPath()]: isNew ? Date.now() : (homes[codexPath()] ?? 0) };
  await writeStored(storePath(FILE), { connectedAtMs }, FORMAT);
}

export async function connectedAtMs(): Promise<number | undefined> {
  return (await readHomes())[codexPath()];
}

/** The usual home counts even if it is not on the list. One whose settings cannot be read may well be connected. */
export async function someHomeIsConnected(): Promise<boolean> {
  for (const home of [...Object.keys(await readHomes()), path.join(os.homedir(), '.codex')]) {
    if (await namesLauncher(path.join(home, 'config.toml')).catch(() => true)) return true;
  }
  return false;
}

async function namesLauncher(file: string): Promise<boolean> {
  return serverIn(parseConfig(file, await readConfigFile(file)))?.command === launcherPath();
}

async function readHomes(): Promise<Record<string, number>> {
  return (await readStored(storePath(FILE), FORMAT).catch(undefinedIfDamaged))?.connectedAtMs ?? {};
}
