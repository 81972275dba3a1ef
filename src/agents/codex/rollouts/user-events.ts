import type { TextCleaner } from '../../../core/history/clean-text';
import type { Place, SessionEvent, UserEvent } from '../../../core/history/events';
import { joinParts, type MessagePart, answerParts } from '../../../core/history/user-text';
import { sha256 } from '../../../support/hash';
import { asArray, asRecord, asString, asStrings, parseJson } from '../../../support/json';
import { isDistinctive, SECRET_MASK } from '../../../support/secrets';
import { openEnvelope } from './envelopes';
import type { Payload } from './records';

const FORM_TOOL = 'request_user_input';
const NO_OPTION = 'None of the above';
const PLAN_TAGS = ['<proposed_plan>', '</proposed_plan>'] as const;
const BARE_APPROVAL = /^implement (?:the|that|this|your) (?:proposed )?plan\b/i;
/** Where the editor's context starts in a message of the first pack format, which kept it after the request. */
const OLD_EDITOR_CONTEXT = /^# (?:Context from my IDE setup|Files mentioned by the user):/m;

interface Question {
  id: string;
  text: string;
  isSecret: boolean;
}

export interface UserState {
  openForms: Map<string, Question[]>;
  /** The plan in the agent's latest reply. */
  proposedPlan?: string;
  goalHash?: string;
  /** What started the turn, as its client says, until the turn's first message has come. */
  trigger?: string;
}

export function startUserState(): UserState {
  return { openForms: new Map() };
}

/** Turns each way in which the user speaks into an event: a message, a goal, a form's answers, a plan's approval. */
export class UserEvents {
  constructor(
    private readonly state: UserState,
    private readonly cleaner: TextCleaner,
  ) {}

  message(text: string, place: Place, usualWay?: UserEvent['via']): UserEvent {
    const { parts, via = usualWay } = openEnvelope(text);
    const plan = via !== 'plan' && BARE_APPROVAL.test(parts[0]?.text ?? '') ? this.state.proposedPlan : undefined;
    return plan ? this.event([...parts, { text: plan, from: 'plan' }], place, 'plan') : this.event(parts, place, via);
  }

  noteTurn(started: Payload): void {
    this.state.trigger = asString(asRecord(started.turn_attribution).turn_trigger ?? started.turn_trigger);
  }

  /** Whether Codex sent the message that has just come. The turn's record decides, and the message's own form after that. */
  isAutomatic(looksAutomatic: boolean, isInMidTurn: boolean): boolean {
    const trigger = isInMidTurn ? '' : (this.state.trigger ?? '');
    this.state.trigger = undefined;
    return trigger.startsWith('automation') || (looksAutomatic && !trigger.startsWith('composer'));
  }

  noteReply(text: string): void {
    const [start, end] = [text.indexOf(PLAN_TAGS[0]), text.lastIndexOf(PLAN_TAGS[1])];
    this.state.proposedPlan = start >= 0 && end > start ? text.slice(start + PLAN_TAGS[0].length, end) : undefined;
  }

  /** Codex records the goal again whenever its status or its cost changes. */
  goal(body: Payload, place: Place, isAgents: boolean): SessionEvent | undefined {
    const { objective, status = 'cleared' } = asRecord(body.goal);
    const before = this.state.goalHash;
    const stands = typeof objective === 'string' && status !== 'complete' && status !== 'cleared';
    this.state.goalHash = stands ? sha256(objective) : undefined;
    if (this.state.goalHash === before) return undefined;
    if (stands) return this.event([{ text: objective, ...(isAgents && { from: 'agent' }) }], place, 'goal');
    return {
      ...place,
      kind: 'goalEnd',
      text: status === 'complete' ? 'The goal was marked complete.' : 'The goal was cleared.',
    };
  }

  isForm(item: Payload): boolean {
    return item.name === FORM_TOOL || this.state.openForms.has(asString(item.call_id) ?? '');
  }

  /** A form is a conversation that travels as a call: the agent's questions, and then the user's answers. */
  form(item: Payload, place: Place): SessionEvent | undefined {
    const callId = asString(item.call_id) ?? '';
    const questions = this.state.openForms.get(callId);
    if (!questions) return this.ask(callId, asRecord(parseJson(asString(item.arguments) ?? '')), place);
    this.state.openForms.delete(callId);
    const answers = asRecord(asRecord(parseJson(asString(item.output) ?? '')).answers);
    const parts = questions.flatMap(({ id, text, isSecret }) => {
      const given = asStrings(asRecord(answers[id]).answers).map((answer) => answer.replace(/^user_note: /, ''));
      const answer = given.filter((line) => line !== NO_OPTION || given.length === 1).join('\n');
      if (isSecret && isDistinctive(answer)) this.cleaner.secrets.learn(answer);
      return answer ? answerParts(text, isSecret ? SECRET_MASK : answer) : [];
    });
    return parts.length > 0 ? this.event(parts, place, 'answer') : undefined;
  }

  private ask(callId: string, input: Payload, place: Place): SessionEvent {
    const asked = asArray(input.questions).map(asRecord);
    const clean = (text: unknown) => this.cleaner.message(asString(text) ?? '');
    const questions = asked.map(({ id, question, isSecret }) => {
      return { id: asString(id) ?? '', text: clean(question), isSecret: isSecret === true };
    });
    this.state.openForms.set(callId, questions);
    const lines = asked.flatMap(({ options }, index) => [
      questions[index]?.text,
      ...asArray(options)
        .map(asRecord)
        .map(({ label, description }) => `- ${clean(label)}: ${clean(description)}`),
    ]);
    return { ...place, kind: 'assistant', final: false, text: lines.join('\n') };
  }

  private event(parts: MessagePart[], place: Place, via: UserEvent['via']): UserEvent {
    const cleaned = parts.map((part) => ({ ...part, text: this.cleaner.message(part.text) }));
    return { ...place, kind: 'user', ...joinParts(cleaned), ...(via && { via }) };
  }
}

/** The agent can set a goal too, and its words must not pass for the user's. */
export function setsGoal(event: SessionEvent | undefined): boolean {
  return (
    event?.kind === 'call' && event.actions.some((action) => action.type === 'tool' && action.name.endsWith('_goal'))
  );
}

export function upgradeMessage(text: string): Pick<UserEvent, 'quoted'> {
  const end = OLD_EDITOR_CONTEXT.exec(text)?.index ?? text.length;
  const { quoted = [] } = joinParts([{ text: text.slice(0, end) }]);
  if (end < text.length) quoted.push({ span: [end, text.length], from: 'editor' });
  return quoted.length > 0 ? { quoted } : {};
}
