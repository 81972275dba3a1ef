/**
 * Where an event stands: the letter of a log and the line in it, such as `a412`. The files of a chain of
 * handoffs are lettered in order, so an address means the same in every later pack.
 */
export type Address = string;

export interface Source {
  path: string;
  /** Counted from 1. */
  line: number;
}

export interface Place {
  address: Address;
  source: Source;
  /** ISO 8601. The oldest logs have no times. */
  time?: string;
}

interface EventBase extends Place {
  /** What a person would read: no wrappers, terminal codes, base64 or secrets. */
  text: string;
}

/** What the user said, in whatever way. Text that the agent or PackedIn sent in the user's role is never one of these. */
export interface UserEvent extends EventBase {
  kind: 'user';
  /** The parts of the text that the user did not write, in order. Read them through `user-text.ts`. */
  quoted?: { span: Span; from: QuoteSource }[];
  /**
   * Absent for a message that starts a turn. `answer` replies to the agent's question, `plan` approves its plan, `steer`
   * came in mid-turn, and `compaction` survives only in a compaction's record, whose address it shares.
   */
  via?: 'goal' | 'answer' | 'plan' | 'steer' | 'compaction';
  /** Attached images stay in the log, on this line. */
  images?: { count: number; source: Source };
}

export interface AttachedImage {
  mimeType: string;
  bytes: Buffer;
}

/**
 * `agent` is the agent's question or another thread's order, `plan` a plan that the agent wrote, and `command`
 * what a slash command stands for.
 */
export type QuoteSource = 'editor' | 'paste' | 'agent' | 'plan' | 'command';

export interface AssistantEvent extends EventBase {
  kind: 'assistant';
  /** False for running commentary between tool calls. */
  final: boolean;
}

export interface CallEvent extends EventBase {
  kind: 'call';
  callId: string;
  tool: string;
  /** A direct call has one action. A code-mode script has as many as could be read from it. */
  actions: Action[];
}

export interface OutputEvent extends EventBase {
  kind: 'output';
  callId: string;
  /** The outcome of each action of the call, in order. */
  results: ActionResult[];
  /** Commands that earlier calls left running, and that have ended since the last output. */
  ended?: LateExit[];
}

export interface LateExit {
  command: string;
  /** Tells two runs of one command apart, where the log has it. */
  processId?: string;
  /** Absent for one that was stopped, or whose end the log does not tell. */
  exitCode?: number;
}

export interface TurnEndEvent extends EventBase {
  kind: 'turnEnd';
  outcome: 'completed' | 'interrupted' | 'failed';
}

export interface HandoffOrigin {
  packId: string;
  sourceThreadId: string;
  /** How many lines of the source's log the pack covers. */
  sourceLines: number;
  /** How many logs the chain had before this thread, which fixes the letter of this thread's addresses. */
  earlierFiles: number;
}

/** The start of a replacement thread: what came before is in that pack. Its text is the message that was sent. */
export interface HandoffEvent extends EventBase, HandoffOrigin {
  kind: 'handoff';
}

export interface NoteEvent extends EventBase {
  /**
   * `reasoning` is the model's summary of its thinking, `compaction` the agent's own (its text is the summary, where that is
   * readable), `skill` the name and path of one that was loaded, `prompt` a message that PackedIn sent, and `goalEnd`
   * says that the latest goal no longer stands, and why. `automatic` is a message that the agent's program sent by itself
   * in the user's role, such as an automation's heartbeat.
   */
  kind: 'reasoning' | 'compaction' | 'skill' | 'prompt' | 'goalEnd' | 'automatic';
}

/** A message from another agent. */
export interface SubagentEvent extends EventBase {
  kind: 'subagent';
  /** The id of one of the session's subagents. */
  agent?: string;
  /** It is that agent's answer to its task. */
  isResult?: boolean;
}

/** Stands where turns were undone that had changed files. Undoing a turn does not undo that. */
export interface UndoneEvent extends EventBase {
  kind: 'undone';
  /** As steps name them: from the session's folder, if inside it. */
  files: string[];
}

export type SessionEvent =
  | UserEvent
  | AssistantEvent
  | CallEvent
  | OutputEvent
  | TurnEndEvent
  | HandoffEvent
  | SubagentEvent
  | UndoneEvent
  | NoteEvent;

/** A part of a text, as [start, end). */
export type Span = [number, number];

