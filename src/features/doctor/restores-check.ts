import { agentOf } from '../../agents/list';
import { listSessions } from '../../agents/shared/sessions/discover';
import { connectedAgents } from '../../agents/shared/setup/connections';
import type { SessionMeta } from '../../core/history/model';
import { counted } from '../../support/text';
import { wordingOf } from '../restore/outcome';
import {
  describeRestore,
  explainWithoutRemedy,
  listRestoredThreads,
  listRestores,
  type Restore,
} from '../restore/records';
import type { Result } from './finding';

/** Nothing is wrong where the user has switched restores off, or a later compaction came first. */
const NO_FAULT = ['off', 'superseded'];
const DOCTOR_INSTEAD = 'If no other line here says why, see whether the next compaction is restored.';

/** A connection can be sound while its restores fail, so the latest one speaks for itself. */
export async function checkRestores(): Promise<Result> {
  const restores = await listTellingRestores();
  const latest = restores.at(-1);
  if (!latest) return { status: 'ok', summary: 'None so far.' };
  const sessions = new Map((await listSessions()).map((session) => [session.threadId, session]));
  // One agent's success says nothing about the other's model.
  const latestOfEach = (await connectedAgents()).flatMap(
    ({ id }) => restores.findLast(({ threadId }) => sessions.get(threadId)?.agent === id) ?? [],
  );
  const fault = [latest, ...latestOfEach].find(({ outcome }) => outcome === 'failed' || outcome === 'stood-aside');
  if (fault) return describeFault(fault, sessions.get(fault.threadId));
  return {
    status: 'ok',
    summary: `${counted(restores.length, 'compaction')}. The latest: ${describeRestore(latest)}.`,
  };
}

/** Oldest first. */
async function listTellingRestores(): Promise<Restore[]> {
  const restores = [];
  for (const threadId of await listRestoredThreads()) restores.push(...(await listRestores(threadId)));
  return restores
    .filter(({ cause = '' }) => !NO_FAULT.includes(cause))
    .sort((one, other) => Date.parse(one.time) - Date.parse(other.time));
}

/** The thread's id comes last, since a list shows only the start of a line. */
function describeFault(restore: Restore, session: SessionMeta | undefined): Result {
  const { remedy, nextStep } = wordingOf(restore.cause);
  const subject = session ? `${agentOf(session).name}'s latest` : 'The latest';
  return {
    status: 'warning',
    summary: `${subject}: ${explainWithoutRemedy(restore)} Thread ${restore.threadId}.`,
    remedy: nextStep === 'doctor' || !remedy ? DOCTOR_INSTEAD : remedy,
    ...(nextStep === 'calibrate' && { nextStep, sessionPath: session?.path }),
  };
}
