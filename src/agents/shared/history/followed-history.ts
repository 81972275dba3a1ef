import { isDeepStrictEqual } from 'node:util';
import { addressOrder, type AddressRange } from '../../../core/history/address';
import type { SessionEvent } from '../../../core/history/events';
import { holdsSecret } from '../../../core/history/mask-events';
import type { Session } from '../../../core/history/model';
import type { History } from '../../../core/pack/history';
import { errorCode } from '../../../support/errors';
import { relocateLog } from '../sessions/log';
import { isCompressed } from '../lines';
import { planThread, readWhole, describeReading, readerFor } from './read';
import { HistoryCache, UnusableBlockError, type Progress } from './cache';
import { withEarlierThreads } from './earlier-threads';
import { compareMarks, markOf } from './read-mark';
import { countEvents, EVENTS_KEPT_OPEN, type Reading, type ThreadPlan } from './reading';

/** Every process cuts blocks at the same events, so they share them. */
const BLOCK_EVENTS = 128;
/** Room for a small rollback, which would otherwise cost a fresh reading. */
const OPEN_EVENTS = 2 * EVENTS_KEPT_OPEN;
/** A log may be archived during one reading, and compressed during the next. */
const MOST_ATTEMPTS = 3;

/** All that a session has but its events. */
export type SessionFacts = Omit<Session, 'events'>;

/** A thread that is read once and then followed. Each answer first takes in what the agent has written since the last. */
export class FollowedHistory {
  private progress: Progress | undefined;
  private cache: HistoryCache | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private file: string) {}

  facts(signal?: AbortSignal): Promise<SessionFacts> {
    return this.answer(({ reading }) => describeReading(reading, []), signal);
  }

  /** The thread's own events from a position on, or with a negative one its last few. Only those are loaded. */
  session(from = 0, signal?: AbortSignal): Promise<Session> {
    return this.answer(async ({ reading, blocks }, cache) => {
      const start = from < 0 ? Math.max(0, countEvents(reading) + from) : from;
      const skipped = Math.min(blocks.length, Math.floor(start / BLOCK_EVENTS));
      const events = await gather(blocks.slice(skipped), cache, reading);
      return describeReading(reading, events.slice(start - skipped * BLOCK_EVENTS), start);
    }, signal);
  }

  /** Everything, with the threads that handed off to this one. */
  async whole(signal?: AbortSignal): Promise<History> {
    return withEarlierThreads(await this.session(0, signal), signal);
  }

  /** Events in order, among which are all of a range. Within the thread's own files, few others are loaded. */
  async eventsAround({ first, last }: AddressRange): Promise<SessionEvent[]> {
    const [from, to] = [addressOrder(first), addressOrder(last)];
    const own = await this.answer(async ({ reading, blocks }, cache) => {
      const start = blocks[0]?.firstAddress ?? reading.events[0]?.address;
      // The secrets of earlier threads are known only to `whole`.
      if (start === undefined || from < addressOrder(start) || reading.plan.filesBefore > 0) return undefined;
      const near = blocks.filter(
        (block) => addressOrder(block.lastAddress) >= from && addressOrder(block.firstAddress) <= to,
      );
      return gather(near, cache, reading);
    });
    // A handoff's own message is no part of the history, so a range with one is left to `whole`.
    return own && !own.some(({ kind }) => kind === 'handoff') ? own : (await this.whole()).events;
  }

  /** Answers take turns, since each may move the reading on. */
  private answer<Result>(
    use: (progress: Progress, cache: HistoryCache) => Result | Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const attempt = async (afresh: boolean) => {
      this.file = (await relocateLog(this.file)) ?? this.file;
      const plan = await planThread(this.file);
      const cache = (this.cache ??= new HistoryCache(plan.own.meta.threadId));
      const known = afresh ? undefined : (this.progress ?? (await cache.load()));
      // A reading that fails halfway is of no use to the next call.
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

/** Undefined if what is known no longer holds: the log was rewritten, reverted, archived or compressed. */
async function readOn(
  known: Progress,
  plan: ThreadPlan,
  cache: HistoryCache,
  signal: AbortSignal | undefined,
): Promise<Progress | undefined> {
  const { reading, blocks, mark } = known;
  const { path } = plan.own.meta;
  if (!isDeepStrictEqual(plan, reading.plan)) return undefined;
  const change = compareMarks(mark, await markOf(path, reading.cursor));
  // The file may have grown between the reading and the mark.
  if (change === 'same' && (isCompressed(path) || mark.bytes <= reading.cursor.byte)) return known;
  if (change === 'rewritten' || reading.cursor.isInLine || isCompressed(path)) return undefined;
  const knownBefore = reading.secrets.length;
  await (await readerFor(plan.own.meta)).readOn(reading, signal);
  if (reading.isOvertaken) return undefined;
  const learned = reading.secrets.slice(knownBefore);
  if (!holdsSecret(reading.events, learned)) return keep(reading, blocks, cache);
  // A secret mostly shows itself in the turn in which it first stood, so going back to the saved reading is enough.
  const saved = await cache.load();
  if (saved?.reading.secrets.length !== knownBefore || holdsSecret(saved.reading.events, learned)) return undefined;
  saved.reading.secrets.push(...learned);
  return readOn(saved, plan, cache, signal);
}

async function readAfresh(plan: ThreadPlan, cache: HistoryCache, signal: AbortSignal | undefined): Promise<Progress> {
  const progress = await keep(await readWhole(plan, signal), [], cache);
  await cache.sweep(progress.blocks).catch(() => undefined);
  return progress;
}

/** Puts settled events away and saves the reading. Where the store cannot be written, they stay in memory. */
async function keep(reading: Reading, blocks: Progress['blocks'], cache: HistoryCache): Promise<Progress> {
  const { events, secrets, plan, cursor } = reading;
  const progress = { reading, blocks, mark: await markOf(plan.own.meta.path, cursor) };
  try {
    while (events.length >= BLOCK_EVENTS + OPEN_EVENTS) {
      blocks.push(await cache.writeBlock(events.slice(0, BLOCK_EVENTS), secrets.length));
      reading.putAway += events.splice(0, BLOCK_EVENTS).length;
    }
    await cache.save(progress);
  } catch {
    // The cache only saves time.
  }
  return progress;
}

async function gather(blocks: Progress['blocks'], cache: HistoryCache, reading: Reading): Promise<SessionEvent[]> {
  const parts: SessionEvent[][] = [];
  const fingerprints = reading.secrets;
  for (const block of blocks) {
    const events = await cache.readBlock(block);
    // Looking only now, and not when a secret is learned, keeps the cost of a turn apart from the history's length.
    if (holdsSecret(events, fingerprints.slice(block.secretsChecked)))
      throw new UnusableBlockError('A block holds a value that has since turned out to be a secret.');
    block.secretsChecked = fingerprints.length;
    parts.push(events);
  }
  // An open call may yet be completed by its output, and what was handed out must not change.
  return [...parts.flat(), ...reading.events.map((event) => ({ ...event }))];
}
