// Events in packs of format 1 hold calls as Codex wrote them.
import type { CallEvent, SessionEvent } from '../../../core/history/events';
import type { WrittenAction } from '../tools/actions';
import { withEffects, withNotices } from '../tools/effects';
import { upgradeMessage } from './user-events';

type FirstFormatEvent = Exclude<SessionEvent, CallEvent> | (Omit<CallEvent, 'actions'> & { actions: WrittenAction[] });

export function upgradeFirstFormat(stored: unknown): SessionEvent {
  const event = stored as FirstFormatEvent;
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
