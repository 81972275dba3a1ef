// Turns a thread's records into the core's events and facts, and can go on when the file has grown.
import { fileLetter } from '../../../core/history/address';
import { TextCleaner } from '../../../core/history/clean-text';
import type { SessionEvent } from '../../../core/history/events';
import type { LogFile, ThreadSettings } from '../../../core/history/model';
import { asString } from '../../../support/json';
import { KnownSecrets } from '../../../support/known-secrets';
import { countEvents, noteUndone, startReading } from '../../shared/history/reading';
import type { Reading, Segment, ThreadPlan } from '../../shared/history/reading';
import { notePassedOver, readRecords, startOfFile, UNKNOWN_TYPE, type Cursor } from '../../shared/history/records';
import { listEarlier } from './chain';
import { EventLog, startEventState, type EventState } from './event-log';
import { readUserRoleMessage } from './messages';
import type { RolloutMeta } from './meta';
import { eventOf, FORMAT, type RolloutRecord } from './records';
import { updateSettings } from './settings';
import { windowTokensIn } from './status';
import { startSubagentState, SubagentLog, type SubagentState } from './subagents';
import { observeTurn, startTurnState, type TurnState } from './turn-state';
import { startUsageState, UsageLog, type UsageState } from './usage';

export { upgradeFirstFormat } from './first-format';

interface ReaderState {
  settings: ThreadSettings;
  windowTokens?: number;
  /** The records are those that a fork took over from its parent. */
  inherited: boolean;
  events: EventState;
  usage: UsageState;
  turn: TurnState;
  subagents: SubagentState;
}

export async function plan(meta: RolloutMeta): Promise<ThreadPlan> {
  const { earlier, notices } = await listEarlier(meta);
  return { earlier, own: { meta }, filesBefore: await countEarlierFiles(earlier[0] ?? { meta }), notices };
}

/** A replacement thread's letters go on from those of the chain before it. Its handoff stands before any turn. */
async function countEarlierFiles(first: Segment): Promise<number> {
  for await (const [{ type, payload }] of readRecords(FORMAT, first)) {
    if (type !== 'response_item' || !['user', 'assistant'].includes(asString(payload.role) ?? '')) continue;
    const message = readUserRoleMessage(payload);
    if (message.kind !== 'injected') return message.kind === 'handoff' ? message.origin.earlierFiles : 0;
  }
  return 0;
}

export async function readOn(reading: Reading, signal?: AbortSignal): Promise<void> {
  const cleaner = new TextCleaner(new KnownSecrets(reading.secrets));
  const reader = new ThreadReader(reading, cleaner);
  const { earlier, own } = reading.plan;
  if (reading.files.length === 0) for (const segment of earlier) await reader.read(segment, startOfFile(), signal);
  await reader.read(own, reading.cursor, signal);
  reading.secrets = cleaner.secrets.fingerprints;
  reading.secretsMasked += cleaner.secretsMasked;
}

export function describe(reading: Reading) {
  const { settings, windowTokens, turn, subagents } = stateOf(reading);
  const log = new SubagentLog(subagents);
  return {
    settings,
    windowTokens,
    turnInFlight: turn.inFlight,
    runningSubagents: log.countOwnRunning(),
    subagents: log.list(),
  };
}

function stateOf(reading: Reading): ReaderState {
  const { meta } = reading.plan.own;
  return ((reading as Reading<ReaderState>).own ??= {
    settings: { cwd: meta.cwd, provider: meta.provider },
    inherited: meta.forkedFromId !== undefined,
    events: startEventState(),
    usage: startUsageState(),
    turn: startTurnState(meta),
    subagents: startSubagentState(),
  });
}

class ThreadReader {
  private readonly meta: RolloutMeta;
  private readonly state: ReaderState;
  private readonly log: EventLog;
  private readonly usage: UsageLog;
  private readonly subagents: SubagentLog;

  constructor(
    private readonly reading: Reading,
    cleaner: TextCleaner,
  ) {
    this.meta = reading.plan.own.meta;
    this.state = stateOf(reading);
    this.log = new EventLog(reading, this.state.events, cleaner);
    this.usage = new UsageLog(reading.usage, this.state.usage);
    this.subagents = new SubagentLog(this.state.subagents);
  }

  async read(segment: Segment, cursor: Cursor, signal: AbortSignal | undefined): Promise<void> {
    const { files, problems } = this.reading;
    const file = files.find(({ path }) => path === segment.meta.path) ?? (await this.enter(segment));
    for await (const [record, line] of readRecords(FORMAT, segment, problems, cursor)) {
      signal?.throwIfAborted();
      file.lines = line;
      this.add(record, file, line);
    }
  }

  private async enter({ meta: { path, threadId } }: Segment): Promise<LogFile> {
    const { meta, reading, state } = this;
    const previous = reading.files.at(-1);
    const file = { letter: fileLetter(reading.plan.filesBefore + reading.files.length), path, threadId, lines: 0 };
    reading.files.push(file);
    if (meta.historyBase) state.inherited = threadId !== meta.threadId;
    // A thread that goes on in another file was reverted, and the earlier file has the turns that were undone.
    if (previous?.threadId === threadId) {
      const place = { address: `${file.letter}1`, source: { path, line: 1 } };
      noteUndone(reading, await readDiscarded(previous, reading.plan), place, state.settings.cwd);
    }
    return file;
  }

  private add(record: RolloutRecord, { letter, path }: LogFile, line: number): void {
    const { meta, reading, state } = this;
    const place = { address: `${letter}${line}`, source: { path, line }, time: record.time };
    if (state.inherited && startsOwnTurn(record, meta.threadId)) state.inherited = false;
    state.settings = updateSettings(state.settings, record);
    state.windowTokens = windowTokensIn(record) ?? state.windowTokens;
    observeTurn(state.turn, record);
    this.subagents.observe(record, state.inherited);
    const userIsAgent = meta.client === 'subagent' && !state.inherited;
    const isKnown = this.log.add(record, { place, cwd: meta.cwd, userIsAgent });
    if (!isKnown) notePassedOver(reading.problems, UNKNOWN_TYPE, place.source);
    this.usage.observe(record, place, { eventCount: countEvents(reading), inherited: state.inherited });
  }
}

async function readDiscarded({ path, lines }: LogFile, threadPlan: ThreadPlan): Promise<SessionEvent[]> {
  const { meta } = threadPlan.own;
  const reading = startReading(threadPlan);
  const log = new EventLog(reading, startEventState(), new TextCleaner());
  for await (const [record, line] of readRecords(FORMAT, { meta: { ...meta, path } })) {
    if (line > lines)
      log.add(record, { place: { address: '', source: { path, line } }, cwd: meta.cwd, userIsAgent: false });
  }
  return reading.events;
}

/** A fork that copies its parent marks no boundary. Ids begin with their time, so its own turns sort after its id. */
function startsOwnTurn(record: RolloutRecord, threadId: string): boolean {
  const { name, body } = eventOf(record);
  const turnId = asString(body.turn_id) ?? '';
  return name === 'task_started' && /^[\da-f]{8}-/.test(turnId) && turnId >= threadId;
}
