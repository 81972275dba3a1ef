import { opening } from '../support/text';
import type { TaskKind } from './kinds';

/** A request says what it wants at its start. Further down come logs and specifications, which mention everything. */
const TELLING_LENGTH = 400;

/** The first kind whose cue matches wins, so the narrower kinds come first: "fix the slow query" is about speed. */
const CUES: [TaskKind, RegExp][] = [
  [
    'performance',
    /\b(?:perf|performance|slow\w*|faster|speed\w*|latency|throughput|optimi[sz]\w+|profiling|memory (?:use|usage))\b/,
  ],
  [
    'testing',
    /\b(?:(?:write|add|more|missing|extend|improve|run)(?: (?!and\b|with\b)[\w-]+){0,3} (?:tests?|specs?)|coverage|flaky)\b|^test\b/,
  ],
  ['refactoring', /\b(?:refactor\w*|renam\w+|clean(?:ing)? ?up|simplify|restructure|deduplicate|extract|split|tidy)\b/],
  [
    'bug fix',
    /\b(?:fix\w*|bugs?|debug\w*|crash\w*|broken?|breaks|fail(?:s|ed|ing)|regression|wrong|throws|hangs|(?:not|n['’]?t) work\w*)\b|n['’]t work/,
  ],
  ['architecture', /\b(?:architect\w*|redesign|design|overview|trade-?offs?|layering|module boundaries|rewrite)\b/],
  ['feature', /\b(?:add\w*|implement\w*|create|build|support|introduce|new|feature|allow|enable|expose)\b/],
  ['bug fix', /\b(?:errors?|exceptions?|failures?|panic|traceback)\b/],
];

const FIRST_SENTENCE = /^[^]*?(?:[.!?]\s|\n|$)/;

export function classifyTask(request: string): TaskKind {
  const start = opening(request.trim(), TELLING_LENGTH).toLowerCase();
  return kindCuedBy(FIRST_SENTENCE.exec(start)?.[0] ?? '') ?? kindCuedBy(start) ?? 'other';
}

function kindCuedBy(text: string): TaskKind | undefined {
  return CUES.find(([, cue]) => cue.test(text))?.[0];
}
