import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { PackedInError } from '../../support/errors';
import { listFolder } from '../../support/files';
import { compareVersions } from '../../support/text';
import { codexVersion } from './app-server/abilities';

/** How to start Codex with no shell: `program`, then `args`, then Codex's own arguments. */
export interface CodexProgram {
  program: string;
  args: string[];
  /** Variables to add to the environment. */
  env: Record<string, string>;
  /** The file that was found, which may be a shim for `program`. */
  path: string;
  foundIn: 'setting' | 'PACKEDIN_CODEX' | 'PATH' | 'extension' | 'app' | 'daemon';
}

/** The parts of the machine that decide where Codex is. */
interface Machine {
  platform: NodeJS.Platform;
  arch: string;
  home: string;
  env: NodeJS.ProcessEnv;
}

const WINDOWS_SUFFIXES = ['.exe', '.cmd', '.bat'];
const EDITOR_FOLDERS = ['.vscode', '.vscode-server', '.vscode-insiders', '.cursor', '.cursor-server', '.windsurf'];
const EXTENSION_PREFIX = 'openai.chatgpt-';
const MAC_APPS = ['ChatGPT.app', 'Codex.app'];
const NAMERS = { setting: 'the setting packedin.codexPath', PACKEDIN_CODEX: 'PACKEDIN_CODEX' };
const BUILT_FROM_SOURCE = '0.0.0';
const SYSTEM_NAMES: Partial<Record<NodeJS.Platform, string>> = { darwin: 'macos', win32: 'windows' };

/** Finds Codex by the setting, then PACKEDIN_CODEX, then PATH, then the copies that OpenAI's other programs keep. */
export async function locateCodex(setting?: string, machine: Machine = thisMachine()): Promise<CodexProgram> {
  for await (const codex of candidates(setting, machine)) return codex;
  throw notFound();
}

