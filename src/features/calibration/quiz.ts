import * as z from 'zod';
import { type Ask, askForJson, type StructuredAnswer } from '../../agents/shared/threads/answer';
import { isSameAnswer } from '../handoff/check';
import { PROMPT_TAG } from '../../agents/shared/tags';

/** Ways of saying "it is not there" that a model may use although it was asked for an empty answer. */
const DECLINED = /^\W*(?:(?:unknown|none|null|n\/a|not (?:found|stated|shown|present|there))\W*)?$/i;

const replySchema = z.object({ answers: z.array(z.object({ number: z.number(), answer: z.string() })) });

export interface QuizQuestion {
  kind: string;
  text: string;
  /** Undefined where the material holds no answer, so that any answer is invented. */
  answer?: string;
}

export interface Tally {
  count: number;
  of: number;
}

export interface QuizMarks {
  /** Right answers for each kind of question that has one. */
  right: Record<string, Tally>;
  /** The share of those questions that were answered rightly. Declining to answer earns nothing. */
  accuracy: number;
  invented: Tally;
}

/** Asks all the questions in one turn, and marks the reply by code. */
export async function holdQuiz(ask: Ask, questions: QuizQuestion[]): Promise<StructuredAnswer<QuizMarks>> {
  const reply = await askForJson(ask, quizPrompt(questions), replySchema);
  if (reply.fault !== undefined) return reply;
  const given = questions.map(
    (_, index) => reply.value.answers.find(({ number }) => number === index + 1)?.answer ?? '',
  );
  return { usage: reply.usage, value: mark(questions, given) };
}

function quizPrompt(questions: QuizQuestion[]): string {
  return [
    `${PROMPT_TAG}This is a reading test. Use no tool and do no other work. Answer each question from what you can ` +
      'see above, giving the value alone. Some questions have no answer there: answer those with "", and never guess.',
    ...questions.map(({ text }, index) => `${index + 1}. ${text}`),
  ].join('\n');
}

function mark(questions: QuizQuestion[], given: string[]): QuizMarks {
  const right: Record<string, Tally> = {};
  const all = { count: 0, of: 0 };
  const invented = { count: 0, of: 0 };
  for (const [index, { kind, answer }] of questions.entries()) {
    const reply = given[index] ?? '';
    const counts = answer === undefined ? !DECLINED.test(reply) : isSameAnswer(reply, answer);
    for (const tally of answer === undefined ? [invented] : [all, (right[kind] ??= { count: 0, of: 0 })]) {
      tally.count += Number(counts);
      tally.of++;
    }
  }
  return { right, accuracy: all.of ? all.count / all.of : 0, invented };
}
