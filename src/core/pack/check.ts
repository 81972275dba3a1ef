// Tells a whole pack from a damaged one. The manifest has the checksums of the pages, and one file has all the others.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { PackedInError, undefinedIfMissing } from '../../support/errors';
import { pathExists } from '../../support/files';
import { sha256 } from '../../support/hash';
import { DamagedFileError, readStored, serializeStored, type StoredFormat } from '../../support/stored';
import { TextIndex } from '../../support/text-index';
import type { SessionEvent } from '../history/events';
import { chunkEvents } from './chunks';
import type { Pack } from './manifest';
import {
  damagedFile,
  isMaskedAsNow,
  PACK_FILES,
  readPackContents,
  readPackRuns,
  readStoredEvents,
  REPACK,
} from './store';

const CHECKSUMS_FILE = 'checksums.json';

const CHECKSUMS_FORMAT: StoredFormat<{ sha256: Record<string, string> }> = {
  name: 'list of checksums',
  version: 1,
  schema: z.object({ sha256: z.record(z.string(), z.string()) }),
};

export async function writeChecksums(pack: Pack, isIndexed: boolean): Promise<void> {
  const sums: Record<string, string> = {};
  for (const name of namesToCheck(pack, isIndexed)) sums[name] = await hashFile(path.join(pack.dir, name));
  const text = serializeStored({ sha256: sums }, CHECKSUMS_FORMAT);
  await fs.writeFile(path.join(pack.dir, CHECKSUMS_FILE), text, { mode: 0o600 });
}

/** Throws unless every file is exactly as it was written. */
export async function checkPack(pack: Pack): Promise<void> {
  for (const [index, page] of pack.pages.entries()) {
    const sum = await hashFile(page.path).catch(undefinedIfMissing);
    if (sum === pack.manifest.pages[index]?.sha256) continue;
    const state = sum ? 'damaged' : 'missing';
    throw new PackedInError(`Page ${index + 1} of pack ${pack.id} is ${state} (${page.path}).`, REPACK);
  }
  const sums = await readChecksums(pack);
  for (const name of namesToCheck(pack, !sums || PACK_FILES.index in sums)) {
    const file = path.join(pack.dir, name);
    const isWhole = sums ? (await hashFile(file).catch(undefinedIfMissing)) === sums[name] : await pathExists(file);
    if (!isWhole) throw damagedFile(pack, file);
  }
  if (!sums) await checkByReading(pack);
}

/** The index of a pack's events. Where they are masked again as they are read, the pack's own no longer fits. */
export async function openPackIndex(pack: Pack, events: SessionEvent[]): Promise<TextIndex> {
  const sums = await readChecksums(pack);
  if (!sums?.[PACK_FILES.index] || !isMaskedAsNow(pack))
    return TextIndex.build(chunkEvents(events).map(({ text }) => text));
  const file = path.join(pack.dir, PACK_FILES.index);
  const bytes = await fs.readFile(file).catch(undefinedIfMissing);
  if (bytes && sha256(bytes) === sums[PACK_FILES.index]) return TextIndex.open(bytes);
  throw new PackedInError(`The search index of pack ${pack.id} is ${bytes ? 'damaged' : 'missing'} (${file}).`, REPACK);
}

/** A pack of the first format has no checksums. */
async function checkByReading(pack: Pack): Promise<void> {
  if ((await readStoredEvents(pack)).version > 1) throw damagedFile(pack, path.join(pack.dir, CHECKSUMS_FILE));
  await readPackRuns(pack);
  const { sections } = await readPackContents(pack);
  const briefing = await fs.readFile(pack.handoffPath, 'utf8');
  if (!sections.every(({ body }) => briefing.includes(body.trim()))) throw damagedFile(pack, pack.handoffPath);
}

async function readChecksums(pack: Pack): Promise<Record<string, string> | undefined> {
  const file = path.join(pack.dir, CHECKSUMS_FILE);
  try {
    return (await readStored(file, CHECKSUMS_FORMAT))?.sha256;
  } catch (error) {
    throw error instanceof DamagedFileError ? damagedFile(pack, file, error) : error;
  }
}

function namesToCheck({ pages, imagePaths }: Pack, isIndexed: boolean): string[] {
  const leftOut = isIndexed ? [PACK_FILES.manifest] : [PACK_FILES.manifest, PACK_FILES.index];
  const parts = Object.values(PACK_FILES).filter((name) => !leftOut.includes(name));
  return [
    ...parts,
    ...imagePaths.map((file) => path.basename(file)),
    ...pages.map(({ textPath }) => `pages/${path.basename(textPath)}`),
  ];
}

async function hashFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) hash.update(chunk);
  return hash.digest('hex');
}
