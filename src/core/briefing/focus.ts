// Which of the user's requests the work is about now.
import type { Address, SessionEvent } from '../history/events';
import { gistOf, latestRequest, type Request } from '../history/requests';
import type { WorkingState } from './derive';

export interface Focus {
  /** The objective that the user set, while it stands. */
  goal?: Request;
  /** In order: the goal, the latest request that says what to do, and all that the user has added since. */
  requests: Request[];
  /** The position among the events at which the work on them began. */
  start: number;
  /** The agent's answer to which they reply. "Do those two" means nothing without it. */
  answered?: { event: SessionEvent; reply: Address };
}

export function findFocus({ requests, events }: WorkingState): Focus {
  const lastGoal = requests.findLast(({ event }) => event.via === 'goal');
  const standing = events.slice(lastGoal?.position).some(({ kind }) => kind === 'goalEnd') ? undefined : lastGoal;
  // A goal with nothing typed is one that the agent set for itself.
  const setsTask = ({ event: { via }, isBare, typed }: Request) =>
    !isBare && via !== 'steer' && via !== 'answer' && (via !== 'goal' || typed !== '');
  const first = Math.max(0, requests.findLastIndex(setsTask));
  const current = requests.slice(first).filter((request) => !request.isBare || request === latestRequest(requests));
  // A goal that the user has since said again stands once.
  const goal = standing && (current.findLast(({ text }) => gistOf(text) === gistOf(standing.text)) ?? standing);
  return {
    goal,
    requests: goal && !current.includes(goal) ? [goal, ...current] : current,
    start: requests[first]?.position ?? 0,
    answered: current.map((request) => answerBefore(request, events)).findLast(Boolean),
  };
}

function answerBefore({ position, event, address }: Request, events: SessionEvent[]): Focus['answered'] {
  if (event.via) return undefined;
  const said = events.slice(0, position).findLast(({ kind }) => kind === 'assistant');
  return said?.kind === 'assistant' && said.final && said.text ? { event: said, reply: address } : undefined;
}
