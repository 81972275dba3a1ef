import type { AppServer } from '../../agents/codex/app-server/client';
import { type ModelChoice, openSideThread } from '../../agents/codex/app-server/side-thread';
import { faultOf } from '../../agents/codex/app-server/structured';
import { configuredLimits } from '../../agents/codex/app-server/threads';
import { ask } from '../../agents/codex/app-server/turn';
import { blocksEveryCall } from '../../agents/codex/app-server/model-error';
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

/**
 * Asks a fork of the source for what code cannot derive. A failure only warns, unless it would recur. In Codex 0.177 a
 * fork with the source's model, effort and tier keeps its cache key and its prefix. So does the daemon's `thread/sample`,
 * but that reports no retries, and waits in silence while the network is down.
 */
export async function askForSummary(
  server: AppServer,
  source: Source,
  settings: ModelChoice & { cwd: string },
  journal: Journal,
): Promise<string | undefined> {
  const skip = (reason: string) => journal.warn(`Codex's own summary is left out. ${reason}`);
  try {
    if (await wouldCompact(server, source, settings.cwd)) {
      skip('The thread is so full that Codex would compact it first.');
      return undefined;
    }
    const { usedTokens } = source.status;
    const cost = usedTokens === null ? '' : ` (about ${formatNumber(usedTokens)} input tokens)`;
    journal.begin('summarizing', `Asking Codex for its own summary${cost}`);
    const threadId = await openSideThread(server, { ...settings, forkOf: source.session.meta.threadId });
    await journal.noteCall();
    const answer = await ask(server, { threadId, prompt: SUMMARY_PROMPT });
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
export function summarySection(summary: string, budget: number): StateSection {
  const quoted = summary.replace(/^/gm, '> ');
  const kept = opening(quoted, Math.min(LONGEST_SUMMARY, budget * CHARACTERS_PER_BUDGET_TOKEN));
  const note = "Where this differs from the user's words or from the totals, they are right.";
  return {
    id: 'summary',
    title: "Codex's own summary",
    origin: 'model',
    body: `${note}\n${kept}${kept === quoted ? '' : '…'}`,
  };
}

export async function wouldCompact(server: AppServer, { status }: Source, cwd: string): Promise<boolean> {
  const { compaction } = await configuredLimits(server, cwd);
  const room = Math.min(status.tokensBeforeCompaction ?? Infinity, compaction - (status.usedTokens ?? 0));
  return room < ROOM_NEEDED;
}
