// What the tool `restore` does.
import { agentOfLog } from '../../agents/shared/hooks/agent-of';
import { readStatus } from '../../agents/shared/sessions/log';
import { RESTORE_TAG } from '../../agents/shared/tags';
import { checkPack } from '../../core/pack/check';
import type { Pack } from '../../core/pack/manifest';
import { openPack, readPackImages } from '../../core/pack/store';
import { roomForRestore } from './allowance';
import { findCompaction, lookAgain, receiptFor } from './evidence';
import { describeFailure } from './outcome';
import { describeParts, imagesOfPart, type Delivery } from './parts';
import { awaitsCall, roundOf, type Built, type Phase, type Round } from './phase';
import { advance, readPhase, waitForBuild, type Thread } from './round';
import { describeWorkingSet } from './short-text';

/** Well within the 60 s after which Codex fails a tool call. */
const LONGEST_WAIT_MS = 20_000;
/** After `/compact` the next prompt may come much later, and a pack says which files are current. */
const FRESH_MS = 15 * 60_000;

const USE_RECALL = 'Carry on, and use recall for anything from earlier.';

export interface RestoreRequest extends Thread {
  part: number;
  showsImages: boolean;
  waitMs?: number;
}

/** A part of the pack for the thread's latest compaction. Each part is sent once. */
export async function sendRestore(request: RestoreRequest): Promise<Delivery> {
  const deadline = Date.now() + (request.waitMs ?? LONGEST_WAIT_MS);
  let phase = await catchUp(request);
  while (awaitsCall(phase)) {
    phase = await waitForBuild(request, deadline);
    const round = roundOf(phase);
    if (!round || !awaitsCall(phase)) break;
    const { build, time } = round;
    if (build.state !== 'built')
      return refuse(request, (await advance(request, { type: 'part-asked', round: time })).phase);
    // Until the log shows the compaction, its count is of the context before.
    const countedTokens = round.compactedAt ? ((await readStatus(request.rollout)).usedTokens ?? undefined) : undefined;
    const pack = await fitPack(build, countedTokens);
    if (pack) return sendPart(request, round, build, pack);
    ({ phase } = await advance(request, { type: 'pack-unfit', round: time, builtAt: build.at, countedTokens }));
  }
  if (phase.name !== 'sending' || phase.round.build.state !== 'built') return refuse(request, phase);
  return sendPart(request, phase.round, phase.round.build, await openPack(phase.round.build.packId));
}

/** The hooks begin a round. Where they did not run, as before they are trusted, the call does. */
async function catchUp(thread: Thread): Promise<Phase> {
  const phase = await readPhase(thread.threadId);
  const isAnnounced = phase.name === 'owed' && phase.round.compactedAt === undefined;
  const compaction = await lookAgain(
    () => findCompaction(thread, phase, 'call'),
    (found) => found !== undefined || !isAnnounced,
  );
  if (compaction) return (await advance(thread, compaction)).phase;
  if (phase.name !== 'compacting') return phase;
  return (await advance(thread, { type: 'compaction-dropped', round: phase.round.time })).phase;
}

/** Undefined for a pack that is damaged, stale, or too large by the agent's own count. */
async function fitPack({ packId, tokens, limitTokens, at }: Built, countedTokens = 0): Promise<Pack | undefined> {
  if (tokens > roomForRestore(limitTokens, countedTokens) || Date.now() - at >= FRESH_MS) return undefined;
  try {
    const pack = await openPack(packId);
    await checkPack(pack);
    return pack;
  } catch {
    return undefined;
  }
}

async function sendPart(request: RestoreRequest, round: Round, built: Built, pack: Pack): Promise<Delivery> {
  const { part, showsImages, rollout } = request;
  const texts = await describeParts(pack, built);
  const text = texts[part - 1];
  if (!text) return say(`There is no part ${part}. This restore has ${texts.length}.`);
  const pngs = imagesOfPart(await readPackImages(pack), part, built);
  const { scripts } = (await agentOfLog(rollout)).hooks;
  if (scripts && pngs.length > 0 && !showsImages && !(await scripts.calledRestoreDirectly(rollout)))
    return say(scripts.howToShowPages);
  const offer = { builtAt: built.at, parts: texts.length, receipt: receiptFor(part, { text, pngs }) };
  const { phase, effects } = await advance(request, { type: 'part-asked', round: round.time, offer });
  return effects.some(({ type }) => type === 'send-part') ? { text, pngs } : refuse(request, phase);
}

/** Why the call gets no part. */
async function refuse(thread: Thread, phase: Phase): Promise<Delivery> {
  switch (phase.name) {
    case 'idle':
    case 'compacting':
      return say(`No compaction is waiting, so there is nothing to restore. ${USE_RECALL}`);
    case 'owed':
      return say(`The pack is still being built, and you will be told when it is ready. ${USE_RECALL}`);
    case 'falling-back':
    case 'aside': {
      const reason = `No pack is sent this time, and there is no check to take. ${describeFailure(phase.failure)}`;
      if (phase.failure.cause === 'off') return say(`${reason} ${USE_RECALL}`);
      const workingSet = await describeWorkingSet(thread, { listsPages: true });
      await advance(thread, { type: 'short-text-made', round: phase.round.time });
      return say(`${reason}\n\n${workingSet}`);
    }
    default:
      return say(`You already have this, above: it is not sent twice. ${USE_RECALL}`);
  }
}

export function say(words: string): Delivery {
  return { text: RESTORE_TAG + words };
}
