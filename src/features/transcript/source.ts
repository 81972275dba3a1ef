import { loadHistory } from '../../agents/shared/history/open';
import type { Pack } from '../../core/pack/manifest';
import { readPackHistory } from '../../agents/shared/history/pack-events';
import { findPack, listPacks, openPack } from '../../core/pack/store';
import { relocateLog, threadIdInName } from '../../agents/shared/sessions/log';
import type { SessionEvent } from '../../core/history/events';
import { labelOf } from '../../core/pack/transcript';
import { PackedInError } from '../../support/errors';
import type { Fingerprint } from '../../support/known-secrets';

/** Where a history is read from. With both, the pack is tried first. */
export interface HistorySource {
  packId?: string;
  sessionPath?: string;
}

/** One line of a log can hold several events, such as a call and its output. Their labels tell them apart. */
export interface EventName {
  address: string;
  /** As on the pages, such as `out`. */
  label?: string;
}

export interface LoadedHistory {
  /** Changes when the events may have. */
  version: string;
  events: SessionEvent[];
  knownSecrets: Fingerprint[];
  threadId: string;
  cwd: string | undefined;
  /** The pack whose archive this is. Undefined for a live session. */
  packId?: string;
  /** The archive stands in for a log that was asked for. */
  logGone?: boolean;
}

let last: LoadedHistory | undefined;

/** The history that has the address: the pack's archive, the live session, or the archive of a session that is gone. */
export async function loadSource({ packId, sessionPath }: HistorySource, address?: string): Promise<LoadedHistory> {
  if (sessionPath === undefined) return loadArchive(await openPack(packId ?? ''));
  const pack = packId === undefined ? undefined : await findPack(packId);
  const archive = pack && (await loadArchive(pack));
  if (archive && (!address || archive.events.some((event) => event.address === address))) return archive;

  const path = await relocateLog(sessionPath);
  if (path) return loadLive(path);
  const threadId = threadIdInName(sessionPath);
  const latest = (await listPacks()).find(({ manifest }) =>
    manifest.files.some((file) => file.path === sessionPath || file.threadId === threadId),
  );
  if (latest) return { ...(await loadArchive(latest)), logGone: true };
  throw new PackedInError(`The log ${sessionPath} is gone, and no pack holds its history.`, 'Restore the file.');
}

/** The events of one address, the likeliest first: the user's words, and then the last that has text. */
export function likeliestFirst(sharers: SessionEvent[]): SessionEvent[] {
  const others = sharers.filter(({ kind }) => kind !== 'user').reverse();
  const ordered = [...sharers.filter(({ kind }) => kind === 'user'), ...others];
  return [...ordered.filter(({ text }) => text !== ''), ...ordered.filter(({ text }) => text === '')];
}

export function eventsNamed({ events }: LoadedHistory, { address, label }: EventName): SessionEvent[] {
  return likeliestFirst(events.filter((event) => event.address === address && (!label || labelOf(event) === label)));
}

export function findEvent(history: LoadedHistory, name: EventName): SessionEvent {
  const [event] = eventsNamed(history, name);
  if (event) return event;
  throw new PackedInError(
    `This history has no event ${name.address}.`,
    'Check the address. Its turn may have been undone.',
  );
}

async function loadArchive(pack: Pack): Promise<LoadedHistory> {
  const { threadId, cwd } = pack.manifest;
  if (last?.version === pack.id) return last;
  return (last = { version: pack.id, ...(await readPackHistory(pack)), threadId, cwd, packId: pack.id });
}

async function loadLive(path: string): Promise<LoadedHistory> {
  const { session, events, knownSecrets } = await loadHistory(path);
  const version = `${path} ${session.files.at(-1)?.lines ?? 0}`;
  return { version, events, knownSecrets, threadId: session.meta.threadId, cwd: session.settings.cwd };
}
