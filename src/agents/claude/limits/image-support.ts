// Finds out through Claude Code whether an endpoint takes an image in a tool's result.
import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { asNumber, asRecord, asString, parseJson } from '../../../support/json';
import { drawProbe, PROBE_TIMEOUT_MS, saveFinding } from '../../shared/limits/image-support';
import { PROMPT_TAG } from '../../shared/tags';
import { causeOf } from '../../shared/threads/model-error';
import { locateClaude } from '../locate';
import { profileOf } from '../models';

export const PROBE_FILE = 'page.png';
export const PROBE_PROMPT = `${PROMPT_TAG}Read ${PROBE_FILE} in the current folder, and reply with the words on it.`;

const ANTHROPIC = 'https://api.anthropic.com';
const CLOUDS = ['BEDROCK', 'VERTEX', 'FOUNDRY'];
/** One tool, no server, no hook and no log. */
const SEALED = [
  ...['--print', '--output-format=json', '--no-session-persistence', '--max-turns=3', '--tools=Read'],
  ...['--strict-mcp-config', '--disable-slash-commands', '--settings={"disableAllHooks":true}'],
];

/** What serves the model, by the variables that Claude Code gives to its hooks and servers. */
export function endpointOf(env = process.env): { key: string; isAnthropic: boolean } {
  const cloud = CLOUDS.find((name) => /^(?:1|true|yes|on)$/i.test(env[`CLAUDE_CODE_USE_${name}`] ?? ''));
  const url = (env.ANTHROPIC_BASE_URL?.trim() || ANTHROPIC).replace(/\/+$/, '');
  const key = cloud ? `${cloud} ${env[`ANTHROPIC_${cloud}_BASE_URL`] ?? ''}` : url;
  return { key, isAnthropic: key === ANTHROPIC };
}

/** Notes that a model has read a page in a tool's result, in a thread that PackedIn started. */
export function rememberImages(model: string, env: NodeJS.ProcessEnv): Promise<void> {
  return saveFinding(endpointOf(env).key, model, true);
}

/** Has the model read a small page from a folder of its own, in a session that is not kept. */
export async function probeImages(model: string, onAsked: () => void): Promise<boolean> {
  const { pngs, wasRead } = drawProbe(profileOf(model).pageFormat);
  const cwd = await fs.mkdtemp(path.join(os.tmpdir(), 'packedin-probe-'));
  try {
    await fs.writeFile(path.join(cwd, PROBE_FILE), pngs.slice(0, 1));
    onAsked();
    const outcome = asRecord(parseJson(await ask(model, cwd)));
    const answer = asString(outcome.result) ?? '';
    if (outcome.is_error === false) return wasRead(answer);
    if (causeOf(answer, asNumber(outcome.api_error_status)) === 'form') return false;
    throw new Error(`The probe showed nothing: ${answer}`);
  } finally {
    await fs.rm(cwd, { recursive: true, force: true });
  }
}

/** What it printed, also where it failed. */
async function ask(model: string, cwd: string): Promise<string> {
  const claude = await locateClaude();
  const options = { cwd, env: { ...process.env, ...claude.env }, timeout: PROBE_TIMEOUT_MS, windowsHide: true };
  return new Promise((resolve) => {
    const args = [...claude.args, ...SEALED, `--model=${model}`];
    const child = execFile(claude.program, args, options, (_error, printed) => resolve(printed));
    child.stdin?.on('error', () => undefined).end(PROBE_PROMPT);
  });
}
