// Strings that are useless unless every character is right, and that a model may misread in pixels. They earn their
// place by use and not by shape: the user gave them, or the agent found them in an output and put them in a command.
import { oneLine } from '../../../support/text';
import type { Step } from '../../history/steps';
import type { Facts, Part } from '../part';

const MOST_STRINGS = 8;
const MOST_CANDIDATES = 150;
const RECENT_STEPS = 40;
const CONTEXT_CHARACTERS = 40;
const WORD = /[\w@~/][\w@~/.:+#%?&-]{3,200}\w/g;
/** Plain words can be guessed, also in pairs such as "and/or", and so can a small number. */
const UNGUESSABLE = [/^(?=.{6}).*\d/, /\w[_:@]\S*\w/, /\w[/-]\w+[/.-]\w/, /^[~/].*\//];

/** `shown` is the rest of the briefing, whose strings are not repeated. */
export function exactPart(shown: string): Part {
  return {
    id: 'exact',
    title: 'Exact strings',
    origin: 'observed',
    write(sheet, facts) {
      const isNew = (value: string) => !shown.includes(value) && !isNamedElsewhere(value, facts);
      sheet.list(
        'From the requests and what they quote, with the words around each:',
        given(facts, isNew).slice(0, MOST_STRINGS),
        {
          share: 0.5,
        },
      );
      sheet.list('From commands, each with one that used it:', lookedUp(facts, isNew));
    },
  };
}

function given({ requests, hasUserMessages, steps }: Facts, isNew: (value: string) => boolean): string[] {
  const lines = new Map<string, string>();
  for (const { typed, text, address } of requests.toReversed()) {
    for (const value of wordsIn(text).slice(0, MOST_CANDIDATES)) {
      // A paste is full of strings, and the reader may still have the typed ones. Those count once they were used.
      const isWanted = () => (!hasUserMessages && typed.includes(value)) || steps.some((step) => uses(step, value));
      if (!lines.has(value) && isNew(value) && isWanted())
        lines.set(value, `- ${value}: "${lineAround(value, text)}" (${address})`);
    }
  }
  return [...lines.values()];
}

function lookedUp({ steps, events }: Facts, isNew: (value: string) => boolean): string[] {
  const usedBy = new Map<string, Step>();
  const wanted = new Set<string>();
  for (const [age, step] of steps.toReversed().entries()) {
    for (const value of new Set(step.status === 'failed' ? [] : argumentsOf(step))) {
      // What was used once, and long ago, has had its use.
      if (age < RECENT_STEPS || usedBy.has(value)) wanted.add(value);
      if (!usedBy.has(value)) usedBy.set(value, step);
    }
  }
  const lines: string[] = [];
  for (const [value, step] of [...usedBy]
    .filter(([value]) => wanted.has(value) && isNew(value))
    .slice(0, MOST_CANDIDATES)) {
    const first = events.find(({ text }) => text.includes(value));
    const source =
      first?.kind === 'output' && steps.find(({ outputAddresses }) => outputAddresses.includes(first.address));
    if (
      !first ||
      !source ||
      source.position >= step.position ||
      !wordsIn(lineAround(value, first.text)).includes(value)
    )
      continue;
    // The line that first showed it may be out of date, or a chance match. Its use says what it is to the agent.
    const use = step.action.type === 'command' ? step.action.command : step.text;
    if (use.includes(value)) lines.push(`- ${value}: \`${lineAround(value, use)}\` (${step.address})`);
    if (lines.length === MOST_STRINGS) break;
  }
  return lines;
}

function argumentsOf({ action, parts }: Step): string[] {
  if (action.type === 'tool') return action.own ? [] : wordsIn(action.input.slice(0, 400).replace(/"\w+":\d*/g, ' '));
  const words = parts.flatMap(({ runs, words = [] }) => (runs ? words.slice(1) : []));
  // An argument with spaces is a message or a program, whose words were not looked up. Nor was a variable's name.
  return words.filter((word) => !/[\s$]|^-[^=]*$/.test(word)).flatMap((word) => wordsIn(word.replace(/^-[^=]*=/, '')));
}

function uses(step: Step, value: string): boolean {
  return step.text.includes(value) && argumentsOf(step).includes(value);
}

function wordsIn(text: string): string[] {
  return (text.match(WORD) ?? []).filter((word) => UNGUESSABLE.some((shape) => shape.test(word)));
}

/** Files and subagents have sections of their own. */
function isNamedElsewhere(value: string, { files, subagents }: Facts): boolean {
  if (subagents.some(({ id }) => id === value)) return true;
  return files.some(({ path }) => path.includes(value) || value.endsWith(`/${path}`));
}

function lineAround(value: string, text: string): string {
  const start = text.indexOf(value);
  const before =
    text
      .slice(Math.max(0, start - CONTEXT_CHARACTERS - 1), start)
      .split('\n')
      .at(-1) ?? '';
  const [after = ''] = text.slice(start + value.length, start + value.length + CONTEXT_CHARACTERS + 1).split('\n');
  // A word that is cut would pass for another string.
  const head = before.length > CONTEXT_CHARACTERS ? before.replace(/^[^\s"]*/, '… ') : before;
  const tail = after.length > CONTEXT_CHARACTERS ? after.replace(/[^\s"]*$/, ' …') : after;
  return oneLine(head + value + tail, Infinity);
}
