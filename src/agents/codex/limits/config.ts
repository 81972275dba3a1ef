// The settings of Codex's that bound what a thread can be sent. No rollout records them.
import fs from 'node:fs/promises';
import path from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { listFolder } from '../../../support/files';
import { sha256 } from '../../../support/hash';
import { asRecord, isRecord } from '../../../support/json';
import { storePath } from '../../../support/locations';
import { codexPath } from '../home';
import { readStored, type StoredFormat, writeStored } from '../../../support/stored';
import { readLaunch } from './launch';

export const BUILT_IN_PROVIDER = 'openai';
const SYSTEM_FILE = '/etc/codex/config.toml';
const MANAGED_FILE = '/etc/codex/managed_config.toml';
const PROFILE_SUFFIX = '.config.toml';

type Table = Record<string, unknown>;

/** Codex gives null for what is not set. */
const unlessUnset = <Value>(schema: z.ZodType<Value>) => schema.optional().catch(undefined);
/** Without a password or a query, since it is stored. */
const address = z.string().transform((url) => url.replace(/(?<=\/\/)[^/]*@|\/*(?:\?.*)?$/g, ''));

const configSchema = z.object({
  model_provider: unlessUnset(z.string()),
  model_providers: unlessUnset(
    z.record(z.string(), z.object({ name: unlessUnset(z.string()), base_url: unlessUnset(address) })),
  ),
  openai_base_url: unlessUnset(address),
  model_auto_compact_token_limit: unlessUnset(z.number()),
  tool_output_token_limit: unlessUnset(z.number()),
  features: unlessUnset(z.object({ token_budget: unlessUnset(z.boolean()) })),
});

export type LimitingConfig = z.infer<typeof configSchema>;

const ANSWER_FORMAT: StoredFormat<{ stamp: string; config: LimitingConfig }> = {
  name: "copy of Codex's settings",
  version: 1,
  schema: z.object({ stamp: z.string(), config: configSchema }),
};

export interface ConfiguredThread {
  /** Its rollout. */
  path: string;
  cwd?: string;
  provider?: string;
}

export interface PossibleConfig {
  config: LimitingConfig;
  /** What the profile and the command line add to the folder's settings. It may hold secrets. */
  added: Table;
}

/**
 * The settings that a thread may be running with, the likeliest first. There are several only where its profile
 * cannot be told. No process is started.
 */
export async function readPossibleConfigs(thread: ConfiguredThread): Promise<[PossibleConfig, ...PossibleConfig[]]> {
  const { profile, overrides } = readLaunch(thread.path);
  const folder = await readFolderConfig(thread.cwd);
  const withProfile = (table: Table): PossibleConfig => {
    const added = [table, ...overrides.map(parseOverride)].reduce(merge);
    return { config: configSchema.parse(merge(folder, added)), added };
  };
  if (profile !== undefined) return [withProfile(profile ? await readTable(codexPath(profile + PROFILE_SUFFIX)) : {})];
  const names = (await listFolder(codexPath())).filter((name) => name.endsWith(PROFILE_SUFFIX));
  const tables = await Promise.all(names.map((name) => readTable(codexPath(name))));
  const [first = withProfile({}), ...others] = [{}, ...tables]
    .map(withProfile)
    .filter(({ config }) => (config.model_provider ?? BUILT_IN_PROVIDER) === (thread.provider ?? BUILT_IN_PROVIDER));
  return [first, ...others];
}

/** What Codex last said of a folder, while none of its files has changed. Otherwise, what those files say. */
export async function readFolderConfig(cwd: string | undefined): Promise<LimitingConfig> {
  const answer = await readStored(answerFile(cwd), ANSWER_FORMAT).catch(() => undefined);
  if (answer && answer.stamp === (await stampOf(cwd))) return answer.config;
  const own = merge(await readTable(SYSTEM_FILE), await readTable(codexPath('config.toml')));
  const folders = foldersDownTo(cwd);
  const trustIn = (folder: string) => asRecord(asRecord(own.projects)[folder]).trust_level;
  const root = folders.findLast(trustIn);
  const trusted = root && trustIn(root) === 'trusted' ? folders.slice(folders.indexOf(root)) : [];
  const later = await Promise.all([...trusted.map(projectFile), MANAGED_FILE].map(readTable));
  return configSchema.parse(later.reduce(merge, own));
}

/** Keeps Codex's own answer, which also covers what an organisation sets, for those who cannot wait for it. */
export async function rememberFolderConfig(cwd: string | undefined, ask: () => Promise<unknown>): Promise<void> {
  const stamp = await stampOf(cwd);
  await writeStored(answerFile(cwd), { stamp, config: configSchema.parse(await ask()) }, ANSWER_FORMAT);
}

function answerFile(cwd: string | undefined): string {
  return storePath('cache', 'codex-settings', `${sha256(`${codexPath()}\n${cwd ?? ''}`).slice(0, 16)}.json`);
}

async function stampOf(cwd: string | undefined): Promise<string> {
  const files = [SYSTEM_FILE, MANAGED_FILE, codexPath('config.toml'), ...foldersDownTo(cwd).map(projectFile)];
  const stats = await Promise.all(files.map((file) => fs.stat(file).catch(() => undefined)));
  return stats.map((stat) => stat && `${stat.size}@${stat.mtimeMs}`).join();
}

function foldersDownTo(folder: string | undefined): string[] {
  if (!folder) return [];
  return path.dirname(folder) === folder ? [folder] : [...foldersDownTo(path.dirname(folder)), folder];
}

function projectFile(folder: string): string {
  return path.join(folder, '.codex', 'config.toml');
}

async function readTable(file: string): Promise<Table> {
  const bytes = await fs.readFile(file).catch(() => undefined);
  try {
    return parse(new TextDecoder().decode(bytes));
  } catch {
    // A thread outlives an edit that breaks its settings, and they may have named any endpoint. Doctor reports the file.
    return { openai_base_url: 'unknown:' };
  }
}

/** Codex takes a value that is not TOML for a string. */
function parseOverride(override: string): Table {
  const [key = '', ...rest] = override.split('=');
  const text = rest.join('=').trim();
  let value: unknown;
  try {
    value = parse(`value = ${text}`).value;
  } catch {
    value = text;
  }
  return asRecord(key.split('.').reduceRight((inner, name) => ({ [name.trim()]: inner }), value));
}

function merge(lower: Table, upper: Table): Table {
  const merged = Object.entries(upper).map(([key, value]): [string, unknown] => [
    key,
    isRecord(value) ? merge(asRecord(lower[key]), value) : value,
  ]);
  return { ...lower, ...Object.fromEntries(merged) };
}
