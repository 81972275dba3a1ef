// One restore's follow-up as it stands now, for a person who is waiting.
import { openHistory } from '../../agents/shared/history/open';
import { relocateLog } from '../../agents/shared/sessions/log';
import type { AgentId } from '../../core/history/model';
import type { Manifest } from '../../core/pack/manifest';
import { listRestores, type Restore } from '../restore/records';
import { viewWorth, type WorthView } from './describe';
import { followUpAt } from './follow';
import { EVENTS_LOOKED_BACK } from './measure';
import { addUpFollowUps, hasWork, type FollowUp, type Worth } from './model';
import { listFollowedThreads, type FollowedThread } from './store';

/** The restore has left the history in the cache. If that is gone, a huge log is not read to its end. */
const LONGEST_WAIT_MS = 3000;

/** Undefined for a restore that sent no pack, or of which too little is left to tell. */
export async function readWorth(restore: Restore, agent: AgentId, log: string | undefined): Promise<Worth | undefined> {
  if (!restore.packId || !restore.compactionAddress) return undefined;
  const threads = (await listFollowedThreads()).filter((thread) => thread.agent === agent);
  const stored = threads
    .find(({ threadId }) => threadId === restore.threadId)
    ?.followUps.find(({ address }) => address === restore.compactionAddress);
  const now = stored?.isOver || !log ? undefined : await followNow(restore, log).catch(() => undefined);
  const followUp = now ?? stored;
  return followUp?.restore && { followUp, without: addUpFollowUps(withoutRestore(threads)) };
}

/** For a pack that was not itself restored, such as a draft, it is of its thread's latest restore. */
export async function worthOfPack({ id, threadId, agent, sessionPath }: Manifest): Promise<WorthView | undefined> {
  const restores = await listRestores(threadId);
  const restore = restores.findLast(({ packId }) => packId === id) ?? restores.findLast(({ packId }) => packId);
  const worth = restore && (await readWorth(restore, agent, await relocateLog(sessionPath)));
  return worth && viewWorth(worth);
}

function withoutRestore(threads: FollowedThread[]): FollowUp[] {
  return threads.flatMap(({ followUps }) => followUps).filter((followUp) => !followUp.restore && hasWork(followUp));
}

async function followNow(restore: Restore, log: string): Promise<FollowUp | undefined> {
  const session = await openHistory(log).session(-2 * EVENTS_LOOKED_BACK, AbortSignal.timeout(LONGEST_WAIT_MS));
  const position = session.events.findIndex(
    ({ kind, address }) => kind === 'compaction' && address === restore.compactionAddress,
  );
  return position < 0 ? undefined : followUpAt(session, position, [restore]);
}
