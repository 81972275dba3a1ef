import fs from 'node:fs/promises';
import { describeError, PackedInError, undefinedIfMissing, UsageError } from '../../support/errors';
import { pathExists } from '../../support/files';
import { asRecord, asString, asStrings } from '../../support/json';
import { oneLine } from '../../support/text';
import { libraryPath, modPath, slug } from './layout';
import { makeLibraryFolder, refuseLinks, writeSharedFile } from './library-files';
import { readList, writeList } from './lists';
import { referencesPath, REFERENCES_TEMPLATE } from './references';

const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;

/** Makes a mod, or completes the one that has this name already. Gives the name of its folder. */
export async function ensureMod(root: string, topic: string): Promise<string> {
  const name = matchMod(await listMods(root), topic) ?? modName(topic);
  const registry = await readRegistry(root);
  await makeLibraryFolder(root, modPath(root, name, 'inbox'));
  const references = referencesPath(root, name);
  if (!(await pathExists(references))) await writeSharedFile(root, references, REFERENCES_TEMPLATE);
  if (!registryEntries(registry).has(name)) {
    const entry = { title: topic.trim(), aliases: [name] };
    const mods = Array.isArray(registry.mods)
      ? [...(registry.mods as unknown[]), { id: name, ...entry }]
      : { ...asRecord(registry.mods), [name]: entry };
    await writeList(root, registryPath(root), { ...registry, mods });
  }
  return name;
}

export async function unregisterMod(root: string, name: string): Promise<void> {
  const registry = await readRegistry(root);
  if (!registryEntries(registry).has(name)) return;
  const mods = Array.isArray(registry.mods)
    ? registry.mods.filter((mod: unknown) => !registryEntries({ mods: [mod] }).has(name))
    : Object.fromEntries(Object.entries(asRecord(registry.mods)).filter(([other]) => other !== name));
  await writeList(root, registryPath(root), { ...registry, mods });
}

/** The folder name for a topic: "Web Accessibility" is `web-accessibility`. */
export function modName(topic: string): string {
  const name = slug(topic.replace(/(?<=\w)\+\+/g, 'pp').replace(/(?<=\w)#/g, 'sharp'));
  if (name === '' || /[/\\\p{Cc}]|\.\./u.test(topic) || WINDOWS_DEVICE.test(name)) {
    throw new UsageError(
      `"${oneLine(topic, 60)}" cannot be the name of a topic.`,
      'Use a few words without slashes, such as "accessibility".',
    );
  }
  return name;
}

/** The folders decide which mods there are. The paths in registry.json are never used. */
export async function listMods(root: string): Promise<string[]> {
  const folder = libraryPath(root, 'mods');
  await refuseLinks(root, folder);
  const entries = (await fs.readdir(folder, { withFileTypes: true }).catch(undefinedIfMissing)) ?? [];
  return entries
    .filter((entry) => (entry.isDirectory() || entry.isSymbolicLink()) && !/^\.|\p{Cc}/u.test(entry.name))
    .map((entry) => entry.name)
    .sort();
}

/** The one of `names` that a user means by `topic`. */
export function requireMod(names: string[], topic: string): string {
  const name = matchMod(names, topic);
  if (name !== undefined) return name;
  throw new PackedInError(
    `The library has no topic "${oneLine(topic, 60)}".`,
    names.length > 0 ? `Its topics are: ${names.join(', ')}.` : 'Make one with `packedin library add TOPIC PATH`.',
  );
}

function matchMod(names: string[], topic: string): string | undefined {
  return names.find((name) => name === topic) ?? names.find((name) => slug(name) === modName(topic));
}

/** The title and aliases that registry.json gives each mod. */
export async function readAliases(root: string): Promise<Map<string, string[]>> {
  const entries = [...registryEntries(await readRegistry(root))];
  return new Map(entries.map(([name, entry]) => [name, [...asStrings([entry.title]), ...asStrings(entry.aliases)]]));
}

/** Each installation of codex_context_engine is generated from a prompt, so `mods` may be a map or a list. */
function registryEntries({ mods }: Record<string, unknown>): Map<string, Record<string, unknown>> {
  const pairs = Array.isArray(mods)
    ? mods.map((mod: unknown) => [asString(mod) ?? asString(asRecord(mod).id ?? asRecord(mod).name), mod] as const)
    : Object.entries(asRecord(mods));
  return new Map(pairs.map(([name = '', entry]) => [name, asRecord(entry)]));
}

function readRegistry(root: string): Promise<Record<string, unknown>> {
  return readList(root, registryPath(root), 'mods');
}

function registryPath(root: string): string {
  return libraryPath(root, 'registry.json');
}

/** Why a topic cannot name a mod, if it cannot. */
export function faultInModName(topic: string): string | undefined {
  try {
    modName(topic);
    return undefined;
  } catch (error) {
    return describeError(error);
  }
}
