// The rules of a round. They know no agent, file or clock, and events may come in any order, twice or not at all.
import type { Failure } from './outcome';
import { awaitsCall, roundOf } from './phase';
import type { Effect, Phase, PhaseOf, Round, RoundEvent, Sighting, Verdict } from './phase';

const MOST_BUILDS = 3;
/** A short text that always runs out of time must not hold up every tool call from then on. */
const KEEPS_TRYING_MS = 60_000;

export interface Step {
  phase: Phase;
  effects: Effect[];
}

type Active = Exclude<Phase, { name: 'idle' }>;
type EventOf<Type extends RoundEvent['type']> = Extract<RoundEvent, { type: Type }>;

export function step(phase: Phase, event: RoundEvent): Step {
  if (event.type === 'compaction-begins') return beginCompaction(phase, event);
  if (event.type === 'compaction-seen') return seeCompaction(phase, event);
  if (phase.name === 'idle' || ('round' in event && event.round !== phase.round.time)) return to(phase);
  switch (event.type) {
    case 'compaction-dropped':
      return to(phase.name === 'compacting' ? phase.before : phase);
    case 'built':
      return finishBuild(phase, event.result);
    case 'build-failed':
      return phase.round.build.state === 'building' ? buildAgain(phase, event.error) : to(phase);
    case 'pack-unfit':
      return replacePack(phase, event);
    case 'log-read':
      return readLog(phase, event.sighting);
    case 'agent-acted':
      return speakToAgent(phase, event);
    case 'short-text-made':
      return phase.name === 'falling-back' ? to(setAside(phase), { type: 'give-short-text' }) : to(phase);
    case 'part-asked':
      return sendPart(phase, event);
    case 'answers':
      return markAnswers(phase, event);
    case 'turn-ended':
      return endTurn(phase);
  }
}

function beginCompaction(phase: Phase, { now, automatic, sendsPack }: EventOf<'compaction-begins'>): Step {
  const before = phase.name === 'compacting' ? phase.before : phase;
  const round = newRound({ time: now, automatic, sendsPack }, phase);
  return to({ name: 'compacting', round, before }, { type: 'start-builder' });
}

function seeCompaction(phase: Phase, { now, compactedAt, sendsPack }: EventOf<'compaction-seen'>): Step {
  const known = roundOf(phase);
  const isOld =
    known && compactedAt && (known.compactedAt ? compactedAt <= known.compactedAt : compactedAt < known.time);
  if (isOld) return to(phase);
  if (phase.name === 'compacting') return openRound({ ...phase.round, compactedAt }, phase.before);
  if (phase.name !== 'idle' && !(compactedAt && phase.round.compactedAt)) {
    return to(compactedAt ? { ...phase, round: { ...phase.round, compactedAt } } : phase);
  }
  const round = newRound({ time: compactedAt ?? now, compactedAt, automatic: false, sendsPack }, phase);
  return openRound(round, phase, { type: 'start-builder' });
}

/** Should the earlier round go on after all, and want its pack, that is built again. */
function newRound(start: Omit<Round, 'build' | 'userWasTold'>, earlier: Phase): Round {
  const build = isUnsent(earlier) ? roundOf(earlier)?.build : undefined;
  const sparePackId = build?.state === 'built' ? build.packId : undefined;
  return { ...start, build: { state: 'building', failures: 0, sparePackId }, userWasTold: false };
}

/** The compaction has taken place, which ends the round before. */
function openRound(round: Round, before: Phase, ...effects: Effect[]): Step {
  const { build, sendsPack } = round;
  const pages: Effect = { type: 'keep-pages', packId: build.state === 'built' ? build.packId : undefined };
  const failure: Failure | undefined = sendsPack
    ? build.state === 'none'
      ? build.failure
      : undefined
    : { cause: 'off' };
  const opened = failure ? fallBack(round, failure) : to({ name: 'owed', round, said: 'nothing' });
  return to(opened.phase, ...closeRound(before), pages, ...effects, ...opened.effects);
}

function closeRound(phase: Phase): Effect[] {
  if (phase.name === 'delivered') return conclude(phase, { outcome: 'unverified' }).effects;
  if (phase.name !== 'owed' && phase.name !== 'sending') return [];
  const wasAsked = phase.name === 'owed' && (phase.said === 'notice' || phase.said === 'reminder');
  const arrived = phase.name === 'sending' && phase.arrived;
  return fallBack(phase.round, { cause: wasAsked ? 'never-called' : 'superseded' }, arrived).effects;
}

function finishBuild(phase: Active, result: EventOf<'built'>['result']): Step {
  const { build } = phase.round;
  if (build.state !== 'building') return to(phase);
  const round = { ...phase.round, build: result.state === 'built' ? { ...result, failures: build.failures } : result };
  if (phase.name === 'compacting') return to({ ...phase, round });
  if (result.state === 'built') return to({ ...phase, round }, { type: 'keep-pages', packId: result.packId });
  return phase.name === 'owed' ? fallBack(round, result.failure) : to({ ...phase, round });
}

function buildAgain(phase: Active, detail: string): Step {
  const { build } = phase.round;
  if (build.state !== 'building') return to(phase);
  const failures = build.failures + 1;
  if (failures >= MOST_BUILDS) return finishBuild(phase, { state: 'none', failure: { cause: 'build-failed', detail } });
  return to({ ...phase, round: { ...phase.round, build: { ...build, failures } } }, { type: 'start-builder' });
}

