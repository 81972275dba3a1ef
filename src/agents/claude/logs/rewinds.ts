// A log is a tree. Parallel calls branch it and all of their branches stand, so only one kind of branch drops history:
// a message that starts from where an earlier prompt started.
import { asString } from '../../../support/json';
import { isCompaction, type LogRecord } from './records';

/** Stands for the parent of a session's first record. */
const ROOT = '';

export interface Rewinds {
  /** The last reply or result, and the records since. */
  sinceWork: string[];
  /** The records that a prompt followed, each with the number of events that came before that prompt. */
  starts: Map<string, number>;
}

export function noRewinds(): Rewinds {
  return { sinceWork: [ROOT], starts: new Map() };
}

/** If the record goes back to before an earlier prompt, how many events still stand. */
export function rewoundTo({ starts }: Rewinds, record: LogRecord): number | undefined {
  // A compaction has no parent either, and follows all that came before.
  const position = isCompaction(record) ? undefined : starts.get(asString(record.parentUuid) ?? ROOT);
  if (position === undefined) return undefined;
  // A hook's record can arrive late, and rewinds nothing unless a message follows it.
  if (record.type !== 'user' && record.type !== 'assistant') {
    starts.set(String(record.uuid), position);
    return undefined;
  }
  for (const [uuid, start] of starts) if (start > position) starts.delete(uuid);
  return position;
}

export function notePrompt(rewinds: Rewinds, position: number): void {
  for (const uuid of rewinds.sinceWork.splice(0)) rewinds.starts.set(uuid, position);
}

export function noteRecord(rewinds: Rewinds, { uuid }: LogRecord, isWork: boolean): void {
  if (isWork) rewinds.sinceWork = [];
  rewinds.sinceWork.push(String(uuid));
}
