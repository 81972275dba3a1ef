import * as vscode from 'vscode';
import { threadIdInName } from '../../../agents/shared/sessions/log';
import { TerminalLinks } from '../../../features/watch/terminal-links';
import { logError } from '../host/commands';
import type { Services } from '../host/services';

const LINKS_KEY = 'terminalLinks';

/** A terminal outlives a reload of the window, but what it was started with is not told again. */
interface StoredLink {
  threadId: string;
  processId: number | undefined;
  /** Only of a terminal that PackedIn started. After a restart VS Code runs its program again, in a new process. */
  name: string | undefined;
}

/** Follows which thread each of the window's terminals shows, and which of them is in front. */
export class TerminalWatch {
  readonly links = new TerminalLinks<vscode.Terminal>();
  private readonly stored = new Map<vscode.Terminal, StoredLink>();
  private unclaimed: StoredLink[];

  private readonly changed = new vscode.EventEmitter<void>();
  private readonly attended = new vscode.EventEmitter<string>();
  private readonly closed = new vscode.EventEmitter<string>();
  readonly onDidChange = this.changed.event;
  /** Fires with a thread's id when the user turns to its terminal. */
  readonly onDidAttend = this.attended.event;
  /** Fires with a thread's id when the user closes its terminal. */
  readonly onDidClose = this.closed.event;

  constructor(private readonly host: Pick<Services, 'context' | 'log'>) {
    const { window } = vscode;
    this.unclaimed = host.context.workspaceState.get<StoredLink[]>(LINKS_KEY, []);
    host.context.subscriptions.push(
      this.changed,
      this.attended,
      this.closed,
      window.onDidOpenTerminal((terminal) => void this.reclaim(terminal)),
      window.onDidCloseTerminal((terminal) => this.forget(terminal)),
      window.onDidChangeWindowState(() => this.noteInFront()),
      window.onDidChangeActiveTerminal(() => this.attend()),
      window.onDidStartTerminalShellExecution(({ terminal, execution }) => {
        const [, resumed = ''] = /\bresume\s+(\S+)/.exec(execution.commandLine.value) ?? [];
        this.link(terminal, threadIdInName(resumed));
      }),
      window.onDidEndTerminalShellExecution(({ terminal }) => this.link(terminal, undefined)),
    );
    this.noteInFront();
    for (const terminal of window.terminals) void this.reclaim(terminal);
  }

  get frontThreadId(): string | undefined {
    return this.links.threadIn(vscode.window.activeTerminal);
  }

  /** `name` is for a terminal whose own program opens the thread. */
  link(terminal: vscode.Terminal, threadId: string | undefined, name?: string): void {
    if (this.links.threadIn(terminal) === threadId) return;
    this.links.link(terminal, threadId);
    void this.store(terminal, name);
    if (terminal === vscode.window.activeTerminal) this.attend();
    this.changed.fire();
  }

  /** Links the terminal in which a prompt was typed. False if it came from outside this window's terminals. */
  async notePrompt(threadId: string, promptedMs: number): Promise<boolean> {
    const terminal = this.links.terminalOfPrompt(threadId, promptedMs);
    if (!terminal || terminal.exitStatus) return false;
    if (this.links.threadIn(terminal) !== threadId && (await this.runningCodex([terminal])).length === 0) return false;
    this.link(terminal, threadId);
    if (terminal === vscode.window.activeTerminal) this.attend();
    return true;
  }

  /** The terminal that is known to show a thread, or else all in which Codex shows one that is not known. */
  async possibleTerminalsOf(threadId: string): Promise<vscode.Terminal[]> {
    const known = this.links.terminalOf(threadId);
    if (known && (this.stored.get(known)?.name || (await this.runningCodex([known])).length > 0)) return [known];
    if (known) this.link(known, undefined);
    return this.runningCodex(vscode.window.terminals.filter((terminal) => !this.links.threadIn(terminal)));
  }

  /** Finding out starts programs, which an untrusted workspace forbids. */
  private async runningCodex(terminals: vscode.Terminal[]): Promise<vscode.Terminal[]> {
    if (terminals.length === 0 || !vscode.workspace.isTrusted) return [];
    const { agentTerminals } = await import('../voice/agent-terminals');
    return agentTerminals(terminals).catch((error: unknown) => {
      logError(this.host, error);
      return [];
    });
  }

  private noteInFront(): void {
    this.links.noteInFront(vscode.window.state.focused ? vscode.window.activeTerminal : undefined, Date.now());
  }

  private attend(): void {
    this.noteInFront();
    if (this.frontThreadId) this.attended.fire(this.frontThreadId);
  }

  private forget(terminal: vscode.Terminal): void {
    if (terminal.exitStatus?.reason === vscode.TerminalExitReason.Shutdown) return;
    const threadId = this.links.threadIn(terminal);
    this.link(terminal, undefined);
    if (threadId && terminal.exitStatus?.reason === vscode.TerminalExitReason.User) this.closed.fire(threadId);
  }

  private async reclaim(terminal: vscode.Terminal): Promise<void> {
    const processId = await terminal.processId;
    const namesakes = this.unclaimed.filter(({ name }) => name === terminal.name);
    const link =
      this.unclaimed.find((candidate) => processId !== undefined && candidate.processId === processId) ??
      (namesakes.length === 1 ? namesakes[0] : undefined);
    if (!link || this.links.threadIn(terminal)) return;
    this.unclaimed = this.unclaimed.filter((other) => other !== link);
    this.link(terminal, link.threadId, link.name);
  }

  private async store(terminal: vscode.Terminal, name: string | undefined): Promise<void> {
    const processId = terminal.exitStatus ? undefined : await terminal.processId;
    const threadId = this.links.threadIn(terminal);
    if (threadId) this.stored.set(terminal, { threadId, processId, name });
    else this.stored.delete(terminal);
    await this.host.context.workspaceState.update(LINKS_KEY, [...this.stored.values()]);
  }
}
