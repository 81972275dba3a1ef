// An agent is given one path that never changes: a small script in the store, which starts a copy of PackedIn beside it.
// An editor deletes an extension's folder after an update, and the agent may well run before the new version has.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { version } from '../../../../package.json';
import {
  listFolder,
  makePrivateFolder,
  pathExists,
  renameWithRetry,
  writeFileAtomically,
} from '../../../support/files';
import { sha256 } from '../../../support/hash';
import { shippedPath, storePath } from '../../../support/locations';
import { readStored, undefinedIfDamaged, writeStored, type StoredFormat } from '../../../support/stored';
import { compareVersions } from '../../../support/text';
import { chooseEngines } from './engines';
import { batchScript, programOf, quoteForShell, shellScript } from './launcher-script';

const WINDOWS = process.platform === 'win32';

/** What only the editor runs. .npmignore leaves out the same. */
const EDITOR_ONLY =
  /^(?:extension\..*|(?!library-extract\.).*\.worker\.js|microphone\.child\.js|recorder|webview|walkthrough)$/;

const installationSchema = z.object({
  version: z.string(),
  /** The copy's folder in `runtime`, and that of the copy before it, which a running server may still load from. */
  copy: z.string(),
  previousCopy: z.string().optional(),
  /** Programs that have run PackedIn: Node, or an editor that can act as Node. */
  engines: z.array(z.string()),
});

type Installation = z.infer<typeof installationSchema>;

const FORMAT: StoredFormat<Installation> = { name: 'installation record', version: 1, schema: installationSchema };

export function launcherPath(): string {
  return storePath('bin', WINDOWS ? 'packedin.cmd' : 'packedin');
}

/** An agent gives this to the session's shell, which on Windows may be PowerShell or cmd. */
export function hookCommand(): string {
  return WINDOWS ? `cmd /d /c call "${launcherPath()}" hook` : `${quoteForShell(launcherPath())} hook`;
}

/** Points the launcher at a copy of this PackedIn, unless another editor has installed a later release. */
export async function installLauncher(): Promise<void> {
  const before = await readInstallation();
  const current = before && (await laterReleaseIsInstalled()) ? before : { version, copy: await copyProgram() };
  const installation: Installation = {
    ...current,
    previousCopy: current.copy === before?.copy ? before.previousCopy : before?.copy,
    engines: await chooseEngines(before?.engines ?? []),
  };
  const script = WINDOWS ? batchScript(installation) : shellScript(installation);
  if (script === (await fs.readFile(launcherPath(), 'utf8').catch(() => undefined)) && before) return;
  await writeFileAtomically(launcherPath(), script, 0o700);
  await writeStored(storePath('runtime.json'), installation, FORMAT);
  for (const name of await listFolder(storePath('runtime'))) {
    const inUse = name === installation.copy || name === installation.previousCopy || name.endsWith('.tmp');
    if (!inUse) await fs.rm(storePath('runtime', name), { recursive: true, force: true });
  }
}

/** Brings a launcher that was set up earlier up to date, and says whether it now starts this release. */
export async function refreshLauncher(): Promise<boolean> {
  if (!(await pathExists(storePath('runtime.json')))) return false;
  await installLauncher();
  return !(await laterReleaseIsInstalled());
}

export async function laterReleaseIsInstalled(): Promise<boolean> {
  return (await compareInstalled()) > 0;
}

export async function earlierReleaseIsInstalled(): Promise<boolean> {
  return (await compareInstalled()) < 0;
}

/** How the copy's version stands to this one. Without a copy, 0. */
async function compareInstalled(): Promise<number> {
  const installed = await readInstallation();
  return installed && (await pathExists(programOf(installed.copy))) ? compareVersions(installed.version, version) : 0;
}

/**
 * Deletes the copy of PackedIn, and says what stays. The launcher does: running sessions still call it, and without
 * a copy its hooks do nothing and succeed.
 */
export async function removeRuntime({ isNeeded }: { isNeeded: boolean }): Promise<string[]> {
  if (!(await pathExists(launcherPath()))) return [];
  return [await removeCopy(isNeeded), `Your packs, checkpoints and memory stay in ${storePath()}.`];
}

async function removeCopy(isNeeded: boolean): Promise<string> {
  const runtime = storePath('runtime');
  if (isNeeded) return `The copy of PackedIn in ${runtime} stays, since another connection uses it.`;
  await fs.rm(storePath('runtime.json'), { force: true });
  try {
    await fs.rm(runtime, { recursive: true, force: true });
  } catch {
    // Windows does not let go of a file that a running server has loaded.
    return `${runtime} could not be deleted. Delete it once the sessions that are running have ended.`;
  }
  return `The small script ${launcherPath()} stays for sessions that are running, and now does nothing.`;
}

/** Whether the launcher and the copy that it starts are both there. */
export async function launcherIsInstalled(): Promise<boolean> {
  const installation = await readInstallation();
  return !!installation && (await pathExists(launcherPath())) && (await pathExists(programOf(installation.copy)));
}

/** A damaged record is simply written again. One of a newer format is an error. */
function readInstallation(): Promise<Installation | undefined> {
  return readStored(storePath('runtime.json'), FORMAT).catch(undefinedIfDamaged);
}

async function copyProgram(): Promise<string> {
  const copy = `${version}-${sha256(await fs.readFile(shippedPath('dist', 'cli.js'))).slice(0, 8)}`;
  if (await pathExists(programOf(copy))) return copy;
  const temporary = storePath('runtime', `${randomBytes(6).toString('hex')}.tmp`);
  await makePrivateFolder(temporary);
  try {
    const filter = (source: string) => !EDITOR_ONLY.test(path.basename(source));
    for (const part of ['dist', 'media', 'package.json']) {
      await fs.cp(shippedPath(part), path.join(temporary, part), { recursive: true, dereference: true, filter });
    }
    // Two windows may update at the same moment, and then the first copy stands.
    if (await pathExists(programOf(copy))) return copy;
    await fs.rm(storePath('runtime', copy), { recursive: true, force: true });
    await renameWithRetry(temporary, storePath('runtime', copy));
    return copy;
  } finally {
    await fs.rm(temporary, { recursive: true, force: true });
  }
}
