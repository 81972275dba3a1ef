import type { AttachedImage, SessionEvent, UserEvent } from '../../../core/history/events';
import { holdsSecret } from '../../../core/history/mask-events';
import type { Session, SessionMeta } from '../../../core/history/model';
import type { Reader } from '../../agent';
import { agentOf } from '../../list';
import { readRawLine } from '../lines';
import { readMeta, relocateLog } from '../sessions/log';
import { startReading, type Reading, type ThreadPlan } from './reading';
import { describeProblems } from './records';

export interface ReadOptions {
  /** Read the thread as it stood when its own file had this many lines. */
  lastLine?: number;
  signal?: AbortSignal;
}

/**
 * Reads a thread once, and keeps nothing. This is for a survey of many threads, or for a thread as it once stood: a
 * thread that is in use is followed with `openHistory`. What cannot be read is listed in `problems`.
 */
export async function readSession(file: string, { lastLine, signal }: ReadOptions = {}): Promise<Session> {
  const plan = await planThread(file);
  const reading = await readWhole({ ...plan, own: { ...plan.own, endLine: lastLine } }, signal);
  return describeReading(reading, reading.events);
}

/** A value may stand in a thread before anything shows it to be a secret. The thread is then read again, knowing it. */
export async function readWhole(plan: ThreadPlan, signal?: AbortSignal): Promise<Reading> {
  const reader = await readerFor(plan.own.meta);
  const first = startReading(plan);
  await reader.readOn(first, signal);
  if (!holdsSecret(first.events, first.secrets)) return first;
  const second = startReading(plan, first.secrets);
  await reader.readOn(second, signal);
  return second;
}

/** The session with its events from position `from` on. Later reading does not change the result's lists. */
export async function describeReading(reading: Reading, events: SessionEvent[], from = 0): Promise<Session> {
  const { plan, files, usage, secrets, secretsMasked, problems } = reading;
  return {
    ...(await (await readerFor(plan.own.meta)).describe(reading)),
    meta: plan.own.meta,
    files: files.map((file) => ({ ...file })),
    events,
    usage: usage
      .filter(({ eventCount }) => eventCount >= from)
      .map((sample) => ({ ...sample, eventCount: sample.eventCount - from })),
    secretsMasked,
    knownSecrets: [...secrets],
    problems: [...plan.notices, ...describeProblems(problems)],
  };
}

export async function planThread(file: string): Promise<ThreadPlan> {
  const meta = await readMeta(file);
  return (await readerFor(meta)).plan(meta);
}

export function readerFor(meta: SessionMeta): Promise<Reader> {
  return agentOf(meta).logs.reader();
}

/** How many files a thread's history has, with those of the threads that handed off to it. */
export async function countChainFiles(file: string): Promise<number> {
  const { filesBefore, earlier } = await planThread(file);
  return filesBefore + earlier.length + 1;
}

/** The images of a message, from its log. There are none if that is gone, or only links to them. */
export async function readAttachedImages({ images }: UserEvent): Promise<AttachedImage[]> {
  const file = images && (await relocateLog(images.source.path));
  const line = file && (await readRawLine(file, images.source.line));
  return line ? agentOf(await readMeta(file)).logs.imagesIn(line) : [];
}
