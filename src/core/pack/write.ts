import fs from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Page } from '../pages/model';
import type { SessionEvent } from '../history/events';
import { renderSections } from '../briefing/section';
import { describeError, PackedInError } from '../../support/errors';
import { makePrivateFolder, renameWithRetry } from '../../support/files';
import type { Fingerprint } from '../../support/known-secrets';
import { storePath } from '../../support/locations';
import { MASKING_VERSION } from '../../support/secrets';
import { NewerFormatError, serializeStored } from '../../support/stored';
import { TextIndex } from '../../support/text-index';
import { checkPack, writeChecksums } from './check';
import { chunkEvents } from './chunks';
import { CONTENTS_FORMAT, MANIFEST_FORMAT, type Manifest, type Pack, type PackContents } from './manifest';
import {
  EVENTS_HEADER,
  deletePack,
  findPack,
  isMaskedAsNow,
  locatePack,
  PACK_FILES,
  PROVENANCE_FORMAT,
  removeLeftovers,
  unlistedFolder,
} from './store';
import { renderEntry } from './transcript';

const PRIVATE = { mode: 0o600 };
const EVENTS_A_WRITE = 200;

export interface PackParts {
  manifest: Manifest;
  contents: PackContents;
  pages: Page[];
  images: Buffer[];
  events: SessionEvent[];
  knownSecrets: Fingerprint[];
  /** Without an index of its own, a pack is indexed when it is searched. */
  isIndexed: boolean;
}

/** Builds a pack in a temporary folder and renames it into place. A sound pack with the same id is the same pack. */
export async function writePack(parts: PackParts): Promise<Pack> {
  const manifest = { ...parts.manifest, maskingVersion: MASKING_VERSION };
  const temporary = unlistedFolder();
  try {
    await removeLeftovers();
    const existing = await soundPack(manifest.id);
    if (existing) return existing;
    await writeFiles(temporary, { ...parts, manifest });
    return await moveIntoPlace(temporary, manifest);
  } catch (cause) {
    if (cause instanceof PackedInError) throw cause;
    throw new PackedInError(`The pack could not be written to ${storePath('packs')}.`, describeError(cause), { cause });
  } finally {
    await fs.rm(temporary, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }
}

async function moveIntoPlace(temporary: string, manifest: Manifest): Promise<Pack> {
  const pack = locatePack(manifest);
  for (let isLastTry = false; ; isLastTry = true) {
    try {
      await renameWithRetry(temporary, pack.dir);
      return pack;
    } catch (error) {
      // Another process got there first, or a damaged or less masked copy is in the way.
      const rival = await soundPack(manifest.id);
      if (rival) return rival;
      if (isLastTry) throw error;
      await deletePack(manifest.id);
    }
  }
}

async function soundPack(id: string): Promise<Pack | undefined> {
  try {
    const pack = await findPack(id);
    if (pack) await checkPack(pack);
    return pack && isMaskedAsNow(pack) ? pack : undefined;
  } catch (error) {
    if (error instanceof NewerFormatError) throw error;
    return undefined;
  }
}

async function writeFiles(
  folder: string,
  { manifest, contents, pages, images, events, knownSecrets, isIndexed }: PackParts,
): Promise<void> {
  const write = (name: string, content: Parameters<typeof fs.writeFile>[1]) =>
    fs.writeFile(path.resolve(folder, name), content, PRIVATE);
  // The index takes the most time and memory, so a process that is stopped or dies over it has written nothing yet.
  const searchIndex = isIndexed ? await indexBytes(events) : undefined;
  await makePrivateFolder(path.join(folder, 'pages'));
  for (const [index, files] of locatePack(manifest, folder).pages.entries()) {
    await write(files.path, pages[index]?.png ?? '');
    await write(files.textPath, pages[index]?.text ?? '');
  }
  for (const [index, file] of locatePack(manifest, folder).imagePaths.entries()) await write(file, images[index] ?? '');
  await write(PACK_FILES.handoff, renderSections(contents.sections));
  await write(PACK_FILES.contents, serializeStored(contents, CONTENTS_FORMAT));
  await write(PACK_FILES.provenance, serializeStored({ pages: pages.map(({ runs }) => runs) }, PROVENANCE_FORMAT, 0));
  await write(PACK_FILES.transcript, inBatches(events, renderEntry));
  await pipeline(
    inBatches([{ ...EVENTS_HEADER, knownSecrets }, ...events], (event) => `${JSON.stringify(event)}\n`),
    createGzip({ level: 3 }),
    (zipped: AsyncIterable<Buffer>) => write(PACK_FILES.events, zipped),
  );
  if (searchIndex) await write(PACK_FILES.index, searchIndex);
  await writeChecksums(locatePack(manifest, folder), isIndexed);
  await write(PACK_FILES.manifest, serializeStored(manifest, MANIFEST_FORMAT));
}

async function indexBytes(events: SessionEvent[]): Promise<Uint8Array> {
  const index = await TextIndex.build(chunkEvents(events).map(({ text }) => text));
  try {
    return index.toBytes();
  } finally {
    index.close();
  }
}

/** A long history does not fit in one string. */
function* inBatches<Event>(events: Event[], render: (event: Event) => string): Generator<string> {
  for (let start = 0; start < events.length; start += EVENTS_A_WRITE)
    yield events
      .slice(start, start + EVENTS_A_WRITE)
      .map(render)
      .join('');
}
