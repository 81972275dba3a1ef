import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { TextCleaner } from '../history/clean-text';
import type { WorkingState } from '../briefing/derive';
import type { WorkingFile } from '../history/files';
import type { FileSnapshot, WorkTree } from './freshness';
import { undefinedIfMissing } from '../../support/errors';
import { runGit } from '../../support/git';
import { KnownSecrets, type Fingerprint } from '../../support/known-secrets';
import { readRepositories } from './repositories';

const MOST_FILES = 400;
/** Each starts git twice, and the agent may be waiting. */
const MOST_LOOKUPS = 16;
const LARGEST_FILE_BYTES = 1024 * 1024;

/** Looks at the session's folder and its working files as they are now. */
export async function readWorkTree(
  { cwd, files }: Pick<WorkingState, 'cwd' | 'files'>,
  knownSecrets: Fingerprint[] = [],
): Promise<WorkTree> {
  const folder = cwd && path.isAbsolute(cwd) ? await fs.stat(cwd).catch(() => undefined) : undefined;
  const snapshots: WorkTree['files'] = new Map();
  if (!cwd || !folder?.isDirectory()) return { exists: false, repositories: [], files: snapshots };
  let lookups = 0;
  for (const file of files.slice(0, MOST_FILES)) {
    const location = path.resolve(cwd, file.path.replace(/^~(?=[\\/])/, os.homedir()));
    const snapshot = await snapshotOf(location, knownSecrets).catch(() => undefined);
    if (snapshot !== undefined) snapshots.set(file.path, snapshot);
    const usedMs = lastUseMs(file);
    if (snapshot?.text !== undefined && snapshot.modifiedMs > usedMs && lookups++ < MOST_LOOKUPS)
      snapshot.committed = await committedTexts(location, usedMs, knownSecrets);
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
  return { text: asRead(await fs.readFile(file, 'utf8'), file, knownSecrets), modifiedMs: stats.mtimeMs };
}

function lastUseMs({ reads, edits, lastUse }: WorkingFile): number {
  return Date.parse([...reads, ...edits].findLast(({ step }) => step.position === lastUse)?.step.time ?? '');
}

/** Git's reflog tells which commit was checked out at a time. */
async function committedTexts(
  file: string,
  thenMs: number,
  secrets: Fingerprint[],
): Promise<FileSnapshot['committed']> {
  const [then, now] = await Promise.all(
    [`HEAD@{${Math.floor(thenMs / 1000)}}`, 'HEAD'].map((commit) =>
      runGit(path.dirname(file), ['cat-file', 'blob', `${commit}:./${path.basename(file)}`]),
    ),
  );
  if (then === undefined || now === undefined || Math.max(then.length, now.length) > LARGEST_FILE_BYTES)
    return undefined;
  return { then: asRead(then, file, secrets), now: asRead(now, file, secrets) };
}

/** Cleaned as the agent's own read of a file was, since its name may say that it is a secret. */
function asRead(text: string, file: string, knownSecrets: Fingerprint[]): string {
  return new TextCleaner(new KnownSecrets(knownSecrets)).output(text, `cat "${file}"`);
}
