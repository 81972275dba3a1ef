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

/** Throws, saying what to install, if no editor can be had. */
export function installTestTools() {
  installSystemPrograms();
  // conda-forge has no code-server for Windows, so there the tests always download desktop VS Code.
  if (process.platform === 'win32' || process.env.PACKEDIN_TEST_EDITOR === 'desktop') return;
  for (const version of CODE_SERVERS.keys()) if (!findCodeServer(version)) installCodeServer(version);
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
  const wanted = `code-server=${CODE_SERVERS.get(version)}`;
  const otherWay = 'Or set PACKEDIN_TEST_EDITOR=desktop, and the tests download desktop VS Code.';
  if (!findProgram('micromamba')) {
    throw new Error(`The editor tests need ${wanted} from conda-forge. Install micromamba to fetch it. ${otherWay}`);
  }
  const folder = codeServerFolder(version);
  // An interrupted installation leaves a folder that micromamba refuses to use.
  fs.rmSync(folder, { recursive: true, force: true });
  if (!run('micromamba', 'create', '--yes', '--quiet', '--prefix', folder, '--channel', 'conda-forge', wanted)) {
    throw new Error(`micromamba could not install ${wanted}. Mend what it reported and try again. ${otherWay}`);
  }
}

/** A program that stays missing is only reported here: the tests that need it fail, and the others still run. */
function installSystemPrograms() {
  const missing = Object.keys(SYSTEM_PROGRAMS)
    .filter((name) => !findProgram(name))
    .map((name) => SYSTEM_PROGRAMS[name]);
  if (missing.length === 0) return;
  const installed =
    findProgram('apt-get') &&
    process.getuid() === 0 &&
    run('apt-get', 'update', '-qq') &&
    run('apt-get', 'install', '-qq', '--yes', '--no-install-recommends', ...missing);
  if (!installed) console.warn(`Some tests will fail until you install: ${missing.join(', ')}.`);
}

function run(program, ...args) {
  console.log([program, ...args].join(' '));
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  return spawnSync(program, args, { stdio: 'inherit', env }).status === 0;
}
