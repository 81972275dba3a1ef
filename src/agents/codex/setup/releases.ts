// Which releases of Codex share the home, and what each can bear in its settings.
import { execFile } from 'node:child_process';
import os from 'node:os';
import { promisify } from 'node:util';
import { describeError, PackedInError } from '../../../support/errors';
import { asRecord, asString } from '../../../support/json';
import { compareVersions } from '../../../support/text';
import { codexVersion } from '../app-server/abilities';
import { quotable } from '../../shared/quotable';
import { locateEveryCodex, type CodexProgram } from '../locate';

export const UPDATE_CODEX = 'Update it with "npm install -g @openai/codex", or the way you installed it.';

const OLDEST_CONNECTED = '0.144.0';
const OMITS_TOOLS_SINCE = '0.147.0';
/** These accept a hook that calls an MCP server, and do not run it. */
const SKIPS_SERVER_HOOKS = { since: '0.148.0', until: '0.149.1' };
const BUILT_FROM_SOURCE = '0.0.0';
const TIMEOUT_MS = 30_000;

export interface Release {
  codex: CodexProgram;
  version: string;
}

/** Every Codex that answers, with the one in use first. There may be none: Codex can be installed afterwards. */
export async function findReleases(setting: string | undefined, signal?: AbortSignal): Promise<Release[]> {
  const releases: Release[] = [];
  for (const codex of await locateEveryCodex(setting).catch(() => [])) {
    const version = await codexVersion(codex, signal);
    if (version) releases.push({ codex, version });
  }
  return releases;
}

export function refuseIfTooOld([inUse]: Release[]): void {
  if (!inUse || !isBefore(inUse, OLDEST_CONNECTED)) return;
  throw new PackedInError(
    `${inUse.codex.path} is Codex ${inUse.version}, and PackedIn connects only to ${OLDEST_CONNECTED} and later.`,
    `${UPDATE_CODEX} To take an earlier connection out, run \`packedin setup --remove\`.`,
  );
}

/** Before `omit_tools_from`, only `[features.code_mode]` offers tools directly. It stops Codex 0.139 from starting. */
export function needsDirectTools(releases: Release[]): boolean {
  const [inUse] = releases;
  return !!inUse && isBefore(inUse, OMITS_TOOLS_SINCE) && !releases.some((each) => isBefore(each, OLDEST_CONNECTED));
}

export function skipsServerHooks(release: Release): boolean {
  return !isBefore(release, SKIPS_SERVER_HOOKS.since) && isBefore(release, SKIPS_SERVER_HOOKS.until);
}

/** Why it would not start, if so. The app-server cannot tell: it starts with settings that the terminal refuses. */
export async function startFault({ codex }: Release): Promise<string | undefined> {
  const options = { cwd: os.tmpdir(), env: { ...process.env, ...codex.env }, timeout: TIMEOUT_MS, windowsHide: true };
  try {
    await promisify(execFile)(codex.program, [...codex.args, 'features', 'list'], options);
    return undefined;
  } catch (error) {
    return quotable(/^Error: (.*)/m.exec(asString(asRecord(error).stderr) ?? '')?.[1] ?? describeError(error));
  }
}

function isBefore({ version }: Release, other: string): boolean {
  return version !== BUILT_FROM_SOURCE && compareVersions(version, other) < 0;
}
