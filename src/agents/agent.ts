// What PackedIn asks of a coding agent. Features are written against this, and never ask which agent they have.
import type { AttachedImage, SessionEvent } from '../core/history/events';
import type { AgentId, Session, SessionMeta, SessionStatus, SessionSummary } from '../core/history/model';
import type { ModelProfile } from '../core/pack/profile';
import type { Reading, ThreadPlan } from './shared/history/reading';
import type { Hooks } from './shared/hooks/hooks';
import type { Limits } from './shared/limits/thread-limits';
import type { Connector } from './shared/setup/connector';
import type { Threads } from './shared/threads/threads';

/** The name of a setting under `packedin.` that names an agent's program. */
export type ProgramSetting = `${AgentId}Path`;

/** What a front passes on of those settings. An agent's own is `programs[agent.programSetting]`. */
export type Programs = Partial<Record<ProgramSetting, string>>;

export interface Agent {
  id: AgentId;
  /** As its makers write it. */
  name: string;
  /** The variable that names its folder. */
  homeVariable: string;
  /** The variable that names the thread in the agent's own shell. */
  threadVariable: string;
  /** The id of its makers' extension for the editor. */
  editorExtension: string;
  /** What a person types before a thread's id to open it. */
  resumeWords: string;
  programSetting: ProgramSetting;
  /** The user's messages are still in the context after a compaction. */
  keepsUserMessages: boolean;
  home(): string;
  logs: Logs;
  hooks: Hooks;
  limits(): Promise<Limits>;
  /** How a thread is started, asked a question, stopped and resumed. */
  threads: () => Promise<Threads>;
  /** A model's pages and prices. Without a name, what is safe for any of the agent's models. */
  profileOf(model?: string): ModelProfile;
  /** How much of a window is left, as the agent itself shows it. */
  percentLeft(usedTokens: number, windowTokens: number): number;
  /** How it is connected, checked and disconnected. */
  connector: () => Promise<Connector>;
  /** A change to one of these can change the connection. */
  settingsFiles: () => string[];
  prompt: Prompt;
  /** Files of a repository that it reads in place of AGENTS.md, the usual one first. */
  instructionFiles?: string[];
}

/** How dictated words reach the agent. */
export interface Prompt {
  /** The name of its process in a terminal. */
  processName: RegExp;
  /** Arguments with which it shows no prompt. */
  withoutPrompt: RegExp;
  /** Gives a running thread a message, which it takes when its turn ends. False if this release cannot. */
  queue?: (threadId: string, text: string, program?: string) => Promise<boolean>;
}

/** Where an agent's sessions are, and what happened in them. A log is only ever read. */
export interface Logs {
  /** Where logs appear, with how many folders lie between that one and a log, and the file that names threads. */
  place(): { folder: string; depth: number; namesFile?: string };
  /** Every file in the agent's folder that may be a log. */
  list(filter: { includeArchived?: boolean; includeSubagents?: boolean }): Promise<string[]>;
  threadIdInName(file: string): string | undefined;
  /** Who a log belongs to, from its first lines alone. Undefined if it is not this agent's. */
  readMeta(file: string): Promise<SessionMeta | undefined>;
  /** How full a session is, from the end of its log, or as it was at `endByte`. */
  readStatus(meta: SessionMeta, endByte?: number): Promise<SessionStatus>;
  /** The names that these threads have in the agent, by their ids. */
  readNames(sessions: SessionSummary[]): Promise<Map<string, string>>;
  /** What one line says by itself. Undefined if it is no record. */
  sight(line: string): Sighting | undefined;
  /** The images that the user attached to the message on this line. */
  imagesIn(line: string): AttachedImage[];
  /** Loaded on first use: most hooks read no history, and the agent waits for each. */
  reader(): Promise<Reader>;
  /** For an agent that moves its logs, or goes on with a thread in another file. */
  moves?: {
    /** Where a log that is gone is now. */
    find(file: string): Promise<string | undefined>;
    isArchived(file: string): boolean;
    /** Of a thread's files, the current one sorts last by this. */
    currency(file: string): string;
  };
}

/** Turns an agent's records into the core's events. */
export interface Reader {
  plan(meta: SessionMeta): Promise<ThreadPlan>;
  /** Takes in what has been written since. After a failure or an abort, the reading must be thrown away. */
  readOn(reading: Reading, signal?: AbortSignal): Promise<void>;
  /** What the reading knows beside its events. */
  describe(reading: Reading): Description | Promise<Description>;
  /** Brings up to date an event from a pack of format 1, which holds calls as the agent wrote them. */
  upgradeFirstFormat?: (event: unknown) => SessionEvent;
}

type Description = Pick<Session, 'settings' | 'windowTokens' | 'turnInFlight' | 'runningSubagents' | 'subagents'>;

export interface Sighting {
  timeMs: number | undefined;
  isCompaction: boolean;
  /** What the user typed, if the record is a message of theirs. It has not been masked. */
  request?: string;
}
