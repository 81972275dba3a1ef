const LONGEST_RULE = 600;

const ENGLISH_RULE =
  /\b(?:never|always|must|mustn['’]?t|shall not|should(?: not|n['’]?t)|(?<!\b(?:I|we|they|it|that|this|tests?) (?:still |really |just )?)(?:do not|don['’]?t)|avoid|only|under no circumstances|from now on|going forward|at all times|make sure|be sure to|ensure|remember|stick (?:to|with)|stay (?:in|within|out|away)|hands off|off[- ]limits|out of scope|read-only|not allowed|forbidden|prohibited|refrain|prefer|instead of|rather than|no more than|at most|no new|unless I|(?:before|after) (?:you|every|each|committing|pushing)|without (?:asking|my|chang|touch|modif|break|add)\w*|leave\b.{1,80}\b(?:alone|untouched|as is|as it is|unchanged))\b|^\W*(?:please |and |but |also,? )*(?:keep|use|stop|no(?=\s)|rule|constraint|important)\b/i;
/** "Never", "do not", "always", "must" and "only" in other languages that Codex is much used in. */
const OTHER_RULE =
  /(?<!\p{L})(?:никогда|всегда|нельзя|только|обязательно|не \p{L}+(?:й|йте|ите)|nunca|siempre|sempre|no (?:toques|modifiques|cambies|uses)|não|jamais|toujours|ne \p{L}+ pas|niemals|nie|immer|nicht|nur)(?!\p{L})|ないで|絶対|必ず|禁止|ないこと|不要|不得|不能|必须|务必|始终|只能|절대|항상|지 ?마|반드시/iu;

/** Splits text at sentence ends and line ends. Each sentence is an exact part of the text. */
export function sentences(text: string): string[] {
  const parts = text.split(/\n+|(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.)[ \t]+|(?<=[。！？])/);
  return parts.map((sentence) => sentence.trim()).filter(Boolean);
}

/**
 * The sentences of a user's message that may set a standing rule or a limit on scope, word for word. It errs on the
 * side of keeping. A rule that ends in a colon comes with the list below it.
 */
export function ruleSentences(text: string): string[] {
  return proseParagraphs(text).flatMap((paragraph) => {
    const parts = sentences(paragraph);
    return parts.flatMap((sentence, index) => {
      if (!isRule(sentence) || (sentence.endsWith('?') && !/^(?:please|can you|could you)\b/i.test(sentence)))
        return [];
      const introducesList = sentence.endsWith(':') && index < parts.length - 1;
      return [introducesList ? paragraph.slice(paragraph.indexOf(sentence)).split('\n', 12).join('\n') : sentence];
    });
  });
}

/** Whether a line reads like code or a log, and so was pasted and not written. */
export function looksPasted(line: string): boolean {
  if (/^\s*(?:[-*•]|\d+[.)])\s/.test(line)) return false;
  if (
    /^\s{4}|^\t|[{};]\s*$|^\s*(?:\/\/|\/\*|[$>❯] |\[[\w:. -]+\]|\d{4}-\d\d-\d\d|\d\d:\d\d|(?:warn\w*|error|info|debug|fatal|npm \w+)[:! ]\S* )/i.test(
      line,
    )
  )
    return !/^error (?:messages?|handling)/i.test(line);
  return line.length > 20 && line.replace(/[^\p{L} ]/gu, '').length < line.length / 2;
}

function isRule(sentence: string): boolean {
  return sentence.length <= LONGEST_RULE && (ENGLISH_RULE.test(sentence) || OTHER_RULE.test(sentence));
}

/** A line that opens with an order is the user's own however it looks, as in `never touch src/{a,b};`. */
function proseParagraphs(text: string): string[] {
  const isOrder = (line: string) => /^\s*(?:never|always|do not|don['’]t)\b/i.test(line);
  const lines = text.replace(/```[^]*?```/g, '\n').split('\n');
  return lines
    .map((line) => (looksPasted(line) && !isOrder(line) ? '' : line))
    .join('\n')
    .split(/\n{2,}/);
}
