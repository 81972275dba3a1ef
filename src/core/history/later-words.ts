// Which rules a later message of the user's may bear on. No code can tell what "tabs were a mistake" asks for, but it can
// tell that it is about tabs. So this goes by subject, leaves out what is plainly a piece of work, and lets the reader judge.
import { searchTerms } from '../../support/search-terms';
import { STOP_WORDS } from '../../support/stop-words';
import { oneLine } from '../../support/text';
import { anyOf, anyWords, opensWith } from '../../support/word-lists';
import { LONGEST_REMARK } from './lasting-rules';
import { repeats, reverses, stanceOf, termsOf, type Stance } from './plain-reversal';
import { looksPasted } from './pastes';
import { sentences } from './rules';

const LONGEST_QUOTE = 400;
const SHORT_SENTENCE_TERMS = 6;
const LONG_RULE_TERMS = 8;
const MOST_KEPT = 3;
/** A longer message has room to say what it is about. */
const TERSE = { characters: 120, terms: 4 };
/** The last is below any bearing by subject, so that it pushes none out. */
const GUESS_WEIGHTS = { pointing: 1.25, echo: 0.5, blind: 0.1 };
/** Above that of any other bearing. */
export const REVERSAL_WEIGHT = 3;

const termSet = (words: string) => new Set(searchTerms(words));
const NO_SUBJECT = termSet(`${STOP_WORDS.join(' ')} always never ever don doesn dont instead rather actually anything
  everything longer anymore going forward sure yes yeah prefer avoid stop ok okay fine every unless project repo repository`);
/** What is asked of an agent all day. One of these in common is chance, and a sentence that opens with one is a task. */
const WORK = `add build change check commit continue create debug delete edit explain find fix implement install
  investigate look make merge open push read refactor remove rename review run ship show test try update work write`;
const EVERYDAY = termSet(`${WORK} code file new pr error issue package command keep first user`);
const TASK = opensWith(
  `(?:(?:please|ok|okay|now|and|then|also|can you|could you)\\W+)*(?:${WORK.split(/\s+/).join('|')})\\b`,
);

/** To choose one of a group is to speak of the others, with no word in common. */
const RIVALS = [
  'tabs spaces indent',
  'npm pnpm yarn bun',
  'pip uv poetry conda',
  'main master trunk',
  'jest vitest mocha',
  'pytest unittest',
  'eslint prettier biome lint linter',
  'rebase squash',
  'typescript javascript',
  'english deutsch español français german french spanish portuguese russian chinese japanese korean',
].map(termSet);

/** The small words with which English permits, obliges or marks a change, whatever is being said. */
const RULING = anyWords(
  "(?<!(?:can|could) )(?:you|we)(?:'re| are)? (?:can|may|free|welcome), feel free, go ahead, allowed, fine",
  "(?:is|it's|are) ok(?:ay)?, no need, (?:don'?t|not) (?:need|have), needn'?t, always, never, stop, skip, prefer",
  'instead, rather, no longer, any ?more, from (?:now|here|today), going forward, after all, except, whenever',
);
/** "Add a lint rule" is about the product. The user's own rules come with a word that points at them. */
const ABOUT_RULES = anyWords(
  '(?:my|that|those|all|earlier|previous|old|the) (?:\\w+ )?(?:rule|restriction|ban|instruction|constraint)s?',
  '(?:I|we) (?:\\w+ )?(?:said|told|asked), my mind',
);
const GIVES_LEAVE = anyWords(
  "you(?:'re| are)? (?:can|may|free|allowed|don'?t)\\b.*\\b(?:now|again|any ?more|after all|whatever), you no longer",
);
/** These say that something has changed, and need not say from what. */
const MARKS_CHANGE = anyWords(
  'instead(?! of), switch\\w*, no longer, no more, any ?more, stop \\w+ing, (?<!(?:for|right|again) )now(?=\\W*$)',
);
/** A verb that says little alone, where it chooses a means or a place: "use 3000", "work on main". */
const CHOOSES = anyWords(`use, (?:${WORK.split(/\s+/).join('|')}) (?:on|in|to|with|from)`);
const POINTS_BACK = anyWords('that, it, this, last, previous, above, earlier, mind, actually, wait, no, sorry');
const LIMITS_SCOPE = anyWords(
  `just, only, except, unless, until, if, once, today, for now, temporar\\w+, this (?!${anyOf('project, repo\\w*')})\\w+`,
);

