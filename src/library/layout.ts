// The library's folder can come with a cloned repository, so every access to it goes through here: names are
// computed and never read from a file, and a link is never followed.
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { PackedInError, undefinedIfMissing } from '../support/errors';
import { pathExists, writeFileAtomically } from '../support/files';
import { sha256 } from '../support/hash';
import { opening } from '../support/text';
import { decodeText } from './decode';

const LIBRARY_FOLDER = '.codex_library';
const LARGEST_LIST_BYTES = 10 * 1024 * 1024;
const LONGEST_SLUG = 48;

/** The real path of the nearest folder with a library or a repository, or else of `start`. */
export async function findProjectRoot(start: string): Promise<string> {
  const origin = (await fs.realpath(start).catch(undefinedIfMissing)) ?? path.resolve(start);
  const home = await fs.realpath(os.homedir()).catch(() => os.homedir());
  // A repository of dotfiles must not turn the whole home folder into a project that is read without consent.
  for (let folder = origin; !isWithin(folder, home) && folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if ((await pathExists(libraryPath(folder))) || (await pathExists(path.join(folder, '.git')))) return folder;
  }
  return origin;
}

export function libraryPath(root: string, ...parts: string[]): string {
  return path.join(root, LIBRARY_FOLDER, ...parts);
}

export function modPath(root: string, mod: string, ...parts: string[]): string {
  return libraryPath(root, 'mods', mod, ...parts);
}

/** Whether `target` is `folder` or lies below it. */
export function isWithin(folder: string, target: string): boolean {
  const relative = path.relative(folder, target);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

/** A path as it is cited: from the root if it is in the project, and with forward slashes everywhere. */
export function citedPath(root: string, target: string): string {
  return (isWithin(root, target) ? path.relative(root, target) || '.' : target).split(path.sep).join('/');
}

export function slug(text: string): string {
  const words =
    text
      .normalize('NFC')
      .toLowerCase()
      .match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
  return opening(words.join('-'), LONGEST_SLUG).replace(/-$/, '');
}

/** The name, without an extension, of each file that is made from a source. */
export function derivedName(source: string): string {
  return `${slug(path.posix.basename(source)) || 'source'}.${sha256(source).slice(0, 12)}`;
}

/** Matches only names from `derivedName`, so that files of the user or of another tool are never swept away. */
const DERIVED_FILE = /^([^.]+\.[\da-f]{12})\.[a-z]+$/;

/** Deletes the derived files in a folder that belong to none of `sources`, and gives the names that are left. */
export async function sweepDerivedFiles(root: string, folder: string, sources: string[]): Promise<Set<string>> {
  await refuseLinks(root, folder);
  const wanted = new Set(sources.map(derivedName));
  const left = new Set<string>();
  for (const entry of (await fs.readdir(folder, { withFileTypes: true }).catch(undefinedIfMissing)) ?? []) {
    const owner = DERIVED_FILE.exec(entry.name)?.[1];
    if (owner === undefined || entry.isDirectory()) continue;
    if (wanted.has(owner) && entry.isFile()) left.add(entry.name);
    else await fs.rm(path.join(folder, entry.name), { force: true });
  }
  return left;
}

/** Throws if any step from the project's root to `target` is a link. */
export async function refuseLinks(root: string, target: string): Promise<void> {
  let current = root;
  for (const part of path.relative(root, target).split(path.sep)) {
    current = path.join(current, part);
    const stats = await fs.lstat(current).catch(undefinedIfMissing);
    if (stats?.isSymbolicLink()) {
      throw new PackedInError(
        `${citedPath(root, current)} is a link, and the library's own files are never used through one.`,
        'Replace it with a real file or folder.',
      );
    }
  }
}

export async function makeLibraryFolder(root: string, folder: string): Promise<void> {
  await refuseLinks(root, folder);
  await fs.mkdir(folder, { recursive: true });
}

export async function writeLibraryFile(root: string, file: string, content: string | Uint8Array): Promise<void> {
  await makeLibraryFolder(root, path.dirname(file));
  await writeFileAtomically(file, content, 0o666);
}

/** The text of one of the library's lists, such as references.md, or undefined if there is none. */
export async function readLibraryFile(root: string, file: string): Promise<string | undefined> {
  await refuseLinks(root, file);
  const stats = await fs.stat(file).catch(undefinedIfMissing);
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > LARGEST_LIST_BYTES) {
    throw new PackedInError(`${citedPath(root, file)} is not a text file of up to 10 MB.`, 'Mend or delete it.');
  }
  return decodeText(await fs.readFile(file));
}
