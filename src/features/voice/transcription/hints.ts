import { patchText } from '../../../core/history/steps';
import type { SessionEvent } from '../../../core/history/events';
import { openHistory } from '../../../agents/shared/history/open';
import { opening } from '../../../support/text';

const MOST_HINTS = 60;
const RECENT_EVENTS = 400;
const LONGEST_TEXT = 20_000;
/** An event counts half as much as one that is this many events newer. */
const HALF_LIFE_EVENTS = 50;
const USER_WEIGHT = 3;

/**
 * Only these characters get into a hint: `gpt-transcribe` refuses a keyword with an angle bracket or a line end. A word
 * before a slash is a folder, perhaps with the user's name.
 */
const WORD = /(?<![\w-])[\w-]+(?:\.[\w-]+)*(?![\w/\\-])/g;
const FILE_NAME =
  /^[\w.-]{2,40}\.(?:[cm]?[jt]sx?|py|rs|go|rb|java|kt|swift|[ch](?:pp)?|cc|cs|php|exs?|lua|dart|zig|scala|sh|sql|vue|svelte|s?css|html|md|txt|csv|json|ya?ml|toml|xml|proto|tf)$/;
const IDENTIFIER = /^(?=\w{4,40}$)[A-Za-z]\w*?(?:[a-z][A-Z]|[A-Za-z\d]_[A-Za-z])/;
/** Hashes, ids and keys are never spoken, and must not leave the machine. */
const RANDOM_LOOKING = /(?:\d+[A-Za-z]+){2}|\d{4}|(?:[a-z][A-Z]+[a-z]?[A-Z].*){3}/;

/** The file names and identifiers that a session has used most, lately. */
export async function readHints(sessionPath: string): Promise<string[]> {
  const { events } = await openHistory(sessionPath).session(-RECENT_EVENTS);
  const scores = new Map<string, number>();
  for (const [index, event] of events.entries()) {
    const weight = (event.kind === 'user' ? USER_WEIGHT : 1) * 2 ** (index / HALF_LIFE_EVENTS);
    for (const word of new Set(codeWords(writtenText(event)))) scores.set(word, (scores.get(word) ?? 0) + weight);
  }
  return [...scores]
    .sort(([, one], [, other]) => other - one)
    .slice(0, MOST_HINTS)
    .map(([word]) => word);
}

/** What the user and the agent wrote. Tool output is mostly listings of names that nobody is talking about. */
function writtenText(event: SessionEvent): string {
  if (event.kind === 'user' || event.kind === 'assistant') return event.text;
  if (event.kind !== 'call') return '';
  return event.actions
    .map((action) =>
      action.type === 'command' ? action.command : action.type === 'patch' ? patchText(action, event) : '',
    )
    .join('\n');
}

function codeWords(text: string): string[] {
  return (opening(text, LONGEST_TEXT).match(WORD) ?? [])
    .map((word) => word.replace(/^-+/, ''))
    .flatMap((word) => (FILE_NAME.test(word) ? [word] : word.split(/[.-]/).filter((part) => IDENTIFIER.test(part))))
    .filter((word) => !RANDOM_LOOKING.test(word));
}
