// What the project's scripts share. It imports no package, since it runs before they are installed.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

export const root = path.join(import.meta.dirname, '..');

/** Runs a Node script from the project's root, and ends this process with its status if it fails. */
export function runNode(script, ...args) {
  const { status } = spawnSync(process.execPath, [script, ...args], { cwd: root, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

/** Installs the locked packages, unless this very lock file is already installed. */
export function installPackages() {
  const wanted = createHash('sha256')
    .update(fs.readFileSync(path.join(root, 'package-lock.json')))
    .digest('hex');
  const stamp = path.join(root, 'node_modules', '.installed-lock');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === wanted) return;
  if (!process.env.npm_execpath) throw new Error('The packages are not installed. Run this script through `npm run`.');
  // An outer `npm install --global` or `--prefix` hands its settings down, and they must not apply here.
  const here = ['--global=false', '--location=project', '--prefix', root];
  runNode(process.env.npm_execpath, 'ci', ...here, '--include=dev', '--ignore-scripts', '--loglevel=error');
  fs.writeFileSync(stamp, wanted);
}
