import { AGENTS } from '../../agents/list';
import { findThread } from '../../agents/shared/sessions/discover';
import { chooseSession } from '../../features/handoff/session-state';

/** An agent names the thread in its shell. One that runs inside another inherits that one's variable too. */
function namedThreads(): string[] {
  return AGENTS.flatMap(({ threadVariable }) => process.env[threadVariable] || []);
}

/** Whether an agent runs this command, and so not the user. A variable that has gone stale still says that much. */
export function isAgentsShell(): boolean {
  return namedThreads().length > 0;
}

/** Of two agents, the inner one has just logged this very call, and the outer one is waiting for it. */
export async function callingThread(): Promise<string | undefined> {
  const named = namedThreads();
  if (named.length < 2) return named[0];
  const sessions = (await Promise.all(named.map(findThread))).filter((session) => session !== undefined);
  return sessions.sort((one, other) => other.modifiedMs - one.modifiedMs)[0]?.threadId ?? named[0];
}

/** In an agent's shell, the folder's newest session may well be another agent's. */
export async function resolveOwnSession(argument: string | undefined): Promise<string> {
  return chooseSession(argument ?? (await callingThread()));
}
