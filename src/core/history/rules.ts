// Which sentences of a message may be a rule. Which of them outlast their task is decided in lasting-rules.ts.
import { anyOf, anyWords, opensWith } from '../../support/word-lists';
import { looksPasted, withoutPastes } from './pastes';

const LONGEST_RULE = 600;
const LONGEST_LIST = 12;
const SENTENCE_END = /(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.)[ \t]+|(?<=[。！？])/;
/** A line end, unless it only wraps a long line in mid-sentence. */
const HARD_LINE_END = /\n(?<![^\n]{49}[^\n.!?:]\n)|\n(?![ \t]*[\p{Ll}`])/u;

const SOFTENERS = `(?:${anyOf('please, and, but, also')},? )*`;
const DO_NOT = anyOf("do not, don'?t");
const FROM_NOW_ON = 'from now on, going forward, at all times, under no circumstances';
const ORDER = opensWith(
  `(?:${anyOf('important, warning, note, rule')}\\W+)?${SOFTENERS}${anyOf(DO_NOT, 'never(?! mind), always, you must')}\\b`,
);

const PROHIBITIONS = anyOf(
  "never(?! mind), mustn'?t, shall not, should not, shouldn'?t, avoid, refrain, not allowed, forbidden, prohibited",
  "you may not, you cannot, you can'?t, (?:is|are) not to be, no new",
  `(?:I|we) ${DO_NOT} (?:want|use|allow)`,
  // "It doesn't work" and "I don't know" are reports.
  `(?<!\\b${anyOf('I, we, they, it, that, this, tests?')} (?:still |really |just )?)${DO_NOT}`,
);
const DEMANDS = anyOf(
  'always, must, make sure, be sure to, ensure, remember, stick to, stick with, prefer, instead of, rather than',
  'ask (?:me )?(?:first|before), unless I, (?:before|after) (?:you|every|each|committing|pushing)',
);
const LIMITS = anyOf(
  'only, no more than, at most, hands off, off[- ]limits, out of scope, read-only, stay (?:in|within|out|away)',
  '(?:limit|restrict|confine) (?:your|the |all |changes|edits)\\w*',
  'without (?:asking|my|chang|touch|modif|break|add)\\w*',
  'leave\\b.{1,80}\\b(?:alone|untouched|as is|as it is|unchanged)',
);
/** "Never", "do not", "always", "must" and "only" in other languages that agents are much used in. */
const SPACED_RULE_WORDS = anyOf(
  'никогда, всегда, нельзя, только, обязательно, не \\p{L}+(?:й|йте|ите)',
  'nunca, siempre, sempre, no (?:toques|modifiques|cambies|uses), não',
  'jamais, toujours, ne \\p{L}+ pas, niemals, nie, immer, nicht, nur',
);
const UNSPACED_RULE_WORDS = anyOf(
  'ないで, 絶対, 必ず, 禁止, ないこと, 不要, 不得, 不能, 必须, 务必, 始终, 只能, 절대, 항상, 지 ?마, 반드시',
);
const MAY_BE_RULE = [
  anyWords(PROHIBITIONS, DEMANDS, LIMITS, FROM_NOW_ON),
  opensWith(`(?:please |and |but |also,? )*${anyOf('keep, use, stop, no(?=\\s), rules?, constraints?, important')}\\b`),
  new RegExp(`(?<!\\p{L})${SPACED_RULE_WORDS}(?!\\p{L})|${UNSPACED_RULE_WORDS}`, 'iu'),
];

/** Splits text at sentence ends and line ends. Each sentence is an exact part of the text. */
export function sentences(text: string): string[] {
  const parts = text.split('\n').flatMap((line) => line.split(SENTENCE_END));
  return parts.map((sentence) => sentence.trim()).filter(Boolean);
}

/**
 * The sentences of a user's message that may set a standing rule or a limit on scope, word for word. It errs on the
 * side of keeping. A rule that ends in a colon comes with the list below it.
 */
export function ruleSentences(text: string): string[] {
  const parts = withoutPastes(text, isOrder)
    .split(HARD_LINE_END)
    .flatMap((line) => line.split(SENTENCE_END))
    .flatMap((sentence) => (sentence.length > LONGEST_RULE ? sentence.split(/\n|(?<=[,;]) /) : sentence));
  let position = 0;
  return parts
    .map((sentence) => sentence.trim())
    .filter((sentence) => isRule(sentence) && !isQuestion(sentence))
    .map((sentence) => {
      position = text.indexOf(sentence, position) + sentence.length;
      return sentence.endsWith(':') ? sentence + listAt(text, position, isOrder(sentence)) : sentence;
    });
}

/** Whether a sentence opens with "never", "always" or the like, and so is a rule beyond doubt. */
export function isOrder(sentence: string): boolean {
  return ORDER.test(sentence);
}

function isRule(sentence: string): boolean {
  return sentence.length <= LONGEST_RULE && fits(sentence, MAY_BE_RULE);
}

function fits(sentence: string, patterns: RegExp[]): boolean {
  return patterns.some((pattern) => pattern.test(sentence));
}

function isQuestion(sentence: string): boolean {
  return sentence.endsWith('?') && !/^(?:please|can you|could you)\b|, (?:ok|okay|right|please)\?$/i.test(sentence);
}

/** The lines that follow a colon, up to the next blank one. Only an order goes on into code or a new paragraph. */
function listAt(text: string, position: number, isForOrder: boolean): string {
  const [list = ''] = /^[ \t]*\n\n?[^\n]+(?:\n[^\n]+)*/.exec(text.slice(position, position + LONGEST_RULE * 2)) ?? [];
  const lines = list.split('\n', LONGEST_LIST);
  if (isForOrder || /^\s*(?:[-*•]|\d+[.)]) /.test(list)) return lines.join('\n');
  const end = lines.findIndex((line, index) => index > 0 && (/^$|^\s*```/.test(line) || looksPasted(line)));
  return lines.slice(0, end < 0 ? undefined : end).join('\n');
}
