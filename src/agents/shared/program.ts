// Finds an agent's program, and works out how to start it with no shell.
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { PackedInError } from '../../support/errors';
import { listFolder } from '../../support/files';
import { compareVersions } from '../../support/text';
import type { ProgramSetting } from '../agent';

/** Start `program` with `args`, and then the agent's own arguments. */
export interface AgentProgram {
  program: string;
  args: string[];
  /** Variables to add to the environment. */
  env: Record<string, string>;
  /** The file that was found, which may be a shim for `program`. */
  path: string;
  foundIn: 'PATH' | 'elsewhere';
  /** The setting or variable, if the user chose the program. */
  namedBy?: string;
}

/** The parts of the machine that decide where a program is. */
export interface Machine {
  platform: NodeJS.Platform;
  arch: string;
  home: string;
  env: NodeJS.ProcessEnv;
}

export interface Search {
  /** The agent's. */
  name: string;
  command: string;
  setting: ProgramSetting;
  variable: string;
  /** Where to look after PATH, in order. */
  places: ((machine: Machine) => Promise<string | undefined>)[];
}

const WINDOWS_SUFFIXES = ['.exe', '.cmd', '.bat'];
const EDITOR_FOLDERS = ['.vscode', '.vscode-server', '.vscode-insiders', '.cursor', '.cursor-server', '.windsurf'];
/** In place of a program's name, this says that none is to be looked for. */
const NONE = 'none';

export function thisMachine(): Machine {
  return { platform: process.platform, arch: process.arch, home: os.homedir(), env: process.env };
}

/** The copy that the setting or else the variable names, which stands alone. Otherwise PATH's, then each place's. */
export async function* findCopies(
  search: Search,
  setting: string | undefined,
  machine: Machine,
): AsyncGenerator<AgentProgram> {
  const named = setting?.trim() || machine.env[search.variable]?.trim();
  if (named === NONE) return;
  if (named) {
    const namedBy = setting?.trim() ? `the setting packedin.${search.setting}` : search.variable;
    const file = await locateNamed(search, named, namedBy, machine);
    yield { ...(await launcherFor(search, file, machine)), path: file, foundIn: 'elsewhere', namedBy };
    return;
  }
  const onPath = await findOnPath(search.command, machine);
  if (onPath) yield { ...(await launcherFor(search, onPath, machine)), path: onPath, foundIn: 'PATH' };
  for (const find of search.places) {
    const file = await find(machine);
    if (file) yield { ...(await launcherFor(search, file, machine)), path: file, foundIn: 'elsewhere' };
  }
}

/** The subject of a sentence about the program: its path and, where the user chose it, what to change. */
export function describeProgram({ path: file, namedBy }: AgentProgram): string {
  return namedBy ? `${file}, which ${namedBy} names,` : file;
}

/** The program at `inside` in the newest editor extension whose folder's name starts with `prefix`. */
export async function findInExtensions(
  prefix: string,
  inside: string[],
  { home, env }: Machine,
): Promise<string | undefined> {
  const roots = EDITOR_FOLDERS.map((editor) => path.join(home, editor, 'extensions'));
  if (env.VSCODE_EXTENSIONS) roots.push(env.VSCODE_EXTENSIONS);
  const copies: { name: string; file: string }[] = [];
  for (const root of roots) {
    const names = (await listFolder(root).catch(() => [])).filter((name) => name.startsWith(prefix));
    copies.push(...names.map((name) => ({ name, file: path.join(root, name, ...inside) })));
  }
  copies.sort((one, other) => compareVersions(other.name, one.name));
  return firstFile(copies.map(({ file }) => file));
}

/** A program that the user named must exist: falling back would run one that they did not choose. */
async function locateNamed(search: Search, name: string, namedBy: string, machine: Machine): Promise<string> {
  const expanded = name.replace(/^"(.*)"$/, '$1').replace(/^~(?=[\\/])/, () => machine.home);
  const file = /[\\/]/.test(expanded)
    ? await firstFile(spellings(path.resolve(expanded), machine))
    : await findOnPath(expanded, machine);
  if (file) return file;
  throw new PackedInError(
    `${search.name} was not found at "${name}", which ${namedBy} names.`,
    `Give the path of the ${search.name} program, with no arguments, or clear it to search PATH.`,
  );
}

/** Relative entries of PATH are passed over, so that a project cannot supply its own program. */
async function findOnPath(name: string, machine: Machine): Promise<string | undefined> {
  const entries = (machine.env.PATH ?? machine.env.Path ?? '').split(machine.platform === 'win32' ? ';' : ':');
  const folders = entries.map((entry) => entry.replace(/^"(.*)"$/, '$1')).filter((entry) => path.isAbsolute(entry));
  const files = folders.flatMap((folder) => spellings(path.join(folder, name), machine));
  return firstFile(files, machine.platform !== 'win32');
}

/** On Windows npm also writes a file with no suffix, which is a script for Git Bash and cannot be started. */
export function spellings(file: string, machine: Machine): string[] {
  if (machine.platform !== 'win32' || /\.(exe|cmd|bat|[cm]?js)$/i.test(file)) return [file];
  return WINDOWS_SUFFIXES.map((suffix) => file.replace(/\.ps1$/i, '') + suffix);
}

export async function firstFile(files: string[], mustBeExecutable = false): Promise<string | undefined> {
  for (const candidate of files) {
    const stats = await fs.stat(candidate).catch(() => undefined);
    if (stats?.isFile() && (!mustBeExecutable || (stats.mode & 0o111) !== 0)) return candidate;
  }
  return undefined;
}

async function launcherFor(
  search: Search,
  file: string,
  machine: Machine,
): Promise<Pick<AgentProgram, 'program' | 'args' | 'env'>> {
  const target = /\.(cmd|bat)$/i.test(file) ? await shimTarget(search, file) : await fs.realpath(file);
  // Version managers link many names to one program, so a link is started by its own name.
  if (!/\.[cm]?js$/i.test(target)) return { program: /\.exe$/i.test(target) ? target : file, args: [], env: {} };
  if (!process.versions.electron) return { program: process.execPath, args: [target], env: {} };
  // A real Node is preferred because ELECTRON_RUN_AS_NODE would reach every command that the agent runs.
  const node = await findOnPath('node', machine);
  if (node && !/\.(cmd|bat)$/i.test(node)) return { program: node, args: [target], env: {} };
  return { program: process.execPath, args: [target], env: { ELECTRON_RUN_AS_NODE: '1' } };
}

/** Only cmd.exe can run a batch file, and it reinterprets arguments. So the file that the shim names is run instead. */
async function shimTarget(search: Search, shim: string): Promise<string> {
  const named = (await fs.readFile(shim, 'utf8')).matchAll(/"(%~dp0|%dp0%)?([^"%\r\n]+\.(?:[cm]?js|exe))"/gi);
  const targets = [...named]
    .map(([, shimFolder, name = '']) => path.join(shimFolder ? path.dirname(shim) : '', ...name.split('\\')))
    .filter((target) => path.isAbsolute(target) && path.basename(target).toLowerCase() !== 'node.exe');
  const target = await firstFile(targets);
  if (target) return target;
  throw new PackedInError(
    `${shim} is a batch file, and the program that it starts was not found.`,
    `Name that program in ${search.variable} or the setting packedin.${search.setting}.`,
  );
}
