import { addPin, listPins, removePin, type Pin } from '../../core/pack/pins';
import { relocateLog, readMeta } from '../../agents/shared/sessions/log';
import { oneLine } from '../../support/text';
import type { PinView } from '../gallery/views';
import { findEvent, loadSource, type EventName, type HistorySource } from './source';

const SHOWN_LENGTH = 400;

export type PinSubject = EventName | { note: string };

export async function readPins(source: HistorySource): Promise<PinView[]> {
  return (await pinsOf(source)).map(describePin);
}

export function describePin({ id, event, text }: Pin): PinView {
  return { id, address: event?.address, label: event?.label, text: oneLine(text, SHOWN_LENGTH) };
}

export async function pin({ source, subject }: { source: HistorySource; subject: PinSubject }): Promise<void> {
  const address = 'address' in subject ? subject.address : undefined;
  const history = await loadSource(source, address);
  const pinned = 'note' in subject ? subject.note : findEvent(history, subject);
  await addPin(history.threadId, pinned, history.knownSecrets);
}

export async function unpin({ source, id }: { source: HistorySource; id: string }): Promise<void> {
  for (const found of await pinsOf(source)) if (found.id === id) await removePin(found);
}

/** The pins of the whole chain, whose last thread may have come from the pack. */
export async function pinsOf(source: HistorySource): Promise<Pin[]> {
  const { events, threadId, knownSecrets } = await loadSource(source);
  const earlier = events.flatMap((event) => (event.kind === 'handoff' ? event.sourceThreadId : []));
  const path = source.sessionPath && (await relocateLog(source.sessionPath));
  const latest = path ? (await readMeta(path)).threadId : threadId;
  return (await listPins([...earlier, threadId, latest], knownSecrets)).pins;
}
