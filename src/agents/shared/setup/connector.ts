// How any agent is connected. The command line, the editor and Doctor know no more of it than this.
import { storePath } from '../../../support/locations';
import type { AgentProgram } from '../program';
import { showChange, type FileChange } from './config-file';

export interface Connector {
  /** Undefined where the agent is not installed. It throws if the user named a program that is not there. */
  find: (setting?: string) => Promise<AgentProgram | undefined>;
  checkVersion: (program: AgentProgram, signal?: AbortSignal) => Promise<Verdict>;
  checkSignIn: (program: AgentProgram, signal?: AbortSignal) => Promise<Verdict>;
  /** Works out what connecting, renewing or removing would change. It writes nothing, and throws if that is unsafe. */
  plan: (request: SetupRequest) => Promise<SetupPlan>;
  /** Reads files only, starts no program, and never throws. */
  read: () => Promise<Connection>;
  /** Also asks the agent's program, which knows more. With a `remedy`, something should be mended. */
  examine: (program?: string, signal?: AbortSignal) => Promise<Connection>;
  /** Whether any home of the agent's is connected to this store. */
  usesLauncher: () => Promise<boolean>;
  /** Rewrites what the connection keeps in the store beside the launcher, after an update of PackedIn. */
  refresh?: () => Promise<void>;
}

export interface Verdict {
  /** With a `problem` a handoff will fail. With a `warning` it works, and something could be better. */
  status: 'ok' | 'warning' | 'problem';
  summary: string;
  /** How to mend it. */
  remedy?: string;
}

export interface SetupRequest {
  remove: boolean;
  /** The setting that names the agent's program. */
  program?: string;
}

export interface SetupPlan {
  /** What a person reads before agreeing. */
  text: string;
  /** Only the files that would differ. */
  changes: FileChange[];
  /** The agent's own commands that would be run. */
  commands: string[];
  /** Makes all of the change or none. `keepRuntime` says that another agent still runs the copy of PackedIn. */
  apply: (options?: { keepRuntime?: boolean }) => Promise<SetupOutcome>;
}

export interface SetupOutcome extends Connection {
  /** What stays behind, and what could not be checked. */
  notes: string[];
}

export interface Connection {
  /** Only `connected` restores. `untrusted`: all is registered, and the agent waits for the user's consent. */
  state: 'connected' | 'untrusted' | 'incomplete' | 'disconnected' | 'broken';
  /** It differs from what Connect would write, whether or not it still works. */
  isOutOfDate?: boolean;
  /** Sessions that began before this have not loaded it. */
  sinceMs?: number;
  summary: string;
  remedy?: string;
}

export function changesAnything({ changes, commands }: SetupPlan): boolean {
  return changes.length + commands.length > 0;
}

export function describeSetup(agent: string, remove: boolean, changes: FileChange[], commands: string[] = []): string {
  const purpose = remove
    ? [
        `This removes PackedIn's MCP server and hooks from ${agent}, and the copy of PackedIn in ${storePath('runtime')}`,
        'unless another connection uses it. Packs, checkpoints and memory stay.',
      ]
    : [
        `This gives ${agent} an MCP server (restore, recall, checkpoints, memory, library) and hooks. After each compaction`,
        'the agent gets its briefing and pages back, which by default take up to a fifth of its context window.',
        `Both run a copy of PackedIn that is kept in ${storePath('runtime')}.`,
      ];
  const run = commands.length > 0 ? [['It runs:', ...commands.map((command) => `  ${command}`)].join('\n')] : [];
  return [purpose.join('\n'), ...run, ...changes.map(showChange)].join('\n\n');
}
