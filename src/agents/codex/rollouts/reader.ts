import { fileLetter } from '../../../core/history/address';
import type { SessionEvent } from '../../../core/history/events';
import type { LogFile, Session, SessionMeta, ThreadSettings } from '../../../core/history/model';
import { asString } from '../../../support/json';
import { Problems, readRecords, startOfFile, type Cursor, type Segment } from './chain';
import { EventLog } from './event-log';
import { eventOf, type RolloutRecord } from './records';
import { updateSettings } from './settings';
import { windowTokensIn } from './status';
import { SubagentLog } from './subagents';
import { TurnState } from './turn-state';
import { UsageLog } from './usage';

/** The files that a thread is read from. */
export interface ThreadPlan {
  /** What a fork or a revert continues, oldest first. */
  earlier: Segment[];
  own: Segment;
  /** How many files the threads that handed off to this one had. */
  filesBefore: number;
  notices: string[];
}

/**
 * Reads a thread's records into events and facts, and can go on when the file has grown. It is cached field by field,
 * so it and all that it holds may keep only what `structuredClone` can copy.
 */
export class ThreadReader {
  readonly log = new EventLog();
  readonly cursor = startOfFile();
  private readonly problems = new Problems();
  private readonly usage = new UsageLog();
  private readonly turn: TurnState;
  private readonly subagents = new SubagentLog();
  private readonly files: LogFile[] = [];
  private settings: ThreadSettings;
  private windowTokens: number | undefined;
  private inherited: boolean;

  constructor(readonly plan: ThreadPlan) {
    const { meta } = plan.own;
    this.settings = { cwd: meta.cwd, provider: meta.provider };
    this.turn = new TurnState(meta);
    this.inherited = meta.forkedFromId !== undefined;
  }

  /** After a failure or an abort, the reader must be thrown away. */
  async readOn(signal?: AbortSignal): Promise<void> {
    const { earlier, own } = this.plan;
    if (this.files.length === 0) for (const segment of earlier) await this.read(segment, startOfFile(), signal);
    await this.read(own, this.cursor, signal);
  }

  /** The session with its events from position `from` on. Later reading does not change the result's lists. */
  describe(events: SessionEvent[], from = 0): Session {
    return {
      meta: this.plan.own.meta,
      settings: this.settings,
      files: this.files.map((file) => ({ ...file })),
      events,
      usage: this.usage.samples
        .filter(({ eventCount }) => eventCount >= from)
        .map((sample) => ({ ...sample, eventCount: sample.eventCount - from })),
      windowTokens: this.windowTokens,
      turnInFlight: this.turn.inFlight,
      runningSubagents: this.subagents.countOwnRunning(),
      subagents: this.subagents.list(),
      secretsMasked: this.log.cleaner.secretsMasked,
      knownSecrets: [...this.log.cleaner.secrets.fingerprints],
      problems: [...this.plan.notices, ...this.problems.describe()],
    };
  }

  private async read(segment: Segment, cursor: Cursor, signal: AbortSignal | undefined): Promise<void> {
    const file = this.files.find(({ path }) => path === segment.meta.path) ?? (await this.enter(segment));
    for await (const [record, line] of readRecords(segment, this.problems, cursor)) {
      signal?.throwIfAborted();
      file.lines = line;
      this.add(record, file, line);
    }
  }

  private async enter({ meta: { path, threadId } }: Segment): Promise<LogFile> {
    const { meta } = this.plan.own;
    const previous = this.files.at(-1);
    const file = { letter: fileLetter(this.plan.filesBefore + this.files.length), path, threadId, lines: 0 };
    this.files.push(file);
    if (meta.historyBase) this.inherited = threadId !== meta.threadId;
    // A thread that goes on in another file was reverted, and the earlier file has the turns that were undone.
    if (previous?.threadId === threadId) {
      const place = { address: `${file.letter}1`, source: { path, line: 1 } };
      this.log.noteUndone(await readDiscarded(previous, meta), { place, cwd: this.settings.cwd });
    }
    return file;
  }

  private add(record: RolloutRecord, { letter, path }: LogFile, line: number): void {
    const { meta } = this.plan.own;
    const place = { address: `${letter}${line}`, source: { path, line }, time: record.time };
    if (this.inherited && startsOwnTurn(record, meta.threadId)) this.inherited = false;
    this.settings = updateSettings(this.settings, record);
    this.windowTokens = windowTokensIn(record) ?? this.windowTokens;
    this.turn.observe(record);
    this.subagents.observe(record, this.inherited);
    const userIsAgent = meta.client === 'subagent' && !this.inherited;
    const known = this.log.add(record, { place, cwd: meta.cwd, userIsAgent });
    if (!known) this.problems.skip('of an unknown type', `line ${line} of ${path}`);
    this.usage.observe(record, place, { eventCount: this.log.length, inherited: this.inherited });
    if (eventOf(record).name === 'thread_rolled_back') {
      for (const sample of this.usage.samples) sample.eventCount = Math.min(sample.eventCount, this.log.length);
    }
  }
}

async function readDiscarded({ path, lines }: LogFile, meta: SessionMeta): Promise<SessionEvent[]> {
  const log = new EventLog();
  for await (const [record, line] of readRecords({ meta: { ...meta, path } }, new Problems())) {
    if (line > lines)
      log.add(record, { place: { address: '', source: { path, line } }, cwd: meta.cwd, userIsAgent: false });
  }
  return log.events;
}

/** A fork that copies its parent marks no boundary. Ids begin with their time, so its own turns sort after its id. */
function startsOwnTurn(record: RolloutRecord, threadId: string): boolean {
  const { name, body } = eventOf(record);
  const turnId = asString(body.turn_id) ?? '';
  return name === 'task_started' && /^[\da-f]{8}-/.test(turnId) && turnId >= threadId;
}
