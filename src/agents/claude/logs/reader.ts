// Turns a log's records into the core's events, and can go on when the file has grown.
import { fileLetter } from '../../../core/history/address';
import { TextCleaner } from '../../../core/history/clean-text';
import type { Place } from '../../../core/history/events';
import type { SessionMeta, ThreadSettings } from '../../../core/history/model';
import { asRecord, asString } from '../../../support/json';
import { KnownSecrets } from '../../../support/known-secrets';
import {
  countEvents,
  cutEvents,
  noteUndone,
  requireOpenCall,
  type Reading,
  type ThreadPlan,
} from '../../shared/history/reading';
import { readRecords } from '../../shared/history/records';
import { isPackText } from '../../shared/tags';
import { attachedFile } from '../tools/file-text';
import { readAlteration } from '../tools/results';
import { startToolState, ToolEvents, type ToolState } from '../tools/tool-events';
import { Conversation, startTurnState, type TurnState } from './conversation';
import { readMessage, readBesideResult, readInMidTurn, type Message } from './messages';
import {
  blocksOf,
  FORMAT,
  isCompaction,
  isInTree,
  messageOf,
  modelOf,
  requestedModelOf,
  textsOf,
  usageOf,
  type Fields,
  type LogRecord,
} from './records';
import { noRewinds, notePrompt, noteRecord, rewoundTo, type Rewinds } from './rewinds';
import { isAtWorkAfter, isTurnSummary } from './turns';
import { readWindow } from './window';
import { followQueue } from './queue';

interface ReaderState {
  settings: ThreadSettings;
  turn: TurnState;
  tools: ToolState;
  rewinds: Rewinds;
  queue: string[];
  /** Every block of a reply repeats its usage. This tells the latest reply from the next. */
  countedReply?: string;
  requestedModel?: string;
  /** A restored pack is in the context. */
  holdsPack?: boolean;
}

export async function plan(meta: SessionMeta): Promise<ThreadPlan> {
  return { earlier: [], own: { meta }, filesBefore: await countEarlierFiles(meta), notices: [] };
}

/** A replacement thread's letters go on from those of the chain before it. Its handoff is its first message. */
async function countEarlierFiles(meta: SessionMeta): Promise<number> {
  for await (const [record] of readRecords(FORMAT, { meta })) {
    const message = readMessage(record);
    if (message?.kind === 'handoff') return message.origin.earlierFiles;
    if (record.type === 'assistant' || message?.kind === 'request') break;
  }
  return 0;
}

export async function readOn(reading: Reading, signal?: AbortSignal): Promise<void> {
  const { own, filesBefore } = reading.plan;
  const { path, threadId, client } = own.meta;
  const file = reading.files[0] ?? { letter: fileLetter(filesBefore), path, threadId, lines: 0 };
  reading.files = [file];
  const cleaner = new TextCleaner(new KnownSecrets(reading.secrets));
  const reader = new RecordReader(reading, cleaner);
  for await (const [record, line] of readRecords(FORMAT, own, reading.problems, reading.cursor)) {
    signal?.throwIfAborted();
    file.lines = line;
    // Older versions wrote a subagent's records among its parent's.
    if (record.isSidechain === true && client !== 'subagent') continue;
    const place = { address: `${file.letter}${line}`, source: { path, line }, time: asString(record.timestamp) };
    if (isInTree(record)) reader.add(record, place);
    else reader.addBookkeeping(record, place);
  }
  reading.secrets = cleaner.secrets.fingerprints;
  reading.secretsMasked += cleaner.secretsMasked;
}

export async function describe(reading: Reading) {
  const { settings, turn, tools, requestedModel } = stateOf(reading);
  const windowTokens = (await readWindow(reading.plan.own.meta.threadId, requestedModel))?.tokens;
  const subagents = [...tools.subagents.values()];
  const runningSubagents = subagents.filter(({ isRunning }) => isRunning).length;
  return { settings, windowTokens, turnInFlight: turn.isAtWork, runningSubagents, subagents };
}

function stateOf(reading: Reading): ReaderState {
  const { cwd, provider } = reading.plan.own.meta;
  return ((reading as Reading<ReaderState>).own ??= {
    settings: { cwd, provider },
    turn: startTurnState(),
    tools: startToolState(),
    rewinds: noRewinds(),
    queue: [],
  });
}

class RecordReader {
  private readonly state: ReaderState;
  private readonly conversation: Conversation;
  private readonly tools: ToolEvents;

  constructor(
    private readonly reading: Reading,
    private readonly cleaner: TextCleaner,
  ) {
    const { meta } = reading.plan.own;
    this.state = stateOf(reading);
    this.conversation = new Conversation(reading.events, this.state.turn, cleaner, meta.client === 'subagent');
    this.tools = new ToolEvents(this.state.tools, cleaner, meta.cwd);
  }

