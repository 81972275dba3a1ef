// What others said: the agent, its subagents, and whoever wrote the text that the user quoted. None of it is checked.
import { oneLine } from '../../../support/text';
import type { QuoteSource, SessionEvent } from '../../history/events';
import { isShortAnswer, type Request } from '../../history/requests';
import { quotedParts } from '../../history/user-text';
import type { Facts, Part } from '../part';
import { textCost, type Quotation } from './fit';

const MOST_MESSAGES = 5;
const MOST_QUESTIONS = 12;
const LONGEST_QUESTION = 300;
const LONGEST_ANSWER = 160;
const MOST_SUBAGENTS = 8;
const LABEL_TOKENS = 10;
/** For a text that belongs to an earlier request. */
const MOST_EARLIER_TOKENS = 400;
const QUOTED_FROM: Record<QuoteSource, string> = {
  command: 'what the slash command stands for',
  editor: 'attached by the editor',
  paste: 'pasted',
  agent: 'written by an agent',
  plan: 'the plan that the user approved',
};

export const ANSWERED: Part = {
  id: 'answered',
  title: "The agent's answer that came before",
  origin: 'agent',
  write(sheet, { focus: { answered } }) {
    if (answered) sheet.quote([quoteEvent(answered.event, `agent, before ${answered.reply}`)]);
  },
};

export const QUOTED: Part = {
  id: 'quoted',
  title: "Quoted in the current messages, and not the user's own words",
  origin: 'observed',
  write: (sheet, { focus }) =>
    sheet.quote(
      focus.requests.flatMap((request) =>
        quotationsIn(
          [request],
          request.event.via === 'answer' ? ['editor', 'paste'] : ['editor', 'paste', 'agent', 'command'],
        ),
      ),
    ),
};

/** A task that came as an attached file, or from another thread, is in none of the user's words. */
export const FIRST_TASK: Part = {
  id: 'first-task',
  title: "Quoted in the first message, and not the user's own words",
  origin: 'observed',
  write(sheet, { requests: [first], focus }) {
    if (first?.typed !== '' || focus.requests.includes(first)) return;
    sheet.quote(
      quotationsIn([first], ['editor', 'paste', 'agent', 'command']),
      Math.min(1, MOST_EARLIER_TOKENS / sheet.left),
    );
  },
};

/**
 * "PostgreSQL" means nothing without the question that it answers. The pair stands here, since the agent's question
 * must not stand among the user's words.
 */
export const QUESTIONS: Part = {
  id: 'questions',
  title: "The agent's questions, each with the user's answer",
  origin: 'observed',
  write(sheet, { requests, focus }) {
    const pairs = requests
      .filter(({ event }) => event.via === 'answer')
      .flatMap((request) => describeAnswers(request, focus.requests.includes(request)));
    sheet.list('Latest first:', pairs.reverse(), { most: MOST_QUESTIONS });
  },
};

/** What a turn that nobody asked for is about. It is shown until the user speaks again. */
export const AUTOMATIC: Part = {
  id: 'automatic',
  title: "Sent since by the agent's program, and no request or rule of the user's",
  origin: 'observed',
  write(sheet, { events, requests }) {
    const latest = events.slice(requests.at(-1)?.position).findLast(({ kind }) => kind === 'automatic');
    if (latest) sheet.quote([quoteEvent(latest, 'automatic')]);
  },
};

export const APPROVED_PLAN: Part = {
  id: 'approved-plan',
  title: 'An approved plan, as it was written',
  origin: 'agent',
  write(sheet, { requests, focus }) {
    const approval = requests.findLast(({ event }) => event.quoted?.some(({ from }) => from === 'plan'));
    if (!approval) return;
    // A user can approve a newer plan in any words, so only the current request's plan is known to hold.
    const isCurrent = focus.requests.includes(approval);
    if (!isCurrent) sheet.add('It was for an earlier request. Later messages may have finished or replaced it.');
    sheet.quote(quotationsIn([approval], ['plan']), isCurrent ? 1 : Math.min(1, MOST_EARLIER_TOKENS / sheet.left));
  },
};

