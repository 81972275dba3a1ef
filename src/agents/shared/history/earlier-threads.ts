import { sessionProfile } from '../../list';
import { findThread } from '../sessions/discover';
import type { HandoffEvent, SessionEvent } from '../../../core/history/events';
import { maskKnown } from '../../../core/history/mask-events';
import type { Session } from '../../../core/history/model';
import { readAttachedImages, countChainFiles, readSession } from './read';
import { parseRequests } from '../../../core/briefing/sections/requests';
import { pathExists } from '../../../support/files';
import { KnownSecrets } from '../../../support/known-secrets';
import { storePath } from '../../../support/locations';
import { NewerFormatError } from '../../../support/stored';
import type { EarlierHistory, History } from '../../../core/pack/history';
import { readPackHistory } from './pack-events';
import { findPack } from '../../../core/pack/store';

const NOTHING: EarlierHistory = {
  events: [],
  files: [],
  earlierPackIds: [],
  gaps: [],
  warnings: [],
  secretsMasked: 0,
  knownSecrets: [],
};

/** Puts the history of the threads that handed off to a session before its own. */
export async function withEarlierThreads(session: Session, signal?: AbortSignal): Promise<History> {
  const handoff = session.events.find((event) => event.kind === 'handoff');
  const earlier = handoff ? await loadEarlier(handoff, signal) : NOTHING;
  // The handoff's message repeats requests that are now here in the original.
  const own = session.events.map((event) => (event.kind === 'handoff' ? { ...event, text: '' } : event));
  const events = [...maskKnown(earlier.events, session.knownSecrets), ...maskKnown(own, earlier.knownSecrets)];
  return {
    ...earlier,
    session,
    profile: sessionProfile(session),
    events,
    readImages: readAttachedImages,
    files: [...earlier.files, ...session.files],
    threadIds: [
      ...events.flatMap((event) => (event.kind === 'handoff' ? event.sourceThreadId : [])),
      session.meta.threadId,
    ],
    warnings: [...earlier.warnings, ...earlier.gaps, ...session.problems],
    secretsMasked: earlier.secretsMasked + session.secretsMasked,
    knownSecrets: new KnownSecrets([...earlier.knownSecrets, ...session.knownSecrets]).fingerprints,
  };
}

async function loadEarlier(handoff: HandoffEvent, signal: AbortSignal | undefined): Promise<EarlierHistory> {
  const fromPack = await loadFromPack(handoff.packId).catch((error: unknown) => {
    if (error instanceof NewerFormatError) throw error;
    return undefined;
  });
  return fromPack ?? (await loadFromLog(handoff, signal)) ?? salvageRequests(handoff);
}

async function loadFromPack(packId: string): Promise<EarlierHistory | undefined> {
  const parent = await findPack(packId);
  if (!parent) return undefined;
  const { files, earlierPackIds, gaps = [], secretsMasked } = parent.manifest;
  const warnings: string[] = [];
  for (const id of earlierPackIds) {
    if (await pathExists(storePath('packs', id))) continue;
    if (!gaps.some((gap) => gap.includes(id)))
      warnings.push(
        `Earlier pack ${id} was deleted. Its pages are missing, but its history is kept in pack ${packId}.`,
      );
  }
  const history = await readPackHistory(parent);
  return { ...history, files, earlierPackIds: [...earlierPackIds, packId], gaps, warnings, secretsMasked, parent };
}

async function loadFromLog(
  handoff: HandoffEvent,
  signal: AbortSignal | undefined,
): Promise<EarlierHistory | undefined> {
  const source = await findThread(handoff.sourceThreadId);
  if (!source) return undefined;
  // Each link of a chain has fewer files before it than the next, which also rules out a loop. A source that was
  // reverted since has more, and its addresses would clash with this thread's.
  if ((await countChainFiles(source.path)) !== handoff.earlierFiles) return undefined;
  const history = await withEarlierThreads(
    await readSession(source.path, { lastLine: handoff.sourceLines, signal }),
    signal,
  );
  const warning =
    `Earlier pack ${handoff.packId} is missing or damaged, so its pages and summary are gone. ` +
    `Its history was read again from thread ${source.threadId}.`;
  const warnings = [...history.warnings.filter((earlier) => !history.gaps.includes(earlier)), warning];
  return { ...history, earlierPackIds: [...history.earlierPackIds, handoff.packId], warnings, parent: undefined };
}

/** The handoff's own message is then all that is left of the earlier threads. */
function salvageRequests(handoff: HandoffEvent): EarlierHistory {
  const events = parseRequests(handoff.text).flatMap(({ address, text, status }): SessionEvent[] => {
    const place = { address, source: handoff.source };
    const ending: SessionEvent =
      status === 'answered'
        ? { ...place, kind: 'assistant', final: true, text: '' }
        : { ...place, kind: 'turnEnd', outcome: 'interrupted', text: '' };
    return [{ ...place, kind: 'user', text }, ending];
  });
  const gap =
    `Earlier pack ${handoff.packId} and thread ${handoff.sourceThreadId} are both gone. Of the history before ${handoff.address}, ` +
    `everything but the user's requests is missing, and the totals do not count it.`;
  return { ...NOTHING, events, earlierPackIds: [handoff.packId], gaps: [gap] };
}
