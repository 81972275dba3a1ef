// The user's own words. A handoff sends these sections with the user's authority, so they hold typed text alone.
import { counted } from '../../../support/text';
import { addressOrder } from '../../history/address';
import { isChoice, latestRequest, type Request } from '../../history/requests';
import type { Facts } from '../part';
import type { StateSection } from '../section';
import { dateOf } from './changed-rules';
import { chooseWords, type RequestAllowance } from './chosen-words';
import { defuse } from './fit';

const HEADER = /^@([a-z]{1,3}\d+) \((answered|interrupted|in progress|earlier|replied to)(?:, [^)\n]+)?\): /m;
const GUIDANCE = 'A later message overrides an earlier one, and some demands held only for their own task.';
const LATER_WORDS = 'A [later] line has words in common with a rule, and may or may not change it.';
const WAYS = {
  goal: 'set as a goal',
  answer: "in reply to the agent's question",
  plan: "approving the agent's plan",
  steer: 'sent in mid-turn',
  compaction: "from a compaction's record",
};

export interface UserSections {
  now: StateSection;
  earlier: StateSection[];
}

export function userSections(facts: Facts, allowance: RequestAllowance): UserSections {
  const { texts, ruling, others, remarks } = chooseWords(facts, allowance);
  // Two rules may clash with no word in common.
  const isDated = new Set(facts.requests.filter(({ rules }) => rules.length > 0).map(dateOf)).size > 1;
  const remarkOn = (request: Request) => (isDated && request.rules.length > 0 ? dateOf(request) : remarks.get(request));
  const section = (id: string, title: string, all: Request[], notes: string[] = []): StateSection => {
    // A choice stands with its question, which is the agent's text and so has no place here.
    const requests = all.filter((request) => !isChoice(request));
    const entries = requests.flatMap((request) => {
      const text = texts.get(request);
      return text === undefined ? [] : `${headerOf(request, facts, remarkOn(request))}${defuse(text)}`;
    });
    const missing = requests.length - entries.length;
    const rest = missing > 0 ? [`${counted(missing, 'more message is', 'more messages are')} in the archive.`] : [];
    const legend = entries.some((entry) => entry.includes('\n  [later, ')) ? [LATER_WORDS] : [];
    const lines = entries.length > 0 ? [...notes, ...legend, ...entries] : [];
    return { id, title, origin: 'user', body: [...lines, ...rest].join('\n') };
  };
  return {
    now: section('now', 'Now', facts.focus.requests),
    earlier: [
      section('rules', 'Earlier messages with rules', ruling, [GUIDANCE]),
      section(
        'requests',
        `${ruling.length > 0 ? 'Other earlier' : 'Earlier'} messages, without repeats`,
        others,
        ruling.length > 0 ? [] : [GUIDANCE],
      ),
    ],
  };
}

/** Reads the requests back from a handoff's message, for when nothing else of the earlier thread is left. */
export function parseRequests(message: string): Pick<Request, 'address' | 'text' | 'status'>[] {
  const [, ...parts] = message.split(HEADER);
  const requests = Array.from({ length: parts.length / 3 }, (_, index) => {
    const [address = '', status, rest = ''] = parts.slice(index * 3);
    const [text = ''] = rest.split(/^## .*\] *$|^[\d,]+ more messages? \w+ in the archive\.$/m);
    return {
      address,
      status: status === 'interrupted' || status === 'in progress' ? status : 'answered',
      text: text.trim(),
    } as const;
  });
  return requests.sort((one, other) => addressOrder(one.address).localeCompare(addressOrder(other.address), 'en'));
}

function headerOf(request: Request, { requests, focus }: Facts, remark?: string): string {
  const { via, quoted, images } = request.event;
  const isLatest = request === latestRequest(requests);
  const isGoal = request === focus.goal;
  const mayBeDone =
    request.status === 'interrupted' &&
    !focus.requests.includes(request) &&
    (request.lacksAnswer || requests.some(({ isBare, position }) => isBare && position > request.position));
  // A compaction's record does not say how a turn ended, nor a later "continue" which request it took up.
  const isUntold = mayBeDone || (via === 'compaction' && !isLatest);
  const status = isGoal ? 'in progress' : isUntold ? 'earlier' : request.status;
  const isOpenQuestion = request.isRepliedTo && status === 'in progress';
  const notes = [
    isOpenQuestion ? 'replied to, and any work that it asks for may remain' : status,
    isLatest && 'LATEST',
    isGoal ? 'GOAL' : via && WAYS[via],
    quoted && via !== 'answer' && via !== 'plan' && 'quoted text taken out',
    images && `with ${counted(images.count, 'image')}`,
    remark,
  ];
  return `@${request.address} (${notes.filter(Boolean).join(', ')}): `;
}
