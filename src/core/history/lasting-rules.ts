// Which of a user's sentences are meant to outlast their task. Wording proves that only where the user says so, as with
// "from now on". "Do not run the tests" may hold for an hour or for good, so it is a candidate and no more.
import { anyOf, anyWords, opensWith } from '../../support/word-lists';
import { looksPasted } from './pastes';
import { ruleSentences, sentences } from './rules';

/** A longer message is a specification, whose "never" and "always" may describe the product and end with the task. */
export const LONGEST_REMARK = 600;

const SOFTENERS = `(?:${anyOf('please, and, but, also, so, actually, ok, okay, no, important, note')}\\W+)*`;
const DO_NOT = anyOf("do not, don'?t");
/** Where nothing else marks an order, these do. */
const ORDER_VERBS = anyOf(
  'add, amend, answer, ask, avoid, build, call, change, check, commit, create, delete, deploy, disable, edit, embed',
  'follow, force, format, hard-?code, include, install, keep, leave, lint, log, make, mention, merge, modify, open',
  'prefer, print, publish, push, put, rebase, regenerate, remove, rename, reply, respond, rewrite, run(?! into), sign',
  'skip, squash, stop, store, tell, test, touch, update, use, verify, write',
);
/** "Never indent" is an order and "never seen" a report. Verbs have no end, so the list is of what is no order's verb. */
const NO_ORDER_WORDS = anyOf(
  '(?!embed)\\w+[^e\\W]ed, \\w+[^su\\W]s, \\w*[aeiouy]\\w*ing, mind, run into, get (?:an?|the|this), have (?:I|we)',
  'been, seen, had, heard, got, thought, knew, saw, was, were, did, done, gone, went, ran, said, told, made, felt, found',
  'the, an?, my, our, this, that, there, it, I, we, you, they, again, before, once, too, so, on, in, at, of, when, if',
  'more, less, enough, same, good, nice, happy, true, false, null, zero, empty',
);
const VERB = `(?!${NO_ORDER_WORDS}\\b)[a-z]+`;
/** "Always return 404" is more likely to describe the product than the way of working, so the user is asked. */
const PRODUCT_VERBS = anyOf('return, throw, show, display, render, emit, redirect, retry, default, fall back, hide');
const ALWAYS = `(?:${anyOf('you, we')} ${anyOf('should, must')} )?${anyOf('always, never(?: ever)?', `${DO_NOT} ever`)}`;
const FROM_NOW_ON = anyOf('from now on, going forward, in (?:the )?future, as a rule');
const ORDER = `${SOFTENERS}${anyOf(ORDER_VERBS, DO_NOT, 'always, never, only, no more, you (?:should|must), I want you to')}\\b`;
const FROM_NOW_ON_ABROAD = anyOf(
  'a partir de ahora, de ahora en adelante, a partir de agora, de agora em diante, désormais, dorénavant',
  'ab jetzt, ab sofort, отныне, впредь, 今後は, 从现在起, 从今以后, 앞으로는',
);

const SAYS_FROM_NOW_ON = [
  opensWith(`${SOFTENERS}${FROM_NOW_ON}\\W+(?:${ORDER}|${VERB}\\b(?! ${anyOf('is, are, will')}\\b))`),
  opensWith(`${ORDER}.* ${anyOf('from now on, going forward, ever again')}\\W*$`),
  opensWith('(?:new |standing )?rule:'),
  new RegExp(`^${FROM_NOW_ON_ABROAD}`, 'i'),
];
const SAYS_ALWAYS = [
  opensWith(`${SOFTENERS}${ALWAYS} (?!${PRODUCT_VERBS}\\b)${VERB}\\b`),
  opensWith(`${anyOf('whenever, every time, each time')} you \\w+.*, ${ORDER}`),
  opensWith(`${ORDER}.*\\b(?:before|after) (?:every|each) ${anyOf('commit, push, PR, pull request, release')}\\b`),
];
const MAY_SAY_ALWAYS = [
  opensWith(`${SOFTENERS}${ALWAYS} (?!${NO_ORDER_WORDS}\\b)`),
  anyWords('from now on, under no circumstances, at all times'),
];

