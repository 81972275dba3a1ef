import { PackedInError } from '../../../support/errors';
import { storePath } from '../../../support/locations';
import { changesToConnect, changesToDisconnect } from './changes';
import { checkChange, undoChanges, writeChanges, type FileChange } from '../../shared/setup/config-file';
import {
  describeSetup,
  type Connector,
  type SetupOutcome,
  type SetupPlan,
  type SetupRequest,
} from '../../shared/setup/connector';
import { recordHome, someHomeIsConnected } from './homes';
import { examineConnection, readConnection, RESTART_NOTICE } from './inspect';
import { installLauncher, removeRuntime } from '../../shared/setup/launcher';
import { removeUnusedFolder } from './plugin';
import { findReleases, refuseIfTooOld, startFault, type Release } from './releases';

export const codexConnector: Connector = {
  name: 'Codex',
  plan: planSetup,
  read: () => readConnection(),
  examine: examineConnection,
};

async function planSetup({ remove, program }: SetupRequest): Promise<SetupPlan> {
  const releases = await findReleases(program);
  if (!remove) refuseIfTooOld(releases);
  const changes = await (remove ? changesToDisconnect() : changesToConnect(releases));
  return {
    text: describeSetup('Codex', remove, changes),
    changes,
    apply: ({ keepRuntime = false } = {}) =>
      remove ? disconnect(changes, releases, keepRuntime) : connect(changes, releases),
  };
}

async function connect(changes: FileChange[], releases: Release[]): Promise<SetupOutcome> {
  const wasWorking = (await readConnection()).state === 'connected';
  await installLauncher();
  const notes = await changeSafely(changes, releases);
  await recordHome({ isNew: changes.length > 0 && !wasWorking });
  if (releases.length === 0) notes.push('Codex was not found, so nothing was tried with it. Run Doctor once it is.');
  // Hooks that were trusted before leave only the restart to do.
  return { remedy: changes.length > 0 ? RESTART_NOTICE : undefined, ...(await readConnection()), notes };
}

async function disconnect(changes: FileChange[], releases: Release[], keepRuntime: boolean): Promise<SetupOutcome> {
  const faults = await changeSafely(changes, releases);
  const runtime = await removeRuntime({ isNeeded: keepRuntime || (await someHomeIsConnected()) });
  const remains = runtime ? [runtime, `Your packs, checkpoints and memory stay in ${storePath()}.`] : [];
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
