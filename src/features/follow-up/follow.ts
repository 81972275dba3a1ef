// Joins a session's compactions with the packs that followed them, and keeps what was measured.
import fs from 'node:fs/promises';
import { readSession } from '../../agents/shared/history/read';
import { listSessions } from '../../agents/shared/sessions/discover';
import type { AgentId, Session } from '../../core/history/model';
import { findPack } from '../../core/pack/store';
import { firstOwnPosition } from '../memory/own-events';
import { isPartial, listRestores, type Restore } from '../restore/records';
import { followCompaction, type Sent } from './measure';
import { modelKey, type FollowUp } from './model';
import { listFollowedThreads, readFollowedThread, saveFollowedThread } from './store';

const SURVEY = { latest: 30, atOnce: 4, mostBytes: 20e6, enough: 20 };

/** What the last pack was used for steers the next, so it is followed up first. A thread's older history can wait. */
export async function followLastRestore(session: Session): Promise<void> {
  const isFollowed = (await readFollowedThread(session.meta.threadId)) !== undefined;
  if (isFollowed && (await listRestores(session.meta.threadId)).at(-1)?.packId) await followSession(session);
}

/** The follow-ups of a whole session, oldest first. They are stored, since a pack is deleted in time. */
export async function followSession(session: Session): Promise<FollowUp[]> {
  const { events, meta, settings } = session;
  const ownFrom = firstOwnPosition(session);
  const positions = events.flatMap(({ kind }, position) =>
    kind === 'compaction' && position >= ownFrom ? position : [],
  );
  // A subagent is never restored, and its work is of another kind.
  if (positions.length === 0 || meta.client === 'subagent') return [];
  const stored = (await readFollowedThread(meta.threadId))?.followUps ?? [];
  const restores = await listRestores(meta.threadId);
  const followUps: FollowUp[] = [];
  for (const position of positions) {
    const { address, time } = events[position] ?? {};
    const known = stored.find((followUp) => followUp.address === address && followUp.time === time);
    const isLast = position === positions.at(-1);
    const measured = known?.isOver ? known : ((await followUpAt(session, position, restores)) ?? known);
    if (measured) followUps.push({ ...measured, isOver: !isLast, model: isLast ? modelKey(settings) : known?.model });
  }
  // The figures can be shown all the same.
  await saveFollowedThread({ threadId: meta.threadId, agent: meta.agent, followUps }).catch(() => undefined);
  return followUps;
}

/** Undefined where a pack was sent and it is no longer known what it held. */
export async function followUpAt(
  session: Session,
  position: number,
  restores: Restore[],
): Promise<FollowUp | undefined> {
  const { address } = session.events[position] ?? {};
  const restore = restores.findLast(({ compactionAddress }) => compactionAddress === address);
  const sent = restore?.packId ? await readSent(restore, restore.packId).catch(() => undefined) : undefined;
  const followUp = followCompaction(
    session,
    position,
    sent ?? { tokens: 0, text: '', fileCharacters: 0, isMap: false },
  );
  if (sent) return followUp;
  return restore?.tokens || followUp.restore?.requests ? undefined : { ...followUp, restore: undefined };
}

async function readSent(restore: Restore, packId: string): Promise<Sent | undefined> {
  const pack = await findPack(packId);
  if (!pack) return undefined;
  const { tokens, outcome, reduced = [] } = restore;
  const isMap = reduced.includes('map');
  // Which parts arrived is not recorded, so it is given credit for none.
  if (isPartial(restore)) return { tokens, text: '', fileCharacters: 0, isMap };
  const pages = await Promise.all(pack.pages.map(({ textPath }) => fs.readFile(textPath, 'utf8')));
  const sizes = pack.manifest.pages.flatMap(({ subjects }, page) =>
    subjects.map(({ kind, offset }, index) =>
      kind === 'file' ? (subjects[index + 1]?.offset ?? pages[page]?.length ?? offset) - offset : 0,
    ),
  );
  const fileCharacters = outcome === 'failed' ? 0 : sizes.reduce((total, size) => total + size, 0);
  const text = `${await fs.readFile(pack.handoffPath, 'utf8')}\n${pages.join('')}`;
  return { tokens, text, fileCharacters, isMap };
}

/** Follows a few recent sessions more, so that a user's first restore has something to stand beside. */
export async function surveyCompactions(agent: AgentId): Promise<void> {
  const followed = (await listFollowedThreads()).filter((thread) => thread.agent === agent);
  if (followed.flatMap(({ followUps }) => followUps).filter(({ restore }) => !restore).length >= SURVEY.enough) return;
  const seen = new Set(followed.map(({ threadId }) => threadId));
  const latest = (await listSessions({ includeArchived: true })).filter((session) => session.agent === agent);
  const largest = latest
    .slice(0, SURVEY.latest)
    .filter(({ threadId, bytes }) => !seen.has(threadId) && bytes <= SURVEY.mostBytes)
    .sort((one, other) => other.bytes - one.bytes);
  for (const { path, threadId } of largest.slice(0, SURVEY.atOnce)) {
    const followUps = await readSession(path).then(followSession, () => []);
    if (followUps.length === 0) await saveFollowedThread({ threadId, agent, followUps });
  }
}