/** All the copies that may share the home, the one that `locateCodex` finds first. A named one stands alone. */
export async function locateEveryCodex(setting?: string, machine: Machine = thisMachine()): Promise<CodexProgram[]> {
  const copies: CodexProgram[] = [];
  for await (const codex of candidates(setting, machine)) copies.push(codex);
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
  for await (const codex of candidates(setting, machine)) {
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

/** The subject of a sentence about the program: its path and, where the user chose it, what to change. */
export function describeProgram({ path: file, foundIn }: CodexProgram): string {
  return foundIn === 'setting' || foundIn === 'PACKEDIN_CODEX' ? `${file}, which ${NAMERS[foundIn]} names,` : file;
}

async function* candidates(setting: string | undefined, machine: Machine): AsyncGenerator<CodexProgram> {
  const named = setting?.trim() || machine.env.PACKEDIN_CODEX?.trim();
  if (named) {
    yield await locateNamed(named, setting?.trim() ? 'setting' : 'PACKEDIN_CODEX', machine);
    return;
  }
  const onPath = await findOnPath('codex', machine);
  if (onPath) yield { ...(await launcherFor(onPath, machine)), path: onPath, foundIn: 'PATH' };
  const finders = [
    ['extension', findInExtensions],
    ['app', findInApp],
    ['daemon', findDaemonsCopy],
  ] as const;
  for (const [foundIn, find] of finders) {
    const file = await find(machine);
    if (file) yield { program: file, args: [], env: {}, path: file, foundIn };
  }
}

function notFound(): PackedInError {
  return new PackedInError(
    "Codex was not found on PATH, in Codex's editor extension or in its desktop app.",
    'Install it with "npm install -g @openai/codex", or name it in PACKEDIN_CODEX or the setting packedin.codexPath.',
  );
}

function thisMachine(): Machine {
  return { platform: process.platform, arch: process.arch, home: os.homedir(), env: process.env };
}

/** A program that the user named must exist: falling back would run a Codex that they did not choose. */
async function locateNamed(name: string, foundIn: keyof typeof NAMERS, machine: Machine): Promise<CodexProgram> {
  const expanded = name.replace(/^"(.*)"$/, '$1').replace(/^~(?=[\\/])/, () => machine.home);
  const file = /[\\/]/.test(expanded)
    ? await firstFile(spellings(path.resolve(expanded), machine))
    : await findOnPath(expanded, machine);
  if (file) return { ...(await launcherFor(file, machine)), path: file, foundIn };
  throw new PackedInError(
    `Codex was not found at "${name}", which ${NAMERS[foundIn]} names.`,
    'Give the path of the Codex program, with no arguments, or clear it to search PATH.',
  );
}

/** Relative entries of PATH are passed over, so that a project cannot supply its own `codex`. */
async function findOnPath(name: string, machine: Machine): Promise<string | undefined> {
  const entries = (machine.env.PATH ?? machine.env.Path ?? '').split(machine.platform === 'win32' ? ';' : ':');
  const folders = entries.map((entry) => entry.replace(/^"(.*)"$/, '$1')).filter((entry) => path.isAbsolute(entry));
  const files = folders.flatMap((folder) => spellings(path.join(folder, name), machine));
  return firstFile(files, machine.platform !== 'win32');
}

/** On Windows npm also writes a `codex` with no suffix, which is a script for Git Bash and cannot be started. */
function spellings(file: string, machine: Machine): string[] {
  if (machine.platform !== 'win32' || /\.(exe|cmd|bat|[cm]?js)$/i.test(file)) return [file];
  return WINDOWS_SUFFIXES.map((suffix) => file.replace(/\.ps1$/i, '') + suffix);
}

async function firstFile(files: string[], mustBeExecutable = false): Promise<string | undefined> {
  for (const candidate of files) {
    const stats = await fs.stat(candidate).catch(() => undefined);
    if (stats?.isFile() && (!mustBeExecutable || (stats.mode & 0o111) !== 0)) return candidate;
  }
  return undefined;
}

async function launcherFor(file: string, machine: Machine): Promise<Pick<CodexProgram, 'program' | 'args' | 'env'>> {
  const target = /\.(cmd|bat)$/i.test(file) ? await shimTarget(file) : await fs.realpath(file);
  // Version managers link many names to one program, so a link is started by its own name.
  if (!/\.[cm]?js$/i.test(target)) return { program: /\.exe$/i.test(target) ? target : file, args: [], env: {} };
  if (!process.versions.electron) return { program: process.execPath, args: [target], env: {} };
  // A real Node is preferred because ELECTRON_RUN_AS_NODE would reach every command that the agent runs.
  const node = await findOnPath('node', machine);
  if (node && !/\.(cmd|bat)$/i.test(node)) return { program: node, args: [target], env: {} };
  return { program: process.execPath, args: [target], env: { ELECTRON_RUN_AS_NODE: '1' } };
}

/** Only cmd.exe can run a batch file, and it reinterprets arguments. So the file that the shim names is run instead. */
async function shimTarget(shim: string): Promise<string> {
  const named = (await fs.readFile(shim, 'utf8')).matchAll(/"(%~dp0|%dp0%)?([^"%\r\n]+\.(?:[cm]?js|exe))"/gi);
  const targets = [...named]
    .map(([, shimFolder, name = '']) => path.join(shimFolder ? path.dirname(shim) : '', ...name.split('\\')))
    .filter((target) => path.isAbsolute(target) && path.basename(target).toLowerCase() !== 'node.exe');
  const target = await firstFile(targets);
  if (target) return target;
  throw new PackedInError(
    `${shim} is a batch file, and the program that it starts was not found.`,
    'Name codex.exe or codex.js in PACKEDIN_CODEX or the setting packedin.codexPath.',
  );
}

async function findInExtensions({ platform, arch, home, env }: Machine): Promise<string | undefined> {
  const target = `${SYSTEM_NAMES[platform] ?? platform}-${arch === 'arm64' ? 'aarch64' : 'x86_64'}`;
  const roots = EDITOR_FOLDERS.map((editor) => path.join(home, editor, 'extensions'));
  if (env.VSCODE_EXTENSIONS) roots.push(env.VSCODE_EXTENSIONS);
  const copies: { name: string; file: string }[] = [];
  for (const root of roots) {
    const names = (await listFolder(root).catch(() => [])).filter((name) => name.startsWith(EXTENSION_PREFIX));
    const program = platform === 'win32' ? 'codex.exe' : 'codex';
    copies.push(...names.map((name) => ({ name, file: path.join(root, name, 'bin', target, program) })));
  }
  copies.sort((one, other) => compareVersions(other.name, one.name));
  return firstFile(copies.map(({ file }) => file));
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
