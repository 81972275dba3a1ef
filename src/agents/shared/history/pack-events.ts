// Events of format 1 hold calls as Codex wrote them, so only this layer can bring them up to date.
import type { CallEvent, SessionEvent } from '../../../core/history/events';
import { maskAgain } from '../../../core/history/mask-events';
import type { Pack } from '../../../core/pack/manifest';
import { isMaskedAsNow, readStoredEvents } from '../../../core/pack/store';
import type { Fingerprint } from '../../../support/known-secrets';
import { upgradeMessage } from '../../codex/rollouts/user-events';
import type { WrittenAction } from '../../codex/tools/actions';
import { withEffects, withNotices } from '../../codex/tools/effects';

type FirstFormatEvent = Exclude<SessionEvent, CallEvent> | (Omit<CallEvent, 'actions'> & { actions: WrittenAction[] });

/** The events of the whole chain, up to the moment of packing, from a pack of any release. */
export async function readPackEvents(pack: Pack): Promise<SessionEvent[]> {
  return (await readPackHistory(pack)).events;
}

export async function readPackHistory(pack: Pack): Promise<{ events: SessionEvent[]; knownSecrets: Fingerprint[] }> {
  const { version, events, knownSecrets } = await readStoredEvents(pack);
  // We wrote these lines, and gzip's checksum vouches for them.
  if (version === 1) return maskAgain((events as FirstFormatEvent[]).map(upgrade));
  const stored = events as SessionEvent[];
  return isMaskedAsNow(pack) ? { events: stored, knownSecrets } : maskAgain(stored, knownSecrets);
}

function upgrade(event: FirstFormatEvent): SessionEvent {
  switch (event.kind) {
    case 'call':
      return { ...event, actions: event.actions.map((action) => withEffects(action, event.text)) };
    case 'output':
      return { ...event, results: event.results.map((result) => withNotices(result, event.text)) };
    case 'user':
      return { ...event, ...upgradeMessage(event.text) };
    default:
      return event;
  }
}
