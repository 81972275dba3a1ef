import * as z from 'zod';
import { AGENT_IDS } from '../../core/history/model';
import type { StoredFormat } from '../../support/stored';
import { followUpSchema } from '../follow-up/model';
import { LEAN_LEVELS, PHASES } from '../memory/kinds';

/** Re-reading is counted in this many steps after a compaction or a handoff. */
export const REREADING_STEPS = 40;

const taskSchema = z.object({
  title: z.string(),
  time: z.string().optional(),
  address: z.string(),
  requests: z.number(),
  /** Includes the cached tokens. */
  input: z.number(),
  cached: z.number(),
  output: z.number(),
  /** Input and output together. Each request is in one phase, so these add up to the task's total. */
  phases: z.record(z.enum(PHASES), z.number()),
});

const hotSpotSchema = z.object({
  type: z.enum(['file', 'command']),
  name: z.string(),
  uses: z.number(),
  /** How much the context grew by what it printed. */
  tokens: z.number(),
});

const restoresSchema = z.object({ count: z.number(), cached: z.number(), uncached: z.number() });

const usageSchema = z.object({
  /** The format's version, the log's size and time, and its restores, when it was measured. */
  stamp: z.string(),
  threadId: z.string(),
  agent: z.enum(AGENT_IDS).default('codex'),
  path: z.string(),
  project: z.object({ name: z.string(), home: z.string() }),
  /** When its first request was made. */
  firstRequestAt: z.string().optional(),
  tasks: z.array(taskSchema),
  restores: restoresSchema.default({ count: 0, cached: 0, uncached: 0 }),
  followUps: z.array(followUpSchema).default([]),
  hotSpots: z.array(hotSpotSchema),
  turns: z.array(z.object({ lean: z.enum(LEAN_LEVELS), output: z.number() })),
  /** For each native compaction, the tokens that then went on files that had been read before it. */
  compactions: z.array(z.number()),
  filesRead: z.array(z.string()),
  /** What a replacement thread read first. Which of it was re-reading depends on the threads before it. */
  handoff: z
    .object({ sourceThreadId: z.string(), reads: z.array(z.object({ path: z.string(), tokens: z.number() })) })
    .optional(),
});

/** What one thread spent, without what it inherited as a fork. */
export type ThreadUsage = z.infer<typeof usageSchema>;
export type TaskUsage = z.infer<typeof taskSchema>;
export type RestoreUsage = z.infer<typeof restoresSchema>;
export type HotSpot = z.infer<typeof hotSpotSchema>;

export const USAGE_FORMAT: StoredFormat<ThreadUsage> = { name: 'usage summary', version: 4, schema: usageSchema };

/** The oldest logs have no times, and are then judged by when their file last changed. */
export function isSince(time: string | undefined, sinceMs: number): boolean {
  return time === undefined || Date.parse(time) >= sinceMs;
}

export function noTokensByPhase(): TaskUsage['phases'] {
  return { exploring: 0, editing: 0, testing: 0, 'follow-up': 0 };
}

/** Joins the entries for one file or command, and keeps the costliest. */
export function mergeHotSpots(spots: HotSpot[], most: number): HotSpot[] {
  const merged = new Map<string, HotSpot>();
  for (const spot of spots) {
    const key = `${spot.type} ${spot.name}`;
    const { uses = 0, tokens = 0 } = merged.get(key) ?? {};
    merged.set(key, { ...spot, uses: uses + spot.uses, tokens: tokens + spot.tokens });
  }
  return [...merged.values()]
    .map((spot) => ({ ...spot, tokens: Math.round(spot.tokens) }))
    .filter(({ tokens }) => tokens > 0)
    .sort((one, other) => other.tokens - one.tokens)
    .slice(0, most);
}
