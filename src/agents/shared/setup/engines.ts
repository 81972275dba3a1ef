import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { engines } from '../../../../package.json';
import { asRecord, asString, parseJson } from '../../../support/json';
import { compareVersions } from '../../../support/text';

const ENGINES_KEPT = 3;
const OLDEST_NODE = engines.node.replace('>=', '');
const TIMEOUT_MS = 10_000;
const DESCRIBE_YOURSELF =
  'JSON.stringify({ file: process.execPath, version: process.versions.node, arch: process.arch })';

type Host = Pick<NodeJS.Process, 'platform' | 'execPath' | 'env'>;

/**
 * The programs that may run PackedIn, best first: Node, or an editor that can act as Node. On Windows an editor's
 * update ends every process of its executable, so there it comes after any real Node.
 */
export async function chooseEngines(known: string[], host: Host = process): Promise<string[]> {
  const isOnWindows = host.platform === 'win32';
  const found = isOnWindows && !isNode(host.execPath) ? await findNode(host.env) : undefined;
  const recent = [...new Set([host.execPath, ...(found ? [found] : []), ...known])].slice(0, ENGINES_KEPT);
  return isOnWindows ? recent.toSorted((one, other) => Number(isNode(other)) - Number(isNode(one))) : recent;
}

function isNode(file: string): boolean {
  return /[\\/]node(\.exe)?$/i.test(file);
}

/** Relative entries of PATH are passed over, so that a project cannot supply its own Node. */
async function findNode(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const folders = (env.PATH ?? '').split(path.delimiter).map((entry) => entry.replaceAll('"', ''));
  for (const folder of folders.filter((entry) => path.isAbsolute(entry))) {
    const node = await askNode(path.join(folder, 'node.exe')).catch(() => undefined);
    if (node) return node;
  }
  return undefined;
}

/** Where it really is, if it can run PackedIn. A version manager puts a shim or a short-lived link on PATH. */
async function askNode(program: string): Promise<string | undefined> {
  await fs.access(program);
  const options = { timeout: TIMEOUT_MS, windowsHide: true };
  const { stdout } = await promisify(execFile)(program, ['-p', DESCRIBE_YOURSELF], options);
  const { file, version, arch } = asRecord(parseJson(stdout));
  const isFit = arch === process.arch && compareVersions(asString(version) ?? '0', OLDEST_NODE) >= 0;
  return isFit ? fs.realpath(asString(file) ?? program) : undefined;
}
