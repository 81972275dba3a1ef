import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { decodeText, looksBinary } from '../../support/encoding';
import { errorCode, PackedInError, undefinedIfMissing, UsageError } from '../../support/errors';
import { listFolder } from '../../support/files';
import { sha256 } from '../../support/hash';
import { KnownSecrets } from '../../support/known-secrets';
import { maskSecrets } from '../../support/secrets';
import { readStored, writeStored, type StoredFormat } from '../../support/stored';
import { counted } from '../../support/text';
import { billedTokens } from '../../support/tokens';
import type { ModelProfile } from '../pack/profile';
import type { Density } from './model';
import { renderPages } from './render';

export interface RenderedFile {
  dir: string;
  density: Density;
  pages: { path: string; textPath: string; width: number; height: number; tokens: number }[];
  /** Only at the `text` density, which draws no pages. */
  textPath?: string;
  /** What the pages are billed at, or the tokens of the text. */
  tokens: number;
  warnings: string[];
}

/** About 2,000 pages, all of which are in memory at once. */
const LARGEST_FILE_MB = 64;

/** Lies beside the pages, and tells them from the user's own files of the same names. */
const RECORD_FILE = '.packedin-pages.json';
const RECORD_FORMAT: StoredFormat<{ sha256: Record<string, string> }> = {
  name: 'list of rendered pages',
  version: 1,
  schema: z.object({ sha256: z.record(z.string(), z.string()) }),
};

/** Writes `01.png`, `01.txt` and so on for a text file, or `text.txt` at the `text` density. */
export async function renderFile(
  file: string,
  folder: string,
  density: Density,
  { pageFormat: format, textPrice }: ModelProfile,
): Promise<RenderedFile> {
  const dir = path.resolve(folder);
  const { text: plain, warnings } = await readText(file);
  // As where an agent reads the file, its name may say that it is a secret.
  const { text, count } = maskSecrets(plain, new KnownSecrets(), `cat "${path.resolve(file)}"`);
  if (count > 0) warnings.push(`${counted(count, 'secret was', 'secrets were')} masked.`);
  if (density === 'text') {
    const textPath = path.join(dir, 'text.txt');
    await writeOutputs(file, dir, [[textPath, text]]);
    return { dir, density, pages: [], textPath, tokens: billedTokens(text, textPrice), warnings };
  }

  const drawn = renderPages([{ text }], { density, format, proof: false }).map((page, index, all) => {
    const stem = path.join(dir, String(index + 1).padStart(Math.max(2, String(all.length).length), '0'));
    return { ...page, path: `${stem}.png`, textPath: `${stem}.txt` };
  });
  const outputs = drawn.flatMap((page): Output[] => [
    [page.path, page.png],
    [page.textPath, page.text],
  ]);
  await writeOutputs(file, dir, outputs);

  const pages = drawn.map(({ path, textPath, width, height, tokens }) => ({ path, textPath, width, height, tokens }));
  if (pages.length === 0) warnings.push(`${file} is empty, so there is nothing to draw.`);
  warnings.push(...(await leftoverWarnings(dir, pages)));
  return { dir, density, pages, tokens: pages.reduce((total, page) => total + page.tokens, 0), warnings };
}

async function readText(file: string): Promise<{ text: string; warnings: string[] }> {
  const { text, encoding } = await decodeText(await readInput(file));
  if (looksBinary(text)) throw new PackedInError(`${file} is not a text file.`, 'Convert it to UTF-8 text first.');
  const guess = `${file} is not UTF-8, so it was read as ${encoding}. If letters look wrong, convert it to UTF-8.`;
  return {
    // Where there are line feeds, a lone carriage return is content, as in a progress bar.
    text: text.replace(text.includes('\n') ? /\r\n/g : /\r/g, '\n'),
    warnings: /^(?:utf|ascii)/i.test(encoding) ? [] : [guess],
  };
}

async function readInput(file: string): Promise<Buffer> {
  const stats = await fs.stat(file).catch(undefinedIfMissing);
  if (!stats) throw new PackedInError(`There is no file ${file}.`, 'Check the path.');
  if (stats.isDirectory()) throw new PackedInError(`${file} is a folder.`, 'Name a text file in it.');
  if (stats.size > LARGEST_FILE_MB * 2 ** 20) {
    throw new PackedInError(`${file} is larger than ${LARGEST_FILE_MB} MB.`, 'Split it, and render each part.');
  }
  return fs.readFile(file);
}

type Output = [path: string, content: string | Buffer];

async function writeOutputs(input: string, dir: string, outputs: Output[]): Promise<void> {
  await fs.mkdir(dir, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    if (errorCode(error) !== 'EEXIST') throw error;
    throw new UsageError(`${dir} is a file.`, 'Give --out a folder.');
  });
  const recordFile = path.join(dir, RECORD_FILE);
  const earlier = (await readStored(recordFile, RECORD_FORMAT))?.sha256 ?? {};
  const source = await fs.stat(input, { bigint: true });
  const written = Object.fromEntries(outputs.map(([target, content]) => [path.basename(target), sha256(content)]));
  for (const [name, hash] of Object.entries(written)) {
    const target = path.join(dir, name);
    const existing = await fs.lstat(target, { bigint: true }).catch(undefinedIfMissing);
    if (!existing) continue;
    if (existing.ino === source.ino && existing.dev === source.dev)
      throw new UsageError(`Rendering would overwrite ${input} itself.`, 'Give --out another folder.');
    if (!existing.isFile() || ![earlier[name], hash].includes(sha256(await fs.readFile(target))))
      throw new UsageError(
        `Rendering would overwrite ${target}, which is not a page as an earlier run left it.`,
        'Nothing was written. Move that file, or give --out another folder.',
      );
  }
  // The old pages go before their record, so a run that is cut short leaves none that the next would refuse.
  for (const [target] of outputs) await fs.rm(target, { force: true });
  if (outputs.length > 0) await writeStored(recordFile, { sha256: { ...earlier, ...written } }, RECORD_FORMAT);
  for (const [target, content] of outputs) await fs.writeFile(target, content, { mode: 0o600, flag: 'wx' });
}

/** The folder is the user's, so pages from a longer, earlier run are pointed out and never deleted. */
async function leftoverWarnings(dir: string, pages: { path: string }[]): Promise<string[]> {
  const written = new Set(pages.map((page) => path.basename(page.path)));
  const leftovers = (await listFolder(dir)).filter((name) => /^\d{2,}\.png$/.test(name) && !written.has(name));
  return leftovers.length > 0 ? [`${dir} also holds pages that are not from this file: ${leftovers.join(', ')}.`] : [];
}
