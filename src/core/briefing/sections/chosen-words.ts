// Which of the user's messages a briefing holds, and how much of each. Rules are the last to go.
import { ending, opening } from '../../../support/text';
import { ruleCandidates } from '../../history/lasting-rules';
import { gistOf, type Request } from '../../history/requests';
import { isOrder } from '../../history/rules';
import type { Facts } from '../part';
import { changedRules, dateOf, withLaterWords } from './changed-rules';
import { textCost } from './fit';

const OPENING_CHARACTERS = { current: 1200, earlier: 200, least: 80 };
const MOST_ORDERS = 8;
const HEADER_TOKENS = 12;
const NOTHING_TYPED = '[nothing typed]';

export interface RequestAllowance {
  /** For the user's words in general. */
  usual: number;
  /** Rules and the current requests may go on to this. */
  most: number;
}

export interface ChosenWords {
  /** What stands of each request. One that is left out has no text. */
  texts: Map<Request, string>;
  /** The earlier requests that bear on rules, and the rest. */
  ruling: Request[];
  others: Request[];
  /** For a request's header. */
  remarks: Map<Request, string | undefined>;
}

/** From the shortest to the whole. A request that is left out has no form. */
type Form = 'orders' | 'rules' | 'opening' | 'whole';

export function chooseWords(facts: Facts, allowance: RequestAllowance): ChosenWords {
  const { hasUserMessages } = facts;
  const earlier = distinctEarlier(facts).filter(({ rules }) => !hasUserMessages || rules.length > 0);
  const ruling = earlier.filter((request) => hasUserMessages || setsRule(request));
  const others = earlier.filter((request) => !ruling.includes(request));
  const remarks = new Map([...changedRules(facts.requests).keys()].map((request) => [request, dateOf(request)]));
  return { texts: chooseTexts(facts, earlier, allowance), ruling, others, remarks };
}

/** The messages before the current ones, without those that only say "continue" or that were sent again later. */
function distinctEarlier({ requests, focus }: Facts): Request[] {
  const latest = new Map(requests.map((request) => [gistOf(request.text), request]));
  const isRepeated = (request: Request) => latest.get(gistOf(request.text)) !== request;
  return requests.filter(
    (request) => !focus.requests.includes(request) && request.typed !== '' && !request.isBare && !isRepeated(request),
  );
}

function setsRule({ rules, typed }: Request): boolean {
  return rules.some(isOrder) || ruleCandidates(typed).length > 0;
}

/** Gives each request the longest form that fits, so that prose is the first to go and rules the last. */
function chooseTexts(
  { focus, hasUserMessages, requests }: Facts,
  earlier: Request[],
  { usual, most }: RequestAllowance,
): Map<Request, string> {
  const texts = new Map<Request, string>();
  const costs = new Map<Request, number>();
  const current = focus.requests.toReversed();
  // The first request usually sets the task, and after it the newer ones matter more.
  const past = [...earlier.slice(0, 1), ...earlier.slice(1).reverse()];
  const repeated = repeatedRules([...earlier, ...focus.requests]);
  const changed = changedRules(requests);
  let spent = 0;
  const widen = (candidates: Request[], form: Form, limit: number) => {
    for (const request of candidates) {
      const own = inForm(request, form, current.includes(request), repeated.get(request));
      const text = withLaterWords(own, changed.get(request));
      const before = costs.get(request) ?? 0;
      if (text.length <= (texts.get(request)?.length ?? 0) || text.length / 8 > limit) continue;
      const cost = textCost(text) + HEADER_TOKENS;
      if (spent - before + cost > limit) continue;
      spent += cost - before;
      texts.set(request, text);
      costs.set(request, cost);
    }
  };
  widen(current, 'opening', most / 2);
  for (const request of current.slice(0, 1))
    if (!texts.has(request))
      texts.set(request, withLaterWords(outline(request, OPENING_CHARACTERS.least), changed.get(request)));
  // A long specification is full of sentences that may be rules, and must not crowd out those that surely are.
  for (const form of ['orders', 'rules'] as const) widen([...current, ...past], form, most);
  widen(current, 'whole', most);
  const limit = Math.min(most, Math.max(usual, spent + usual / 2));
  if (!hasUserMessages) for (const form of ['opening', 'whole'] as const) widen(past, form, limit);
  return texts;
}

/** A rule that is given again need stand only in its latest request. */
function repeatedRules(requests: Request[]): Map<Request, Set<string>> {
  const later = new Set<string>();
  return new Map(
    requests.toReversed().map((request) => {
      const repeats = new Set(request.rules.filter((rule) => later.has(rule)));
      for (const rule of request.rules) later.add(rule);
      return [request, repeats];
    }),
  );
}

function inForm(request: Request, form: Form, isCurrent: boolean, repeats = new Set<string>()): string {
  const whole = request.typed || NOTHING_TYPED;
  if (form === 'whole') return whole;
  const candidates = [...new Set(request.rules)].filter((rule) => !repeats.has(rule));
  const rules = form === 'orders' ? outermost(candidates.filter(isOrder)) : candidates;
  if (form !== 'opening' && rules.length === 0) return '';
  const length = OPENING_CHARACTERS[form !== 'opening' ? 'least' : isCurrent ? 'current' : 'earlier'];
  const isShort = whole.length <= OPENING_CHARACTERS.earlier;
  const kept = form === 'opening' || isCurrent || isShort ? outline(request, length) : cutNote(request);
  const shortened = [kept, ...rules.filter((rule) => !kept.includes(rule))].join('\n');
  return shortened.length < whole.length ? shortened : whole;
}

/** What is asked often comes last, so the end is kept with the start. */
function outline(request: Request, length: number): string {
  const { typed } = request;
  if (typed.length <= length * 1.5) return typed || NOTHING_TYPED;
  return `${opening(typed, length)} ${cutNote(request)} ${ending(typed, length / 2)}`;
}

/** The user's own words stand before and after a paste. */
function outermost(orders: string[]): string[] {
  return orders.toSpliced(MOST_ORDERS / 2, Math.max(0, orders.length - MOST_ORDERS));
}

function cutNote({ address }: Request): string {
  return `[… see ${address}]`;
}
