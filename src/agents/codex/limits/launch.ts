// A profile or a `-c` changes a thread's settings, and neither its rollout nor a hook's input names them.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { asString, asStrings } from '../../../support/json';

/** The gauge asks about many sessions at once. */
const LISTING_LASTS_MS = 1000;
const OPTIONS = {
  profile: { type: 'string', short: 'p' },
  config: { type: 'string', short: 'c', multiple: true },
} as const;

export interface Launch {
  /** Null is no profile. Undefined is unknown: a server's clients choose their own. */
  profile: string | null | undefined;
  /** Each is `key=value`. */
  overrides: string[];
}

let listing: { at: number; running: { args: string[]; openFiles: string[] }[] } | undefined;

/** The command line of the Codex that has a rollout open. Only Linux tells that without starting a process. */
export function readLaunch(rollout: string): Launch {
  if (!listing || Date.now() - listing.at > LISTING_LASTS_MS) listing = { at: Date.now(), running: listRunning() };
  const name = path.basename(rollout);
  const args = listing.running.find(({ openFiles }) => openFiles.includes(name))?.args;
  if (!args) return { profile: undefined, overrides: [] };
  const { values, positionals } = parseArgs({ args, options: OPTIONS, strict: false });
  const isServer = positionals.some((word) => word === 'app-server' || word === 'mcp-server');
  return { profile: isServer ? undefined : (asString(values.profile) ?? null), overrides: asStrings(values.config) };
}

function listRunning() {
  const ids = process.platform === 'linux' ? unlessGone(() => readdirSync('/proc'), []) : [];
  return ids
    .filter((id) => /^\d+$/.test(id) && readProcessFile(id, 'comm').startsWith('codex'))
    .map((id) => ({
      args: readProcessFile(id, 'cmdline').split('\0').slice(1),
      openFiles: unlessGone(() => readdirSync(`/proc/${id}/fd`), []).map((descriptor) =>
        path.basename(unlessGone(() => readlinkSync(`/proc/${id}/fd/${descriptor}`), '')),
      ),
    }));
}

function readProcessFile(id: string, name: string): string {
  return unlessGone(() => readFileSync(`/proc/${id}/${name}`, 'utf8'), '');
}

/** A process can end at any moment, or belong to another user. */
function unlessGone<Value>(read: () => Value, otherwise: Value): Value {
  try {
    return read();
  } catch {
    return otherwise;
  }
}
