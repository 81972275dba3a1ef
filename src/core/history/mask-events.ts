// Masks events that were made before a secret was known, where their log cannot be read again.
import { KnownSecrets, type Fingerprint } from '../../support/known-secrets';
import { joinStretches, mapStrings, maskStretches, recogniseSecrets, SECRET_MASK } from '../../support/secrets';
import type { Action, SessionEvent, Span } from './events';

type Find = (text: string) => Span[];

/** Whether any of these values stands in the events. */
export function holdsSecret(events: SessionEvent[], values: Fingerprint[]): boolean {
  const known = new KnownSecrets(values);
  return values.length > 0 && events.some((event) => textsOf(event).some((text) => known.find(text).length > 0));
}

/** Gives the same list where no value stands in it. */
export function maskKnown(events: SessionEvent[], values: Fingerprint[]): SessionEvent[] {
  if (!holdsSecret(events, values)) return events;
  const known = new KnownSecrets(values);
  return events.map((event) => maskEvent(event, (text) => known.find(text)));
}

/** For events from a release that recognised fewer forms. */
export function maskAgain(
  events: SessionEvent[],
  values: Fingerprint[] = [],
): { events: SessionEvent[]; knownSecrets: Fingerprint[] } {
  const known = new KnownSecrets(values);
  const calls = new Map(events.flatMap((event) => (event.kind === 'call' ? [[event.callId, event] as const] : [])));
  const recognise = (event: SessionEvent, text: string) => {
    const actions = (event.kind === 'output' ? calls.get(event.callId)?.actions : undefined) ?? [];
    const commands = actions.flatMap((action) => (action.type === 'command' ? action.command : []));
    return recogniseSecrets(text, known, commands.join('\n'));
  };
  for (const event of events) for (const text of textsOf(event)) recognise(event, text);
  const masked = events.map((event) =>
    maskEvent(event, (text) => joinStretches([...recognise(event, text), ...known.find(text)])),
  );
  return { events: masked, knownSecrets: known.fingerprints };
}

/** All else in an event is an id, or is drawn from these. */
function textsOf(event: SessionEvent): string[] {
  const texts = [event.text];
  if (event.kind === 'call') mapStrings(event.actions, (text) => String(texts.push(text)));
  return texts;
}

function maskEvent(event: SessionEvent, find: Find): SessionEvent {
  const found = find(event.text);
  const move = spanMover(found);
  const text = maskStretches(event.text, found);
  if (event.kind === 'call')
    return { ...event, text, actions: event.actions.map((action) => maskAction(action, find, move)) };
  if (found.length === 0) return event;
  if (event.kind === 'user' && event.quoted)
    return { ...event, text, quoted: event.quoted.map((part) => ({ ...part, span: move(part.span) })) };
  if (event.kind !== 'output') return { ...event, text };
  const results = event.results.map((result) => ({
    ...result,
    ...(result.span && { span: move(result.span) }),
    ...(result.cuts && { cuts: result.cuts.map(move) }),
  }));
  return { ...event, text, results };
}

function maskAction(action: Action, find: Find, moveInCall: (span: Span) => Span): Action {
  const masked = mapStrings(action, (text) => maskStretches(text, find(text)));
  if (masked.type === 'patch' && typeof masked.text !== 'string') masked.text = moveInCall(masked.text);
  if (masked.type === 'command' && action.type === 'command') {
    const move = spanMover(find(action.command));
    for (const write of masked.parts.flatMap(({ written }) => written)) write.content &&= move(write.content);
  }
  return masked;
}

/** Where a span of a text lies once these stretches of it are masked. */
function spanMover(masked: Span[]): (span: Span) => Span {
  const move = (position: number) => {
    let shift = 0;
    for (const [start, end] of masked) {
      if (position <= start) break;
      shift += SECRET_MASK.length - (Math.min(end, position) - start);
    }
    return position + shift;
  };
  return ([start, end]) => [move(start), move(end)];
}
