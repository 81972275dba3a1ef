import fs from 'node:fs/promises';
import * as z from 'zod';
import { describeError, undefinedIfMissing } from '../../../support/errors';
import { sha256 } from '../../../support/hash';
import { asString } from '../../../support/json';
import {
  readStored,
  serializeStored,
  type StoredFormat,
  undefinedIfDamaged,
  writeStored,
} from '../../../support/stored';
import type { Extractor } from '../extractor';
import { extensionOf, formatOf, LARGEST_SOURCE_BYTES } from '../formats';
import { derivedName, modPath } from '../layout';
import { refuseLinks, sweepDerivedFiles, writeLibraryFile } from '../library-files';
import { EXTRACTION_VERSION, type Progress } from '../model';
import { projectStorePath } from '../store';
import { type Download, download } from './download';
import { resembles } from './resemblance';

const snapshotSchema = z.object({
  /** The last good copy. */
  copy: z
    .object({
      finalUrl: z.string(),
      fetchedAt: z.string(),
      extension: z.string(),
      textHash: z.string(),
      etag: z.string().optional(),
      lastModified: z.string().optional(),
      extractionVersion: z.number().optional(),
      warning: z.string().optional(),
    })
    .optional(),
  /** Why the last attempt failed, if it did. */
  failure: z.string().optional(),
  /** The last attempt gave something that is nothing like the copy. */
  changed: z.boolean().optional(),
});
type Snapshot = z.infer<typeof snapshotSchema>;

const SNAPSHOT_FORMAT: StoredFormat<Snapshot> = { name: 'snapshot record', version: 1, schema: snapshotSchema };

const CHANGED = 'It has changed beyond recognition, and may now be a sign-in form or an error page.';

const MEDIA_TYPES = {
  pdf: /pdf/,
  docx: /wordprocessingml/,
  html: /html/,
  md: /markdown/,
  json: /json/,
  yaml: /yaml/,
  csv: /csv/,
};

export interface SnapshotContext extends Progress {
  root: string;
  mod: string;
  extractor: Extractor;
  acceptChanges?: boolean;
}

/** The record is in the user's store, and a copy in the project counts only while it is the text that we fetched. */
export async function readSnapshot(context: SnapshotContext, url: string): Promise<Snapshot> {
  const snapshot = (await readStored(recordPath(context, url), SNAPSHOT_FORMAT).catch(undefinedIfDamaged)) ?? {};
  const file = extractedPath(context, url);
  await refuseLinks(context.root, file);
  const stats = await fs.stat(file).catch(undefinedIfMissing);
  const readable = stats?.isFile() && stats.size <= LARGEST_SOURCE_BYTES;
  return readable && sha256(await fs.readFile(file)) === snapshot.copy?.textHash
    ? snapshot
    : { failure: snapshot.failure };
}

/** Fetches a URL if it has changed. The copy is replaced only by a document whose text could be extracted, and resembles it. */
export async function refreshSnapshot(context: SnapshotContext, url: string, declaredType: unknown): Promise<Snapshot> {
  const { copy, changed } = await readSnapshot(context, url);
  const mustResemble = copy !== undefined && !(changed && context.acceptChanges);
  let snapshot: Snapshot;
  try {
    // A copy that an older version extracted is fetched whole, since anyone can have changed the raw file in the project.
    const fetched = await download(url, copy?.extractionVersion === EXTRACTION_VERSION ? copy : {}, {
      signal: context.signal,
    });
    snapshot = {
      copy,
      ...(fetched &&
        (await keepDownload(context, url, fetched, { declaredType, old: mustResemble ? copy : undefined }))),
    };
  } catch (error) {
    context.signal?.throwIfAborted();
    snapshot = { copy, failure: describeError(error) };
  }
  await writeStored(recordPath(context, url), snapshot, SNAPSHOT_FORMAT);
  if (copy && copy.extension !== snapshot.copy?.extension) {
    await fs.rm(snapshotPath(context, 'raw', url, copy.extension), { force: true });
  }
  return snapshot;
}

async function keepDownload(
  context: SnapshotContext,
  url: string,
  fetched: Download,
  { declaredType, old }: { declaredType: unknown; old: Snapshot['copy'] },
): Promise<Snapshot> {
  const { bytes, contentType, ...origin } = fetched;
  const declared = asString(declaredType)?.toLowerCase().replace(/[\s.]/g, '') ?? '';
  const extension = formatOf(declared) ? declared : detectExtension(fetched);
  const encoding = /charset=["']?([\w:.-]+)/i.exec(contentType)?.[1];
  const extraction = await context.extractor.extract({ bytes, extension, encoding });
  if ('failure' in extraction) return extraction;
  // Marks of source lines would send the reader to the wrong place in this copy.
  const text = extraction.markdown.replace(/^<!-- line \d+ -->\n/gm, '');
  if (old && !(await isNewVersion(context, url, old.extension, { bytes, text })))
    return { failure: CHANGED, changed: true };
  const reading = {
    extension,
    textHash: sha256(text),
    extractionVersion: EXTRACTION_VERSION,
    warning: extraction.warning,
  };
  const copy = { ...origin, fetchedAt: new Date().toISOString(), ...reading };
  const write = (folder: string, kind: string, content: string | Buffer) =>
    writeLibraryFile(context.root, snapshotPath(context, folder, url, kind), content);
  await write('raw', extension, bytes);
  await write('snapshots', 'json', serializeStored({ copy }, SNAPSHOT_FORMAT));
  await write('extracted', 'md', text);
  return { copy };
}

/** The same bytes can give quite another text, where an older version misread them. */
async function isNewVersion(
  context: SnapshotContext,
  url: string,
  oldExtension: string,
  fresh: { bytes: Buffer; text: string },
): Promise<boolean> {
  if (resembles(await fs.readFile(extractedPath(context, url), 'utf8'), fresh.text)) return true;
  const raw = snapshotPath(context, 'raw', url, oldExtension);
  await refuseLinks(context.root, raw);
  const stats = await fs.stat(raw).catch(undefinedIfMissing);
  return stats?.size === fresh.bytes.length && fresh.bytes.equals(await fs.readFile(raw));
}

/** Servers often call Markdown and source code plain text, and then the address says more. */
function detectExtension({ bytes, contentType, finalUrl }: Download): string {
  const start = bytes.toString('latin1', 0, 200);
  if (start.startsWith('%PDF-')) return 'pdf';
  const byType = Object.entries(MEDIA_TYPES).find(([, pattern]) => pattern.test(contentType.toLowerCase()))?.[0];
  const byName = extensionOf(new URL(finalUrl).pathname);
  return byType ?? (formatOf(byName) ? byName : /^\s*<(?:!doctype )?html/i.test(start) ? 'html' : 'txt');
}

/** Deletes the copies of URLs that are no longer listed. */
export async function sweepSnapshots({ root, mod }: { root: string; mod: string }, urls: string[]): Promise<void> {
  for (const folder of ['raw', 'extracted', 'snapshots']) {
    await sweepDerivedFiles(root, modPath(root, mod, 'remote_sources', folder), urls);
  }
}

export function extractedPath(context: SnapshotContext, url: string): string {
  return snapshotPath(context, 'extracted', url, 'md');
}

function snapshotPath({ root, mod }: SnapshotContext, folder: string, url: string, extension: string): string {
  return modPath(root, mod, 'remote_sources', folder, `${derivedName(url)}.${extension}`);
}

function recordPath({ root, mod }: SnapshotContext, url: string): string {
  return projectStorePath(root, 'snapshots', `${sha256(`${mod} ${url}`).slice(0, 32)}.json`);
}