/** Paths in an action are as the agent gave them: absolute, or from its `directory`. */
export type Action =
  /** `escalated` asked to be run outside the sandbox. */
  | { type: 'command'; command: string; directory?: string; escalated?: boolean; parts: CommandPart[] }
  /** `text` is the patch as it is shown or, where the call's text has it, its place there. */
  | { type: 'patch'; text: string | Span; directory?: string; files: FilePatch[] }
  | { type: 'plan'; steps: PlanStep[] }
  /** Writes to, or waits for, a process or script that an earlier call left running. */
  | { type: 'poll'; processId: string; input: string }
  /** `own` marks a tool of PackedIn's, whose answer only repeats what is known. `parts` says what a tool for files does. */
  | { type: 'tool'; name: string; input: string; own?: 'recall' | 'other'; parts?: CommandPart[] };

export type Purpose = 'read' | 'search' | 'edit' | 'test' | 'build' | 'other';

/** What one pipeline of a command line does. */
export interface CommandPart {
  /** Absent for one that says nothing about what the line is for, such as `echo`. */
  purpose?: Purpose;
  /** The folders that the line entered on the way here, each from the one before. */
  entered: string[];
  reads: FileRead[];
  searched: string[];
  /** Files and patterns such as `*.csv` whose text it shows in another way than a read or search of a named file. */
  viewed: string[];
  /** Files written, moved or removed. */
  written: FileWrite[];
  /** Files and folders whose edits are thrown away. `*` is all of them. */
  restored: string[];
  /** It runs a program, and so may print more than what files hold. */
  runs: boolean;
  commits: boolean;
  /**
   * What the line's exit status says of its first program. `own` is that program's. With `shared` a success is, and a
   * failure may be another's. Absent where it says nothing, as before a pipe or a `;`.
   */
  exit?: 'own' | 'shared';
  /** Its first program with the first few arguments. */
  words?: string[];
  /** Files and folders that it may rewrite in a way that its words do not show, as a formatter does. */
  rewrites?: string[];
  /** The lines that it prints, where its words tell them. Empty for one that prints nothing. */
  prints?: string[];
  /** Set on a change that stands though the line fails later on, unless one of these programs complains. */
  dependsOn?: string[];
}

export interface FileRead {
  path: string;
  /** The first line shown, where that is known. */
  from?: number;
  /** The last line asked for. Undefined is the end of the file. */
  to?: number;
  /** The line that is printed above it, as by `head` for each of several files. */
  heading?: string;
  /** Each line is shown after its number. */
  numbered?: boolean;
}

export interface FileWrite {
  path: string;
  /** Where the command holds the file's whole new text, if it does. */
  content?: Span;
  /** None of its earlier text can be counted on, as after it is removed or written over. */
  replaces?: boolean;
}

export interface FilePatch {
  path: string;
  kind: 'add' | 'update' | 'delete';
  /** A file that is added takes the place of one that was there. */
  overwrites?: boolean;
  movedTo?: string;
  /** The line that opens this file's part of the patch as it is shown. */
  header: string;
  hunks: Hunk[];
}

export type LineChange = 'kept' | 'added' | 'removed';

export interface Hunk {
  /** A line above it that says where it is, such as a function's first. */
  heading: string;
  /** It ends with the file's last line. */
  atEnd?: boolean;
  /** Its old text may start and end inside a line, and is replaced where it stands: once, or wherever it does. */
  inText?: 'once' | 'everywhere';
  runs: { change: LineChange; lines: string[] }[];
}

export interface PlanStep {
  step: string;
  status: string;
}

export interface ActionResult {
  /** `unknown` where code mode hides the exit status. */
  status: 'ok' | 'failed' | 'running' | 'unknown';
  exitCode?: number;
  /** While it is running, the id by which later calls poll it. */
  processId?: string;
  /** The part of the event's text that this action printed, where that can be told. */
  span?: Span;
  /** The agent was not shown the middle of it. */
  cutShort?: boolean;
  /** Where the event's text has a notice in place of what was cut out. */
  cuts?: Span[];
  /** It was stopped or never started, so its failure says nothing about the work. */
  stopped?: boolean;
  /** No exit status was recorded, and its last line says that it failed. */
  toldByOutput?: boolean;
  /** A hook, a rule or the user denied it, so it did not run. */
  refused?: boolean;
  /** A hook ran another command in its place, or gave the agent other text than it printed. */
  altered?: 'command' | 'output';
  /** A poll's input was not taken, and the process goes on. */
  inputRefused?: boolean;
}
