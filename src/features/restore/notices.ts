// What the hooks say about a round. Codex 0.177 fires SessionStart straight after a compaction, even in mid-turn.
// Codex 0.144 holds it until the next turn, so any hook that can speak to the agent may be the first to do so. A notice
// counts as given only once its text exists, so after a hook that fails, the next one tries again.
import type { HookInput } from '../../codex/hooks/input';
import type { HookReply } from '../../codex/hooks/output';
import { RESTORE_TAG } from '../../codex/rollouts/tags';
import { beginRound, NEVER_CALLED } from './begin';
import { isSettled, keepBuilding, waitForBuild } from './builder';
import { isSince, latestCompaction } from './compaction';
import { keptBriefingFile } from './kept-pages';
import { recordNoPack, recordOf } from './outcome';
import { describeRestore } from './records';
import { changeRound, readRound, replaceRound, type Round } from './round';

/** The short text lists the pages, so it waits for them, but not until the hook gives up. */
const LONGEST_WAIT_MS = 14_000;
/** A text that always runs out of time must not hold up every tool call from then on. */
const KEEPS_TRYING_MS = 60_000;

const LAST_RESORT =
  'PackedIn: Codex has compacted this thread. For what was dropped, use the recall tool (mcp__packedin__recall).';
const CALL_RESTORE =
  'call the restore tool of the packedin MCP server (mcp__packedin__restore), with no arguments. It returns your ' +
  'working set: a briefing, and pages with the conversation, the files and the results that the compaction dropped.';

export async function noticesFor(threadId: string, input: HookInput): Promise<HookReply> {
  const round = await roundAfterCompaction(threadId, input);
  if (!round) return {};
  const forAgent = input.event === 'Stop' ? undefined : await tellAgent(await keepBuilding(round));
  return { forAgent, forUser: await tellUser(threadId, input.event === 'Stop') };
}

/** Whether a hook may have something to say after the thread's next tool call. */
export async function owesNotice(threadId: string): Promise<boolean> {
  return ((await readRound(threadId))?.owed ?? 'nothing') !== 'nothing';
}

async function roundAfterCompaction(threadId: string, input: HookInput): Promise<Round | undefined> {
  const { event, source, transcriptPath: rollout } = input;
  if (event === 'SessionStart' && source !== 'compact') return undefined;
  const round = await readRound(threadId);
  if (!round) {
    return event === 'SessionStart' ? beginRound({ threadId, rollout, automatic: false, compacted: true }) : undefined;
  }
  if (round.compacted) return round;
  // The user may have interrupted the compaction, or have left Codex after it and resumed.
  const isInDoubt = event === 'UserPromptSubmit' || event === 'Stop';
  if (isInDoubt && !isSince(round, await latestCompaction(rollout))) return replaceRound(threadId, () => undefined);
  return changeRound(round, (stored) => Object.assign(stored, { compacted: true, rollout }));
}

async function tellAgent(round: Round): Promise<string | undefined> {
  const { owed, threadId } = round;
  if (owed === 'nothing' || (owed === 'when-built' && !isSettled(round))) return undefined;
  if (!round.sendsPack || round.asideReason !== undefined) return giveShortText(round);
  if (owed !== 'reminder') {
    const news = owed === 'notice' ? 'Codex has just compacted this thread.' : 'Your pack is ready.';
    return give(round, 'reminder', `${RESTORE_TAG}${news} Before anything else, ${CALL_RESTORE}`);
  }
  const { passedOverNotice } = await import('../../codex/tools/latest-calls');
  if (!(await passedOverNotice(round.rollout))) return undefined;
  // A session that was running when the user connected has the hooks of today and the tools of before.
  const otherwise = `If you have no such tool, read ${keptBriefingFile(threadId)}.`;
  return give(round, 'nothing', `${RESTORE_TAG}A reminder, the only one: ${CALL_RESTORE} ${otherwise}`);
}

async function giveShortText(known: Round): Promise<string | undefined> {
  const firstTry = await changeRound(known, (stored) => (stored.firstShortTextTry ??= Date.now()));
  if (Date.now() - (firstTry ?? 0) > KEEPS_TRYING_MS) return give(known, 'nothing', LAST_RESORT);
  const round = await waitForBuild(known, Date.now() + LONGEST_WAIT_MS);
  const text = await (await import('./short-text')).describeWorkingSet(round);
  if (round.asideReason !== undefined) await recordAside(round, round.asideReason);
  return give(known, 'nothing', text);
}

/** The text for one caller alone, even when parallel tool calls end together. */
function give(known: Round, owedNext: Round['owed'], text: string): Promise<string | undefined> {
  return changeRound(known, (stored) => {
    if (stored.owed !== known.owed) return undefined;
    stored.owed = owedNext;
    return text;
  });
}

async function recordAside(round: Round, reason: string): Promise<void> {
  const compactionAddress = (await latestCompaction(round.rollout))?.address;
  await changeRound(round, async (stored) => {
    if (stored.sentParts.length === 0) await recordNoPack(Object.assign(stored, { compactionAddress }), reason);
  });
}

/** One line for each restore: when its outcome is known, or else at the end of the turn. */
export async function tellUser(threadId: string, turnHasEnded: boolean): Promise<string | undefined> {
  const round = await readRound(threadId);
  if (!round?.sendsPack || round.userWasTold) return undefined;
  const wasPassedOver = round.sentParts.length === 0 && (round.owed === 'reminder' || round.owed === 'nothing');
  if (turnHasEnded && wasPassedOver) await recordAside(round, round.asideReason ?? NEVER_CALLED);
  const restore = await recordOf(round);
  if (!restore || (restore.outcome === 'unverified' && !turnHasEnded)) return undefined;
  return changeRound(round, (stored) => {
    if (stored.userWasTold) return undefined;
    stored.userWasTold = true;
    return `PackedIn: ${describeRestore(restore)}`;
  });
}