/** What one message does to one rule. */
export interface Bearing {
  effect: 'reverses' | 'questions' | 'repeats';
  /** The message or, of a long one, the part that matters. */
  text: string;
  /** How surely it is about the rule. */
  weight: number;
  /** The message names no subject of the rule. */
  isGuess?: boolean;
}

/** A rule, or a sentence of a later message. */
export interface Statement {
  text: string;
  /** Those of its words that say what it is about. */
  terms: Set<string>;
  words: Set<string>;
  stance: Stance;
}

export function statementOf(text: string): Statement {
  // A file's name is one word, so `main.ts` is not about the branch.
  const terms = searchTerms(
    text
      .toLowerCase()
      .replace(/https?:\S+/g, '')
      .replace(/(?<=\w)[._](?=\w)/g, ''),
  );
  const subjects = terms.filter((term) => term.length > 1 && !NO_SUBJECT.has(term));
  const stance = stanceOf(text);
  // "Never use any" is about a word that says nothing elsewhere.
  const last = subjects.length === 0 && stance.isForGood ? terms.slice(-1) : [];
  return { text, terms: new Set([...subjects, ...last]), words: new Set(terms), stance };
}

/** `message` is typed text. `justSaid` are the rules of the user's message before this one, to which "scratch that" would point. */
export function bearingsOf<Rule extends Statement>(
  message: string,
  rules: Rule[],
  justSaid: Rule[],
): Map<Rule, Bearing> {
  const said = sentences(message)
    .filter((text) => !looksPasted(text))
    .map(statementOf);
  const bearings = new Map<Rule, Bearing>();
  for (const rule of rules) {
    const bearing = bearingBySubject(rule, said, message);
    if (bearing) bearings.set(rule, bearing);
  }
  const isPlaced = bearings.size > 0;
  for (const rule of rules.filter((other) => !bearings.has(other))) {
    const weights = said.map((sentence, index) => {
      const isPointing =
        (!isPlaced && mayMeanAnyRule(sentence)) || (index === 0 && justSaid.includes(rule) && pointsBack(sentence));
      if (isPointing) return GUESS_WEIGHTS.pointing;
      return message.length <= TERSE.characters ? weighTerse(rule, sentence, isPlaced) : 0;
    });
    const chosen = said.filter((_, index) => weights[index]);
    if (chosen.length === 0) continue;
    const text = quote(message, said, chosen);
    bearings.set(rule, { effect: 'questions', text, weight: Math.max(...weights), isGuess: true });
  }
  return bearings;
}

/** Of all that bears on a rule, oldest first, the surest few and the newest, so that chance mentions bury nothing. */
export function worthKeeping<Word extends Pick<Bearing, 'text' | 'weight'>>(words: Word[]): Word[] {
  const distinct = words.filter((word) => words.findLast(({ text }) => text === word.text) === word);
  const surest = distinct.toSorted((one, other) => one.weight - other.weight).slice(-MOST_KEPT);
  return distinct.filter((word) => surest.includes(word) || word === distinct.at(-1));
}

function bearingBySubject(rule: Statement, said: Statement[], message: string): Bearing | undefined {
  const isRemark = message.length <= LONGEST_REMARK;
  const weighed = said.map((sentence) => ({ sentence, weight: weigh(rule, sentence, isRemark) }));
  const about = weighed.filter(({ weight }) => weight > 0).sort((one, other) => other.weight - one.weight);
  if (!about[0]) return undefined;
  const text = quote(
    message,
    said,
    about.slice(0, 2).map(({ sentence }) => sentence),
  );
  const isPlain = isRemark && !LIMITS_SCOPE.test(message);
  const restates = about.filter(({ sentence }) => repeats(rule.stance, sentence.stance));
  if (restates.length === about.length) return { effect: 'repeats', text, weight: 0 };
  if (isPlain && restates.length === 0 && about.some(({ sentence }) => reverses(rule.stance, sentence.stance)))
    return { effect: 'reverses', text, weight: REVERSAL_WEIGHT };
  return { effect: 'questions', text, weight: about[0].weight };
}

