import fs from 'node:fs/promises';
import path from 'node:path';
import { PackedInError } from '../../support/errors';
import { listFolder } from '../../support/files';
import { compareVersions } from '../../support/text';
import {
  findCopies,
  findInExtensions,
  firstFile,
  spellings,
  thisMachine,
  type AgentProgram,
  type Machine,
  type Search,
} from '../shared/program';
import { codexVersion } from './app-server/abilities';

export type CodexProgram = AgentProgram;

const SEARCH: Search = {
  name: 'Codex',
  command: 'codex',
  setting: 'codexPath',
  variable: 'PACKEDIN_CODEX',
  places: [findInExtension, findInApp, findDaemonsCopy],
};
const MAC_APPS = ['ChatGPT.app', 'Codex.app'];
const BUILT_FROM_SOURCE = '0.0.0';
const SYSTEM_NAMES: Partial<Record<NodeJS.Platform, string>> = { darwin: 'macos', win32: 'windows' };

/** Finds Codex by the setting, then PACKEDIN_CODEX, then PATH, then the copies that OpenAI's other programs keep. */
export async function locateCodex(setting?: string, machine: Machine = thisMachine()): Promise<CodexProgram> {
  const codex = await findCodex(setting, machine);
  if (!codex) throw notFound();
  return codex;
}

/** Undefined where it is not installed. It throws if the user named one that is not there. */
export async function findCodex(setting?: string, machine: Machine = thisMachine()): Promise<CodexProgram | undefined> {
  for await (const codex of findCopies(SEARCH, setting, machine)) return codex;
  return undefined;
}

/** All the copies that may share the home, the one that `locateCodex` finds first. A named one stands alone. */
export async function locateEveryCodex(setting?: string, machine: Machine = thisMachine()): Promise<CodexProgram[]> {
  const copies: CodexProgram[] = [];
  for await (const codex of findCopies(SEARCH, setting, machine)) copies.push(codex);
  return copies;
}

/** The first Codex that is as new as the one that wrote a session. An older one misreads it, and does not say so. */
export async function locateCodexFor(
  session: { agentVersion?: string },
  setting?: string,
  machine: Machine = thisMachine(),
): Promise<CodexProgram> {
  const needed = /^\d+\.\d+\.\d+/.exec(session.agentVersion ?? '')?.[0] ?? BUILT_FROM_SOURCE;
  let tooOld: string | undefined;
  for await (const codex of findCopies(SEARCH, setting, machine)) {
    const version = await codexVersion(codex);
    // A program that gives no version fails when it is started, with a better message. It is no stand-in for an old one.
    if (version === undefined ? !tooOld : version === BUILT_FROM_SOURCE || compareVersions(version, needed) >= 0)
      return codex;
    tooOld ??= `${codex.path} is ${version ?? 'unknown'}`;
  }
  if (!tooOld) throw notFound();
  throw new PackedInError(
    `Codex ${needed} wrote this session, but ${tooOld} and would misread it.`,
    'Update that Codex, or name a newer one in PACKEDIN_CODEX or the setting packedin.codexPath.',
  );
}

function notFound(): PackedInError {
  return new PackedInError(
    "Codex was not found on PATH, in Codex's editor extension or in its desktop app.",
    'Install it with "npm install -g @openai/codex", or name it in PACKEDIN_CODEX or the setting packedin.codexPath.',
  );
}

function findInExtension(machine: Machine): Promise<string | undefined> {
  const { platform, arch } = machine;
  const target = `${SYSTEM_NAMES[platform] ?? platform}-${arch === 'arm64' ? 'aarch64' : 'x86_64'}`;
  return findInExtensions('openai.chatgpt-', ['bin', target, platform === 'win32' ? 'codex.exe' : 'codex'], machine);
}

/** On Windows the app's own folder may not be run from, so it copies Codex to a folder named by a hash. */
async function findInApp({ platform, home, env }: Machine): Promise<string | undefined> {
  if (platform === 'darwin') {
    const apps = ['/Applications', path.join(home, 'Applications')].flatMap((folder) =>
      MAC_APPS.map((app) => path.join(folder, app)),
    );
    return firstFile(apps.map((app) => path.join(app, 'Contents', 'Resources', 'codex')));
  }
  if (platform !== 'win32') return undefined;
  const folder = path.join(env.LOCALAPPDATA ?? path.join(home, 'AppData', 'Local'), 'OpenAI', 'Codex', 'bin');
  const files = ['', ...(await listFolder(folder).catch(() => []))].map((name) => path.join(folder, name, 'codex.exe'));
  const copies = await Promise.all(
    files.map(async (file) => ({ file, time: (await fs.stat(file).catch(() => undefined))?.mtimeMs ?? 0 })),
  );
  return firstFile(copies.sort((one, other) => other.time - one.time).map(({ file }) => file));
}

/** The daemon updates its own copy, so a terminal's session can be newer than the Codex on PATH. */
function findDaemonsCopy(machine: Machine): Promise<string | undefined> {
  const home = machine.env.CODEX_HOME || path.join(machine.home, '.codex');
  return firstFile(spellings(path.resolve(home, 'packages', 'app-server-daemon', 'current', 'bin', 'codex'), machine));
}
