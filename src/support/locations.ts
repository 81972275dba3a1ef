import { existsSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** The folder that a variable names, or else the one of this name in the user's home. */
export function folderFrom(variable: string, defaultName: string): string {
  const configured = process.env[variable];
  return configured ? path.resolve(configured) : path.join(os.homedir(), defaultName);
}

/** A path inside PackedIn's store. */
export function storePath(...parts: string[]): string {
  return path.join(folderFrom('PACKEDIN_HOME', '.packedin'), ...parts);
}

/** A file that ships with PackedIn, such as `media/icon.png`. The code runs from `dist` when built and `src` in tests. */
export function shippedPath(...parts: string[]): string {
  const parent = path.dirname(__dirname);
  const root = existsSync(path.join(parent, 'dist')) ? parent : path.dirname(parent);
  return path.join(root, ...parts);
}
