import { isDeepStrictEqual } from 'node:util';
import { addressOrder, type AddressRange } from '../../../core/history/address';
import type { SessionEvent } from '../../../core/history/events';
import { holdsSecret } from '../../../core/history/mask-events';
import type { Session } from '../../../core/history/model';
import type { History } from '../../../core/pack/history';
import { errorCode } from '../../../support/errors';
import { relocateLog } from '../sessions/discover';
import { EVENTS_KEPT_OPEN } from '../../codex/rollouts/event-log';
import { isCompressed } from '../lines';
import { planThread, readWhole } from './read';
import type { ThreadReader, ThreadPlan } from '../../codex/rollouts/reader';
import { HistoryCache, UnusableBlockError, type Progress } from './cache';
import { withEarlierThreads } from './earlier-threads';
import { compareMarks, markOf } from './read-mark';

/** Every process cuts blocks at the same events, so they share them. */
const BLOCK_EVENTS = 128;
/** Room for a small rollback, which would otherwise cost a fresh reading. */
const OPEN_EVENTS = 2 * EVENTS_KEPT_OPEN;
/** A rollout may be archived during one reading, and compressed during the next. */
const MOST_ATTEMPTS = 3;

/** All that a session has but its events. */
export type SessionFacts = Omit<Session, 'events'>;

/** A thread that is read once and then followed. Each answer first takes in what Codex has written since the last. */
export class FollowedHistory {
  private progress: Progress | undefined;
  private cache: HistoryCache | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private file: string) {}

  facts(signal?: AbortSignal): Promise<SessionFacts> {
    return this.answer(({ reader }) => reader.describe([]), signal);
  }

  /** The thread's own events from a position on, or with a negative one its last few. Only those are loaded. */
  session(from = 0, signal?: AbortSignal): Promise<Session> {
    return this.answer(async ({ reader, blocks }, cache) => {
      const start = from < 0 ? Math.max(0, reader.log.length + from) : from;
      const skipped = Math.min(blocks.length, Math.floor(start / BLOCK_EVENTS));
      const events = await gather(blocks.slice(skipped), cache, reader);
      return reader.describe(events.slice(start - skipped * BLOCK_EVENTS), start);
    }, signal);
  }

  /** Everything, with the threads that handed off to this one. */
  async whole(signal?: AbortSignal): Promise<History> {
    return withEarlierThreads(await this.session(0, signal), signal);
  }

  /** Events in order, among which are all of a range. Within the thread's own files, few others are loaded. */
  async eventsAround({ first, last }: AddressRange): Promise<SessionEvent[]> {
    const [from, to] = [addressOrder(first), addressOrder(last)];
    const own = await this.answer(async ({ reader, blocks }, cache) => {
      const start = blocks[0]?.firstAddress ?? reader.log.events[0]?.address;
      // The secrets of earlier threads are known only to `whole`.
      if (start === undefined || from < addressOrder(start) || reader.plan.filesBefore > 0) return undefined;
      const near = blocks.filter(
        (block) => addressOrder(block.lastAddress) >= from && addressOrder(block.firstAddress) <= to,
      );
      return gather(near, cache, reader);
    });
    // A handoff's own message is no part of the history, so a range with one is left to `whole`.
    return own && !own.some(({ kind }) => kind === 'handoff') ? own : (await this.whole()).events;
  }

  /** Answers take turns, since each may move the reader on. */
  private answer<Result>(
    use: (progress: Progress, cache: HistoryCache) => Result | Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const attempt = async (afresh: boolean) => {
      this.file = (await relocateLog(this.file)) ?? this.file;
      const plan = await planThread(this.file);
      const cache = (this.cache ??= new HistoryCache(plan.own.meta.threadId));
      const known = afresh ? undefined : (this.progress ?? (await cache.load()));
      // A reader that fails halfway is of no use to the next call.
      this.progress = undefined;
      this.progress = (known && (await readOn(known, plan, cache, signal))) ?? (await readAfresh(plan, cache, signal));
      return use(this.progress, cache);
    };
    const result = this.queue.then(async () => {
      for (let attempts = 1; ; attempts++) {
        try {
          return await attempt(attempts > 1);
        } catch (error) {
          if (attempts === MOST_ATTEMPTS || !mayPass(error)) throw error;
        }
      }
    });
    this.queue = result.catch(() => undefined);
    return result;
  }
}

