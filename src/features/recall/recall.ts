import type { FollowedHistory } from '../../agents/shared/history/followed-history';
import type { SessionEvent } from '../../core/history/events';
import { loadHistory } from '../../agents/shared/history/open';
import { readPackEvents } from '../../agents/shared/history/pack-events';
import { openPackIndex } from '../../core/pack/check';
import { openPack } from '../../core/pack/store';
import { PackedInError } from '../../support/errors';
import { TextIndex } from '../../support/text-index';
import { Archive } from '../../core/recall/archive';
import { looksLikePath, recallFile, type RecalledFile } from '../../core/recall/file';
import { eventsInRange, parseRange, requireRange } from '../../core/recall/range';
import { searchArchive, type Hit } from '../../core/recall/search';

const IDLE_LIFETIME_MS = 5 * 60_000;

/** A session with its whole chain, as it is now, or the history that a pack holds. */
export type Scope = { sessionPath: string } | { packId: string };

let open: { name: string; archive: Archive } | undefined;
let idleTimer: NodeJS.Timeout | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** The best hits for a query. A query that is an address or a range gives those events whole, before any others. */
export function recall(scope: Scope, query: string, limit: number): Promise<Hit[]> {
  return withArchive(scope, (archive) => {
    const addressed = eventsInRange(archive.events, query).map(({ address, kind, text, source }) => {
      return { address, kind, text, offset: 0, length: text.length, matchAt: 0, exact: true, source };
    });
    // What looks like an address, such as `b1204`, may also be the start of a hash.
    const others = searchArchive(archive, query, limit).filter((hit) => hit.exact || addressed.length === 0);
    return [...addressed, ...others];
  });
}

/** A file as the history knows it. A pack is of its own time, so the work tree is not laid over it. */
export async function lookUpFile(scope: Scope, path: string): Promise<RecalledFile> {
  if ('packId' in scope) {
    const pack = await openPack(scope.packId);
    return recallFile({ events: await readPackEvents(pack), cwd: pack.manifest.cwd }, path);
  }
  const { events, session, knownSecrets } = await loadHistory(scope.sessionPath);
  return recallFile({ events, cwd: session.settings.cwd, knownSecrets }, path);
}

/** The file that a query names, if it is just the path of one whose text is known. */
export async function fileNamedBy(scope: Scope, query: string): Promise<RecalledFile | undefined> {
  if (!looksLikePath(query)) return undefined;
  return lookUpFile(scope, query).catch((error: unknown) => {
    if (error instanceof PackedInError) return undefined;
    throw error;
  });
}

/** The events at an address or in a range. The whole history is loaded only to explain why there are none. */
export async function lookUpRange(history: FollowedHistory, range: string): Promise<SessionEvent[]> {
  const ends = parseRange(range);
  const found = ends ? eventsInRange(await history.eventsAround(ends), range) : [];
  return found.length > 0 ? found : requireRange((await history.whole()).events, range);
}

/** The archive stays open between calls, which take turns because each may replace it. */
export function withArchive<Result>(scope: Scope, use: (archive: Archive) => Result): Promise<Result> {
  const result = queue.then(async () => use(await openArchive(scope)));
  queue = result.catch(close);
  clearTimeout(idleTimer);
  idleTimer = setTimeout(() => void (queue = queue.then(close)), IDLE_LIFETIME_MS).unref();
  return result;
}

async function openArchive(scope: Scope): Promise<Archive> {
  const name = JSON.stringify(scope);
  if (open?.name !== name) close();
  if ('packId' in scope) {
    const pack = await openPack(scope.packId);
    if (open) return open.archive;
    const events = await readPackEvents(pack);
    open = { name, archive: new Archive(events, await openPackIndex(pack, events), pack.manifest.cwd) };
    return open.archive;
  }
  const { events, session } = await loadHistory(scope.sessionPath);
  open ??= { name, archive: new Archive([], await TextIndex.build([]), session.settings.cwd) };
  await open.archive.update(events);
  return open.archive;
}

function close(): void {
  open?.archive.close();
  open = undefined;
}
