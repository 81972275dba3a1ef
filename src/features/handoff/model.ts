import * as z from 'zod';
import type { Programs } from '../../agents/agent';
import type { ResumeCommand } from '../../agents/shared/threads/resume-command';
import { AGENT_IDS, type AgentId } from '../../core/history/model';
import type { Budget } from '../../core/pack/budget';
import { DENSITIES, type Density } from '../../core/pages/model';

export interface HandoffRequest extends Programs {
  sessionPath: string;
  /** The agent of the new thread. By default, the session's own. */
  to?: AgentId;
  budget?: Budget;
  /** By default, the density that is remembered for the session's model. */
  density?: Density;
  /** False leaves out the agent's own summary. */
  summary?: boolean;
  /** Whether the new thread is told to go on by itself. By default it is, where the work was cut off. */
  carryOn?: boolean;
  /** The concerns that the user has already agreed to. They become warnings. */
  accept?: ConcernKind[];
}

export type ConcernKind =
  | 'turn-in-flight'
  | 'superseded'
  | 'not-carried'
  | 'little-gain'
  | 'moved-on'
  | 'other-company'
  | 'not-connected'
  | 'may-edit';

/** A reason to ask the user before going on. */
export interface Concern {
  kind: ConcernKind;
  message: string;
}

export interface HandoffProgress {
  step: 'waiting' | 'packing' | 'starting' | 'summarizing' | 'injecting' | 'verifying' | 'listing' | 'finishing';
  /** The name of the session, which a front shows with every message. */
  session: string;
  message: string;
  /** The message is also one of the record's warnings. */
  warning?: boolean;
}

export interface HandoffHooks {
  onProgress?: (progress: HandoffProgress) => void;
  signal?: AbortSignal;
}

/** `session` is the session's name, which the new thread has too. */
export type HandoffOutcome =
  | { outcome: 'done'; session: string; record: HandoffRecord; resume: ResumeCommand }
  | { outcome: 'question'; session: string; concerns: Concern[] };

const checkSchema = z.object({
  name: z.enum(['pixels', 'state']),
  density: z.enum(DENSITIES),
  passed: z.boolean(),
  /** The marks, or why the answer was void. */
  detail: z.string(),
});

export type Check = z.infer<typeof checkSchema>;

export const recordSchema = z.object({
  id: z.string(),
  startedAt: z.string(),
  finishedAt: z.string().optional(),
  status: z.enum(['running', 'done', 'failed', 'cancelled']),
  /** Why it failed. */
  error: z.string().optional(),
  /** `bytes` is the log's size when it was packed. */
  source: z.object({ threadId: z.string(), path: z.string(), bytes: z.number() }),
  /** The agent of the new threads, and its folder that holds them. */
  agent: z.enum(AGENT_IDS),
  home: z.string(),
  cwd: z.string().optional(),
  model: z.string().optional(),
  packId: z.string().optional(),
  /** The replacement, once the handoff is done. */
  thread: z.object({ id: z.string(), path: z.string(), name: z.string() }).optional(),
  /** Threads that were started and are neither handed over nor archived yet. */
  openThreadIds: z.array(z.string()),
  sent: z
    .object({
      density: z.enum(DENSITIES),
      /** `quoted` is for providers that refuse injected tool calls. */
      form: z.enum(['tool-output', 'quoted']),
      /** A copy of all the text. */
      textPath: z.string(),
      pages: z.number(),
      /** The size of the injection, with the pages in base64. */
      bytes: z.number(),
    })
    .optional(),
  /** The agent's own summary, as it went into the pack. */
  summary: z.string().optional(),
  /** The checks of the last attempt. `earlierAcks` are those that led to it. */
  acks: z.array(checkSchema),
  earlierAcks: z.array(checkSchema),
  /** Tokens as the provider reported them, for each call to the model. `input` includes `cached`. */
  spent: z.array(z.object({ purpose: z.string(), input: z.number(), cached: z.number(), output: z.number() })),
  /** The source's last count, and the new thread's with its pack. Where that has had no turn, its is an estimate. */
  context: z
    .object({
      before: z.number().nullable(),
      after: z.number(),
      window: z.number().nullable(),
      isEstimate: z.boolean().optional(),
    })
    .optional(),
  warnings: z.array(z.string()),
});

export type HandoffRecord = z.infer<typeof recordSchema>;
