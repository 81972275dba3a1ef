// Whether a rule holds. It does from the user's last word for it, until a later word reverses it or they retire it.
import { worthKeeping } from '../../core/history/later-words';
import type { Standing } from './kinds';
import { isInstruction, type LaterWord, type MemoryRecord, type Moment, type RecordContent } from './record';

/** A rule or preference that is more than a suggestion. It may have been retired since. */
export function isRule({ kind, suggestion }: RecordContent): boolean {
  return isInstruction(kind) && !suggestion;
}

export function isRetired({ retiredAt, later = [] }: RecordContent): boolean {
  return retiredAt !== undefined || later.some(({ effect }) => effect === 'reverses');
}

/** An unsettled rule goes out with the later words on it, until the user keeps or retires it. */
export function standingOf(record: RecordContent): Standing | undefined {
  if (isRetired(record)) return 'retired';
  if (record.suggestion) return 'suggestion';
  return record.later ? 'unsettled' : undefined;
}

/** Whoever has only the history of these threads would take the rule to hold as it was given. */
export function isChangedOutside({ retiredAt, later = [] }: RecordContent, threadIds: string[]): boolean {
  return retiredAt !== undefined || later.some(({ source }) => !source || !threadIds.includes(source.threadId));
}

/** When the user last said, wrote or confirmed it. */
export function heldSince({ held, time, source }: RecordContent): Moment {
  return held ?? { time, source };
}

/** Old logs give all of a thread's messages one time. Thread ids grow with time too. */
export function compareMoments(one: Moment, other: Moment): number {
  const [here, there] = [one.source, other.source];
  const inLogs = here && there ? here.threadId.localeCompare(there.threadId, 'en') || here.line - there.line : 0;
  return Date.parse(one.time) - Date.parse(other.time) || inLogs;
}

/** The rule once the user has spoken for it. Only what they said after that still counts against it. */
export function upheld(rule: MemoryRecord, { time, source }: Moment): MemoryRecord {
  const held = { time, source };
  const later = rule.later?.filter((word) => compareMoments(word, held) > 0);
  return {
    ...rule,
    suggestion: false,
    saidWith: undefined,
    held,
    later: later?.length ? later : undefined,
    retiredAt: rule.retiredAt !== undefined && rule.retiredAt > time ? rule.retiredAt : undefined,
  };
}

/** What the user does in the editor or the terminal settles all that is known, whatever the clocks of the threads say. */
export function settled(rule: MemoryRecord): MemoryRecord {
  const times = [heldSince(rule), ...(rule.later ?? [])].map(({ time }) => Date.parse(time) + 1);
  const time = new Date(Math.max(Date.now(), ...times.filter(Boolean))).toISOString();
  return { ...upheld(rule, { time }), retiredAt: undefined };
}

export function withLaterWord(rule: MemoryRecord, word: LaterWord): MemoryRecord {
  return { ...rule, later: worthKeeping([...(rule.later ?? []), word].sort(compareMoments)) };
}

export function withoutLaterWord(rule: MemoryRecord, said: Moment): MemoryRecord {
  const later = rule.later?.filter((word) => word.effect === 'reverses' || compareMoments(word, said) !== 0);
  return { ...rule, later: later?.length ? later : undefined };
}

export function dayOf({ time }: Moment): string {
  return time.slice(0, 10);
}
