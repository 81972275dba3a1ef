import { randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import * as z from 'zod';
import type { Run } from '../pages/model';
import { errorCode, PackedInError, undefinedIfMissing } from '../../support/errors';
import { listFolder, renameWithRetry } from '../../support/files';
import { asArray, asRecord } from '../../support/json';
import type { Fingerprint } from '../../support/known-secrets';
import { storePath } from '../../support/locations';
import { MASKING_VERSION } from '../../support/secrets';
import { readStored, undefinedIfDamaged, type StoredFormat } from '../../support/stored';
import { CONTENTS_FORMAT, MANIFEST_FORMAT, type Manifest, type Pack, type PackContents } from './manifest';

const PACK_ID = /^[a-z\d][\w-]{0,63}$/i;
/** No pack takes this long to write. */
const ABANDONED_AFTER_MS = 60 * 60_000;
export const REPACK = 'Pack the session again.';

/** The names of a pack's files. The manifest's format version covers those that have none of their own. */
export const PACK_FILES = {
  manifest: 'manifest.json',
  contents: 'contents.json',
  handoff: 'handoff.md',
  transcript: 'transcript.txt',
  events: 'events.jsonl.gz',
  provenance: 'provenance.json',
  index: 'index.sqlite',
};

/** The first line of the events file. Version 1 has none. Raise the manifest's version with it, so that older releases refuse the pack. */
export const EVENTS_HEADER = { formatVersion: 2 };

const runSchema = z.object({
  address: z.string(),
  x: z.number(),
  y: z.number(),
  width: z.number(),
  height: z.number(),
  start: z.number(),
  end: z.number(),
  line: z.number().optional(),
  file: z.string().optional(),
});

export const PROVENANCE_FORMAT: StoredFormat<{ pages: Run[][] }> = {
  name: 'provenance map',
  version: 1,
  schema: z.object({ pages: z.array(z.array(runSchema)) }),
};

/** Where a pack's files are, or will be. */
export function locatePack(manifest: Manifest, dir = storePath('packs', manifest.id)): Pack {
  const pages = manifest.pages.map((_, index) => path.join(dir, 'pages', String(index + 1).padStart(2, '0')));
  return {
    id: manifest.id,
    dir,
    handoffPath: path.join(dir, PACK_FILES.handoff),
    transcriptPath: path.join(dir, PACK_FILES.transcript),
    pages: pages.map((stem) => ({ path: `${stem}.png`, textPath: `${stem}.txt` })),
    imagePaths: (manifest.images ?? []).map((_, index) => path.join(dir, `image-${index + 1}.png`)),
    manifest,
  };
}

export async function findPack(id: string): Promise<Pack | undefined> {
  const manifest = PACK_ID.test(id)
    ? await readStored(storePath('packs', id, PACK_FILES.manifest), MANIFEST_FORMAT)
    : undefined;
  return manifest && locatePack({ ...manifest, id });
}

export async function openPack(id: string): Promise<Pack> {
  const pack = await findPack(id);
  if (!pack) throw new PackedInError(`There is no pack "${id}" in ${storePath('packs')}.`, `Check the id. ${REPACK}`);
  return pack;
}

/** Every pack that can be opened, newest first. A damaged one, or one of a later format, is passed over. */
export async function listPacks(): Promise<Pack[]> {
  const packs: Pack[] = [];
  for (const name of await listFolder(storePath('packs'))) {
    const pack = await findPack(name).catch(() => undefined);
    if (pack) packs.push(pack);
  }
  return packs.sort((one, other) => other.manifest.createdAt.localeCompare(one.manifest.createdAt));
}

export function isMaskedAsNow({ manifest }: Pack): boolean {
  return (manifest.maskingVersion ?? 0) >= MASKING_VERSION;
}

/** A folder that is never listed as a pack. Its name says which process owns it. */
export function unlistedFolder(): string {
  return storePath('packs', `.tmp-${process.pid}-${randomBytes(6).toString('hex')}`);
}

/** Removes the unlisted folders of processes that were killed, and of workers that were ended in one that lives on. */
export async function removeLeftovers(): Promise<void> {
  for (const name of await listFolder(storePath('packs'))) {
    const owner = /^\.tmp-(\d+)-/.exec(name)?.[1];
    const folder = storePath('packs', name);
    const stats = owner && (await fs.stat(folder).catch(undefinedIfMissing));
    if (stats && (!isRunning(Number(owner)) || Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS))
      await fs.rm(folder, { recursive: true, force: true }).catch(() => undefined);
  }
}

function isRunning(processId: number): boolean {
  try {
    return process.kill(processId, 0);
  } catch (error) {
    return errorCode(error) !== 'ESRCH';
  }
}

/** The pack is first moved aside, so that a kill in the middle leaves no half pack. */
export async function deletePack(id: string): Promise<void> {
  if (!PACK_ID.test(id)) return;
  const aside = unlistedFolder();
  await renameWithRetry(storePath('packs', id), aside).catch(undefinedIfMissing);
  await fs.rm(aside, { recursive: true, force: true, maxRetries: 3 });
}

/** The PNGs that a model is sent: the pages, and then the user's images. */
export function readPackImages({ pages, imagePaths }: Pack): Promise<Buffer[]> {
  return Promise.all([...pages.map((page) => page.path), ...imagePaths].map((file) => fs.readFile(file)));
}

export function readPackContents(pack: Pack): Promise<PackContents> {
  return readPart(pack, PACK_FILES.contents, CONTENTS_FORMAT);
}

/** For each page, which event each run of its text came from. */
export async function readPackRuns(pack: Pack): Promise<Run[][]> {
  return (await readPart(pack, PACK_FILES.provenance, PROVENANCE_FORMAT)).pages;
}

/** The events as they were stored. `readPackEvents` gives those of any version in today's form. */
export async function readStoredEvents(
  pack: Pack,
): Promise<{ version: number; events: unknown[]; knownSecrets: Fingerprint[] }> {
  const file = path.join(pack.dir, PACK_FILES.events);
  const events: unknown[] = [];
  try {
    await pipeline(
      createReadStream(file),
      createGunzip().setEncoding('utf8'),
      async (chunks: AsyncIterable<string>) => {
        let rest = '';
        for await (const chunk of chunks) {
          const lines = chunk.split('\n');
          lines[0] = rest + (lines[0] ?? '');
          rest = lines.pop() ?? '';
          for (const line of lines) events.push(JSON.parse(line));
        }
      },
    );
  } catch (cause) {
    throw new PackedInError(`The history in pack ${pack.id} is missing or damaged (${file}).`, REPACK, { cause });
  }
  const { formatVersion, knownSecrets } = asRecord(events[0]);
  return typeof formatVersion === 'number'
    ? { version: formatVersion, events: events.slice(1), knownSecrets: asArray(knownSecrets) as Fingerprint[] }
    : { version: 1, events, knownSecrets: [] };
}

async function readPart<Value>(pack: Pack, name: string, format: StoredFormat<Value>): Promise<Value> {
  const value = await readStored(path.join(pack.dir, name), format).catch(undefinedIfDamaged);
  if (!value) throw damagedFile(pack, path.join(pack.dir, name));
  return value;
}

export function damagedFile(pack: Pack, file: string, cause?: unknown): PackedInError {
  return new PackedInError(`A file of pack ${pack.id} is missing or damaged (${file}).`, REPACK, { cause });
}
