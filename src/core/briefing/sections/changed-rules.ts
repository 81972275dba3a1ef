// What the user has said since about the rules of a message. It is written into that message's own entry, so that no
// budget can keep the rule and lose what changed it.
import { LONGEST_REMARK, NEEDS_ITS_CONVERSATION, ruleCandidates } from '../../history/lasting-rules';
import { bearingsOf, statementOf, worthKeeping, type Bearing, type Statement } from '../../history/later-words';
import type { Request } from '../../history/requests';
import { isOrder } from '../../history/rules';

/** Most sentences that may be rules are not. Unless one is an order, a stray word in common does not count. */
const LEAST_WEIGHT = 0.25;
const MOST_TERMS = { ofRemark: 12, ofSpecification: 6 };

interface Rule extends Statement {
  request: Request;
  later: (Bearing & { request: Request })[];
}

export type ChangedRules = Map<Request, Rule[]>;

/** A briefing is written again for each smaller allowance. */
const found = new WeakMap<Request[], ChangedRules>();

export function changedRules(requests: Request[]): ChangedRules {
  const changed = found.get(requests) ?? findChangedRules(requests);
  found.set(requests, changed);
  return changed;
}

/** What stands of a message, without the rules that were plainly reversed, and with the later words on the others. */
export function withLaterWords(text: string, rules: Rule[] = []): string {
  const shown = rules.filter((rule) => text.includes(rule.text));
  let kept = text;
  for (const rule of shown) {
    const reversal = rule.later.find(({ effect }) => effect === 'reverses');
    if (reversal) kept = kept.replaceAll(rule.text, `[a rule that I withdrew in ${reversal.request.address}]`);
  }
  const later = shown.flatMap((rule) => worthKeeping(rule.later));
  const lines = later
    .sort((one, other) => one.request.position - other.request.position)
    .map(
      ({ request, text: words }) =>
        `  [later, ${[dateOf(request), request.address].filter(Boolean).join(', ')}] ${words}`,
    );
  return [kept, ...new Set(lines)].join('\n');
}

export function dateOf({ event }: Request): string | undefined {
  return event.time?.slice(0, 10);
}

function findChangedRules(requests: Request[]): ChangedRules {
  const rules = new Map<string, Rule>();
  const all: Rule[] = [];
  let justSaid: Rule[] = [];
  for (const request of requests.filter(({ isBare }) => !isBare)) {
    for (const [rule, bearing] of rules.size > 0 ? bearingsOf(request.typed, [...rules.values()], justSaid) : []) {
      if (bearing.effect !== 'repeats' && (isOrder(rule.text) || bearing.weight >= LEAST_WEIGHT))
        rule.later.push({ ...bearing, request });
    }
    const own = rulesOf(request).map((rule) => ({ ...rule, request, later: [] }));
    // A rule that is given again is followed from there, and an older copy of it shares what is found.
    for (const rule of own) rules.set(rule.text, rule);
    all.push(...own);
    justSaid = request.typed.length <= LONGEST_REMARK ? own : [];
  }
  const changed: ChangedRules = new Map();
  for (const { request, text } of all) {
    const latest = rules.get(text);
    if (latest?.later.length) changed.set(request, [...(changed.get(request) ?? []), latest]);
  }
  return changed;
}

/** Any sentence with "only" or "must" may be a rule. A long one that gives no order is a piece of the task. */
function rulesOf({ typed, rules }: Request): Statement[] {
  const candidates = ruleCandidates(typed).map(({ text }) => text);
  const most = typed.length <= LONGEST_REMARK ? MOST_TERMS.ofRemark : MOST_TERMS.ofSpecification;
  const others = rules
    .filter((rule) => isOrder(rule) || !NEEDS_ITS_CONVERSATION.test(rule))
    .filter((rule) => !candidates.some((text) => rule.includes(text)))
    .map(statementOf);
  return [...candidates.map(statementOf), ...others.filter(({ text, terms }) => isOrder(text) || terms.size <= most)];
}
