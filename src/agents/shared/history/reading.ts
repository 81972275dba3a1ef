// How far a thread has been read, as plain data: it is saved as it stands, and the next process goes on from it.
import { changedPaths } from '../../../core/history/changes';
import type { Place, SessionEvent } from '../../../core/history/events';
import type { LogFile, SessionMeta, UsageSample } from '../../../core/history/model';
import { deriveSteps } from '../../../core/history/steps';
import type { Fingerprint } from '../../../support/known-secrets';
import { startOfFile, type Cursor, type Problems } from './records';

/** No record looks further back than this, but for undone turns and a very late output. */
export const EVENTS_KEPT_OPEN = 32;

/** A log, or the first part of one, that belongs to a thread's history. */
export interface Segment {
  meta: SessionMeta;
  endOrdinal?: number;
  endByte?: number;
  endLine?: number;
}

/** The files that a thread is read from. */
export interface ThreadPlan {
  /** What a fork or a revert continues, oldest first. */
  earlier: Segment[];
  own: Segment;
  /** How many files the threads that handed off to this one had. */
  filesBefore: number;
  notices: string[];
}

export interface Reading<Own = unknown> {
  plan: ThreadPlan;
  cursor: Cursor;
  files: LogFile[];
  /** The latest events. Those before them have been put away, and no longer change. */
  events: SessionEvent[];
  putAway: number;
  /** A record concerned an event that was put away, so this reading is wrong and the thread must be read afresh. */
  isOvertaken: boolean;
  usage: UsageSample[];
  secrets: Fingerprint[];
  secretsMasked: number;
  problems: Problems;
  /** What the agent's reader must remember from one record to the next. */
  own?: Own;
}

export function startReading<Own>(plan: ThreadPlan, secrets: Fingerprint[] = []): Reading<Own> {
  const nothing = { files: [], events: [], putAway: 0, usage: [], secretsMasked: 0, problems: new Map() };
  return { ...nothing, plan, cursor: startOfFile(), isOvertaken: false, secrets };
}

export function countEvents({ putAway, events }: Reading): number {
  return putAway + events.length;
}

/** Takes away the events from a position on, and gives them. */
export function cutEvents(reading: Reading, position: number): SessionEvent[] {
  const removed = reading.events.splice(Math.max(0, position - reading.putAway));
  if (reading.putAway > 0 && reading.events.length < EVENTS_KEPT_OPEN) reading.isOvertaken = true;
  for (const sample of reading.usage) sample.eventCount = Math.min(sample.eventCount, countEvents(reading));
  return removed;
}

/** Notes the files that some discarded events had changed. */
export function noteUndone(reading: Reading, discarded: SessionEvent[], place: Place, cwd: string | undefined): void {
  const earlier = discarded.flatMap((event) => (event.kind === 'undone' ? event.files : []));
  const files = [...new Set([...earlier, ...deriveSteps(discarded, cwd).flatMap(changedPaths)])];
  const text = `Turns were undone here. Their changes to these files may still be on disk: ${files.join(', ')}`;
  if (files.length > 0) reading.events.push({ ...place, kind: 'undone', text, files });
}

/** An output can complete its call's actions, which it cannot once the call has been put away. */
export function requireOpenCall(reading: Reading, callId: string): void {
  const isTheCall = (event: SessionEvent) => event.kind === 'call' && event.callId === callId;
  if (reading.putAway > 0 && !reading.events.findLast(isTheCall)) reading.isOvertaken = true;
}
