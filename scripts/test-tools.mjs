// Installs the programs that the tests drive, where the machine lacks them. It imports no package.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** The builds of code-server on conda-forge, by the version of VS Code in them. 1.99 is the oldest that we support. */
const CODE_SERVERS = new Map([
  ['1.114', '4.114.0'],
  ['1.99', '4.99.4'],
]);

/** Each program with the Debian package that brings it. */
const SYSTEM_PROGRAMS = {
  chromium: 'chromium',
  'espeak-ng': 'espeak-ng',
  pactl: 'pulseaudio-utils',
  pandoc: 'pandoc',
  ps: 'procps',
  pulseaudio: 'pulseaudio',
};

export const WINDOWS_COMPILER = 'x86_64-w64-mingw32-gcc';

const CHROMIUM_NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

const usesDesktopEditor = () => process.env.PACKEDIN_TEST_EDITOR === 'desktop';

/** Installs what it can. `missingPrograms` and `editorObstacle` then say what is still lacking. */
export function installTestTools({ editor = true } = {}) {
  installSystemPrograms();
  if (!editor || usesDesktopEditor() || !findProgram('micromamba')) return;
  for (const version of CODE_SERVERS.keys()) if (!findCodeServer(version)) installCodeServer(version);
}

export function installWine() {
  if (isMissing('wine')) installDebianPackages(['wine', 'wine64']);
  if (isMissing(WINDOWS_COMPILER)) installDebianPackages(['gcc-mingw-w64-x86-64-win32']);
}

/** Gives the folder with Codex's Windows build, if it could be had. */
export function installWindowsCodex(version) {
  const folder = path.join(os.homedir(), '.cache', 'packedin', `windows-codex-${version}`);
  const build = path.join(folder, 'node_modules', '@openai', 'codex', 'vendor', 'x86_64-pc-windows-msvc');
  // Without --force, npm refuses a package for another system.
  const flags = ['--force', '--no-save', '--ignore-scripts', '--loglevel=error', '--prefix', folder];
  if (!fs.existsSync(build)) run('npm', 'install', ...flags, `@openai/codex@${version}-win32-x64`);
  return fs.existsSync(build) ? build : undefined;
}

/** Gives the path of node.exe, if it could be had. */
export function installWindowsNode() {
  const folder = path.join(os.homedir(), '.cache', 'packedin', 'windows-node-20');
  const program = path.join(folder, 'node.exe');
  const source = ['--channel', 'conda-forge', '--platform', 'win-64', 'nodejs=20'];
  if (!fs.existsSync(program)) run('micromamba', 'create', '--yes', '--quiet', '--prefix', folder, ...source);
  return fs.existsSync(program) ? program : undefined;
}

/** Says which of these programs to install, or gives undefined if all are there. */
export function missingPrograms(names) {
  const missing = names.filter(isMissing).map((name) => SYSTEM_PROGRAMS[name] ?? name);
  return missing.length > 0 ? `install ${missing.join(', ')}` : undefined;
}

export function editorObstacle() {
  if (usesDesktopEditor()) return undefined;
  if ([...CODE_SERVERS.keys()].every(findCodeServer)) return missingPrograms(['chromium']);
  return 'there is no code-server. Install micromamba, which fetches it, or set PACKEDIN_TEST_EDITOR=desktop to download VS Code';
}

function isMissing(name) {
  return !(name === 'chromium' ? CHROMIUM_NAMES : [name]).some(findProgram);
}

/** The program and first argument that start code-server. Its own wrapper would take whichever Node is on PATH. */
export function findCodeServer(version) {
  const parts = ['bin/node', 'share/code-server/out/node/entry.js'];
  const command = parts.map((part) => path.join(codeServerFolder(version), part));
  return command.every((file) => fs.existsSync(file)) ? command : undefined;
}

export function findProgram(name) {
  const candidates = (process.env.PATH ?? '').split(path.delimiter).map((folder) => path.join(folder, name));
  return candidates.find((file) => fs.existsSync(file));
}

function codeServerFolder(version) {
  return path.join(os.homedir(), '.cache', 'packedin', `code-server-${CODE_SERVERS.get(version)}`);
}

function installCodeServer(version) {
  const folder = codeServerFolder(version);
  // An interrupted installation leaves a folder that micromamba refuses to use.
  fs.rmSync(folder, { recursive: true, force: true });
  const wanted = `code-server=${CODE_SERVERS.get(version)}`;
  run('micromamba', 'create', '--yes', '--quiet', '--prefix', folder, '--channel', 'conda-forge', wanted);
}

function installSystemPrograms() {
  const missing = Object.keys(SYSTEM_PROGRAMS)
    .filter(isMissing)
    .map((name) => SYSTEM_PROGRAMS[name]);
  installDebianPackages(missing);
}

function installDebianPackages(missing) {
  if (missing.length === 0 || !findProgram('apt-get') || process.getuid() !== 0) return;
  if (run('apt-get', 'update', '-qq')) run('apt-get', 'install', '-qq', '--yes', '--no-install-recommends', ...missing);
}

function run(program, ...args) {
  console.log([program, ...args].join(' '));
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  return spawnSync(program, args, { stdio: 'inherit', env }).status === 0;
}
