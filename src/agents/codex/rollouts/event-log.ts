import { asArray, asNumber, asRecord, asString } from '../../../support/json';
import type { TextCleaner } from '../../../core/history/clean-text';
import type { NoteEvent, Place, SessionEvent, TurnEndEvent } from '../../../core/history/events';
import { imageUrls, partTexts, readTypedText, readUserRoleMessage, type UserRoleMessage } from './messages';
import { eventOf, type Payload, type RolloutRecord } from './records';
import { readAgentMessage, readNotification, type Report } from './reports';
import { setsGoal, UserEvents, startUserState, type UserState } from './user-events';
import { ToolEvents, startToolState, type ToolState } from '../tools/tool-events';
import {
  countEvents,
  cutEvents,
  EVENTS_KEPT_OPEN,
  noteUndone,
  requireOpenCall,
  type Reading,
} from '../../shared/history/reading';

const SILENT_ITEMS = /^(?:additional_tools|compaction\w*|context_compaction|configuration_update|ghost_snapshot)$/;
const SUMMARY_PREAMBLE = /^Another language model started to solve[^\n]*\n/;

type Request = Exclude<UserRoleMessage, { kind: 'injected' }>;

export interface RecordContext {
  place: Place;
  cwd: string | undefined;
  /** In a subagent's own turns, the user's role is played by its parent. */
  userIsAgent: boolean;
}

export interface EventState {
  tools: ToolState;
  user: UserState;
  /** The position at which each user turn starts, for a rollback. */
  turnStarts: number[];
  /** The position at which the turn that Codex is running starts. */
  turnStartedAt: number;
  hasWorkedInTurn: boolean;
  /** Typed input is recorded twice, in either order. This holds the forms that still wait for the other. */
  unpaired: ('item' | 'event')[];
}

export function startEventState(): EventState {
  return {
    tools: startToolState(),
    user: startUserState(),
    turnStarts: [],
    turnStartedAt: Infinity,
    hasWorkedInTurn: false,
    unpaired: [],
  };
}

/** Builds a thread's list of events from its records. */
export class EventLog {
  private readonly events: SessionEvent[];
  private readonly tools: ToolEvents;
  private readonly user: UserEvents;

  constructor(
    private readonly reading: Reading,
    private readonly state: EventState,
    private readonly cleaner: TextCleaner,
  ) {
    this.events = reading.events;
    this.tools = new ToolEvents(state.tools, cleaner);
    this.user = new UserEvents(state.user, cleaner);
  }

  private get length(): number {
    return countEvents(this.reading);
  }

  /** Returns false for an item of a kind that is not known. */
  add(record: RolloutRecord, context: RecordContext): boolean {
    if (record.type === 'response_item') return this.addItem(record.payload, context);
    if (record.type === 'compacted') this.addCompaction(record.payload, context);
    const { name, body } = eventOf(record);
    if (name === 'user_message' || name === 'UserMessage') {
      this.addUserRole(readTypedText(partTexts(body.message ?? body.content).join('\n')), undefined, context);
    } else if (name === 'task_complete' || name === 'turn_aborted') this.endTurn(name, body, context.place);
    else if (name === 'task_started' && !context.userIsAgent) this.startTurn(body, context.place);
    else if (name === 'thread_rolled_back') this.rollBack(asNumber(body.num_turns) ?? 0, context);
    else if (name === 'thread_goal_updated' || name === 'thread_goal_cleared')
      this.push(this.user.goal(body, context.place, context.userIsAgent || setsGoal(this.events.at(-1))));
    else this.tools.observe(name, body);
    return true;
  }

  private addItem(item: Payload, context: RecordContext): boolean {
    const { place } = context;
    const type = asString(item.type) ?? '';
    if (type === 'message') this.addMessage(item, context);
    else if (type === 'reasoning') this.addNote('reasoning', partTexts(item.summary).join('\n'), place);
    else if (type === 'agent_message') this.addReport(readAgentMessage(item), place);
    else if (this.user.isForm(item)) this.push(this.user.form(item, place));
    // Codex repeats the goal to the model as an output that answers no call.
    else if (item.name === 'goal_objective') return true;
    else if (type.endsWith('_call')) this.push(this.tools.call(item, place, context.cwd));
    else if (type.endsWith('_output')) this.addOutput(item, place);
    else return SILENT_ITEMS.test(type);
    return true;
  }

  private addOutput(item: Payload, place: Place): void {
    const output = this.tools.output(item, place);
    if (output) requireOpenCall(this.reading, output.callId);
    this.push(output);
  }

  private addMessage(item: Payload, context: RecordContext): void {
    if (item.role === 'user') this.addUserRole(readUserRoleMessage(item), item, context);
    if (item.role !== 'assistant') return;
    const text = this.cleaner.message(partTexts(item.content).join('\n')).trim();
    this.user.noteReply(text);
    if (text) this.push({ ...context.place, kind: 'assistant', text, final: item.phase !== 'commentary' });
  }

