import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, undefinedIfMissing } from './errors';

const RENAME_ATTEMPTS = 8;
const RENAME_PAUSE_MS = 25;

/** Makes a folder, and its parents, that only the user can open. */
export async function makePrivateFolder(folder: string): Promise<void> {
  try {
    await fs.mkdir(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    // Node's recursive form reports a read-only or full disk as ENOENT. One level at a time gives the real cause.
    if (errorCode(error) !== 'ENOENT' || path.dirname(folder) === folder) throw error;
    await makePrivateFolder(path.dirname(folder));
    await fs.mkdir(folder, { mode: 0o700 });
  }
}

/** The names in a folder, sorted. A missing folder is empty. */
export async function listFolder(folder: string): Promise<string[]> {
  return ((await fs.readdir(folder).catch(undefinedIfMissing)) ?? []).sort();
}

export async function pathExists(target: string): Promise<boolean> {
  return (await fs.stat(target).catch(undefinedIfMissing)) !== undefined;
}

/** Windows refuses a rename while a scanner or a reader has the target open, so there it is tried a few times. */
export async function renameWithRetry(from: string, to: string): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      await fs.rename(from, to);
      return;
    } catch (error) {
      const busy = process.platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY'].includes(errorCode(error) ?? '');
      if (!busy || attempt === RENAME_ATTEMPTS) throw error;
      await sleep(RENAME_PAUSE_MS * attempt);
    }
  }
}

/**
 * Replaces a file in one step: a reader sees the old content or the new, even if this process is killed. A link is
 * replaced too. write-file-atomic and atomically both write through it, wherever a cloned repository points it.
 */
export async function writeFileAtomically(file: string, content: string | Uint8Array, mode = 0o600): Promise<void> {
  await makePrivateFolder(path.dirname(file));
  const temporary = `${file}.${randomBytes(6).toString('hex')}.tmp`;
  try {
    await fs.writeFile(temporary, content, { mode, flush: true });
    await renameWithRetry(temporary, file);
  } catch (error) {
    await fs.rm(temporary, { force: true }).catch(() => undefined);
    throw error;
  }
}

/** Another program may move a file during the first look for it. */
export async function twice<Found>(look: () => Promise<Found | undefined>): Promise<Found | undefined> {
  return (await look()) ?? look();
}
