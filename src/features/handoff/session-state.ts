// Sessions as a list or a status line shows them: with their names, and with what became of them.
import pMap from 'p-map';
import { AGENTS } from '../../agents/list';
import { resolveSession } from '../../agents/shared/sessions/discover';
import { glanceAt, readThreadNames } from '../../agents/shared/sessions/glance';
import { rankSessions, type RankedSession } from '../../agents/shared/sessions/rank';
import { sessionName } from '../../agents/shared/sessions/name';
import type { SessionSummary } from '../../core/history/model';
import { listSuccessors } from './records';

const FILES_AT_ONCE = 8;

/** `working` has a turn in flight, or had one when it was killed. `open` is known only of threads that can be reached. */
export type SessionState = 'handed off' | 'archived' | 'working' | 'open' | 'idle';

export interface DescribedSession extends RankedSession {
  name: string;
  percentLeft: number | null;
  state: SessionState;
  /** The thread in which its work goes on. */
  handedOffTo: string | null;
}

/** The log that a SESSION argument means. The default passes over threads that were handed off. */
export async function chooseSession(argument: string | undefined): Promise<string> {
  if (argument !== undefined) return resolveSession(argument);
  const successors = await listSuccessors();
  return resolveSession(undefined, (threadId) => successors.has(threadId));
}

export async function describeSessions(sessions: SessionSummary[]): Promise<DescribedSession[]> {
  const [names, successors, liveThreads] = await Promise.all([
    readThreadNames(sessions),
    listSuccessors(),
    listLiveThreads(sessions),
  ]);
  async function describe(session: RankedSession): Promise<DescribedSession> {
    const { threadId, archived } = session;
    const { firstRequest, status } = await glanceAt(session);
    const activity = liveThreads.get(threadId) ?? (status?.turnInFlight ? 'running' : 'idle');
    const handedOffTo = successors.get(threadId)?.threadId ?? null;
    const live = activity === 'running' ? 'working' : activity;
    return {
      ...session,
      name: sessionName({ threadId, name: names.get(threadId), firstRequest }),
      percentLeft: status?.percentLeft ?? null,
      state: handedOffTo ? 'handed off' : archived ? 'archived' : live,
      handedOffTo,
    };
  }
  return pMap(await rankSessions(sessions), describe, { concurrency: FILES_AT_ONCE });
}

async function listLiveThreads(sessions: SessionSummary[]) {
  const agents = AGENTS.filter(({ id }) => sessions.some(({ agent }) => agent === id));
  const lists = await Promise.all(agents.map(async (agent) => (await agent.threads()).live?.list()));
  return new Map(lists.flatMap((list) => [...(list ?? [])]));
}
