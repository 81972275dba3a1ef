import fs from 'node:fs/promises';
import path from 'node:path';
import { describeError, PackedInError, undefinedIfMissing, UsageError } from '../../../support/errors';
import { pathExists, writeFileAtomically } from '../../../support/files';
import { counted } from '../../../support/text';
import { AGENTS } from '../../list';
import { AGENTS_BLOCK, withBlock, withoutBlock } from './agents-block';

/** Package managers and caches keep clones here that are not the user's projects. */
const FOREIGN_FOLDERS = new Set(['.git', 'node_modules', '.venv', 'site-packages', '.cache', '.cargo', '.terraform']);

/** One character for each byte, so that whatever the file's encoding, what we do not touch comes back the same. */
const BYTES = 'latin1';

const COMMON_FILE = 'AGENTS.md';
const IMPORTS_COMMON_FILE = /(?:^|\s|\xEF\xBB\xBF)@(?:\.\.?\/)?AGENTS\.md(?![\w/-])/;

interface ProjectOptions {
  dryRun?: boolean;
  remove?: boolean;
  /** Nobody asked just now, so a clone may be under way, and an AGENTS.md of ours would be in the way of its checkout. */
  unattended?: boolean;
}

interface ProjectChange {
  repository: string;
  file: string;
  action: 'created' | 'added' | 'refreshed' | 'removed' | 'unchanged' | 'skipped';
  /** Why it was skipped. */
  reason?: string;
}

/** Adds, refreshes or removes the managed block in the agents' instructions of every repository at or below `folder`. */
export async function setUpProjects(folder: string, options: ProjectOptions = {}): Promise<ProjectChange[]> {
  if (!(await fs.stat(folder).catch(undefinedIfMissing))?.isDirectory()) {
    throw new UsageError(`${folder} is not a folder.`, 'Name the folder that holds your repositories.');
  }
  const changes: ProjectChange[] = [];
  for await (const repository of findRepositories(path.resolve(folder))) {
    for (const file of [path.join(repository, COMMON_FILE), ...(await ownFilesIn(repository, options))]) {
      try {
        if (options.unattended) await requireCheckout(repository);
        changes.push({ repository, file, action: await updateFile(repository, file, options) });
      } catch (error) {
        changes.push({ repository, file, action: 'skipped', reason: describeError(error) });
      }
    }
  }
  return changes;
}

export function describeProjectChanges(changes: ProjectChange[], { dryRun, remove }: ProjectOptions = {}): string {
  const lines = changes.map(({ action, file, reason }) => `${action.padEnd(9)}  ${file}${reason ? `: ${reason}` : ''}`);
  const changed = changes.filter(({ action }) => action !== 'unchanged' && action !== 'skipped').length;
  const found = `Found ${counted(new Set(changes.map(({ repository }) => repository)).size, 'repository', 'repositories')}.`;
  if (!dryRun) return [...lines, `${found} Changed ${counted(changed, 'file')}.`].join('\n');
  const preview = remove || changed === 0 ? [] : ['', ...AGENTS_BLOCK, ''];
  return [...lines, ...preview, `${found} This was a dry run: ${counted(changed, 'file')} would change.`].join('\n');
}

/**
 * The files that an agent reads in place of AGENTS.md, unless they lead to it. None is ever created, since the agent
 * would then stop reading the project's AGENTS.md.
 */
async function ownFilesIn(repository: string, { remove }: ProjectOptions): Promise<string[]> {
  const common = await fs.realpath(path.join(repository, COMMON_FILE)).catch(() => undefined);
  const files: string[] = [];
  for (const { instructionFiles = [] } of AGENTS) {
    for (const file of instructionFiles.map((name) => path.join(repository, name))) {
      const text = await fs.readFile(file, BYTES).catch(() => undefined);
      if (text === undefined) continue;
      const leadsToCommon = (await fs.realpath(file)) === common || (!remove && IMPORTS_COMMON_FILE.test(text));
      if (!leadsToCommon) files.push(file);
      if (!remove) break;
    }
  }
  return files;
}

/** In a worktree or a submodule, `.git` is a file. Links are not followed, so the walk ends and stays in the folder. */
async function* findRepositories(folder: string): AsyncGenerator<string> {
  const entries = await fs.readdir(folder, { withFileTypes: true }).catch(() => []);
  if (entries.some(({ name }) => name === '.git')) yield folder;
  const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  for (const name of names.sort()) if (!FOREIGN_FOLDERS.has(name)) yield* findRepositories(path.join(folder, name));
}

async function requireCheckout(repository: string): Promise<void> {
  const config = await fs.readFile(path.join(repository, '.git', 'config'), 'utf8').catch(undefinedIfMissing);
  if (config?.includes('[remote ') && !(await pathExists(path.join(repository, '.git', 'index')))) {
    throw new PackedInError('Its files are not checked out yet.', 'It gets the block once they are.');
  }
}

async function updateFile(
  repository: string,
  file: string,
  { dryRun, remove }: ProjectOptions,
): Promise<ProjectChange['action']> {
  const target = await followLink(repository, file);
  const before = await fs.readFile(target, BYTES).catch(undefinedIfMissing);
  if (!remove && before?.includes('\0')) throw new PackedInError('It is not UTF-8 text.', 'Save it as UTF-8.');
  const after = remove ? before && withoutBlock(before) : withBlock(before);
  if (after === before) return 'unchanged';
  if (before !== undefined) await fs.access(target, fs.constants.W_OK);
  if (!dryRun) await replaceFile(target, after);
  if (remove) return 'removed';
  if (before === undefined) return 'created';
  return withoutBlock(before) === before ? 'added' : 'refreshed';
}

/** AGENTS.md is often a link to a neighbour such as CLAUDE.md. A clone's link must not make us write anywhere else. */
async function followLink(repository: string, file: string): Promise<string> {
  if (!(await fs.lstat(file).catch(undefinedIfMissing))) return file;
  const target = await fs.realpath(file).catch(undefinedIfMissing);
  if (target?.startsWith((await fs.realpath(repository)) + path.sep) && /\.md$/i.test(target)) return target;
  throw new PackedInError('It links to something that is not a Markdown file of this repository.', 'Replace the link.');
}

async function replaceFile(file: string, content: string | undefined): Promise<void> {
  if (content === undefined) return fs.rm(file);
  const mode = (await fs.stat(file).catch(undefinedIfMissing))?.mode;
  await writeFileAtomically(file, Buffer.from(content, BYTES), mode ?? 0o666);
  // The umask may have narrowed the permissions that the file had.
  if (mode !== undefined) await fs.chmod(file, mode);
}
