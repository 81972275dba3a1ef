// Whether a sentence says just what a rule says, or just the opposite. A reversal retires the rule, so this errs on the
// side of "neither": nearly every word counts, and one more, such as "here", "if" or "YAML", makes it another statement.
import { searchTerms } from '../../support/search-terms';
import { anyWords } from '../../support/word-lists';

const FOR_GOOD = anyWords('always, never, from now on, going forward, no longer, any ?more, stop');
const NEGATION = /\b(?:never|no longer|no more|not|cannot|don'?t|can'?t|stop|avoid|instead of|rather than)\b/g;
const CLAUSE_END = /[,;:—]| - |\b(?:but|and)\b|(?=\b(?:instead of|rather than)\b)/;
const FILLER = new RegExp(
  anyWords(
    "you (?:can|may|should|must)(?!'), you(?= (?:no longer|don'?t|do not) (?:need|have)), (?:need|have) to",
    'from now on, going forward, any ?more, in this (?:project|repo|repository)',
    'actually, please, ok, okay, now, always, ever, instead(?! of), do, use, using, an?, the, to, for, with, in, on',
  ).source,
  'g',
);
/** It says that the rest of its sentence is meant for good, and has no subject of its own. */
const ABOUT_THE_RULE = /^\s*(?:that|the|my) (?:old |earlier )?rule\b/;

interface Clause {
  terms: string[];
  negations: number;
  /** It says what to use. */
  isChoice: boolean;
}

export interface Stance {
  clauses: Clause[];
  isForGood: boolean;
}

export function stanceOf(sentence: string): Stance {
  const text = sentence.toLowerCase().replaceAll('’', "'");
  const parts = text.endsWith('?') ? [] : text.split(CLAUSE_END);
  const clauses = parts
    .filter((part) => !ABOUT_THE_RULE.test(part))
    .map((part) => ({
      terms: searchTerms(part.replace(FILLER, ' ').replace(NEGATION, ' ')),
      negations: part.match(NEGATION)?.length ?? 0,
      isChoice: /\buse\b/.test(part),
    }));
  return { clauses: clauses.filter(({ terms }) => terms.length > 0), isForGood: FOR_GOOD.test(text) };
}

export function repeats(rule: Stance, later: Stance): boolean {
  const isSame = ({ terms, negations }: Clause, index: number) =>
    negations === later.clauses[index]?.negations && terms.join() === later.clauses[index].terms.join();
  return rule.clauses.length > 0 && rule.clauses.length === later.clauses.length && rule.clauses.every(isSame);
}

export function reverses(rule: Stance, later: Stance): boolean {
  const [ruled, said] = [termsOf(rule.clauses), termsOf(later.clauses)];
  if (!ruled.every((term) => said.includes(term))) return false;
  const [banned, bannedNow] = [bannedBy(rule), bannedBy(later)];
  if (bannedNow.some((term) => banned.includes(term))) return false;
  const isTurned = later.clauses.some((clause) => rule.clauses.some((other) => isOpposite(clause, other)));
  const added = said.filter((term) => !ruled.includes(term));
  if (!isTurned || added.length > 1) return false;
  // "Use spaces for indentation, not tabs" puts one word in the place of another.
  const choice = later.clauses.find(({ isChoice, negations }) => isChoice && negations === 0);
  const isReplacement = bannedNow.length > 0 && choice !== undefined && added.every((term) => choice.terms[0] === term);
  // Without "always" or the like, "commit to main" may be meant for once.
  return isReplacement || (added.length === 0 && later.isForGood);
}

/** The order counts: "never commit before testing" is not the opposite of "always test before committing". */
function isOpposite(later: Clause, rule: Clause): boolean {
  const shared = rule.terms.filter((term) => later.terms.includes(term));
  return later.negations + rule.negations === 1 && shared.join() === later.terms.join();
}

function bannedBy({ clauses }: Stance): string[] {
  return termsOf(clauses.filter(({ negations }) => negations > 0));
}

export function termsOf(clauses: Clause[]): string[] {
  return clauses.flatMap(({ terms }) => terms);
}