const THIS_NOT_THAT = `use\\b.{1,80}\\b${anyOf('not, never, instead of, rather than')}`;
const PREFERENCE = [anyWords('(?:I|we) (?:\\w+ly |always )?prefer'), opensWith(`${SOFTENERS}prefer\\b`)];
const PLAIN_ORDER = [
  opensWith(`${SOFTENERS}${anyOf(DO_NOT, 'avoid, only use, stop \\w+ing, no more', THIS_NOT_THAT)}\\b`),
  opensWith(`${SOFTENERS}(?:we|you) ${anyOf('must, should (?:only|not), always, never')} (?:not )?${ORDER_VERBS}\\b`),
  opensWith(`(?:in this \\w+,? )?we (?:only )?${THIS_NOT_THAT}\\b`),
  opensWith(`${ORDER}.*\\b(?:before|after) ${anyOf('committing, pushing, you commit, you push')}\\b`),
  new RegExp(`^${anyOf('никогда, всегда, nunca, siempre, sempre, ne \\S+ jamais, niemals')} `, 'i'),
  new RegExp(anyOf('絶対に?.*ないで, 必ず.*(?:して|こと), 永远不要, 始终使用, 절대 .*지 ?마, 항상 .*(?:세요|줘)')),
];

/** Without its conversation, "never do that" says nothing. */
export const NEEDS_ITS_CONVERSATION = new RegExp(
  `^(?:\\S+ ){0,3}${anyOf('it, that, this, them, those, these, anything')}(?: again)?(?:\\W*$|,(?!.*\\b(?:never|always|use)\\b))`,
  'i',
);
const ALL_WORK = anyOf('files, code, changes, edits, commands');
const NO_RULE = [
  anyWords('for now, yet, today, right now, this (?:time|task|change|branch|PR|turn|session), worry, bother'),
  opensWith(`${DO_NOT} ${anyOf('know, think, understand, see, remember, care, get')}\\b`),
  // This makes one request read-only. Nobody means it for all work, however often they say it.
  opensWith(
    `${SOFTENERS}${DO_NOT} ${anyOf('modify, edit, change, write, make, run')} (?:any )?${ALL_WORK}(?:\\W*$|,| or | and )`,
  ),
  NEEDS_ITS_CONVERSATION,
  /^["“'‘«]|[?？]$/,
];

export interface RuleCandidate {
  /** Word for word. */
  text: string;
  isPreference: boolean;
  /** The user said in plain words that it holds for good. */
  isLasting: boolean;
}

/** What may be a rule for later threads, in a message's `typedText`, which has no pastes. */
export function ruleCandidates(typed: string): RuleCandidate[] {
  const isRemark = typed.length <= LONGEST_REMARK;
  return statementsIn(typed).flatMap((text) => {
    const isLasting = fits(text, SAYS_FROM_NOW_ON) || (isRemark && fits(text, SAYS_ALWAYS));
    const isPreference = fits(text, PREFERENCE);
    const mayLast =
      fits(text, [...SAYS_ALWAYS, ...MAY_SAY_ALWAYS]) || (isRemark && (isPreference || fits(text, PLAIN_ORDER)));
    return (isLasting || mayLast) && !fits(text, NO_RULE) ? { text, isPreference, isLasting } : [];
  });
}

/** A rule comes whole, with its wrapped lines and its list. */
function statementsIn(message: string): string[] {
  const rules = ruleSentences(message);
  const others = sentences(message).filter((part) => !looksPasted(part) && !rules.some((rule) => rule.includes(part)));
  const whole = [...rules, ...others.filter((part) => part.length <= LONGEST_REMARK)];
  return whole.filter((text) => !text.endsWith(':')).map((text) => text.replace(/^(?:[-*•]|\d+[.)])\s+/, ''));
}

function fits(sentence: string, patterns: RegExp[]): boolean {
  return patterns.some((pattern) => pattern.test(sentence));
}
