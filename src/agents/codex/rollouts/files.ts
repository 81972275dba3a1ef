// Where rollouts are. Codex archives and compresses them, and a revert goes on in another file.
import fs from 'node:fs/promises';
import path from 'node:path';
import { undefinedIfMissing } from '../../../support/errors';
import { pathExists } from '../../../support/files';
import { isCompressed } from '../../shared/lines';
import { codexPath } from '../home';
import { idsInName } from './meta';

const ROLLOUT_NAME = /\.jsonl(?:\.zst)?$/;

/** Where a rollout that is gone is now, after Codex may have archived, restored or compressed it. */
export async function findMoved(file: string): Promise<string | undefined> {
  const plain = file.replace(/\.zst$/, '');
  for (const candidate of [plain, `${plain}.zst`]) if (await pathExists(candidate)) return candidate;
  const { rolloutId } = idsInName(file);
  return rolloutId && ROLLOUT_NAME.test(file) ? findRollout(rolloutId, file) : undefined;
}

export function isArchived(file: string): boolean {
  return path.dirname(file).endsWith('archived_sessions');
}

/** Sorts a thread's files. A revert's rollout id begins with its time, and a plain file outranks its compressed copy. */
export function currency(file: string): string {
  const { threadId, rolloutId = '' } = idsInName(file);
  return `${rolloutId === threadId ? '0' : `1${rolloutId}`}${isCompressed(file) ? '0' : '1'}`;
}

/** The file with this rollout id: beside `near`, in the home that holds `near`, or in CODEX_HOME. */
export async function findRollout(rolloutId: string, near: string): Promise<string | undefined> {
  const ownHome = /^(.*)[\\/](?:archived_)?sessions[\\/]/.exec(near)?.[1];
  const searches = [
    () => rolloutsBelow(path.dirname(near), 0),
    ...(ownHome ? [() => listRollouts(true, ownHome)] : []),
    () => listRollouts(true),
  ];
  for (const search of searches) {
    const [found] = (await search()).filter((file) => idsInName(file).rolloutId === rolloutId).sort();
    if (found) return found;
  }
  return undefined;
}

export async function listRollouts(includeArchived: boolean, home = codexPath()): Promise<string[]> {
  const folders = includeArchived ? ['sessions', 'archived_sessions'] : ['sessions'];
  return (await Promise.all(folders.map((name) => rolloutsBelow(path.join(home, name), 3)))).flat();
}

async function rolloutsBelow(folder: string, depth: number): Promise<string[]> {
  const files: string[] = [];
  for (const entry of (await fs.readdir(folder, { withFileTypes: true }).catch(undefinedIfMissing)) ?? []) {
    const child = path.join(folder, entry.name);
    if (ROLLOUT_NAME.test(entry.name)) files.push(child);
    else if (depth > 0 && !entry.isFile()) for (const file of await rolloutsBelow(child, depth - 1)) files.push(file);
  }
  return files;
}
