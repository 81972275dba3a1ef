import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { TextCleaner } from '../history/clean-text';
import type { WorkingState } from '../briefing/derive';
import type { FileSnapshot, WorkTree } from './freshness';
import { undefinedIfMissing } from '../../support/errors';
import { KnownSecrets, type Fingerprint } from '../../support/known-secrets';
import { readRepositories } from './repositories';

const MOST_FILES = 400;
const LARGEST_FILE_BYTES = 1024 * 1024;

/** Looks at the session's folder and its working files as they are now. */
export async function readWorkTree(
  { cwd, files }: Pick<WorkingState, 'cwd' | 'files'>,
  knownSecrets: Fingerprint[] = [],
): Promise<WorkTree> {
  const folder = cwd && path.isAbsolute(cwd) ? await fs.stat(cwd).catch(() => undefined) : undefined;
  const snapshots: WorkTree['files'] = new Map();
  if (!cwd || !folder?.isDirectory()) return { exists: false, repositories: [], files: snapshots };
  for (const file of files.slice(0, MOST_FILES)) {
    const location = path.resolve(cwd, file.path.replace(/^~(?=[\\/])/, os.homedir()));
    const snapshot = await snapshotOf(location, knownSecrets).catch(() => undefined);
    if (snapshot !== undefined) snapshots.set(file.path, snapshot);
  }
  const edited = files
    .filter(({ edits }) => edits.length > 0)
    .map((file) => path.dirname(path.resolve(cwd, file.path)));
  return {
    exists: true,
    repositories: await readRepositories([cwd, ...edited.slice(0, MOST_FILES)]),
    files: snapshots,
  };
}

async function snapshotOf(file: string, knownSecrets: Fingerprint[]): Promise<FileSnapshot | null> {
  const stats = await fs.stat(file).catch(undefinedIfMissing);
  if (!stats) return null;
  // Reading a pipe or a device could block for ever.
  if (!stats.isFile() || stats.size > LARGEST_FILE_BYTES) return { modifiedMs: stats.mtimeMs };
  const cleaner = new TextCleaner(new KnownSecrets(knownSecrets));
  // Cleaned as the agent's own read of it was, since its name may say that it is a secret.
  return { text: cleaner.output(await fs.readFile(file, 'utf8'), `cat "${file}"`), modifiedMs: stats.mtimeMs };
}
