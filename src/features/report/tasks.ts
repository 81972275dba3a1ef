import type { SessionEvent } from '../../core/history/events';
import type { Session } from '../../core/history/model';
import { deriveSteps, type Step } from '../../core/history/steps';
import { typedText } from '../../core/history/user-text';
import { anyOf, opensWith } from '../../support/word-lists';
import { firstOwnPosition } from '../memory/own-events';
import { subjectTerms } from '../memory/retrieval/words';

const LONGEST_FOLLOW_UP = 80;
const LEAD_INS = anyOf('ok, okay, please, now, great, good, thanks, and, then, just');
const FOLLOW_UPS = anyOf(
  'yes, yep, yeah, no, sure, continue, proceed, go (?:on|ahead), carry on, keep going, try again, pause, wait',
  "(?:let'?s )?do (?:it|that|this), commit, push, rebase, (?:make|open|create) a (?:pr|pull request)",
);
const FOLLOW_UP = opensWith(`(?:${LEAD_INS}\\W+)*${FOLLOW_UPS}\\b`);

/** A request with its follow-ups, and all that was done for them. */
export interface Task {
  /** Empty where the thread was set to work by a handoff or by another agent. */
  request: string;
  /** The position of its first event among the session's. */
  start: number;
  events: [SessionEvent, ...SessionEvent[]];
  steps: Step[];
}

/** A thread's own tasks in order. What a fork took over belongs to its parent, and is left out. */
export function splitIntoTasks(session: Session): Task[] {
  const { events, meta } = session;
  const tasks: Task[] = [];
  const taskAt: (Task | undefined)[] = [];
  for (let position = firstOwnPosition(session); position < events.length; position++) {
    const event = events[position] as SessionEvent;
    const request = event.kind === 'user' ? typedText(event) || event.text : '';
    const current = tasks.at(-1);
    if (current && (!request || isFollowUp(request))) current.events.push(event);
    else tasks.push({ request, start: position, events: [event], steps: [] });
    taskAt[position] = tasks.at(-1);
  }
  for (const step of deriveSteps(events, meta.cwd)) taskAt[step.position]?.steps.push(step);
  return tasks;
}

function isFollowUp(request: string): boolean {
  return request.length <= LONGEST_FOLLOW_UP && (FOLLOW_UP.test(request) || subjectTerms(request).size === 0);
}
