import type { SessionEvent } from '../../../core/history/events';
import type { Session } from '../../../core/history/model';
import { typedText } from '../../../core/history/user-text';
import { firstOwnPosition } from '../own-events';
import { sourceOf, type Moment } from '../record';

/** A shorter line may be in a tool's output by chance. */
const SHORTEST_PASTED_LINE = 30;

/** Something that the user typed: in a thread, or as a rule of their own. */
export interface Message extends Moment {
  typed: string;
  /** Their message before it in the thread. */
  previous?: Message;
  secrets?: Session['knownSecrets'];
  /** The rule that it is. */
  ruleId?: string;
  /**
   * For a rule that the user confirms, the messages that had reversed it. That retires what they put in its place, and
   * its plain opposite. It raises no new question, or two rules would unsettle each other for ever.
   */
  undoes?: Moment[];
}

/** A compaction's record repeats old messages under its own time, so those are left out. */
export function messagesOf(session: Session): Message[] {
  const { threadId, startedAt } = session.meta;
  const events = session.events.slice(firstOwnPosition(session));
  const messages: Message[] = [];
  for (const [position, event] of events.entries()) {
    const time = event.time ?? startedAt;
    if (event.kind !== 'user' || event.via === 'compaction' || !time) continue;
    const isPasted = (line: string) => line.length >= SHORTEST_PASTED_LINE && wasShownBefore(line, events, position);
    const typed = typedText(event)
      .split('\n')
      .filter((line, _, lines) => lines.length === 1 || !isPasted(line))
      .join('\n');
    const source = sourceOf(threadId, event);
    if (typed) messages.push({ time, source, typed, previous: messages.at(-1), secrets: session.knownSecrets });
  }
  return messages;
}

/** A user who pastes a line that a tool printed, or that a subagent reported, has not made it their own. */
export function wasShownBefore(sentence: string, events: SessionEvent[], position: number): boolean {
  return events.some(
    ({ kind, text }, index) =>
      index < position && (kind === 'output' || kind === 'subagent') && text.includes(sentence),
  );
}
