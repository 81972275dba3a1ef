import path from 'node:path';
import { asNumber, asRecord, asString } from '../../support/json';
import { codexPath } from '../../support/locations';
import { readConfigFile } from './config-file';
import { parseConfig } from './toml-file';

export interface ConfiguredLimits {
  /** Where Codex compacts. */
  compactionTokens: number;
  /** Where it cuts the text of one tool output. */
  toolOutputTokens: number;
}

/**
 * The limits that the user has lowered, which no rollout records. Infinity is one that is not set. Whether Codex
 * applies a project's file depends on its trust, so the lowest value counts. A flag on its command line is not seen.
 */
export async function readConfiguredLimits(cwd: string | undefined): Promise<ConfiguredLimits> {
  const files = [codexPath('config.toml'), ...(cwd ? [path.join(cwd, '.codex', 'config.toml')] : [])];
  const layers = (await Promise.all(files.map(readLayers))).flat();
  const lowest = (key: string) => Math.min(...layers.map((layer) => asNumber(layer[key]) ?? Infinity));
  return {
    compactionTokens: lowest('model_auto_compact_token_limit'),
    toolOutputTokens: lowest('tool_output_token_limit'),
  };
}

async function readLayers(file: string): Promise<Record<string, unknown>[]> {
  try {
    const config = parseConfig(file, await readConfigFile(file));
    return [config, asRecord(asRecord(config.profiles)[asString(config.profile) ?? ''])];
  } catch {
    // Doctor reports a broken file.
    return [];
  }
}
