// The library's folder can come with a cloned repository, so every access to its own files goes through here, and
// never through a link.
import fs from 'node:fs/promises';
import path from 'node:path';
import { decodeText } from '../../support/encoding';
import { PackedInError, undefinedIfMissing } from '../../support/errors';
import { writeFileAtomically } from '../../support/files';
import { withLineFeeds } from '../../support/text';
import { citedPath, derivedName } from './layout';

const LARGEST_LIST_BYTES = 10 * 1024 * 1024;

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

/** For what is made from a source. The source may be private, or lie in a private folder, so only the user can read it. */
export async function writeLibraryFile(root: string, file: string, content: string | Uint8Array): Promise<void> {
  await makeLibraryFolder(root, path.dirname(file));
  await writeFileAtomically(file, content);
}

/** For the lists that a team shares. One that exists keeps its mode. */
export async function writeSharedFile(root: string, file: string, content: string): Promise<void> {
  await makeLibraryFolder(root, path.dirname(file));
  const existing = await fs.stat(file).catch(undefinedIfMissing);
  await writeFileAtomically(file, content, (existing?.mode ?? 0o666) & 0o666);
}

/** Closes a copy that others can read. */
export async function makePrivate(file: string): Promise<void> {
  const { mode, uid } = await fs.lstat(file);
  if (mode & 0o077 && uid === process.getuid?.()) await fs.chmod(file, 0o600);
}

/** The text of one of the library's lists, such as references.md, or undefined if there is none. */
export async function readLibraryFile(root: string, file: string): Promise<string | undefined> {
  await refuseLinks(root, file);
  const stats = await fs.stat(file).catch(undefinedIfMissing);
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > LARGEST_LIST_BYTES) {
    throw new PackedInError(`${citedPath(root, file)} is not a text file of up to 10 MB.`, 'Mend or delete it.');
  }
  return withLineFeeds((await decodeText(await fs.readFile(file))).text);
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
