import path from 'node:path';
import { folderFrom } from '../../support/locations';

/** A path inside Codex's home. */
export function codexPath(...parts: string[]): string {
  return path.join(folderFrom('CODEX_HOME', '.codex'), ...parts);
}
