import fs from 'node:fs/promises';
import type { Pack } from '../../core/pack/manifest';
import { openPack } from '../../core/pack/store';
import { undefinedIfMissing } from '../../support/errors';
import { listFolder, writeFileAtomically } from '../../support/files';
import { sha256 } from '../../support/hash';
import { storePath } from '../../support/locations';
import type { PageDetail, SourceView } from './views';
import { eventsOfRun, openWholePack } from './open-pack';

/** Twice the width at which they are shown, for dense screens. */
const THUMBNAIL_WIDTH = 256;
/** Thin strokes fade to a pale grey when they are scaled down. */
const CONTRAST = 2.2;

export async function readPage({ packId, number }: { packId: string; number: number }): Promise<PageDetail | null> {
  const open = await openWholePack(packId);
  const page = open.pages[number - 1];
  if (!page) return null;
  const png = await readSoundPage(open.pack, number - 1);
  const sources = new Map<string, SourceView>();
  const runs = page.runs.map((run) => {
    const [view] = eventsOfRun(open, page, run).flatMap((event) => open.eventViews.get(event) ?? []);
    const { address, file } = run;
    const inTree = file === undefined ? {} : { file, kind: 'Work tree', summary: file };
    if (view) sources.set(`${address} ${view.label} ${file ?? ''}`, { ...view, ...inTree });
    return { ...run, label: view?.label };
  });
  return { number, image: png ? dataUrl(png) : null, text: page.text, runs, sources: [...sources.values()] };
}

export async function readThumbnails({ packId }: { packId: string }): Promise<(string | null)[]> {
  const pack = await openPack(packId);
  const thumbnails = [];
  for (const index of pack.pages.keys()) {
    const png = await readSoundPage(pack, index);
    thumbnails.push(png ? dataUrl(await thumbnailOf(png)) : null);
  }
  return thumbnails;
}

/** Deleting a pack must leave no picture of its pages behind. */
export async function pruneThumbnails(packs: Pack[]): Promise<void> {
  const needed = new Set(packs.flatMap(({ manifest }) => manifest.pages.map((page) => `${page.sha256}.png`)));
  const unneeded = (await listFolder(cachePath())).filter((name) => name.endsWith('.png') && !needed.has(name));
  await Promise.allSettled(unneeded.map((name) => fs.rm(cachePath(name))));
}

async function readSoundPage({ pages, manifest }: Pack, index: number): Promise<Buffer | undefined> {
  const png = await fs.readFile(pages[index]?.path ?? '').catch(undefinedIfMissing);
  return png && sha256(png) === manifest.pages[index]?.sha256 ? png : undefined;
}

async function thumbnailOf(png: Buffer): Promise<Buffer> {
  const file = cachePath(`${sha256(png)}.png`);
  const cached = await fs.readFile(file).catch(() => undefined);
  if (cached) return cached;
  const { default: sharp } = await import('sharp');
  const thumbnail = await sharp(png)
    .resize(THUMBNAIL_WIDTH)
    .linear(CONTRAST, 255 * (1 - CONTRAST))
    .toColourspace('b-w')
    .png()
    .toBuffer();
  // The gallery still works on a store that is full or read-only.
  await writeFileAtomically(file, thumbnail).catch(() => undefined);
  return thumbnail;
}

/** Outside the packs, which never change. */
function cachePath(...parts: string[]): string {
  return storePath('cache', 'thumbnails', ...parts);
}

function dataUrl(png: Buffer): string {
  return `data:image/png;base64,${png.toString('base64')}`;
}
