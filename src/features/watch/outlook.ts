import type { FollowedSession } from '../../agents/shared/sessions/follow';
import type { Agent } from '../../agents/agent';
import { AGENTS } from '../../agents/list';
import { homesFile } from '../../agents/shared/setup/homes';
import { readRestoreSize } from '../restore/settings';
import type { Outlook, Restoring, RestoringByAgent } from './overview';

/** A change to one of these can change the connection. */
export function connectionFiles(): string[] {
  return AGENTS.flatMap((agent) => [...agent.settingsFiles(), homesFile(agent.id)]);
}

export async function readRestoring(): Promise<RestoringByAgent> {
  return Object.fromEntries(
    await Promise.all(AGENTS.map(async (agent) => [agent.id, await restoringIn(agent)] as const)),
  );
}

async function restoringIn(agent: Agent): Promise<Restoring> {
  const { state, sinceMs } = await (await agent.connector()).read();
  if (state !== 'connected') return { state: state === 'untrusted' ? 'untrusted' : 'unconnected' };
  if ((await readRestoreSize()) === 'off') return { state: 'off' };
  return { state: 'on', sinceMs };
}

/** A running agent does not load new hooks, so an older session is promised nothing until it has had a restore. */
export function outlookOf(session: FollowedSession, { state, sinceMs = 0 }: Restoring, wasRestored: boolean): Outlook {
  if (state !== 'on') return state;
  return wasRestored || Date.parse(session.startedAt ?? '') >= sinceMs ? 'will-restore' : 'after-restart';
}
