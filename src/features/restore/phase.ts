// A round runs from one compaction to the next. These are its phases as they are stored, what moves it and what follows.
import * as z from 'zod';
import { DENSITIES } from '../../core/pages/model';
import { failureSchema, type Failure } from './outcome';

const builtSchema = z.object({
  state: z.literal('built'),
  packId: z.string(),
  at: z.number(),
  density: z.enum(DENSITIES),
  tokens: z.number(),
  pages: z.number(),
  reduced: z.array(z.string()).optional(),
  /** The thread compacts again at this many tokens. */
  limitTokens: z.number(),
  /** The most text that one tool output may hold. */
  partBytes: z.number(),
  partImages: z.number().optional(),
  /** Whose density it has, so that the check need not open the history. */
  provider: z.string().optional(),
  model: z.string().optional(),
});

const buildSchema = z.discriminatedUnion('state', [
  z.object({
    state: z.literal('building'),
    failures: z.number(),
    /** The context as the agent counted it after the compaction, where a pack built on an estimate proved too large. */
    countedTokens: z.number().optional(),
    /** An earlier pack that was never sent, for the builder to delete. */
    sparePackId: z.string().optional(),
  }),
  builtSchema.extend({ failures: z.number() }),
  z.object({ state: z.literal('none'), failure: failureSchema }),
]);

const roundSchema = z.object({
  /** When the compaction began. It names the round. */
  time: z.string(),
  /** The compaction's time in the log, once the log shows it. */
  compactedAt: z.string().optional(),
  /** The context was full, and the user did not ask for it. */
  automatic: z.boolean(),
  /** With restores off the agent gets the short text, and nothing is recorded. */
  sendsPack: z.boolean(),
  build: buildSchema,
  userWasTold: z.boolean(),
});

/** Enough to know a part again in the log, even once its pack has been deleted. */
const receiptSchema = z.object({
  part: z.number(),
  heading: z.string(),
  length: z.number(),
  hash: z.string(),
  images: z.number(),
});

const round = roundSchema;
const restingSchema = z.discriminatedUnion('name', [
  z.object({ name: z.literal('idle') }),
  // The agent is to call `restore`. `said` is the last that it was told.
  z.object({ name: z.literal('owed'), round, said: z.enum(['nothing', 'wait', 'notice', 'reminder']) }),
  // Parts were handed over, and the log does not yet show all of them whole. `arrived` says that it shows one.
  z.object({
    name: z.literal('sending'),
    round,
    parts: z.number(),
    receipts: z.array(receiptSchema),
    arrived: z.boolean(),
  }),
  z.object({ name: z.literal('delivered'), round }),
  z.object({ name: z.literal('checked'), round }),
  // The agent is owed the short text in place of the pack.
  z.object({ name: z.literal('falling-back'), round, failure: failureSchema, firstTry: z.number().optional() }),
  z.object({ name: z.literal('aside'), round, failure: failureSchema }),
]);

export const phaseSchema = z.discriminatedUnion('name', [
  ...restingSchema.options,
  // The user may yet interrupt the compaction, and then the thread is where it was `before`.
  z.object({ name: z.literal('compacting'), round, before: restingSchema }),
]);

export type Phase = z.infer<typeof phaseSchema>;
export type PhaseOf<Name extends Phase['name']> = Extract<Phase, { name: Name }>;
export type Round = z.infer<typeof roundSchema>;
export type Built = z.infer<typeof builtSchema>;
export type Receipt = z.infer<typeof receiptSchema>;

/** What the log shows since the compaction. */
export interface Sighting {
  /** The parts that are in the agent's context, whole or not. */
  whole: number[];
  cut: number[];
  /** The error with which the latest call of `restore` ended. */
  callError?: string;
  /** The agent has answered the latest notice with something other than that call. */
  passedOver: boolean;
}

/** An event with a `round` was worked out for the round of that time, and means nothing to another. */
export type RoundEvent =
  | { type: 'compaction-begins'; now: string; automatic: boolean; sendsPack: boolean }
  /** Without `compactedAt`, a hook says so and the log does not yet. */
  | { type: 'compaction-seen'; now: string; compactedAt?: string; sendsPack: boolean }
  | { type: 'compaction-dropped'; round: string }
  | { type: 'built'; round: string; result: Built | { state: 'none'; failure: Failure } }
  | { type: 'build-failed'; round: string; error: string }
  | { type: 'pack-unfit'; round: string; builtAt: number; countedTokens?: number }
  | { type: 'log-read'; round: string; sighting: Sighting }
  /** A hook runs that can speak to the agent. */
  | { type: 'agent-acted'; nowMs: number; passedOver?: 'notice' | 'reminder' }
  | { type: 'short-text-made'; round: string }
  /** Without an `offer`, no pack was ready. */
  | { type: 'part-asked'; round: string; offer?: { builtAt: number; parts: number; receipt: Receipt } }
  | { type: 'answers'; round: string; mistakes?: string; misreadPages?: boolean; addedTokens: number }
  | { type: 'turn-ended' };

export interface Verdict {
  outcome: 'verified' | 'unverified' | 'failed' | 'stood-aside';
  failure?: Failure;
  /** What followed the pack into the context. */
  addedTokens?: number;
}

export type Effect =
  | { type: 'start-builder' }
  /** The pages of the compaction before give way to this pack's, or to none. */
  | { type: 'keep-pages'; packId?: string }
  | { type: 'tell-agent'; words: 'notice' | 'ready' | 'reminder' | 'last-resort' }
  /** It counts as given only at `short-text-made`, so after a hook that is killed the next one tries again. */
  | { type: 'make-short-text' }
  | { type: 'give-short-text' }
  | { type: 'send-part' }
  | { type: 'give-marks' }
  | { type: 'record' | 'tell-user'; round: Round; verdict: Verdict };

export function roundOf(phase: Phase): Round | undefined {
  return phase.name === 'idle' ? undefined : phase.round;
}

/** Whether a call of `restore` would get a first part. An agent that had none may still come for it late. */
export function awaitsCall(phase: Phase): boolean {
  if (phase.name !== 'falling-back' && phase.name !== 'aside') return phase.name === 'owed';
  const { cause } = phase.failure;
  return (cause === 'never-called' || cause === 'call-failed') && phase.round.build.state !== 'none';
}

/** Whether a hook may have something to say after the thread's next tool call. */
export function owesWords({ name }: Phase): boolean {
  return name === 'compacting' || name === 'owed' || name === 'falling-back';
}
