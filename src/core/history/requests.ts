import { anyOf, anyWords, wordList } from '../../support/word-lists';
import type { Address, SessionEvent, UserEvent } from './events';
import { ruleSentences, sentences } from './rules';
import { typedText } from './user-text';

/** Words that add nothing to a message. "Yes" and "go ahead" are not among them, since they give consent. */
const FILLER = wordList('ok, okay, please, pls, thanks, and, now, then, just');
const CARRY_ON = ['', ...wordList('continue, proceed, resume, next'), 'keep going', 'go on', 'carry on'];
const LEAD_IN = String.raw`^(?:${anyOf('(?:one |a )?(?:quick |side )?question, btw, by the way, also, and, but, so, wait, hey, ok, okay')}\W+)*`;
const ASKING = anyOf('what, which, why, how, where, when, who, whose');
/** It asks to be told something. "Can you add a test?" and "Why not cache it?" ask for work. */
const QUESTION = new RegExp(
  LEAD_IN +
    anyOf(
      String.raw`(?!(?:how|what) about|what if|why (?:not|don)|is it possible)(?:${ASKING}|is|are|was|were|does|did|do (?:you|we|I)|has|have (?:you|we))\b.*\?$`,
      String.raw`(?:(?:can|could) you |please )?(?:tell me|remind me|explain)\b`,
    ),
  'i',
);
const ONLY_LEAD_IN = new RegExp(`${LEAD_IN}$`, 'i');
/** A question with none of these is in another language, whose wording is not understood. */
const ENGLISH = anyWords('you, we, the, it, this, that, not, about, can, could, should, please, what, why, how, too');
/** The agent says that it will find out, which is no answer yet. */
const PROMISE = /^[^.!?]*\b(?:I['’]ll|I will|let me|(?:checking|looking|tracing|inspecting))\b/i;

const LONGEST_CHOICE = 80;

export interface Request {
  address: Address;
  event: UserEvent;
  /** Its position among the events. */
  position: number;
  /** The whole message, with what it quotes. */
  text: string;
  /** The user's own words. */
  typed: string;
  /** It says no more than "continue". */
  isBare: boolean;
  /** `in progress` is a turn that has not ended, which may also be one that was killed. */
  status: 'answered' | 'interrupted' | 'in progress';
  /** A question in mid-turn that was answered there, so that the work goes on with the request before it. */
  isAside?: boolean;
  /** A question in mid-turn to which the agent replied. Whether it also asks for work is left to the reader. */
  isRepliedTo?: boolean;
  /** Its turn ran to its end with no answer in the log, so it may not have been cut off. */
  lacksAnswer?: boolean;
  rules: string[];
}

/** The user's messages in order, each with how its turn ended. */
export function deriveRequests(events: SessionEvent[]): Request[] {
  const requests: Request[] = [];
  let open: Request[] = [];
  let cutOff: Request[] = [];
  let hasAnswer = false;
  const close = (status: Request['status']) => {
    for (const request of open) request.status = request.isAside ? 'answered' : status;
    if (open.length > 0) cutOff = status === 'interrupted' ? open : [];
    open = [];
    hasAnswer = false;
  };
  for (const [position, event] of events.entries()) {
    if (event.kind === 'user') {
      // Old logs do not mark the end of a turn. Without an answer before it, this message steers the same turn.
      if (hasAnswer) close('answered');
      if (joinRepeat(open.at(-1), event)) continue;
      const typed = typedText(event);
      const request: Request = {
        address: event.address,
        event,
        position,
        text: event.text,
        typed,
        isBare: !event.images && !event.quoted && CARRY_ON.includes(gistOf(typed)),
        status: 'in progress',
        rules: ruleSentences(typed),
      };
      requests.push(request);
      // "Continue" takes up the turn that was cut off, whose requests then end as this one does.
      if (request.isBare && open.length === 0) open = [...cutOff];
      open.push(request);
    } else if (event.kind === 'assistant') {
      hasAnswer = event.final;
      if (!event.final && !PROMISE.test(event.text))
        for (const request of open) {
          request.isAside ??= asksInPassing(request);
          request.isRepliedTo ??= !request.isAside && isUnreadQuestion(request);
        }
    } else if (event.kind === 'call') hasAnswer = false;
    else if (event.kind === 'automatic' && hasAnswer) close('answered');
    else if (event.kind === 'turnEnd') {
      for (const request of open) request.lacksAnswer = event.outcome === 'completed' && !hasAnswer;
      close(event.outcome === 'completed' && hasAnswer ? 'answered' : 'interrupted');
    } else if (event.kind === 'handoff') close(hasAnswer ? 'answered' : 'interrupted');
    else if (event.kind === 'prompt') open = cutOff;
  }
  close(hasAnswer ? 'answered' : 'in progress');
  return requests;
}

/** The request that the work has reached. */
export function latestRequest(requests: Request[]): Request | undefined {
  return (
    requests.findLast((request) => !request.isAside && !request.isRepliedTo && !isChoice(request)) ?? requests.at(-1)
  );
}

/** A form's answers that mean nothing without their questions, such as "Yes". They are no request of their own. */
export function isChoice({ event: { via, quoted, images }, typed, rules }: Request): boolean {
  const hasQuestions = via === 'answer' && quoted?.every(({ from }) => from === 'agent') === true;
  return hasQuestions && !images && rules.length === 0 && typed.split('\n\n').every(isShortAnswer);
}

export function isShortAnswer(answer: string): boolean {
  return answer.trim().length <= LONGEST_CHOICE;
}

function isUnreadQuestion({ event, typed }: Request): boolean {
  return event.via === 'steer' && !ENGLISH.test(typed) && sentences(typed).every((part) => /[?？؟]$/.test(part));
}

function asksInPassing({ event, typed }: Request): boolean {
  const said = event.via === 'steer' ? sentences(typed).filter((sentence) => !ONLY_LEAD_IN.test(sentence)) : [];
  return said.length > 0 && said.every((sentence) => QUESTION.test(sentence));
}

/** A goal is also sent as a message, and a user who sees no effect sends a message again. Each is one request. */
function joinRepeat(previous: Request | undefined, event: UserEvent): boolean {
  if (!previous || previous.isAside || event.images) return false;
  const mayRepeat = event.via === 'goal' || event.via === 'steer' || previous.event.via === 'goal';
  const gist = (text: string) => gistOf(text.replace(/^\/goal /, ''));
  if (!mayRepeat || gist(previous.text) !== gist(event.text) || previous.typed === '') return false;
  if (event.via === 'goal') previous.event = { ...previous.event, via: 'goal' };
  return true;
}

/** A message without its case, closing punctuation and filler, so that "Okay, commit." is a repeat of "commit". */
export function gistOf(text: string): string {
  const words = text.toLowerCase().split(/[.,!]*(?:\s+|$)/);
  return words.filter((word) => word && !FILLER.includes(word)).join(' ');
}
