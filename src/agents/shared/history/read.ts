import { holdsSecret } from '../../../core/history/mask-events';
import type { Session } from '../../../core/history/model';
import { asString } from '../../../support/json';
import { listSegments, Problems, readRecords, type Segment } from '../../codex/rollouts/chain';
import { readUserRoleMessage } from '../../codex/rollouts/messages';
import { ThreadReader, type ThreadPlan } from '../../codex/rollouts/reader';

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
  const reader = await readWhole({ ...plan, own: { ...plan.own, endLine: lastLine } }, signal);
  return reader.describe(reader.log.events);
}

/** A value may stand in a thread before anything shows it to be a secret. The thread is then read again, knowing it. */
export async function readWhole(plan: ThreadPlan, signal?: AbortSignal): Promise<ThreadReader> {
  const first = new ThreadReader(plan);
  await first.readOn(signal);
  const { fingerprints } = first.log.cleaner.secrets;
  if (!holdsSecret(first.log.events, fingerprints)) return first;
  const second = new ThreadReader(plan);
  second.log.cleaner.secrets.adopt(fingerprints);
  await second.readOn(signal);
  return second;
}

export async function planThread(file: string): Promise<ThreadPlan> {
  const problems = new Problems();
  const segments = await listSegments(file, problems);
  return {
    earlier: segments.slice(0, -1),
    own: segments.at(-1) as Segment,
    filesBefore: await countEarlierFiles(segments[0]),
    notices: problems.describe(),
  };
}

/** How many rollout files a thread's history has, with those of the threads that handed off to it. */
export async function countChainFiles(file: string): Promise<number> {
  const { filesBefore, earlier } = await planThread(file);
  return filesBefore + earlier.length + 1;
}

/** A replacement thread's letters go on from those of the chain before it. Its handoff stands before any turn. */
async function countEarlierFiles(first: Segment): Promise<number> {
  for await (const [{ type, payload }] of readRecords(first, new Problems())) {
    if (type !== 'response_item' || !['user', 'assistant'].includes(asString(payload.role) ?? '')) continue;
    const message = readUserRoleMessage(payload);
    if (message.kind !== 'injected') return message.kind === 'handoff' ? message.origin.earlierFiles : 0;
  }
  return 0;
}
