import * as vscode from 'vscode';
import { agentOf } from '../../../agents/list';
import type { AgentId } from '../../../core/history/model';
import { isSample } from '../../../features/sample/is-sample';
import type { TrackedSession } from '../../../features/watch/overview';
import { describeUsageLimit } from '../../../features/watch/usage-limit';
import type { WorkerClient } from '../../../support/worker-client';
import { isClaimed, takeClaim } from '../claims';
import type { Services } from '../host/services';
import { offer, withoutIcons } from '../offer';
import { readPrograms } from '../settings';
import type { NamedSession } from '../tracker/target';
import type { SessionTracker } from '../tracker/tracker';
import type { HandoffTasks } from './handoff.worker';

/** In which agent a session goes on. It goes to another only by the user's own choice. */
export class Destinations {
  constructor(
    private readonly services: Services,
    private readonly tracker: SessionTracker,
    private readonly worker: WorkerClient<HandoffTasks>,
  ) {}

  /** It asks where another agent is installed. The question names the session, in case that `isInferred` wrongly. */
  async choose(session: NamedSession, isInferred: boolean): Promise<AgentId> {
    if (isSample(session)) return session.agent;
    const others = await this.othersThan(session);
    if (others.length === 0 && isInferred) await this.confirmIfLeft(session);
    if (others.length === 0) return session.agent;
    const limit = this.tracker.find(session.threadId)?.status?.usageLimit;
    const own = {
      agent: session.agent,
      label: `A new thread of ${agentOf(session).name}`,
      description: limit ? `at its ${describeUsageLimit(limit)}` : "with this session's settings",
    };
    const rows = others.map((agent) => ({
      agent,
      label: `A new thread of ${agentOf({ agent }).name}`,
      description: 'with your own settings for it',
    }));
    const placeHolder = `Where should "${withoutIcons(session.title)}" continue?`;
    const chosen = await vscode.window.showQuickPick(limit ? [...rows, own] : [own, ...rows], { placeHolder });
    if (!chosen) throw new vscode.CancellationError();
    return chosen.agent;
  }

  /** Once for each limit, in whichever window is first. */
  async offerAtLimit(session: TrackedSession, move: (to: AgentId) => () => Promise<void>): Promise<void> {
    const { threadId, title, status, successor, isOutside, client } = session;
    if (!status?.usageLimit || successor || isOutside || client === 'exec' || !vscode.workspace.isTrusted) return;
    const claim = `usage-limit ${status.usageLimit.resets ?? ''}`;
    const others = (await isClaimed(threadId, claim)) ? [] : await this.othersThan(session);
    if (others.length === 0 || !(await takeClaim(threadId, claim))) return;
    const message = `"${title}" has stopped: ${agentOf(session).name} is at its ${describeUsageLimit(status.usageLimit)}.`;
    const buttons = others.map((agent) => [`Continue in ${agentOf({ agent }).name}`, move(agent)] as const);
    offer(this.services, 'warning', message, Object.fromEntries(buttons));
  }

  /** After `/new` or `/clear`, a terminal counts as showing its old thread until it gets a prompt. */
  private async confirmIfLeft({ agent, threadId, title }: NamedSession): Promise<void> {
    const { terminals, pinned } = this.tracker;
    if (pinned?.threadId === threadId || !terminals.links.terminalOf(threadId)) return;
    const sinceMs = this.tracker.find(threadId)?.promptedMs ?? 0;
    if (await this.worker.run('isStillShown', { agent, threadId, sinceMs })) return;
    const dialog = { modal: true, detail: 'Its terminal may have gone on to a new thread since.' };
    if (!(await vscode.window.showWarningMessage(`Hand off "${title}"?`, dialog, 'Pack & Continue')))
      throw new vscode.CancellationError();
  }

  private othersThan({ agent }: NamedSession): Promise<AgentId[]> {
    return this.worker.run('listOtherAgents', { agent, ...readPrograms() });
  }
}
