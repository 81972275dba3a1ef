// A hook's part in a round. Any hook that can speak to the agent may be the first to run after a compaction.
import { agentOfLog } from '../../agents/shared/hooks/agent-of';
import type { Moment } from '../../agents/shared/hooks/input';
import type { HookReply } from '../../agents/shared/hooks/output';
import { RESTORE_TAG, shortTextOpening } from '../../agents/shared/tags';
import { describeError } from '../../support/errors';
import { attempt, logFailure } from '../../support/hook-log';
import { findCompaction, findSighting, lookAgain } from './evidence';
import { hasKeptBriefing } from './kept-pages';
import { roundOf, type Effect, type Phase, type RoundEvent, type Sighting } from './phase';
import { lineForUser, withoutPack } from './records';
import { advance, readPhase, waitForBuild, type Thread } from './round';
import { readRestoreSize } from './settings';

/** The short text lists the pages, so it waits for them, but not until the hook gives up. */
const LONGEST_WAIT_MS = 14_000;

/** Moves the thread's round on. A line for the user is left in the store, unless the store is what failed. */
export async function noticesFor(thread: Thread, moment: Moment): Promise<HookReply> {
  try {
    const events = await eventsAt(thread, moment);
    const effects = events.length > 0 ? (await advance(thread, ...events)).effects : [];
    return { forAgent: await wordsFor(thread, effects) };
  } catch (error) {
    const reply = await withoutStore(thread, moment, error);
    if (!reply) throw error;
    logFailure('restore', error);
    return reply;
  }
}

/**
 * Nothing can be noted, not even that the user was told. So this speaks at the one moment that comes once for each
 * compaction, and at the end of a turn whose round is stuck.
 */
async function withoutStore(thread: Thread, moment: Moment, error: unknown): Promise<HookReply | undefined> {
  const failure = { cause: 'store-failed', detail: describeError(error) } as const;
  const forUser = lineForUser(withoutPack(thread.threadId, new Date().toISOString(), failure));
  if (moment === 'compaction-ended') {
    const text = await attempt('short text', () => makeShortText(thread, false));
    return { forAgent: text ?? (await wordsOf(thread))['last-resort'], forUser };
  }
  const phase = moment === 'turn-ended' ? await readPhase(thread.threadId) : undefined;
  return phase?.name === 'owed' ? { forUser } : undefined;
}

async function eventsAt(thread: Thread, moment: Moment): Promise<RoundEvent[]> {
  const phase = await readPhase(thread.threadId);
  const compaction = await findCompaction(thread, phase, moment === 'compaction-ended' ? 'announced' : 'hook');
  const events = compaction ? [compaction] : [];
  // The user may have interrupted the compaction, or it may have failed.
  const isDropped = phase.name === 'compacting' && !compaction && (moment === 'prompt' || moment === 'turn-ended');
  if (isDropped) events.push({ type: 'compaction-dropped', round: phase.round.time });
  const current: Phase = isDropped ? phase.before : phase;
  const round = roundOf(current);
  if (!round && events.length === 0 && !moment.endsWith('begins')) return [];

  // Until the log shows the round's compaction, its end is of the round before.
  const sighting = compaction || round?.compactedAt ? await sightingAt(thread, current, moment) : undefined;
  if (round && sighting) events.push({ type: 'log-read', round: round.time, sighting });
  if (moment === 'turn-ended') return [...events, { type: 'turn-ended' }];
  if (moment === 'full-compaction-begins' || moment === 'asked-compaction-begins') {
    const start = { automatic: moment === 'full-compaction-begins', sendsPack: (await readRestoreSize()) !== 'off' };
    return [...events, { type: 'compaction-begins', now: new Date().toISOString(), ...start }];
  }
  // Named, so that of two hooks that saw the same notice passed over, one alone acts on it.
  const said = current.name === 'owed' && sighting?.passedOver ? current.said : undefined;
  const passedOver = said === 'notice' || said === 'reminder' ? said : undefined;
  return [...events, { type: 'agent-acted', nowMs: Date.now(), passedOver }];
}

/** At the end of a turn, a part that the log lacks is given up for lost. */
function sightingAt(thread: Thread, phase: Phase, moment: Moment): Promise<Sighting | undefined> {
  const awaited = moment === 'turn-ended' && phase.name === 'sending' ? phase.receipts.length : 0;
  return lookAgain(
    () => findSighting(thread, phase),
    (found) => !found || found.whole.length + found.cut.length >= awaited,
  );
}

async function wordsFor(thread: Thread, effects: Effect[]): Promise<string | undefined> {
  for (const effect of effects) {
    if (effect.type === 'tell-agent') return (await wordsOf(thread))[effect.words];
    if (effect.type === 'make-short-text') return giveShortText(thread);
  }
  return undefined;
}

async function wordsOf({ rollout }: Thread) {
  const { name, hooks } = await agentOfLog(rollout);
  const callRestore =
    `call the restore tool of the packedin MCP server (${hooks.toolName('restore')}), with no arguments. It returns your ` +
    'working set: a briefing, and pages with the conversation, the files and the results that the compaction dropped. ' +
    'If the call fails, or you have no such tool, go on with the task.';
  return {
    notice: `${RESTORE_TAG}${name} has just compacted this thread. Before anything else, ${callRestore}`,
    ready: `${RESTORE_TAG}Your pack is ready. Before anything else, ${callRestore}`,
    reminder: `${RESTORE_TAG}A reminder, the only one: ${callRestore}`,
    'last-resort': `${shortTextOpening(name)} For what was dropped, use the recall tool (${hooks.toolName('recall')}).`,
  };
}

/** The text for one caller alone, even when parallel tool calls end together. */
async function giveShortText(thread: Thread): Promise<string | undefined> {
  const deadline = Date.now() + LONGEST_WAIT_MS;
  const round = roundOf(await waitForBuild(thread, deadline));
  if (!round) return undefined;
  if (round.build.state === 'built' && !(await hasKeptBriefing(thread.threadId))) {
    await advance(thread, { type: 'pack-unfit', round: round.time, builtAt: round.build.at });
    await waitForBuild(thread, deadline);
  }
  const text = await makeShortText(thread, true);
  const { effects } = await advance(thread, { type: 'short-text-made', round: round.time });
  return effects.some(({ type }) => type === 'give-short-text') ? text : undefined;
}

async function makeShortText(thread: Thread, listsPages: boolean): Promise<string> {
  return (await import('./short-text')).describeWorkingSet(thread, { listsPages });
}
