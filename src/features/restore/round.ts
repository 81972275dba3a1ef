// Runs the state machine of step.ts. The hooks, the builder and the MCP server are separate processes that share one
// record for each thread and nothing else, so any of them can be killed. Only `advance` writes it.
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { addressOfCompaction } from '../../agents/shared/hooks/compactions';
import { leaveLine } from '../../agents/shared/hooks/left-line';
import { stopKeepingQuiet } from '../../agents/shared/hooks/quiet';
import { attempt } from '../../support/hook-log';
import { storePath } from '../../support/locations';
import { withLock } from '../../support/lock';
import { readStored, undefinedIfDamaged, writeStored, type StoredFormat } from '../../support/stored';
import { builderSchema, isAtWork, startBuilder } from './builder';
import { dropKeptPages, keepPages } from './kept-pages';
import { describeFailure } from './outcome';
import { phaseSchema, roundOf, type Effect, type Phase, type Round, type RoundEvent, type Verdict } from './phase';
import { lineForUser, saveRestore, type Restore } from './records';
import { step, type Step } from './step';

const LOCKING = { staleMs: 5000 };
const POLL_MS = 50;

const threadSchema = z.object({ threadId: z.string(), rollout: z.string() });
const stateSchema = threadSchema.extend({ phase: phaseSchema, builder: builderSchema.optional() });

export type Thread = z.infer<typeof threadSchema>;
type State = z.infer<typeof stateSchema>;

/** Version 1 reads as no round. The log then shows whether the agent is still owed anything. */
const FORMAT: StoredFormat<State> = { name: 'state of a restore', version: 2, schema: stateSchema };

function stateFile(threadId: string): string {
  return storePath('compactions', threadId, 'round.json');
}

export function readState(threadId: string): Promise<State | undefined> {
  return readStored(stateFile(threadId), FORMAT).catch(undefinedIfDamaged);
}

/** For a builder, whose starter holds the lock until it has noted the process. */
export function readStateWhenFree(threadId: string): Promise<State | undefined> {
  return withLock(stateFile(threadId), LOCKING, () => readState(threadId));
}

export async function readPhase(threadId: string): Promise<Phase> {
  return (await readState(threadId))?.phase ?? { name: 'idle' };
}

/** Takes the steps, and carries out their effects on the store. What is for the agent is left to the caller. */
export function advance({ threadId, rollout }: Thread, ...events: RoundEvent[]): Promise<Step> {
  return withLock(stateFile(threadId), LOCKING, async () => {
    const stored = await readState(threadId);
    const state: State = { threadId, rollout, phase: stored?.phase ?? { name: 'idle' }, builder: stored?.builder };
    const before = JSON.stringify(state.phase);
    const effects: Effect[] = [];
    const take = async (event: RoundEvent) => {
      const next = step(state.phase, event);
      state.phase = next.phase;
      effects.push(...next.effects);
      for (const effect of next.effects) await carryOut(effect, state);
    };
    for (const event of events) await take(event);
    const abandoned = abandonedRound(state);
    if (abandoned) await take({ type: 'build-failed', round: abandoned.time, error: 'Its process was ended.' });
    // Last, so that a step whose effects failed is taken again.
    if (JSON.stringify(state.phase) !== before) {
      await stopKeepingQuiet(threadId);
      await writeStored(stateFile(threadId), state, FORMAT);
    }
    return { phase: state.phase, effects };
  });
}

/** The phase once its round has a pack or will have none, or as it stands at the deadline. */
export async function waitForBuild(thread: Thread, deadline: number): Promise<Phase> {
  for (;;) {
    const state = await readState(thread.threadId);
    const { phase } = state && !abandonedRound(state) ? state : await advance(thread);
    if (roundOf(phase)?.build.state !== 'building' || Date.now() >= deadline) return phase;
    await sleep(POLL_MS);
  }
}

function abandonedRound({ phase, builder }: State): Round | undefined {
  const round = roundOf(phase);
  return round?.build.state === 'building' && !isAtWork(builder) ? round : undefined;
}

async function carryOut(effect: Effect, state: State): Promise<void> {
  const { threadId, rollout } = state;
  if (effect.type === 'start-builder') state.builder = startBuilder(threadId);
  else if (effect.type === 'keep-pages') await replaceKeptPages(threadId, effect.packId);
  else if (effect.type === 'tell-user') await leaveLine(threadId, lineForUser(restoreOf(threadId, effect)));
  else if (effect.type === 'record') {
    const compactionAddress = await attempt('address', () => addressOfCompaction(rollout, effect.round.compactedAt));
    await saveRestore({ ...restoreOf(threadId, effect), compactionAddress });
  }
}

/** A pack that has gone meanwhile leaves no pages. Whoever needs it finds that, and has it built again. */
async function replaceKeptPages(threadId: string, packId: string | undefined): Promise<void> {
  await dropKeptPages(threadId);
  if (packId === undefined) return;
  const pack = await (await import('../../core/pack/store')).openPack(packId).catch(() => undefined);
  if (pack) await attempt('pages', () => keepPages(pack));
}

function restoreOf(threadId: string, { round, verdict }: { round: Round; verdict: Verdict }): Restore {
  const { time, compactedAt, build } = round;
  const { outcome, failure, addedTokens = 0 } = verdict;
  const facts = {
    threadId,
    time,
    compactedAt,
    outcome,
    cause: failure?.cause,
    reason: failure && describeFailure(failure),
  };
  if (outcome === 'stood-aside' || build.state !== 'built') return { ...facts, tokens: 0, pages: 0 };
  const { packId, density, tokens, pages, reduced } = build;
  return { ...facts, packId, density, tokens: tokens + addedTokens, pages, reduced };
}
