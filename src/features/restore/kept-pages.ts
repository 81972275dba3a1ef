// After a compaction the agent is told of pages by number. Their pack may be a draft, which the thread's next draft
// replaces at any moment, so the pages are kept apart until the thread's next compaction.
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Pack } from '../../core/pack/manifest';
import { PackedInError, undefinedIfMissing } from '../../support/errors';
import { listFolder, makePrivateFolder, pathExists } from '../../support/files';
import { storePath } from '../../support/locations';
import { readStored, undefinedIfDamaged, writeStored, type StoredFormat } from '../../support/stored';
import { counted } from '../../support/text';

const KEPT_FOR_MS = 30 * 24 * 60 * 60_000;

const pageSchema = z.object({ number: z.number(), range: z.string(), topics: z.array(z.string()), tokens: z.number() });

export type KeptPage = z.infer<typeof pageSchema>;

const INDEX_FORMAT: StoredFormat<{ packId: string; pages: KeptPage[] }> = {
  name: 'page index',
  version: 1,
  schema: z.object({ packId: z.string(), pages: z.array(pageSchema) }),
};

function compactionFolder(threadId: string): string {
  return storePath('compactions', threadId);
}

export function keptPageFile(threadId: string, number: number | 'N'): string {
  return path.join(compactionFolder(threadId), `${number}.png`);
}

export function keptBriefingFile(threadId: string): string {
  return path.join(compactionFolder(threadId), 'briefing.md');
}

export function hasKeptBriefing(threadId: string): Promise<boolean> {
  return pathExists(keptBriefingFile(threadId));
}

export async function keepPages({ pages, manifest, handoffPath }: Pack): Promise<void> {
  await makePrivateFolder(compactionFolder(manifest.threadId));
  await fs.copyFile(handoffPath, keptBriefingFile(manifest.threadId));
  for (const [index, page] of pages.entries()) await fs.copyFile(page.path, keptPageFile(manifest.threadId, index + 1));
  const index = manifest.pages.map(({ firstAddress, lastAddress, topics, tokens }, position) => {
    return { number: position + 1, range: [firstAddress, lastAddress].join('-'), topics, tokens };
  });
  await writeStored(indexFile(manifest.threadId), { packId: manifest.id, pages: index }, INDEX_FORMAT);
}

export async function listKeptPages(threadId: string): Promise<KeptPage[]> {
  return (await readStored(indexFile(threadId), INDEX_FORMAT))?.pages ?? [];
}

export async function readKeptPage(threadId: string, number: number): Promise<{ png: Buffer; caption: string }> {
  const pages = await listKeptPages(threadId);
  const page = pages.find((kept) => kept.number === number);
  if (!page) {
    throw new PackedInError(
      `There is no page ${number}: ${counted(pages.length, 'page was', 'pages were')} kept at this thread's last compaction.`,
      'Any range of addresses can be drawn with image.',
    );
  }
  const caption = `Page ${number} of ${pages.length}: ${page.range}. Recall an address for its exact text.`;
  return { png: await fs.readFile(keptPageFile(threadId, number)), caption };
}

export async function dropKeptPages(threadId: string): Promise<void> {
  // An index of a newer format throws here, and so is left alone.
  const index = await readStored(indexFile(threadId), INDEX_FORMAT).catch(undefinedIfDamaged);
  const pages = index?.pages.map(({ number }) => keptPageFile(threadId, number)) ?? [];
  for (const file of [indexFile(threadId), keptBriefingFile(threadId), ...pages]) await fs.rm(file, { force: true });
}

/** Drops all that is kept for threads that have not run for a month. */
export async function dropExpiredPages(): Promise<void> {
  for (const name of await listFolder(storePath('compactions'))) {
    const stats = await fs.stat(compactionFolder(name)).catch(undefinedIfMissing);
    if (stats && Date.now() - stats.mtimeMs > KEPT_FOR_MS)
      await fs.rm(compactionFolder(name), { recursive: true, force: true });
  }
}

function indexFile(threadId: string): string {
  return path.join(compactionFolder(threadId), 'pages.json');
}
