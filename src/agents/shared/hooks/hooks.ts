// How an agent talks to PackedIn while it works: through its hooks, and through the tools of the MCP server.
import type { HookInput } from './input';

export interface Hooks {
  /** Undefined for an event that is about no thread with a history. */
  read(fields: Record<string, unknown>): HookInput | undefined;
  /**
   * POSIX shell for the launcher, which sets `$thread` from `$call`, the start of a hook's `$input`. It may also answer
   * the event by itself, and then returns 0.
   */
  inShell: string;
  /** One of our tools, as the model knows it. */
  toolName(tool: string): string;
  /** The thread that called a tool, from the call's `_meta`. */
  callingThread(meta: Record<string, unknown>): Promise<CallingThread | undefined>;
  /** What to do where a call names no thread. */
  namelessRemedy: string;
  /** The time of the compaction that a line of the log records, if it does. It is asked of many long lines. */
  compactionTimeIn(line: string): string | undefined;
  trace(log: string): Promise<Trace>;
  /** Keeps what only a hook is told about a thread. */
  takeNote?(input: HookInput): Promise<void>;
  /** What to print before one of our tools runs. */
  admitCall?(fields: Record<string, unknown>): Promise<string>;
  /** The server's tool that the agent calls in place of a hook's command, where it is set up so. */
  hookTool?(): string | undefined;
  /** For an agent whose model may call tools from a script, where a result's images are only data. */
  scripts?: { calledRestoreDirectly(log: string): Promise<boolean>; howToShowPages: string };
}

export interface CallingThread {
  threadId: string;
  /** Where the agent has said which log it is. */
  log?: string;
}

/** What a restore has left in the context since the latest compaction. */
export interface Trace {
  /** What the restore's tools returned, each from its tag on, with the number of images that came with it. */
  results: { text: string; images: number }[];
  /** The error with which the latest call of `restore` ended. */
  callError?: string;
  /** The model has had a notice to call `restore`, and has since answered without doing so. */
  passedOver: boolean;
  /** The model has had a notice, the short text or a result. */
  wasAddressed: boolean;
}
