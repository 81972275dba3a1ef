import * as vscode from 'vscode';
import { isRetired, type TrackedSession } from '../../../features/watch/overview';
import type { WorkerClient } from '../../../support/worker-client';
import { takeClaim } from '../claims';
import type { Services } from '../host/services';
import { offer, type Buttons } from '../offer';
import type { NamedSession } from '../tracker/target';
import type { SessionTracker } from '../tracker/tracker';
import type { HandoffTasks } from './handoff.worker';
import { askWhichTerminal } from './terminals';

/** Two agents in one work tree undo each other's work, so the one that was handed off must stop. */
export class OldAgents {
  constructor(
    private readonly services: Services,
    private readonly tracker: SessionTracker,
    private readonly worker: WorkerClient<HandoffTasks>,
  ) {}

  async closeButton(session: NamedSession): Promise<Buttons> {
    const { length } = await this.tracker.terminals.possibleTerminalsOf(session.threadId);
    return { 'Close Old Terminal': length > 0 && (() => this.closeTerminal(session)) };
  }

  async warnIfAtWork(session: TrackedSession): Promise<void> {
    const { successor, title, status } = session;
    if (!successor || isRetired(session) || !(await takeClaim(successor.threadId, 'source-grew'))) return;
    const message = `"${title}" was handed off, but work goes on in its old thread. Two agents in one folder can undo each other.`;
    const newest = { sessionPath: this.tracker.endOfChain(session).path };
    offer(this.services, 'warning', message, {
      'Stop Old Agent': vscode.workspace.isTrusted && status?.turnInFlight === true && (() => this.stop(session)),
      ...(await this.closeButton(session)),
      'Go to New Thread': () => vscode.commands.executeCommand('packedin.resume', newest),
    });
  }

  /** Whoever closes the old terminal means the agent to stop, but in Codex's daemon its turn would go on. */
  async stopIfHandedOff(threadId: string): Promise<void> {
    const session = this.tracker.find(threadId);
    if (session?.successor && vscode.workspace.isTrusted) await this.stop(session, true);
  }

  /** `/new` or `/resume` can have put another agent into any terminal, even ours, so the user always sees it first. */
  private async closeTerminal(session: NamedSession): Promise<void> {
    const terminals = await this.tracker.terminals.possibleTerminalsOf(session.threadId);
    const question = `Close the terminal that shows the old thread of "${session.title}"`;
    const chosen =
      terminals.length > 0
        ? await askWhichTerminal(terminals, question, 'Close none, and only stop the old agent')
        : undefined;
    chosen?.dispose();
    await this.stop(session, chosen !== undefined);
  }

  /** Outside the daemon, an agent ends with its terminal. */
  private async stop({ agent, threadId, title }: NamedSession, hasClosedTerminal = false): Promise<void> {
    const outcome = await this.worker.run('stopThread', { agent, threadId });
    if (outcome === 'interrupted')
      offer(this.services, 'info', `The old agent of "${title}" was at work, and is stopped.`);
    else if (hasClosedTerminal) this.services.log.info(`The old terminal of "${title}" is closed.`);
    else if (outcome === 'idle' || this.tracker.find(threadId)?.status?.turnInFlight === false) {
      offer(this.services, 'info', `The old agent of "${title}" is not at work. No terminal was closed.`);
    } else {
      offer(
        this.services,
        'warning',
        `The old agent of "${title}" cannot be reached, and may still run. Stop it where it is open.`,
      );
    }
  }
}
