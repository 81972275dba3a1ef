import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';

const GIT_TIMEOUT_MS = 10_000;
const LARGEST_OUTPUT = 64 * 1024 * 1024;

export interface GitState {
  root: string;
  /** Undefined on a detached HEAD. */
  branch?: string;
  /** Undefined before the first commit. */
  head?: string;
  /** Paths from `root`, with git's two-letter status. */
  dirtyFiles: { path: string; status: string }[];
}

/** Git's output, or undefined where there is no git, no repository or no answer. It never writes to the repository. */
export async function runGit(directory: string, args: string[]): Promise<string | undefined> {
  // A repository's own configuration could otherwise name a file monitor for git to run.
  const safeArgs = ['--no-optional-locks', '-c', 'core.fsmonitor=false', '-C', path.resolve(directory), ...args];
  // Windows looks for a program in the working folder first, so that must not be the repository.
  const cwd = path.dirname(process.execPath);
  const options = { cwd, timeout: GIT_TIMEOUT_MS, maxBuffer: LARGEST_OUTPUT, windowsHide: true };
  return promisify(execFile)('git', safeArgs, options).then(
    ({ stdout }) => stdout,
    () => undefined,
  );
}

export async function readGitState(directory: string): Promise<GitState | undefined> {
  const [root, branch, head, status] = await Promise.all([
    runGit(directory, ['rev-parse', '--show-toplevel']),
    runGit(directory, ['symbolic-ref', '--quiet', '--short', 'HEAD']),
    runGit(directory, ['rev-parse', '--quiet', '--verify', 'HEAD']),
    runGit(directory, ['status', '--porcelain', '-z', '--no-renames']),
  ]);
  if (root === undefined || status === undefined) return undefined;
  const entries = status.split('\0').filter(Boolean);
  return {
    root: path.resolve(root.trim()),
    branch: branch?.trim(),
    head: head?.trim(),
    dirtyFiles: entries.map((entry) => ({ path: entry.slice(3), status: entry.slice(0, 2).trim() })),
  };
}

/** Whether a folder is the top of a work tree. As for git, an empty `.git`, which a sandbox may leave, makes it none. */
export async function holdsRepository(folder: string): Promise<boolean> {
  const marker = path.join(folder, '.git');
  const stats = await fs.stat(marker).catch(() => undefined);
  return stats?.isDirectory() ? (await fs.readdir(marker).catch(() => [])).length > 0 : Boolean(stats?.size);
}