/** Nothing for a sentence about something else. Otherwise the share of the rule that it names, and 1 more if it rules. */
function weigh(rule: Statement, sentence: Statement, isRemark: boolean): number {
  const shared = [...rule.terms].filter((term) => sentence.words.has(term));
  const hasRival = RIVALS.some((group) => namesRival(group, rule, sentence));
  // A long rule has so many words that one in common is chance.
  if (shared.length + Number(hasRival) < (rule.terms.size > LONG_RULE_TERMS ? 2 : 1)) return 0;
  if (repeats(rule.stance, sentence.stance)) return 1;
  // One ban cannot lift another.
  if (isBan(rule) && isBan(sentence)) return 0;
  const share = Math.min(1, (shared.length + Number(hasRival)) / rule.terms.size);
  const isNamed = hasRival || shared.some((term) => !EVERYDAY.has(term));
  const isShort = sentence.terms.size <= SHORT_SENTENCE_TERMS;
  const isMostly = share > 0.5 && (shared.length > 1 || isShort);
  if (RULING.test(sentence.text) || ABOUT_RULES.test(sentence.text))
    return isMostly || (isNamed && isShort) || (isRemark && share >= (isShort || isNamed ? 0.25 : 0.5)) ? 1 + share : 0;
  if (TASK.test(sentence.text) || sentence.text.endsWith('?')) {
    // A piece of work goes against a rule only by choosing a rival, or by asking for what the rule forbids.
    const isForbidden = forbids(rule) && isNamed && share >= 0.5 && (isRemark || isShort);
    return isForbidden || (isShort && (hasRival || (share === 1 && isRemark))) ? share : 0;
  }
  // "The tests are too slow" has only an everyday word in common with a rule about tests.
  const isAbout = isNamed ? isShort || (isRemark && share >= 0.5) : isRemark && (isMostly || (isShort && share > 0.3));
  return isAbout ? share : 0;
}

/** For a sentence that names no subject of the rule. `isPlaced` says that its message names another rule's. */
function weighTerse(rule: Statement, sentence: Statement, isPlaced: boolean): number {
  const { text, terms, stance } = sentence;
  if (terms.size > TERSE.terms || text.endsWith('?')) return 0;
  const isChange = MARKS_CHANGE.test(text);
  // In so few words even a common one counts, as in "stop using make".
  const ruled = termsOf(rule.stance.clauses);
  if (isChange && termsOf(stance.clauses).some((term) => ruled.includes(term))) return GUESS_WEIGHTS.echo;
  // A new choice can take the place of an old one, but lifts no ban that it does not name.
  if (isPlaced || isBan(rule) || [...terms].every((term) => EVERYDAY.has(term))) return 0;
  const verb = stance.isForGood || forbids(sentence) ? undefined : choosingVerb(sentence);
  if (verb && verb === choosingVerb(rule)) return GUESS_WEIGHTS.echo;
  return isChange ? GUESS_WEIGHTS.blind : 0;
}

function choosingVerb({ text }: Statement): string | undefined {
  return CHOOSES.exec(text)?.[0].toLowerCase();
}

function forbids({ stance }: Statement): boolean {
  return stance.clauses.some(({ negations }) => negations > 0);
}

function namesRival(group: Set<string>, rule: Statement, sentence: Statement): boolean {
  const members = [...group];
  return (
    members.some((term) => rule.terms.has(term)) &&
    members.some((term) => sentence.terms.has(term) && !rule.terms.has(term))
  );
}

function isBan({ text, stance }: Statement): boolean {
  return /^(?:from now on,? )?never (?!mind)/i.test(text) && stance.clauses.length === 1;
}

/** As "forget what I told you" may, or leave that is given in other words than any rule's. */
function mayMeanAnyRule({ text, terms }: Statement): boolean {
  if (terms.size > SHORT_SENTENCE_TERMS || text.endsWith('?')) return false;
  return ABOUT_RULES.test(text) || (GIVES_LEAVE.test(text) && [...terms].some((term) => !EVERYDAY.has(term)));
}

function pointsBack({ text, terms }: Statement): boolean {
  return terms.size <= 3 && POINTS_BACK.test(text) && !TASK.test(text) && !text.endsWith('?');
}

/** What qualifies a sentence often follows it, so the next one comes too. */
function quote(message: string, said: Statement[], chosen: Statement[]): string {
  if (message.length <= LONGEST_QUOTE) return oneLine(message, LONGEST_QUOTE);
  const parts = said.filter((one, index) => chosen.includes(one) || said[index - 1] === chosen[0]);
  return `… ${parts.map(({ text }) => oneLine(text, LONGEST_QUOTE)).join(' … ')} …`;
}
