import { isRetired, type TrackedSession } from './overview';

/** A turn that has written nothing for this long may have been killed. */
const WORKING_MS = 2 * 60 * 1000;
/** Scripts and agents start `codex exec` at any time, and it should not take the gauge from the person's own session. */
const EXEC_HANDICAP_MS = 60 * 60 * 1000;
const IN_USE_MS = 2 * 60 * 60 * 1000;

interface Choice {
  sessions: TrackedSession[];
  /** The session that has been active until now. */
  currentId?: string;
  pinnedId?: string;
  /** The session whose terminal the user last turned to, unless they have since sent a prompt elsewhere. */
  attendedId?: string;
  /** The threads in which a turn has just begun. */
  wokenIds: string[];
}

/**
 * The pinned session, the attended one, or else the one with the latest record. Two agents at work would make the gauge
 * flicker, so a working session gives way only to one in which a turn has just begun, which is where the user has typed.
 */
export function chooseActive(choice: Choice): TrackedSession | undefined {
  const { sessions, currentId, wokenIds } = choice;
  const find = (id: string | undefined) => sessions.find(({ threadId }) => threadId === id);
  const held = find(choice.pinnedId) ?? find(choice.attendedId);
  if (held) return held;
  const candidates = sessions
    .filter((session) => !session.isOutside && !isRetired(session))
    // Records are timed to the millisecond, so two can tie. The user is where they typed last.
    .sort((one, other) => recency(other) - recency(one) || (other.promptedMs ?? 0) - (one.promptedMs ?? 0));
  const current = candidates.find(({ threadId }) => threadId === currentId);
  if (!current?.status?.turnInFlight || Date.now() - recency(current) > WORKING_MS) return candidates[0];
  return candidates.find(({ threadId, client }) => wokenIds.includes(threadId) && client !== 'exec') ?? current;
}

/** Whether the user may still be working in it, given what is known of its terminal. */
export function isInUse(session: TrackedSession, place: 'open' | 'left' | 'unknown'): boolean {
  if (session.isOutside || session.client === 'exec' || isRetired(session)) return false;
  if (place === 'open') return true;
  // In Codex's daemon a turn outlives its terminal.
  return (
    Date.now() - session.lastRecordMs < IN_USE_MS && (place === 'unknown' || session.status?.turnInFlight === true)
  );
}

interface Scene {
  /** The session on the gauge. */
  current: TrackedSession;
  isPinned: boolean;
  /** The session of the terminal in front. */
  front: TrackedSession | undefined;
  inUse: TrackedSession[];
}

/** The sessions that a command may be meant for, the likeliest first. With more than one, the user must be asked. */
export function possiblyMeant({ current, isPinned, front, inUse }: Scene): TrackedSession[] {
  if (isPinned || front === current) return [current];
  return [...new Set([...(front && !isRetired(front) ? [front] : []), current, ...inUse])];
}

function recency({ lastRecordMs, client }: TrackedSession): number {
  return client === 'exec' ? lastRecordMs - EXEC_HANDICAP_MS : lastRecordMs;
}
