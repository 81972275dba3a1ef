// Packs that the user removes: which ones hold secrets, and what would miss each.
import fs from 'node:fs/promises';
import { readPackHistory } from '../../agents/shared/history/pack-events';
import type { SessionEvent } from '../../core/history/events';
import type { Pack } from '../../core/pack/manifest';
import { isMaskedAsNow, listPacks, readStoredEvents } from '../../core/pack/store';
import { PackedInError } from '../../support/errors';
import { listFolder } from '../../support/files';
import { KnownSecrets } from '../../support/known-secrets';
import { storePath } from '../../support/locations';
import { maskSecrets } from '../../support/secrets';
import { findNeeds } from './needed';

export interface Removal {
  id: string;
  /** A sentence for each thing that depends on the pack. */
  dependents: string[];
}

/** What removing these packs would mean. A damaged pack can be removed too. */
export async function planRemoval(ids: string[]): Promise<Removal[]> {
  const present = (await listFolder(storePath('packs'))).filter((name) => !name.startsWith('.'));
  const unknown = ids.find((id) => !present.includes(id));
  if (unknown !== undefined)
    throw new PackedInError(`There is no pack "${unknown}".`, 'Run `packedin packs --all` to see the ids.');
  const { needs } = await findNeeds(await listPacks(), Date.now());
  return [...new Set(ids)].map((id) => ({
    id,
    dependents: [...new Set(needs.filter(({ packId }) => packId === id).map(({ reason }) => reason))],
  }));
}

export function describeRemoval({ id, dependents }: Removal): string {
  return dependents.length > 0 ? `Pack ${id}: ${dependents.join(' ')}` : `Nothing depends on pack ${id}.`;
}

/** The packs whose files show a value that would now be masked. One that cannot be read is the store check's to report. */
export async function findPacksWithSecrets(signal?: AbortSignal): Promise<string[]> {
  const ids: string[] = [];
  for (const pack of await listPacks()) {
    signal?.throwIfAborted();
    if (!isMaskedAsNow(pack) && (await showsSecret(pack).catch(() => false))) ids.push(pack.id);
  }
  return ids;
}

async function showsSecret(pack: Pack): Promise<boolean> {
  const stored = (await readStoredEvents(pack)).events as Pick<SessionEvent, 'text'>[];
  const { events, knownSecrets } = await readPackHistory(pack);
  if (events.some(({ text }, index) => text !== stored[index]?.text)) return true;
  // Pins, and files that were read from the disk, are in no event.
  const known = new KnownSecrets(knownSecrets);
  for (const file of [pack.handoffPath, ...pack.pages.map(({ textPath }) => textPath)]) {
    const text = await fs.readFile(file, 'utf8');
    if (maskSecrets(text, known).text !== text) return true;
  }
  return false;
}
