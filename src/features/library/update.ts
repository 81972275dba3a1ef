import fs from 'node:fs/promises';
import { describeError, PackedInError } from '../../support/errors';
import { pathExists } from '../../support/files';
import { sha256 } from '../../support/hash';
import { writeArtifacts } from './artifacts';
import { Consents } from './consent';
import { type Candidate, Discovery } from './discover';
import { Extractor } from './extractor';
import { extensionOf, LARGEST_SOURCE_BYTES, opensAsCopy } from './formats';
import { derivedName, findProjectRoot, modPath } from './layout';
import { refuseLinks } from './library-files';
import { EXTRACTION_VERSION, type Mod, type Problem, type Progress, type Source } from './model';
import { listMods, readAliases, requireMod } from './mods';
import { gatherRemoteSources } from './remote/sources';
import { commitCatalog, extractionPath, readCatalog, readExtraction, withLibraryLock, writeExtraction } from './store';

export interface UpdateRequest {
  /** The project, or any folder in it. */
  root: string;
  /** All mods, if left out. */
  mod?: string;
  /** The URLs to fetch, of those that the user has allowed. None, if left out. */
  fetch?: 'all' | string[];
  /** Takes a page that changed beyond recognition, if an earlier update has said so. */
  acceptChanges?: boolean;
}

export interface ModReport {
  mod: string;
  folder: string;
  sources: { source: string; passages: number; topics: string[] }[];
  /** The sources whose text this update had to extract. */
  extracted: string[];
  removed: string[];
  problems: Problem[];
}

interface Run extends Progress {
  root: string;
  fetch: 'all' | string[];
  acceptChanges?: boolean;
  consents: Consents;
  extractor: Extractor;
}

/** Brings the library in line with its sources. A cancelled update changes no result, and its work is not lost. */
export async function updateLibrary(request: UpdateRequest, progress: Progress = {}): Promise<ModReport[]> {
  const root = await findProjectRoot(request.root);
  const present = await listMods(root);
  const only = request.mod === undefined ? undefined : requireMod(present, request.mod);
  if (present.length === 0 && !(await readCatalog(root))) return [];
  return withLibraryLock(root, progress, async () => {
    const [previous, aliases, consents] = await Promise.all([
      readCatalog(root),
      readAliases(root),
      Consents.load(root),
    ]);
    const { fetch = [], acceptChanges } = request;
    const run = { ...progress, root, fetch, acceptChanges, consents, extractor: new Extractor(progress.signal) };
    const mods: Mod[] = [];
    const reports: ModReport[] = [];
    try {
      for (const name of await listMods(root)) {
        const before = previous?.mods.find((mod) => mod.name === name);
        if (only !== undefined && name !== only) {
          if (before) mods.push(before);
          continue;
        }
        const mod: Mod = { name, aliases: aliases.get(name) ?? [], sources: [], problems: [], watched: [] };
        reports.push(reportOn(root, mod, before, await fillMod(run, mod, before)));
        mods.push(mod);
      }
    } finally {
      run.extractor.close();
    }
    await commitCatalog(root, mods, previous);
    return reports;
  });
}

/** Gives the sources that had to be extracted. Whatever goes wrong is recorded as a problem, and stops nothing else. */
async function fillMod(run: Run, mod: Mod, before: Mod | undefined): Promise<string[]> {
  const extracted: string[] = [];
  const attempt = (source: string, work: () => Promise<void>) =>
    work().catch((error: unknown) => {
      run.signal?.throwIfAborted();
      mod.problems.push({ source, message: describeError(error) });
    });
  await attempt(mod.name, async () => {
    await refuseLinks(run.root, modPath(run.root, mod.name));
    const found = new Discovery(run.root, mod.name, run.consents);
    await found.run();
    mod.problems.push(...found.problems);
    mod.watched = [...new Set(found.watched)];
    await attempt('remote_sources/manifest.json', async () => {
      const remote = await gatherRemoteSources({ ...run, mod: mod.name });
      found.candidates.push(...remote.candidates);
      mod.problems.push(...remote.problems);
    });
    const known = new Map(before?.sources.map((source) => [source.source, source]));
    for (const [index, candidate] of found.candidates.entries()) {
      run.signal?.throwIfAborted();
      await attempt(candidate.source, async () => {
        const source = await learnSource(run, mod.name, candidate, known.get(candidate.source), () => {
          run.report?.(`Reading ${candidate.source} (${index + 1} of ${found.candidates.length})`);
          extracted.push(candidate.source);
        });
        mod.sources.push(source);
        const message = source.failure ?? source.warning;
        if (message) mod.problems.push({ source: source.source, message });
      });
    }
    await writeArtifacts(run.root, mod, before);
  });
  return extracted;
}

async function learnSource(
  { root, extractor }: Run,
  mod: string,
  { source, file, label }: Candidate,
  known: Source | undefined,
  onExtract: () => void,
): Promise<Source> {
  const stats = await fs.stat(file);
  if (!stats.isFile()) throw new PackedInError('It is not a regular file.', 'Save its content to one.');
  if (stats.size > LARGEST_SOURCE_BYTES) throw new PackedInError('It is over 50 MB.', 'Split it into smaller files.');
  // This is stored in the catalog. A log's read mark would not do: it takes growth to mean that the rest is unchanged.
  const fingerprint = [EXTRACTION_VERSION, stats.size, stats.mtimeMs, stats.ctimeMs].join(' ');
  if (known?.fingerprint === fingerprint && (await pathExists(extractionPath(root, known.contentId)))) {
    return { ...known, label };
  }
  const bytes = await fs.readFile(file);
  const extension = extensionOf(file);
  const contentId = sha256(`${EXTRACTION_VERSION} ${extension} ${sha256(bytes)}`);
  let extraction = await readExtraction(root, contentId);
  if (!extraction) {
    onExtract();
    extraction = await extractor.extract({ bytes, extension });
    await writeExtraction(root, contentId, extraction);
  }
  const shown = opensAsCopy(extension) ? modPath(root, mod, 'processed', `${derivedName(source)}.md`) : file;
  const outcome =
    'failure' in extraction
      ? { passageCount: 0, topics: [], failure: extraction.failure }
      : { passageCount: extraction.passages.length, topics: extraction.topics, warning: extraction.warning };
  return { source, label, file: shown, fingerprint, contentId, ...outcome };
}

function reportOn(root: string, mod: Mod, before: Mod | undefined, extracted: string[]): ModReport {
  const current = new Set(mod.sources.map(({ source }) => source));
  return {
    mod: mod.name,
    folder: modPath(root, mod.name),
    sources: mod.sources
      .filter(({ failure }) => !failure)
      .map(({ source, passageCount, topics }) => ({ source, passages: passageCount, topics })),
    extracted,
    removed: (before?.sources ?? []).map(({ source }) => source).filter((source) => !current.has(source)),
    problems: mod.problems,
  };
}
