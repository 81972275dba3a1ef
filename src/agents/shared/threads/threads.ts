// How any agent's thread is started, given a pack, asked a question, stopped and resumed.
import type { Session } from '../../../core/history/model';
import type { Answer, Question } from './answer';
import type { ResumeCommand } from './resume-command';

export interface Threads {
  /** Whose servers a session goes to, unless the user has set another provider. */
  company: string;
  /** Where the agent looks for a project's instructions, in each folder from the session's up. */
  instructionFiles: string[];
  /** Whether a thread's settings keep its agent from editing. */
  isReadOnly(thread: KnownThread): Promise<boolean>;
  /** Finds the agent's program, which must be able to read `source`. `setting` names it, if the user chose one. */
  locate(setting: string | undefined, source?: Session['meta']): Promise<ThreadProgram>;
  /** For an agent whose running threads can be reached from outside. */
  live?: {
    list(): Promise<Map<string, ThreadActivity>>;
    stop(threadId: string): Promise<StopOutcome>;
    /** Whether a thread is open, and no terminal has begun an empty one since a given time. */
    isStillShown(threadId: string, sinceMs: number): Promise<boolean>;
  };
}

/** `running` has a turn in flight. `open` has a terminal, or had one a short while ago. */
export type ThreadActivity = 'running' | 'open';

/** `unreachable`: the thread is closed, or it runs in a process that only the user can stop. */
export type StopOutcome = 'interrupted' | 'idle' | 'unreachable';

/** One of the agent's own threads, as its log describes it. */
export type KnownThread = Pick<Session, 'meta' | 'settings'>;

export interface ThreadProgram {
  start(options: DriverOptions): Promise<Driver>;
  /** Opens a thread in the agent's terminal interface, with the settings that it last had. */
  resumeCommand(thread: KnownThread): Promise<ResumeCommand>;
  /** Puts threads out of the user's sight, and gives those that it could. Only for an agent with `NewThread.archive`. */
  archive?(threadIds: string[]): Promise<string[]>;
  /** Keeps a thread that has moved to another agent from going on by itself. It gives a warning, if any. */
  leave?(threadId: string): Promise<string | undefined>;
}

export interface DriverOptions {
  /** The thread whose settings new threads take. Without one they have the user's own settings for `cwd`. */
  like?: KnownThread;
  cwd?: string;
  /** Stops every wait, except in `close`. */
  signal?: AbortSignal;
  /** Hears of each failed request that the agent tries again by itself. */
  onRetry?: (message: string) => void;
}

/** The agent, at work for PackedIn. Always `close` it. */
export interface Driver {
  /** Whether evidence can go in as `quoted`. */
  takesQuotes: boolean;
  /** Nothing is on disk yet, and no model has been called. */
  startThread(): Promise<NewThread>;
  /** What the agent makes of a choice. No model is called. */
  chooseModel(choice: ModelChoice): Promise<Model>;
  /** Asks in a thread that has seen nothing but the evidence, and is never on disk. */
  askAside(choice: ModelChoice, evidence: Evidence, question: Question): Promise<Answer>;
  /** Notes that a model has read a page in a tool's result. */
  notePagesRead(model: Pick<Model, 'provider' | 'model'>): Promise<void>;
  close(): Promise<void>;
}

/** Whatever is left out comes from the user's settings. */
export interface ModelChoice {
  provider?: string;
  model?: string;
  effort?: string;
}

export interface Model extends ModelChoice {
  provider: string;
  model: string;
  /** False where the agent would drop a page, or the provider would shrink it. */
  takesPages: boolean;
  /** Undefined where the agent does not say beforehand. */
  windowTokens?: number;
}

/** It has no authority in either form. `quoted` is for providers that refuse tool calls that the model never made. */
export interface Evidence {
  form: 'tool-output' | 'quoted';
  pages: Buffer[];
  text: string;
}

/** A pack as it goes into a thread. `message` alone goes in the user's role. */
export interface Parcel extends Evidence {
  message: string;
}

export interface NewThread {
  id: string;
  model: Model;
  /** The user's settings make the agent compact at this size, if they name one. */
  compactionTokens: number;
  carried: Carried;
  /** A sentence for each setting that could not be carried. */
  losses: string[];
  /** Asks a throwaway copy of the thread that this one is like, with this one's model. */
  askSource?(question: Question): Promise<Answer>;
  give(parcel: Parcel): Promise<void>;
  /** Asks a throwaway copy, so that the thread itself holds nothing but its pack. */
  ask(question: Question): Promise<Answer>;
  /** For an agent that lists only threads which have had a turn. */
  takeFirstTurn?(prompt: string): Promise<Answer>;
  /** For an agent that writes a thread before it is handed over. */
  archive?(): Promise<void>;
  /** Names the thread and lets go of it. The driver can do no more afterwards. `prompt` is sent when it is opened. */
  handOver(name: string, prompt?: string): Promise<HandedOver>;
}

export interface HandedOver {
  path: string;
  resume: ResumeCommand;
  /** What is left to do once the handoff is on record and the old turn is stopped. It gives a warning, if any. */
  settle?: () => Promise<string | undefined>;
}

/** A new thread's settings, as `continue --dry-run` shows them. */
export interface Carried {
  cwd: string;
  provider: string;
  model: string;
  effort: string | null;
  /** Null leaves them to the user's own settings. */
  permissions: string | null;
  planMode: boolean;
  serviceTier?: string | null;
  networkAccess?: boolean;
  approvalPolicy?: unknown;
  developerInstructions?: boolean;
  goal?: string | null;
}
