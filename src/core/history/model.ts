import type { Fingerprint } from '../../support/known-secrets';
import type { Address, SessionEvent } from './events';

export const AGENT_IDS = ['codex', 'claude'] as const;

export type AgentId = (typeof AGENT_IDS)[number];

/** What a log's first lines say. */
export interface SessionMeta {
  agent: AgentId;
  threadId: string;
  path: string;
  cwd: string | undefined;
  startedAt?: string;
  agentVersion?: string;
  provider?: string;
  /** `app` is the agent's own desktop app or extension, and `packedin` a thread that a handoff made. */
  client: 'terminal' | 'exec' | 'app' | 'packedin' | 'subagent';
  /** For a subagent, the thread that started it. */
  parentThreadId?: string;
  forkedFromId?: string;
}

export interface SessionSummary extends SessionMeta {
  modifiedMs: number;
  bytes: number;
  archived: boolean;
}

/** What the end of a log says. Null is unknown. */
export interface SessionStatus {
  threadId: string;
  usedTokens: number | null;
  windowTokens: number | null;
  /** The figure that Codex's own terminal shows. */
  percentLeft: number | null;
  /** An estimate: Codex compacts at 90% of the model's full window unless it is configured otherwise. */
  tokensBeforeCompaction: number | null;
  /** A turn has started and not ended. A killed turn looks the same. */
  turnInFlight: boolean;
  /** The highest share of any of the account's rate limits that is used, in percent. */
  rateLimitPercent: number | null;
  /** Only where the last turn stopped because the account had run out. */
  usageLimit?: UsageLimit;
}

export interface UsageLimit {
  /** When the account can work again: in milliseconds since 1970, in the agent's own words, or unknown. */
  resets: number | string | null;
}

/** What a thread can be sent, under its model, its endpoint and the user's settings. */
export interface ThreadLimits {
  /** An image in a tool's result is known to do the thread no harm. */
  takesImages: boolean;
  /** A page also reaches the model at its full size. */
  takesPages: boolean;
  /** The text of one tool's result is cut at about this length. */
  toolResultTokens: number;
  /** The most images that may go beside that text, where they count against the same cap. */
  toolResultImages?: number;
  /** What the model must know to work from a pack with this agent's tools. */
  advice?: string;
  /** The agent compacts when the context holds this much. */
  compactionTokens: number;
  /** The images in the user's messages are still in the context after a compaction. */
  keepsUserImages: boolean;
}

/** The thread's latest settings. An agent's reader adds those that only its own folder understands. */
export interface ThreadSettings {
  cwd?: string;
  provider?: string;
  model?: string;
  effort?: string;
}

/** The agent's own count for one request to the model. */
export interface UsageSample {
  address: Address;
  time?: string;
  /** How many of the session's events came before it. */
  eventCount: number;
  usedTokens: number;
  inputTokens: number;
  cachedTokens: number;
  /** Includes the reasoning tokens. */
  outputTokens: number;
  reasoningTokens: number;
  windowTokens?: number;
  /** The request held a restored pack. */
  holdsPack?: boolean;
  /** Part of the history that a fork took over from its parent, so it was not spent by this thread. */
  inherited: boolean;
}

/** A log, with the letter that its addresses start with. */
export interface LogFile {
  letter: string;
  path: string;
  threadId: string;
  /** How many lines were read. */
  lines: number;
}

export interface Subagent {
  id: string;
  name: string;
  /** The opening of what it was asked to do, where that is recorded. */
  task?: string;
  isRunning: boolean;
}

export interface Session {
  meta: SessionMeta;
  settings: ThreadSettings;
  files: LogFile[];
  /** The whole history in order, from before compactions too, without the turns that were undone. */
  events: SessionEvent[];
  usage: UsageSample[];
  windowTokens: number | undefined;
  turnInFlight: boolean;
  /** Subagents that were started and have neither reported nor been closed. */
  runningSubagents: number;
  /** All that this thread started, in order. Their results are among the events. */
  subagents: Subagent[];
  secretsMasked: number;
  /** The values that were found to be secrets, to be masked in any other text that is shown with this session. */
  knownSecrets: Fingerprint[];
  /** One sentence for each kind of record that was passed over, with its count and first line. */
  problems: string[];
}
