// What the installed Codex and its models can do, asked of the program itself. No model is called.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { asArray, asNumber, asRecord, asString, asStrings, parseJson } from '../../../support/json';
import { compareVersions } from '../../../support/text';
import type { CodexProgram } from '../locate';
import type { Config } from './protocol';

/** As Codex counts them. */
const BYTES_PER_TOKEN = 4;
const TIMEOUT_MS = 30_000;
const LARGEST_OUTPUT = 64 * 1024 * 1024;
/** The earliest release that was seen to resume a thread with its approval policy, roots and Plan mode. 0.144.6 does not. */
const RESTORES_PERMISSIONS_SINCE = '0.177.0';
/** What Codex takes for a model that is not in its catalogue. */
const UNKNOWN_MODEL = { context_window: 272_000, effective_context_window_percent: 95, toolOutputBytes: 10_000 };

export type Catalogue = Record<string, unknown>[];

export interface ModelAbilities {
  /** False where Codex would drop a page or the provider would shrink it. A model that is not catalogued may try. */
  takesFullSizeImages: boolean;
  /** The window that Codex would report for a new thread. */
  windowTokens: number;
  /** Codex cuts the text of one tool output at about this length. */
  toolOutputTokens: number;
}

export async function describeModel(codex: CodexProgram, model: string, config: Config = {}): Promise<ModelAbilities> {
  return abilitiesIn(await readCatalogue(codex), model, config);
}

export async function readCatalogue(codex: CodexProgram): Promise<Catalogue> {
  return asArray(asRecord(parseJson(await outputOf(codex, ['debug', 'models']))).models).map(asRecord);
}

export function abilitiesIn(catalogue: Catalogue, model: string, config: Config = {}): ModelAbilities {
  const entry = findModel(catalogue, model);
  const usual = asNumber(entry?.context_window) ?? UNKNOWN_MODEL.context_window;
  const window = Math.min(config.model_context_window ?? usual, asNumber(entry?.max_context_window) ?? Infinity);
  const percent = asNumber(entry?.effective_context_window_percent) ?? UNKNOWN_MODEL.effective_context_window_percent;
  const cut = asRecord(entry?.truncation_policy);
  const cutAt = asNumber(cut.limit) ?? UNKNOWN_MODEL.toolOutputBytes;
  return {
    takesFullSizeImages:
      !entry || (asStrings(entry.input_modalities).includes('image') && entry.supports_image_detail_original !== false),
    windowTokens: Math.floor((window * percent) / 100),
    toolOutputTokens: cut.mode === 'tokens' ? cutAt : cutAt / BYTES_PER_TOKEN,
  };
}

/** As Codex does: the longest entry that the name starts with, or else that follows one plain namespace. */
function findModel(catalogue: Catalogue, model: string): Catalogue[number] | undefined {
  const slugOf = (entry: Catalogue[number]) => asString(entry.slug) ?? '';
  const longestFirst = catalogue.filter(slugOf).sort((one, other) => slugOf(other).length - slugOf(one).length);
  const startOf = (name = '') => longestFirst.find((entry) => name.startsWith(slugOf(entry)));
  return startOf(model) ?? startOf(/^[\w-]+\/([^/]*)$/.exec(model)?.[1]);
}

/** Later releases refuse the approval policy `untrusted` as an argument, and restore it by themselves. */
export async function takesUntrustedArgument(codex: CodexProgram): Promise<boolean> {
  return /- untrusted:/.test(await outputOf(codex, ['resume', '--help']));
}

export async function restoresPermissions(codex: CodexProgram): Promise<boolean> {
  return compareVersions((await codexVersion(codex)) ?? '0', RESTORES_PERMISSIONS_SINCE) >= 0;
}

/** Undefined if the program does not answer as Codex does. */
export async function codexVersion(codex: CodexProgram, signal?: AbortSignal): Promise<string | undefined> {
  return /codex\S* (\d+\.\d+\.\d+)/i.exec(await outputOf(codex, ['--version'], signal))?.[1];
}

/** Empty if this Codex does not know the command. */
async function outputOf(codex: CodexProgram, args: string[], signal?: AbortSignal): Promise<string> {
  const env = { ...process.env, ...codex.env };
  const options = { env, timeout: TIMEOUT_MS, maxBuffer: LARGEST_OUTPUT, windowsHide: true, signal };
  return promisify(execFile)(codex.program, [...codex.args, ...args], options).then(
    ({ stdout }) => stdout,
    () => '',
  );
}
