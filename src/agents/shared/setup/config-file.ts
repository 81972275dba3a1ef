import fs from 'node:fs/promises';
import path from 'node:path';
import { structuredPatch } from 'diff';
import { describeError, PackedInError, undefinedIfMissing } from '../../../support/errors';
import { pathExists, writeFileAtomically } from '../../../support/files';
import { asArray, asRecord } from '../../../support/json';
import { maskSecrets } from '../../../support/secrets';

export type Table = Record<string, unknown>;
export type KeyPath = (string | number)[];

/** A user's settings, edited in memory so that the rest of their text stays. Each edit throws if it is not safe. */
export interface SettingsFile {
  readonly path: string;
  readonly text: string;
  readonly data: Table;
  set: (keys: KeyPath, value: unknown) => void;
  /** Adds the last item of a list, and the list if there is none. */
  append: (keys: KeyPath, item: unknown) => void;
  remove: (keys: KeyPath) => void;
}

export function valueAt(data: unknown, keys: KeyPath): unknown {
  return keys.reduce((value, key) => (Array.isArray(value) ? asArray(value)[Number(key)] : asRecord(value)[key]), data);
}

/** A change to one of the user's files. Empty text stands for a file that does not exist. */
export interface FileChange {
  path: string;
  before: string;
  after: string;
}

/** Agents read their settings only as UTF-8, and the text is written back, so no other encoding is guessed at. */
export async function readConfigFile(file: string): Promise<string> {
  if ((await fs.stat(file).catch(undefinedIfMissing))?.isDirectory()) throw brokenFile(file, 'it is a folder');
  const bytes = await fs.readFile(file).catch(undefinedIfMissing);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw brokenFile(file, 'it is not UTF-8 text');
  }
}

export function brokenFile(file: string, reason: string): PackedInError {
  return new PackedInError(`${file} is broken: ${reason}.`, 'Nothing was changed. Mend the file and try again.');
}

export function lineEndOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

/** A unified diff without context lines: the user's other settings may hold secrets. */
export function showChange({ path: file, before, after }: FileChange): string {
  const { hunks } = structuredPatch(file, file, before, after, undefined, undefined, { context: 0 });
  const lines = hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines.map((line) => line.trimEnd()),
  ]);
  return maskSecrets([`--- ${file}`, `+++ ${file}`, ...lines].join('\n')).text;
}

/** Throws unless the file is still as it was shown, and is the user's to write. */
export async function checkChange(change: FileChange): Promise<void> {
  if ((await readConfigFile(change.path)) !== change.before) {
    throw new PackedInError(`${change.path} was edited after the change was shown.`, 'Nothing was changed. Try again.');
  }
  const target = await targetOf(change.path);
  // A file is replaced by a rename, so its folder must be writable too. That of a link's target may not be.
  for (const needed of [target, path.dirname(target)]) {
    try {
      if (await pathExists(needed)) await fs.access(needed, fs.constants.W_OK);
    } catch (cause) {
      const what = target === change.path ? needed : `${change.path} leads to ${needed}, which`;
      throw new PackedInError(`${what} is read-only.`, 'Nothing was changed. Make it writable.', { cause });
    }
  }
}

/** Makes all of the changes, or none: those that were made are taken back if a later one fails. */
export async function writeChanges(changes: FileChange[]): Promise<void> {
  const made: FileChange[] = [];
  try {
    for (const change of changes) {
      await writeContent(change.path, change.after);
      made.push(change);
    }
  } catch (cause) {
    for (const change of made) await writeContent(change.path, change.before);
    const message = `${changes[made.length]?.path ?? 'A file'} could not be written, so nothing was changed.`;
    throw new PackedInError(message, describeError(cause), { cause });
  }
}

export function undoChanges(changes: FileChange[]): Promise<void> {
  return writeChanges(changes.map(({ path: file, before, after }) => ({ path: file, before: after, after: before })));
}

export async function isLink(file: string): Promise<boolean> {
  return (await fs.lstat(file).catch(undefinedIfMissing))?.isSymbolicLink() ?? false;
}

/** Keeps the file's permissions, and writes through a symbolic link, as those who keep dotfiles in git need. */
async function writeContent(file: string, content: string): Promise<void> {
  if (content === '' && !(await isLink(file))) return fs.rm(file);
  const target = await targetOf(file);
  const stats = await fs.stat(target).catch(undefinedIfMissing);
  await writeFileAtomically(target, content);
  if (stats) await fs.chmod(target, stats.mode);
}

async function targetOf(file: string): Promise<string> {
  return (await isLink(file)) ? ((await fs.realpath(file).catch(undefinedIfMissing)) ?? file) : file;
}