  private addUserRole(message: UserRoleMessage, item: Payload | undefined, context: RecordContext): void {
    const { place } = context;
    const form = item ? 'item' : 'event';
    if (message.kind === 'injected') return;
    if (message.kind === 'skill') this.addNote('skill', message.text, place);
    else if (message.kind === 'subagent') this.addReport(readNotification(message.text), place);
    else if (message.kind === 'shell') this.push(this.tools.output({ output: message.text }, place));
    else {
      if (this.state.unpaired[0] && this.state.unpaired[0] !== form) this.state.unpaired.shift();
      else this.addRequest(message, form, context);
      const [request, count] = [this.events.at(-1), imageUrls(item?.content).length];
      if (request?.kind === 'user' && count > 0) request.images = { count, source: place.source };
    }
  }

  private addRequest(message: Request, form: 'item' | 'event', { place, userIsAgent }: RecordContext): void {
    this.state.turnStarts.push(this.length);
    if (message.kind === 'handoff') {
      this.events.push({ ...place, kind: 'handoff', text: this.clean(message.text), ...message.origin });
      return;
    }
    this.state.unpaired.push(form);
    if (userIsAgent || message.kind === 'prompt')
      this.events.push({ ...place, kind: userIsAgent ? 'subagent' : 'prompt', text: this.clean(message.text) });
    else if (this.user.isAutomatic(message.kind === 'automatic', this.state.hasWorkedInTurn))
      this.addNote('automatic', message.text, place);
    else this.events.push(this.user.message(message.text, place, this.state.hasWorkedInTurn ? 'steer' : undefined));
  }

  private addReport({ text, ...sender }: Report, place: Place): void {
    const cleaned = this.clean(text);
    if (cleaned) this.events.push({ ...place, kind: 'subagent', text: cleaned, ...sender });
  }

  private addCompaction({ message, replacement_history: kept }: Payload, { place, userIsAgent }: RecordContext): void {
    const summary = asString(message) ?? '';
    // A file can start with a compaction. Its record is then all that is left of the requests before it.
    for (const item of this.state.turnStarts.length === 0 && !userIsAgent ? asArray(kept).map(asRecord) : []) {
      const request = item.role === 'user' ? readUserRoleMessage(item) : undefined;
      if (request?.kind !== 'user' || request.text === summary) continue;
      this.state.turnStarts.push(this.length);
      this.events.push(this.user.message(request.text, place, 'compaction'));
    }
    const text = this.clean(summary.replace(SUMMARY_PREAMBLE, ''));
    // A local summary is first recorded as if the assistant had said it.
    const previous = this.events.at(-1);
    if (previous?.kind === 'assistant' && previous.text === text) this.events.pop();
    this.events.push({ ...place, kind: 'compaction', text });
  }

  /** A Codex that is killed records no end of its turn, so the next request would seem to steer the same one. */
  private startTurn(body: Payload, place: Place): void {
    this.user.noteTurn(body);
    const last = this.events.at(-1);
    const isAtWork = last?.kind === 'assistant' ? !last.final : last?.kind !== 'turnEnd';
    if (this.state.turnStartedAt < this.length && isAtWork)
      this.push({ ...place, kind: 'turnEnd', outcome: 'interrupted', text: '' });
    this.state.turnStartedAt = this.length;
    this.state.hasWorkedInTurn = false;
  }

  private endTurn(name: string, body: Payload, place: Place): void {
    this.state.turnStartedAt = Infinity;
    this.state.hasWorkedInTurn = false;
    const error = this.cleaner.message(asString(asRecord(body.error).message) ?? '');
    const outcome: TurnEndEvent['outcome'] =
      name === 'turn_aborted' ? 'interrupted' : body.error ? 'failed' : 'completed';
    this.push({ ...place, kind: 'turnEnd', outcome, text: error });
    // The trivial turn that follows a handoff is no part of the work.
    const start = this.state.turnStarts.at(-1) ?? 0;
    if (start < 1 || this.length - start >= EVENTS_KEPT_OPEN) return;
    const [before, first, ...rest] = this.events.slice(start - this.reading.putAway - 1);
    const isGreeting = before?.kind === 'handoff' && first?.kind === 'prompt';
    if (isGreeting && !rest.some(({ kind }) => kind === 'call')) cutEvents(this.reading, start);
  }

  private rollBack(turns: number, context: RecordContext): void {
    const [firstUndone] = turns >= 1 ? this.state.turnStarts.splice(-turns) : [];
    if (firstUndone !== undefined)
      noteUndone(this.reading, cutEvents(this.reading, firstUndone), context.place, context.cwd);
    this.state.unpaired = [];
  }

  private addNote(kind: NoteEvent['kind'], raw: string, place: Place): void {
    const text = this.clean(raw);
    if (text) this.events.push({ ...place, kind, text });
  }

  private clean(raw: string): string {
    return this.cleaner.message(raw).trim();
  }

  private push(event: SessionEvent | undefined): void {
    if (!event) return;
    this.events.push(event);
    this.state.hasWorkedInTurn ||=
      this.state.turnStartedAt !== Infinity && (event.kind === 'call' || event.kind === 'assistant');
    this.state.unpaired = [];
  }
}
