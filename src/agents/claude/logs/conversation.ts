// The events for what is said, and for where turns end.
import type { TextCleaner } from '../../../core/history/clean-text';
import type { NoteEvent, Place, SessionEvent, TurnEndEvent, Action } from '../../../core/history/events';
import { joinParts, withQuotation } from '../../../core/history/user-text';
import { asString } from '../../../support/json';
import type { Message } from './messages';
import { blocksOf, messageOf, textsOf, type Fields, type LogRecord } from './records';
import { mayBeAnswer, startsTurn } from './turns';
import { readCommand } from '../../../core/shell/commands';

export interface TurnState {
  /** A turn has begun, and no event has ended it. */
  isOpen: boolean;
  isAtWork: boolean;
  /** The latest message was a slash command, so what that stands for may follow. */
  awaitsExpansion: boolean;
  /** What the user last ran with `!`. */
  shellCommand?: string;
}

export function startTurnState(): TurnState {
  return { isOpen: false, isAtWork: false, awaitsExpansion: false };
}

export class Conversation {
  constructor(
    private readonly events: SessionEvent[],
    private readonly turn: TurnState,
    private readonly cleaner: TextCleaner,
    /** In a subagent's log, the user's role is played by its parent. */
    private readonly userIsAgent: boolean,
  ) {}

  /** A turn that left no sign of its end was over when the next one began. */
  endTurnBefore(message: Message, place: Place): void {
    const last = this.events.at(-1);
    // Messages that were queued arrive together, and start one turn.
    if (!startsTurn(message) || last?.kind === 'user' || last?.kind === 'handoff') return;
    this.endTurn(last?.kind === 'assistant' && last.final ? 'completed' : 'interrupted', place);
  }

  endTurn(outcome: TurnEndEvent['outcome'], place: Place, text = ''): void {
    if (this.turn.isOpen) this.events.push({ ...place, kind: 'turnEnd', outcome, text });
    this.turn.isOpen = false;
  }

  /** The agent stopped by itself, which it may do after a call and with no closing words. */
  completeTurn(place: Place): void {
    const last = this.events.findLast(({ kind }) => kind !== 'reasoning');
    if (this.turn.isOpen && last?.kind === 'output')
      this.events.push({ ...place, kind: 'assistant', final: true, text: '' });
    this.endTurn('completed', place);
  }

  addMessage(message: Message, place: Place): void {
    const { events, turn } = this;
    turn.isOpen ||= startsTurn(message);
    switch (message.kind) {
      case 'request':
        this.addRequest(message, place);
        break;
      case 'handoff':
        events.push({ ...place, kind: 'handoff', text: this.clean(message.text), ...message.origin });
        break;
      case 'peer':
        events.push({ ...place, kind: 'subagent', text: this.clean(message.text) });
        break;
      case 'prompt':
      case 'automatic':
      case 'skill':
        this.addNote(message.kind, message.text, place);
        break;
      case 'summary':
        this.addSummary(message.text);
        break;
      case 'expansion':
        this.addExpansion(message.text);
        break;
      case 'shell':
        turn.shellCommand = this.clean(message.text);
        break;
      case 'shell output':
        this.addShellOutput(message.text, place);
        break;
      case 'interruption':
        this.endTurn('interrupted', place);
        break;
      case 'stopped':
        this.endTurn('failed', place, this.clean(message.text));
        break;
      default:
    }
  }

  addBlock({ type, text, thinking }: Fields, reply: LogRecord, place: Place): void {
    if (type === 'thinking') this.addNote('reasoning', asString(thinking) ?? '', place);
    const said = type === 'text' ? this.clean(asString(text) ?? '') : '';
    if (said) this.addWork({ ...place, kind: 'assistant', text: said, final: mayBeAnswer(reply) });
    if (said && messageOf(reply).stop_reason === 'end_turn') this.endTurn('completed', place);
  }

  /** Text that more work follows in the same turn was no answer. */
  addWork(event: SessionEvent | undefined): void {
    const last = this.events.findLast(({ kind }) => kind !== 'reasoning');
    if (last?.kind === 'assistant' && this.turn.isOpen) last.final = false;
    Object.assign(this.turn, { isOpen: true, awaitsExpansion: false });
    if (event) this.events.push(event);
  }

  /** Claude Code reports a failed request as if the model had said it. */
  addNotice(reply: LogRecord, place: Place): void {
    const text = this.clean(textsOf(blocksOf(messageOf(reply).content)).join('\n'));
    if (reply.isApiErrorMessage === true) this.endTurn('failed', place, text);
  }

  private addRequest({ parts, via, images }: Extract<Message, { kind: 'request' }>, place: Place): void {
    const spoken = joinParts(parts.map((part) => ({ ...part, text: this.cleaner.message(part.text) })));
    if (this.userIsAgent) {
      this.events.push({ ...place, kind: 'subagent', text: spoken.text });
      return;
    }
    const last = this.events.at(-1);
    // Some versions give a message both in the queue's records and in one of its own.
    if (via === 'steer' && last?.kind === 'user' && last.via === via && last.text === spoken.text) this.events.pop();
    const attached = images.length > 0 && { images: { count: images.length, source: place.source } };
    this.events.push({ ...place, kind: 'user', ...spoken, ...(via && { via }), ...attached });
    this.turn.awaitsExpansion = spoken.text.startsWith('/');
  }

  /** The user typed the command's name, and not the text that it stands for. */
  private addExpansion(text: string): void {
    const request = this.events.at(-1);
    if (this.turn.awaitsExpansion && request?.kind === 'user')
      Object.assign(request, withQuotation(request, { text: this.clean(text), from: 'command' }));
  }

  /** The summary is a record of its own, a few after the compaction's. */
  private addSummary(text: string): void {
    const compaction = this.events.findLast(({ kind }) => kind === 'compaction');
    if (compaction?.text === '') compaction.text = this.clean(text);
  }

  /** It is a step like the agent's own, since the user may commit or change the branch with it. No status is shown. */
  private addShellOutput(printed: string, place: Place): void {
    const { shellCommand: command = '' } = this.turn;
    const [callId, text] = [place.address, this.cleaner.output(printed, command).trim()];
    const actions: Action[] = [{ type: 'command', command, parts: readCommand(command) }];
    this.events.push(
      { ...place, kind: 'call', callId, tool: 'shell', text: `The user ran: ${command}`, actions },
      { ...place, kind: 'output', callId, text, results: [{ status: 'unknown', span: [0, text.length] }] },
    );
  }

  private addNote(kind: NoteEvent['kind'], raw: string, place: Place): void {
    const text = this.clean(raw);
    if (text) this.events.push({ ...place, kind, text });
  }

  private clean(raw: string): string {
    return this.cleaner.message(raw).trim();
  }
}