  add(record: LogRecord, place: Place): void {
    const { state, conversation } = this;
    const message = readMessage(record);
    const isResult = record.type === 'user' && !message;
    if (!isResult) this.followRewind(record, place);
    if (message) {
      if (record.type === 'user') conversation.endTurnBefore(message, place);
      if (record.type === 'user' && message.kind === 'request') notePrompt(state.rewinds, countEvents(this.reading));
      this.addMessage(message, place);
    } else if (isResult) this.addResults(record, place);
    else if (record.type === 'assistant') this.addReply(record, place);
    else if (isCompaction(record)) this.addCompaction(place);
    else if (isTurnSummary(record)) conversation.completeTurn(place);
    else this.addAttachment(asRecord(record.attachment), place);
    noteRecord(state.rewinds, record, isResult || record.type === 'assistant');
    state.turn.isAtWork = isAtWorkAfter(record) ?? state.turn.isAtWork;
  }

  addBookkeeping(record: LogRecord, place: Place): void {
    // The queue is saved with the rest of the state, and a secret in it is counted where the message is.
    const clean = (text: string) => new TextCleaner(this.cleaner.secrets).message(text);
    const text = followQueue(this.state.queue, record, clean);
    if (text !== undefined) this.addMessage(readInMidTurn(text), place);
  }

  private addMessage(message: Message, place: Place): void {
    if (message.kind === 'notification') this.reading.events.push(...this.tools.notification(message.text, place));
    else this.conversation.addMessage(message, place);
  }

  private addCompaction(place: Place): void {
    this.reading.events.push({ ...place, kind: 'compaction', text: '' });
    this.state.holdsPack = undefined;
  }

  /** The record of a hook that replaced a call's output follows that output's own. */
  private addAttachment(attachment: Fields, place: Place): void {
    const { events } = this.reading;
    events.push(...attachedFile(attachment, place, this.cleaner, this.state.settings.cwd));
    const alteration = readAlteration(attachment);
    if (!alteration || this.tools.alter(alteration) || alteration.input) return;
    requireOpenCall(this.reading, alteration.callId);
    const output = events.findLast((event) => event.kind === 'output' && event.callId === alteration.callId);
    if (output?.kind === 'output') output.results = output.results.map((result) => ({ ...result, altered: 'output' }));
  }

  private followRewind(record: LogRecord, place: Place): void {
    const position = rewoundTo(this.state.rewinds, record);
    if (position === undefined || position >= countEvents(this.reading)) return;
    const discarded = cutEvents(this.reading, position);
    noteUndone(this.reading, discarded, place, this.state.settings.cwd);
    this.tools.forget(discarded);
    Object.assign(this.state.turn, startTurnState());
  }

  private addReply(record: LogRecord, place: Place): void {
    const model = modelOf(record);
    if (!model) {
      this.conversation.addNotice(record, place);
      return;
    }
    this.state.settings = { ...this.state.settings, model, effort: asString(record.effort) };
    this.state.requestedModel = requestedModelOf(record);
    for (const block of blocksOf(messageOf(record).content)) {
      if (block.type !== 'tool_use') this.conversation.addBlock(block, record, place);
      else this.conversation.addWork(this.tools.call(block, record, place));
    }
    this.countUsage(record, place);
  }

  private addResults(record: LogRecord, place: Place): void {
    for (const block of blocksOf(messageOf(record).content).filter(({ type }) => type === 'tool_result')) {
      if (textsOf(blocksOf(block.content)).some(isPackText)) this.state.holdsPack = true;
      for (const event of this.tools.result(block, record, place)) {
        if (event.kind === 'output') requireOpenCall(this.reading, event.callId);
        this.reading.events.push(event);
      }
    }
    this.addMessage(readBesideResult(record), place);
  }

  /** The last block of a reply has the whole of its output. */
  private countUsage(record: LogRecord, { address, time }: Place): void {
    const tokens = usageOf(record);
    if (!tokens) return;
    const reply = `${String(messageOf(record).id)} ${tokens.inputTokens}`;
    // A reply's last block can be written after the result of its first.
    const { holdsPack } = (reply === this.state.countedReply && this.reading.usage.pop()) || this.state;
    this.state.countedReply = reply;
    const position = { address, time, eventCount: countEvents(this.reading), ...(holdsPack && { holdsPack }) };
    this.reading.usage.push({ ...position, ...tokens, reasoningTokens: 0, inherited: record.forkedFrom !== undefined });
  }
}
