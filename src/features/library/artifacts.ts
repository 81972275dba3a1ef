import fs from 'node:fs/promises';
import * as z from 'zod';
import { pathExists } from '../../support/files';
import { NewerFormatError, parseStored, serializeStored, type StoredFormat } from '../../support/stored';
import { derivedName, libraryPath, modPath } from './layout';
import {
  makePrivate,
  readLibraryFile,
  refuseLinks,
  sweepDerivedFiles,
  writeLibraryFile,
  writeSharedFile,
} from './library-files';
import type { Mod, Source } from './model';
import { readExtraction } from './store';

const MANIFEST_FORMAT: StoredFormat<object> = { name: 'topic manifest', version: 1, schema: z.object({}) };
const TOPICS_FORMAT: StoredFormat<object> = { name: 'topic index', version: 1, schema: z.object({}) };

const IGNORED = `# PackedIn makes these again from the sources. They can quote documents from outside the repository.
${['processed', 'notes', 'summaries', 'indices', 'manifests'].map((folder) => `mods/*/${folder}/\n`).join('')}mods/*/remote_sources/*/
`;

/** Writes what a mod has learned into its folder, for people and agents to read. Search never reads it back. */
export async function writeArtifacts(root: string, mod: Mod, before: Mod | undefined): Promise<void> {
  const sources = mod.sources.filter(({ failure }) => !failure);
  const ignoreFile = libraryPath(root, '.gitignore');
  if (!(await pathExists(ignoreFile))) await writeSharedFile(root, ignoreFile, IGNORED);
  await writeIfChanged(root, manifestPath(root, mod.name), MANIFEST_FORMAT, {
    mod: mod.name,
    sources: sources.map(({ source, label, contentId, passageCount, topics }) => {
      return { source, label, contentId, passages: passageCount, topics, files: `${derivedName(source)}.md` };
    }),
    problems: mod.problems,
  });
  const topics = topicIndex(sources);
  await writeIfChanged(root, topicsPath(root, mod.name), TOPICS_FORMAT, { topics });
  await writeDocuments(root, mod.name, sources, new Map(before?.sources.map((old) => [old.source, old.contentId])));
}

export async function removeArtifacts(root: string, mod: string): Promise<void> {
  await writeDocuments(root, mod, [], new Map());
  for (const file of [manifestPath(root, mod), topicsPath(root, mod)]) {
    await refuseLinks(root, file);
    await fs.rm(file, { force: true });
  }
}

function manifestPath(root: string, mod: string): string {
  return modPath(root, mod, 'manifests', 'packedin.json');
}

function topicsPath(root: string, mod: string): string {
  return modPath(root, mod, 'indices', 'topics.json');
}

async function writeDocuments(root: string, mod: string, sources: Source[], written: Map<string, string>) {
  const names = sources.map(({ source }) => source);
  const sweep = async (folder: string) => {
    const left = await sweepDerivedFiles(root, modPath(root, mod, folder), names);
    for (const name of left) await makePrivate(modPath(root, mod, folder, name));
    return left;
  };
  const present = [await sweep('processed'), await sweep('notes'), await sweep('summaries')];
  for (const { source, contentId } of sources) {
    const name = `${derivedName(source)}.md`;
    if (written.get(source) === contentId && present.every((files) => files.has(name))) continue;
    const extraction = await readExtraction(root, contentId);
    if (!extraction || 'failure' in extraction) continue;
    const write = (folder: string, text: string) => writeLibraryFile(root, modPath(root, mod, folder, name), text);
    const topics = `Keywords: ${extraction.topics.join(', ')}`;
    await Promise.all([
      write('processed', extraction.markdown),
      write('notes', `# Notes on ${source}\n\n${topics}\n\n${extraction.notes}\n`),
      write('summaries', `# Summary of ${source}\n\n${extraction.summary}\n`),
    ]);
  }
}

function topicIndex(sources: Source[]): Record<string, string[]> {
  const index = new Map<string, string[]>();
  for (const { source, topics } of sources) {
    for (const topic of topics)
      index
        .set(topic, index.get(topic) ?? [])
        .get(topic)
        ?.push(source);
  }
  return Object.fromEntries([...index].sort(([one], [other]) => (one < other ? -1 : 1)));
}

/** An update that finds nothing new must write nothing, or the editor's watcher would start another. */
async function writeIfChanged(root: string, file: string, format: StoredFormat<object>, value: object): Promise<void> {
  const existing = await readLibraryFile(root, file);
  const text = serializeStored(value, format);
  if (existing === text) return makePrivate(file);
  try {
    parseStored(existing ?? text, file, format);
  } catch (error) {
    if (error instanceof NewerFormatError) throw error;
  }
  await writeLibraryFile(root, file, text);
}
