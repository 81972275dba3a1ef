import type { SessionEvent } from '../../../core/history/events';
import { maskAgain } from '../../../core/history/mask-events';
import type { Pack } from '../../../core/pack/manifest';
import { isMaskedAsNow, readStoredEvents } from '../../../core/pack/store';
import type { Fingerprint } from '../../../support/known-secrets';
import { DEFAULT_AGENT } from '../../list';

/** The events of the whole chain, up to the moment of packing, from a pack of any release. */
export async function readPackEvents(pack: Pack): Promise<SessionEvent[]> {
  return (await readPackHistory(pack)).events;
}

export async function readPackHistory(pack: Pack): Promise<{ events: SessionEvent[]; knownSecrets: Fingerprint[] }> {
  const { version, events, knownSecrets } = await readStoredEvents(pack);
  // We wrote these lines, and gzip's checksum vouches for them.
  const upgrade = version === 1 && (await DEFAULT_AGENT.logs.reader()).upgradeFirstFormat;
  if (upgrade) return maskAgain(events.map(upgrade));
  const stored = events as SessionEvent[];
  return isMaskedAsNow(pack) ? { events: stored, knownSecrets } : maskAgain(stored, knownSecrets);
}