/** A file that went missing, the thread's own or one that it continues, may only have been moved. */
function mayPass(error: unknown): boolean {
  const causes = [error, error instanceof Error ? error.cause : undefined];
  return error instanceof UnusableBlockError || causes.some((cause) => errorCode(cause) === 'ENOENT');
}

/** Undefined if what is known no longer holds: the rollout was rewritten, reverted, archived or compressed. */
async function readOn(
  known: Progress,
  plan: ThreadPlan,
  cache: HistoryCache,
  signal: AbortSignal | undefined,
): Promise<Progress | undefined> {
  const { reader, blocks, mark } = known;
  const { path } = plan.own.meta;
  if (!isDeepStrictEqual(plan, reader.plan)) return undefined;
  const change = compareMarks(mark, await markOf(path, reader.cursor));
  // The file may have grown between the reading and the mark.
  if (change === 'same' && (isCompressed(path) || mark.bytes <= reader.cursor.byte)) return known;
  if (change === 'rewritten' || reader.cursor.isInLine || isCompressed(path)) return undefined;
  const { fingerprints } = reader.log.cleaner.secrets;
  const knownBefore = fingerprints.length;
  await reader.readOn(signal);
  if (reader.log.isOvertaken) return undefined;
  const learned = fingerprints.slice(knownBefore);
  if (!holdsSecret(reader.log.events, learned)) return keep(reader, blocks, cache);
  // A secret mostly shows itself in the turn in which it first stood, so going back to the saved reader is enough.
  const saved = await cache.load();
  const savedSecrets = saved?.reader.log.cleaner.secrets;
  if (!saved || savedSecrets?.fingerprints.length !== knownBefore || holdsSecret(saved.reader.log.events, learned))
    return undefined;
  savedSecrets.adopt(learned);
  return readOn(saved, plan, cache, signal);
}

async function readAfresh(plan: ThreadPlan, cache: HistoryCache, signal: AbortSignal | undefined): Promise<Progress> {
  const progress = await keep(await readWhole(plan, signal), [], cache);
  await cache.sweep(progress.blocks).catch(() => undefined);
  return progress;
}

/** Puts settled events away and saves the reader. Where the store cannot be written, they stay in memory. */
async function keep(reader: ThreadReader, blocks: Progress['blocks'], cache: HistoryCache): Promise<Progress> {
  const { log, plan, cursor } = reader;
  const progress = { reader, blocks, mark: await markOf(plan.own.meta.path, cursor) };
  try {
    while (log.events.length >= BLOCK_EVENTS + OPEN_EVENTS) {
      blocks.push(await cache.writeBlock(log.events.slice(0, BLOCK_EVENTS), log.cleaner.secrets.fingerprints.length));
      log.putOldestAway(BLOCK_EVENTS);
    }
    await cache.save(progress);
  } catch {
    // The cache only saves time.
  }
  return progress;
}

async function gather(blocks: Progress['blocks'], cache: HistoryCache, reader: ThreadReader): Promise<SessionEvent[]> {
  const parts: SessionEvent[][] = [];
  const { fingerprints } = reader.log.cleaner.secrets;
  for (const block of blocks) {
    const events = await cache.readBlock(block);
    // Looking only now, and not when a secret is learned, keeps the cost of a turn apart from the history's length.
    if (holdsSecret(events, fingerprints.slice(block.secretsChecked)))
      throw new UnusableBlockError('A block holds a value that has since turned out to be a secret.');
    block.secretsChecked = fingerprints.length;
    parts.push(events);
  }
  // An open call may yet be completed by its output, and what was handed out must not change.
  return [...parts.flat(), ...reader.log.events.map((event) => ({ ...event }))];
}