export const LAST_MESSAGES: Part = {
  id: 'last-messages',
  title: "Where it stands: the agent's last messages, oldest first",
  origin: 'agent',
  write(sheet, { events, focus }) {
    const said = events.slice(focus.start).filter(({ kind, text }) => kind === 'assistant' && text);
    // An answer sums up the commentary before it.
    const since = said.findLastIndex((event) => event.kind === 'assistant' && event.final);
    const recent = said.slice(Math.max(0, since)).filter((event) => event !== focus.answered?.event);
    let room = sheet.left;
    const fitting = recent
      .slice(-MOST_MESSAGES)
      .reverse()
      .filter(({ text }, index) => (room -= textCost(text) + LABEL_TOKENS) >= 0 || index === 0);
    sheet.quote(fitting.reverse().map((event) => quoteEvent(event, 'agent')));
  },
};

export const SUBAGENTS: Part = {
  id: 'subagents',
  title: 'Subagents, each with its latest result',
  origin: 'agent',
  write(sheet, facts) {
    const { events, focus } = facts;
    const agents = describeSubagents(facts);
    const isFresh = ({ result }: (typeof agents)[number]) => result && events.indexOf(result) >= focus.start;
    const fresh = agents.filter(isFresh).slice(-MOST_SUBAGENTS);
    const others = agents.filter((agent) => !fresh.includes(agent) && (agent.isRunning || agent.result));
    const lines = others.map(
      ({ name, result }) => `- ${name}${result ? `: what it returned is at ${result.address}` : ''}`,
    );
    sheet.list('', lines.reverse(), { share: fresh.length > 0 ? 0.3 : 1, most: MOST_SUBAGENTS });
    sheet.quote(fresh.flatMap(({ name, result }) => (result ? quoteEvent(result, name) : [])));
  },
};

function describeSubagents({ subagents, events, reader }: Facts) {
  return subagents.map(({ id, name, task, isRunning }) => {
    const result = events.findLast((event) => event.kind === 'subagent' && event.agent === id && event.isResult);
    const running =
      reader === 'same-thread'
        ? `may still be running as ${oneLine(id, 80)}`
        : 'had given the earlier thread no final result';
    const notes = [
      oneLine(name, 50),
      isRunning && (reader === 'same-thread' || !result) && running,
      task && !result && `asked "${oneLine(task, 140)}"`,
    ];
    return { name: notes.filter(Boolean).join(', '), isRunning, result };
  });
}

/** A rule, and a current answer that is more than a choice, stand among the user's words and are not said again. */
function describeAnswers(request: Request, isCurrent: boolean): string[] {
  const { text, quoted = [] } = request.event;
  const questions = quoted.filter(({ from }) => from === 'agent').map(({ span }) => span);
  return questions.map(([start, end], index) => {
    const answer = text.slice(end, questions[index + 1]?.[0]);
    const standsApart = request.rules.some((rule) => answer.includes(rule)) || (isCurrent && !isShortAnswer(answer));
    const shown = standsApart ? "[answered among the user's words]" : oneLine(answer, LONGEST_ANSWER);
    return `- ${oneLine(text.slice(start, end), LONGEST_QUESTION)} ${shown} (${request.address})`;
  });
}

function quoteEvent({ address, text }: SessionEvent, speaker: string): Quotation {
  return { label: `@${address} ${speaker}: `, text, address };
}

function quotationsIn(requests: Request[], sources: QuoteSource[]): Quotation[] {
  return requests.flatMap(({ event, address }) =>
    quotedParts(event)
      .filter(({ from }) => sources.includes(from))
      .map(({ from, text }) => ({ label: `@${address} ${QUOTED_FROM[from]}: `, text, address })),
  );
}