function replacePack(phase: Active, { builtAt, countedTokens }: EventOf<'pack-unfit'>): Step {
  const { build } = phase.round;
  if (!isUnsent(phase) || build.state !== 'built' || build.at !== builtAt) return to(phase);
  const again = { state: 'building', failures: build.failures, countedTokens, sparePackId: build.packId } as const;
  return buildAgain({ ...phase, round: { ...phase.round, build: again } }, 'None was sound and small enough.');
}

function readLog(phase: Active, { whole, cut, callError }: Sighting): Step {
  const { round } = phase;
  if (phase.name === 'owed' && callError) return fallBack(round, { cause: 'call-failed', detail: callError });
  if (phase.name !== 'sending') return to(phase);
  const handed = phase.receipts.map(({ part }) => part);
  if (handed.length === phase.parts && handed.every((part) => whole.includes(part))) {
    return to({ name: 'delivered', round }, { type: 'record', round, verdict: { outcome: 'unverified' } });
  }
  if (handed.some((part) => cut.includes(part))) return fallBack(round, { cause: 'cut' }, true);
  const arrived = phase.arrived || handed.some((part) => whole.includes(part));
  return callError ? fallBack(round, { cause: 'lost', detail: callError }, arrived) : to({ ...phase, arrived });
}

function speakToAgent(phase: Active, event: EventOf<'agent-acted'>): Step {
  if (phase.name === 'falling-back') {
    const { firstTry = event.nowMs } = phase;
    return event.nowMs - firstTry > KEEPS_TRYING_MS
      ? to(setAside(phase), { type: 'tell-agent', words: 'last-resort' })
      : to({ ...phase, firstTry }, { type: 'make-short-text' });
  }
  if (phase.name !== 'owed') return to(phase);
  const { said, round } = phase;
  if (said === 'nothing') return to({ ...phase, said: 'notice' }, { type: 'tell-agent', words: 'notice' });
  if (said === 'wait' && round.build.state === 'built') {
    return to({ ...phase, said: 'notice' }, { type: 'tell-agent', words: 'ready' });
  }
  if (event.passedOver !== said) return to(phase);
  if (said === 'notice') return to({ ...phase, said: 'reminder' }, { type: 'tell-agent', words: 'reminder' });
  const fallen = fallBack(round, { cause: 'never-called' });
  const spoken = step(fallen.phase, event);
  return to(spoken.phase, ...fallen.effects, ...spoken.effects);
}

function sendPart(phase: Active, { offer }: EventOf<'part-asked'>): Step {
  const { round } = phase;
  const isCurrent = offer && round.build.state === 'built' && round.build.at === offer.builtAt;
  if (awaitsCall(phase)) {
    if (!isCurrent) return to({ name: 'owed', round, said: 'wait' });
    const { parts, receipt } = offer;
    return to({ name: 'sending', round, parts, receipts: [receipt], arrived: false }, { type: 'send-part' });
  }
  if (phase.name !== 'sending' || !isCurrent) return to(phase);
  if (phase.receipts.some(({ part }) => part === offer.receipt.part)) return to(phase);
  return to({ ...phase, receipts: [...phase.receipts, offer.receipt] }, { type: 'send-part' });
}

/** Once only: after a failure the agent has seen too much for a second try to prove anything. */
function markAnswers(phase: Active, { mistakes, misreadPages, addedTokens }: EventOf<'answers'>): Step {
  if (phase.name !== 'delivered') return to(phase);
  const verdict: Verdict = mistakes
    ? {
        outcome: 'failed',
        failure: { cause: misreadPages ? 'misread' : 'wrong-answers', detail: mistakes },
        addedTokens,
      }
    : { outcome: 'verified' };
  const checked = conclude({ name: 'checked', round: phase.round }, verdict);
  return to(checked.phase, ...checked.effects, { type: 'give-marks' });
}

function endTurn(phase: Active): Step {
  if (phase.name === 'owed' && (phase.said === 'notice' || phase.said === 'reminder')) {
    return fallBack(phase.round, { cause: 'never-called' });
  }
  if (phase.name === 'delivered' && !phase.round.userWasTold) return conclude(phase, { outcome: 'unverified' });
  if (phase.name !== 'sending') return to(phase);
  if (phase.arrived && phase.receipts.length < phase.parts) {
    return conclude(phase, { outcome: 'failed', failure: { cause: 'incomplete' } });
  }
  return fallBack(phase.round, { cause: 'lost' }, phase.arrived);
}

/** `arrived` says that some of the pack is in the context, and is paid for. */
function fallBack(round: Round, failure: Failure, arrived = false): Step {
  return conclude({ name: 'falling-back', round, failure }, { outcome: arrived ? 'failed' : 'stood-aside', failure });
}

/** The record follows every change of outcome. The user hears only of the first. */
function conclude(phase: Active, verdict: Verdict): Step {
  const { round } = phase;
  if (!round.sendsPack) return to(phase);
  const line: Effect[] = round.userWasTold ? [] : [{ type: 'tell-user', round, verdict }];
  return to({ ...phase, round: { ...round, userWasTold: true } }, { type: 'record', round, verdict }, ...line);
}

function isUnsent(phase: Phase): boolean {
  return phase.name === 'compacting' || awaitsCall(phase) || roundOf(phase)?.sendsPack === false;
}

function setAside({ round, failure }: PhaseOf<'falling-back'>): Phase {
  return { name: 'aside', round, failure };
}

function to(phase: Phase, ...effects: Effect[]): Step {
  return { phase, effects };
}
