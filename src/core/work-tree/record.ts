import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import * as z from 'zod';
import { undefinedIfMissing } from '../../support/errors';
import { readGitState, runGit, type GitState } from '../../support/git';

const MOST_FILES = 1000;
const LARGEST_HASHED_BYTES = 64 * 1024 * 1024;

/** What is stored of a work tree, to tell later whether it has changed: hashes, and none of its text. */
export const treeRecordSchema = z.object({
  /** The top of the git work tree or, without git, the session's folder. */
  root: z.string(),
  /** Absent without git. `branch` is null on a detached HEAD, and `head` before the first commit. */
  git: z.object({ branch: z.string().nullable(), head: z.string().nullable() }).optional(),
  /** Paths from `root`, or absolute ones outside it. A null hash records that the file did not exist. */
  files: z.array(z.object({ path: z.string(), hash: z.string().nullable() })),
  /** Files that were passed over, because there were too many or they could not be read. */
  filesLeftOut: z.number(),
});

export type TreeRecord = z.infer<typeof treeRecordSchema>;

/** Records branch, HEAD and the content of the session's files and of every file that git shows as changed. */
export async function recordWorkTree(cwd: string, sessionFiles: string[]): Promise<TreeRecord> {
  // Git reports its root without symbolic links, and the session's paths must agree with it.
  const folder = (await fs.realpath(cwd).catch(undefinedIfMissing)) ?? cwd;
  const git = await readGitState(folder);
  const root = git?.root ?? folder;
  const fromSession = sessionFiles.map((file) => nameFrom(root, path.resolve(folder, nameFrom(cwd, file))));
  const uncommitted = new Set(git ? await uncommittedFiles(git) : []);
  const names = [...new Set([...fromSession, ...uncommitted])];
  const files: TreeRecord['files'] = [];
  let filesLeftOut = Math.max(0, names.length - MOST_FILES);
  for (const name of names.slice(0, MOST_FILES)) {
    const hash = await hashFile(path.resolve(root, name));
    if (hash === undefined) filesLeftOut += uncommitted.has(name) ? 1 : 0;
    else if (hash !== null || uncommitted.has(name)) files.push({ path: name, hash });
  }
  return { root, git: git && { branch: git.branch ?? null, head: git.head ?? null }, files, filesLeftOut };
}

/** Changed and untracked files. Git's status names an untracked folder as a whole, so those are listed apart. */
export async function uncommittedFiles(git: GitState): Promise<string[]> {
  const tracked = git.dirtyFiles.filter(({ status }) => status !== '??').map((file) => file.path);
  return [...tracked, ...(await gitPaths(git.root, ['ls-files', '-z', '--others', '--exclude-standard']))];
}

/** The paths that a git command prints with `-z`. */
export async function gitPaths(root: string, args: string[]): Promise<string[]> {
  return ((await runGit(root, args)) ?? '').split('\0').filter(Boolean);
}

/** Null for a file that is not there, and undefined for anything that cannot be read as a file. */
export async function hashFile(file: string): Promise<string | null | undefined> {
  try {
    const stats = await fs.stat(file).catch(undefinedIfMissing);
    if (!stats) return null;
    if (!stats.isFile()) return undefined;
    // The agent waits while a hook runs, and a data set or a disk image could take minutes to read.
    if (stats.size > LARGEST_HASHED_BYTES) return `size-${stats.size}-modified-${stats.mtimeMs}`;
    const hash = createHash('sha256');
    await pipeline(createReadStream(file), hash);
    return hash.digest('hex');
  } catch {
    return undefined;
  }
}

/** The path from `root` as git would write it or, for a file outside `root`, the absolute path. */
function nameFrom(root: string, file: string): string {
  const absolute = path.resolve(root, file);
  const parts = path.relative(root, absolute).split(path.sep);
  return parts[0] === '..' || path.parse(root).root !== path.parse(absolute).root ? absolute : parts.join('/');
}
