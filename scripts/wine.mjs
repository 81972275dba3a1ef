// `npm run test:wine`: runs test/wine/round.ts with the Windows builds of Node and Codex under Wine. That tries Windows
// paths, cmd, the .cmd launcher and the plugin. It is not Windows: there is no PowerShell, sandbox or virus scanner here.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { bundleIfStale } from './fresh-build.mjs';
import { installPackages, root } from './run.mjs';
import { findProgram, installWindowsCodex, installWindowsNode, installWine, WINDOWS_COMPILER } from './test-tools.mjs';

const HOME = 'C:\\users\\Zoë Müller 日本';

installPackages();
bundleIfStale();
installWine();
const node = installWindowsNode();
const { version } = JSON.parse(fs.readFileSync(path.join(root, 'node_modules/@openai/codex/package.json'), 'utf8'));
const codex = installWindowsCodex(version);
if (!findProgram('wine') || !findProgram(WINDOWS_COMPILER) || !node || !codex) {
  console.error("This needs wine, MinGW's gcc, and micromamba to fetch a Windows Node. Install all three.");
  process.exit(1);
}

const prefix = fs.mkdtempSync(path.join(os.tmpdir(), 'packedin-wine-'));
const env = { PATH: process.env.PATH, HOME: prefix, WINEPREFIX: prefix, WINEDEBUG: '-all', LANG: 'C.UTF-8' };
try {
  // Node refuses to start on the Windows 7 that Wine poses as.
  wine('winecfg', '-v', 'win10');
  suitCodex(path.join(prefix, 'drive_c', 'windows', 'system32'));
  await install(path.join(prefix, 'drive_c', ...HOME.split('\\').slice(1), 'PackedIn app'));
  // The tests make their homes in the temporary folder.
  wine('reg', 'add', 'HKCU\\Environment', '/v', 'TEMP', '/d', HOME, '/f');
  process.exitCode = wine(`${HOME}\\PackedIn app\\node.exe`, `${HOME}\\PackedIn app\\dist\\round.js`, HOME);
} finally {
  spawnSync('wineserver', ['--kill'], { env });
  fs.rmSync(prefix, { recursive: true, force: true, maxRetries: 5 });
}

function suitCodex(system) {
  // Wine's PowerShell is a stub that runs nothing. Without it Codex takes cmd.
  fs.rmSync(path.join(system, 'WindowsPowerShell'), { recursive: true, force: true });
  const library = path.join(system, 'bcryptprimitives.dll');
  execFileSync(WINDOWS_COMPILER, ['-shared', '-o', library, path.join(root, 'test/wine/wine-gaps.c')]);
}

async function install(folder) {
  for (const part of ['dist', 'media', 'package.json'])
    fs.cpSync(path.join(root, part), path.join(folder, part), { recursive: true });
  fs.copyFileSync(node, path.join(folder, 'node.exe'));
  fs.symlinkSync(codex, path.join(folder, 'codex'));
  const { build } = await import('esbuild');
  const { useVendors } = await import('./bundle-vendors.mjs');
  await build({
    entryPoints: [path.join(root, 'test/wine/round.ts')],
    outfile: path.join(folder, 'dist', 'round.js'),
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    supported: { 'dynamic-import': false },
    plugins: [useVendors],
  });
}

/** A Windows Node cannot write to a Unix pipe, so its output goes through a file. */
function wine(...args) {
  const log = path.join(prefix, 'output.log');
  const output = fs.openSync(log, 'w');
  const { status } = spawnSync('wine', args, { env, stdio: ['ignore', output, output] });
  fs.closeSync(output);
  process.stdout.write(fs.readFileSync(log));
  return status ?? 1;
}
