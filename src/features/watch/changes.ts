// What has happened in a session between two overviews. `earlier` is undefined for one that was not in view.
import type { TrackedSession } from './overview';

const JUST_WRITTEN_MS = 60_000;

/** A session also comes into view when a folder is added or a log is opened, and then nothing has happened in it. */
export function hasGrown(session: TrackedSession, earlier: TrackedSession | undefined): boolean {
  if (earlier?.path === session.path) return session.bytes > earlier.bytes;
  return !session.isOutside && Date.now() - Math.max(session.modifiedMs, session.lastRecordMs) < JUST_WRITTEN_MS;
}

/** A short turn can start and end between two looks, and then only its new count shows that there was one. */
export function hasEndedTurn({ status }: TrackedSession, earlier: TrackedSession | undefined): boolean {
  if (!status || status.turnInFlight) return false;
  return earlier?.status?.turnInFlight === true || status.usedTokens !== (earlier?.status?.usedTokens ?? null);
}

/** Nobody typed what a handoff's thread starts with, or what a script sends. */
export function wasPrompted({ promptedMs, client }: TrackedSession, earlier: TrackedSession | undefined): boolean {
  if (client === 'exec' || (client === 'packedin' && !earlier)) return false;
  return (promptedMs ?? 0) > (earlier?.promptedMs ?? 0);
}
