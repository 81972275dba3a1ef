import os from 'node:os';
import path from 'node:path';
import { PackedInError } from '../../../support/errors';
import { codexPath } from '../home';
import { findCodex } from '../locate';
import { checkSignIn, checkVersion } from './checks';
import { changesToConnect, changesToDisconnect } from './changes';
import {
  checkChange,
  readConfigFile,
  undoChanges,
  writeChanges,
  type FileChange,
} from '../../shared/setup/config-file';
import {
  describeSetup,
  type Connector,
  type SetupOutcome,
  type SetupPlan,
  type SetupRequest,
} from '../../shared/setup/connector';
import { recordHome, someHomeIsConnected } from '../../shared/setup/homes';
import { examineConnection, readConnection, RESTART_NOTICE } from './inspect';
import { installLauncher, launcherPath, removeRuntime } from '../../shared/setup/launcher';
import { parseConfig } from '../../shared/setup/toml-file';
import { serverIn } from './server-entry';
import { removeUnusedFolder } from './plugin';
import { findReleases, refuseIfTooOld, startFault, type Release } from './releases';

export const codexConnector: Connector = {
  find: findCodex,
  checkVersion,
  checkSignIn,
  plan: planSetup,
  read: () => readConnection(),
  examine: examineConnection,
  usesLauncher,
};

async function planSetup({ remove, program }: SetupRequest): Promise<SetupPlan> {
  const releases = await findReleases(program);
  if (!remove) refuseIfTooOld(releases);
  const changes = await (remove ? changesToDisconnect() : changesToConnect(releases));
  return {
    text: describeSetup('Codex', remove, changes),
    changes,
    commands: [],
    apply: ({ keepRuntime = false } = {}) =>
      remove ? disconnect(changes, releases, keepRuntime) : connect(changes, releases),
  };
}

async function connect(changes: FileChange[], releases: Release[]): Promise<SetupOutcome> {
  const wasWorking = (await readConnection()).state === 'connected';
  await installLauncher();
  const notes = await changeSafely(changes, releases);
  await recordHome('codex', codexPath(), { isNew: changes.length > 0 && !wasWorking });
  if (releases.length === 0) notes.push('Codex was not found, so nothing was tried with it. Run Doctor once it is.');
  // Hooks that were trusted before leave only the restart to do.
  return { remedy: changes.length > 0 ? RESTART_NOTICE : undefined, ...(await readConnection()), notes };
}

async function disconnect(changes: FileChange[], releases: Release[], keepRuntime: boolean): Promise<SetupOutcome> {
  const faults = await changeSafely(changes, releases);
  const remains = await removeRuntime({ isNeeded: keepRuntime || (await usesLauncher()) });
  const { state, summary } = await readConnection();
  return { state, summary, notes: [...faults, ...remains] };
}

/** Undoes the changes if they stop a Codex from starting. Names each one that starts neither with them nor without. */
async function changeSafely(changes: FileChange[], releases: Release[]): Promise<string[]> {
  if (changes.length === 0) return [];
  const earlierFaults = await Promise.all(releases.map(startFault));
  for (const change of changes) await checkChange(change);
  await writeChanges(changes);
  const notes: string[] = [];
  for (const [index, release] of releases.entries()) {
    const fault = await startFault(release);
    if (!fault) continue;
    const name = `Codex ${release.version} (${release.codex.path})`;
    if (!earlierFaults[index]) {
      await undoChanges(changes);
      throw new PackedInError(`${name} would not start after the change: ${fault}.`, 'The change was undone.');
    }
    notes.push(`${name} does not start, and did not before this change: ${fault}.`);
  }
  await removeUnusedFolder();
  return notes;
}

/** The usual home counts even if it is not on the list. */
function usesLauncher(): Promise<boolean> {
  return someHomeIsConnected('codex', [path.join(os.homedir(), '.codex')], async (home) => {
    const file = path.join(home, 'config.toml');
    return serverIn(parseConfig(file, await readConfigFile(file)))?.command === launcherPath();
  });
}
