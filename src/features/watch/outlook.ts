import type { FollowedSession } from '../../agents/shared/sessions/follow';
import { codexConnector } from '../../agents/codex/setup/connection';
import { codexPath } from '../../agents/codex/home';
import { readRestoreSize } from '../restore/settings';
import type { Outlook, Restoring } from './overview';

/** A change to one of these can change the connection. */
export function connectionFiles(): string[] {
  return [codexPath('config.toml'), codexPath('hooks.json')];
}

export async function readRestoring(): Promise<Restoring> {
  const { state, sinceMs } = await codexConnector.read();
  if (state !== 'connected') return { state: state === 'untrusted' ? 'untrusted' : 'unconnected' };
  if ((await readRestoreSize()) === 'off') return { state: 'off' };
  return { state: 'on', sinceMs };
}

/** A running Codex does not load new hooks, so an older session is promised nothing until it has had a restore. */
export function outlookOf(session: FollowedSession, { state, sinceMs = 0 }: Restoring, wasRestored: boolean): Outlook {
  if (state !== 'on') return state;
  return wasRestored || Date.parse(session.startedAt ?? '') >= sinceMs ? 'will-restore' : 'after-restart';
}
