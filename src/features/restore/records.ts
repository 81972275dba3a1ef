// What became of each compaction of a connected thread. The gauge, the gallery and the report read these.
import * as z from 'zod';
import { DENSITIES } from '../../core/pages/model';
import { listFolder } from '../../support/files';
import { storePath } from '../../support/locations';
import { readStored, writeStored, type StoredFormat } from '../../support/stored';
import { counted, formatNumber } from '../../support/text';
import { describeFailure, describeReductions, wordingOf, type Failure } from './outcome';

/** A restore's time is when the compaction began, and the log's is when it had finished. */
const LONGEST_COMPACTION_MS = 15 * 60 * 1000;

const RESTORE_OUTCOMES = ['verified', 'unverified', 'failed', 'stood-aside'] as const;

const restoreSchema = z.object({
  threadId: z.string(),
  /** When the agent began to compact. A thread has one restore for each such time. */
  time: z.string(),
  /** The compaction's time in the log. */
  compactedAt: z.string().optional(),
  /** The address of the compaction's event, once the agent has written it. */
  compactionAddress: z.string().optional(),
  /**
   * `unverified`: the log shows the whole pack, and the agent has not taken the check. `failed`: it failed the check,
   * or got only some of the pack. `stood-aside`: it got none.
   */
  outcome: z.enum(RESTORE_OUTCOMES),
  /** A `Cause` of outcome.ts. Any text, so that a record with a later release's cause still opens. */
  cause: z.string().optional(),
  /** A sentence on why it failed or stood aside. */
  reason: z.string().optional(),
  /** The pack that was sent. */
  packId: z.string().optional(),
  density: z.enum(DENSITIES).optional(),
  /** What was added to the context, as estimated for the pack. Both are 0 where it stood aside. */
  tokens: z.number(),
  pages: z.number(),
  /** Why it held less than the user's size allows: each a `Reduction` of outcome.ts, or a later release's. */
  reduced: z.array(z.string()).optional(),
});

export type Restore = z.infer<typeof restoreSchema>;

const FORMAT: StoredFormat<Restore> = { name: 'restore record', version: 1, schema: restoreSchema };

/** A thread's restores, oldest first. One that is damaged, or of a later format, is passed over. */
export async function listRestores(threadId: string): Promise<Restore[]> {
  const names = (await listFolder(storePath('restores', threadId))).filter((name) => name.endsWith('.json'));
  const restores = await Promise.all(
    names.map((name) => readStored(storePath('restores', threadId, name), FORMAT).catch(() => undefined)),
  );
  return restores.filter((restore) => restore !== undefined);
}

/** The ids of the threads that have any. */
export function listRestoredThreads(): Promise<string[]> {
  return listFolder(storePath('restores'));
}

/** Adds a restore, or replaces the one of the same thread and time. */
export async function saveRestore(restore: Restore): Promise<void> {
  await writeStored(
    storePath('restores', restore.threadId, `${restore.time.replace(/\D/g, '')}.json`),
    restore,
    FORMAT,
  );
}

export function withoutPack(threadId: string, time: string, failure: Failure): Restore {
  const why = { cause: failure.cause, reason: describeFailure(failure) };
  return { threadId, time, outcome: 'stood-aside', ...why, tokens: 0, pages: 0 };
}

/** Whether the restore belongs to the latest of these compactions, which come last first. */
export function followsCompaction({ time, compactedAt }: Restore, [lastMs, previousMs = 0]: number[]): boolean {
  if (lastMs === undefined) return true;
  if (compactedAt !== undefined) return Date.parse(compactedAt) >= lastMs;
  return Date.parse(time) > Math.max(previousMs, lastMs - LONGEST_COMPACTION_MS);
}

/** Some of the pack is in the context, and some is not. */
export function isPartial({ outcome, cause = 'wrong-answers' }: Restore): boolean {
  return outcome === 'failed' && cause !== 'wrong-answers' && cause !== 'misread';
}

export function lineForUser(restore: Restore): string {
  return `PackedIn: ${explainRestore(restore)}`;
}

/** The outcome and, where it fell short, why, what was done about it and what the user can do. */
export function explainRestore(restore: Restore): string {
  return explain(restore, wordingOf(restore.cause).remedy);
}

/** For a place that offers the remedy in its own way, such as a button. */
export function explainWithoutRemedy(restore: Restore): string {
  return explain(restore, undefined);
}

function explain(restore: Restore, remedy: string | undefined): string {
  const { consequence } = wordingOf(restore.cause);
  const failedCheck = restore.outcome === 'failed' && !isPartial(restore);
  const outcome = failedCheck
    ? `${describeRestore(restore)}. ${restore.reason ?? ''}`.trim()
    : describeRestore(restore);
  const more = [consequence, remedy, ...describeReductions(restore.reduced)].filter(Boolean);
  return [more.length > 0 ? outcome.replace(/(?<=verified)$/, '.') : outcome, ...more].join(' ');
}

/** Such as "restored 48,200 tokens (9 pages), verified". */
export function describeRestore(restore: Restore): string {
  const { outcome, reason = 'no reason was recorded.', tokens, pages } = restore;
  if (isPartial(restore)) return `restored only in part: ${reason}`;
  if (outcome === 'stood-aside') return `not restored: ${reason}`;
  const size = `${formatNumber(tokens)} tokens (${pages > 0 ? counted(pages, 'page') : 'text only'})`;
  return `restored ${size}, ${describeCheck(restore)}`;
}

/** The outcome of a restore that sent a pack, in a word or two. */
export function describeCheck(restore: Restore): string {
  if (isPartial(restore)) return 'only in part';
  return restore.outcome === 'failed' ? 'check failed' : restore.outcome;
}
