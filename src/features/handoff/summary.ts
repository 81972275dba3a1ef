import { faultOf } from '../../agents/shared/threads/answer';
import { blocksEveryCall } from '../../agents/shared/threads/model-error';
import type { NewThread } from '../../agents/shared/threads/threads';
import { agentOf } from '../../agents/list';
import { PROMPT_TAG } from '../../agents/shared/tags';
import type { StateSection } from '../../core/briefing/section';
import { describeError } from '../../support/errors';
import { maskSecrets } from '../../support/secrets';
import { formatNumber, opening, withoutControls } from '../../support/text';
import type { Journal } from './journal';
import type { Source } from './source';

const LONGEST_SUMMARY = 4000;
/** A quarter of the budget at most, at about four characters a token. */
const CHARACTERS_PER_BUDGET_TOKEN = 1;
/** The question, and the instructions that a read-only fork adds. */
const ROOM_NEEDED = 4000;

export const SUMMARY_PROMPT =
  `${PROMPT_TAG}This task is moving to a new thread, which will be given the user's messages, the files read and ` +
  'changed, and the commands with their results. Write down only what those do not show, as short bullets under ' +
  'three headings: Decisions (with reasons), Rejected ideas (and why), Already enough (what needs no more checking). ' +
  'Leave out a heading that would be empty. Use at most 350 words and no tool, and do no work on the task.';

/** Asks a copy of the source for what code cannot derive. A failure only warns, unless it would recur. */
export async function askForSummary(thread: NewThread, source: Source, journal: Journal): Promise<string | undefined> {
  if (!thread.askSource) return undefined;
  const { name } = agentOf(source.session.meta);
  const skip = (reason: string) => journal.warn(`${name}'s own summary is left out. ${reason}`);
  try {
    if (wouldCompact(thread, source)) {
      skip(`The thread is so full that ${name} would compact it first.`);
      return undefined;
    }
    const { usedTokens } = source.status;
    const cost = usedTokens === null ? '' : ` (about ${formatNumber(usedTokens)} input tokens)`;
    journal.begin('summarizing', `Asking ${name} for its own summary${cost}`);
    await journal.noteCall();
    const answer = await thread.askSource({ prompt: SUMMARY_PROMPT });
    await journal.spend('summary', answer.usage);
    const fault = faultOf(answer) ?? (answer.text.trim() ? undefined : 'the reply was empty');
    if (!fault) return maskSecrets(withoutControls(answer.text.trim())).text;
    skip(`It could not be used, because ${fault}.`);
  } catch (error) {
    journal.signal?.throwIfAborted();
    if (blocksEveryCall(error)) throw error;
    skip(describeError(error));
  }
  return undefined;
}

/** Every line is quoted, so that the model's text cannot pose as a section of the state. */
export function summarySection(summary: string, budget: number, author = 'The agent'): StateSection {
  const quoted = summary.replace(/^/gm, '> ');
  const kept = opening(quoted, Math.min(LONGEST_SUMMARY, budget * CHARACTERS_PER_BUDGET_TOKEN));
  const note = "Where this differs from the user's words or from the totals, they are right.";
  return {
    id: 'summary',
    title: `${author}'s own summary`,
    origin: 'model',
    body: `${note}\n${kept}${kept === quoted ? '' : '…'}`,
  };
}

export function wouldCompact({ compactionTokens }: NewThread, { status }: Source): boolean {
  const room = Math.min(status.tokensBeforeCompaction ?? Infinity, compactionTokens - (status.usedTokens ?? 0));
  return room < ROOM_NEEDED;
}
