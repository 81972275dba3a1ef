import * as vscode from 'vscode';
import { agentOf, ANY_AGENT } from '../../../agents/list';
import type { Concern, HandoffOutcome, HandoffRecord, HandoffRequest } from '../../../features/handoff/model';
import { isSample } from '../../../features/sample/is-sample';
import { whyStale } from '../../../features/watch/advice';
import { isRetired, type TrackedSession } from '../../../features/watch/overview';
import { formatNumber } from '../../../support/text';
import { WorkerClient } from '../../../support/worker-client';
import { reach } from '../first-run/milestones';
import type { Activity } from '../gauge/activity';
import { isCancellation, plainMessage, showError, toAbortSignal } from '../host/commands';
import type { Services } from '../host/services';
import { offer, type Buttons } from '../offer';
import { readBudget, readPrograms, readSettings } from '../settings';
import { type NamedSession, targetSession } from '../tracker/target';
import type { SessionTracker } from '../tracker/tracker';
import { Attention } from './attention';
import { Destinations } from './destinations';
import type { HandoffTasks } from './handoff.worker';
import { OldAgents } from './old-agents';
import { askWhichTerminal, startAgentTerminal } from './terminals';
import { HandoffsUnderWay } from './under-way';

const GO_ON = 'Continue Anyway';

interface ContinueOptions extends Pick<HandoffRequest, 'to' | 'carryOn' | 'accept'> {
  /** Why autopilot acts. Nobody asked for this handoff, so it opens no dialog and takes no focus. */
  unaskedBecause?: string;
}

/** The editor's side of a handoff: progress, questions, the new terminal and the news. Each of them names the session. */
export class Conductor {
  readonly oldAgents: OldAgents;
  readonly destinations: Destinations;
  private readonly worker = new WorkerClient<HandoffTasks>('handoff');
  private readonly attention = new Attention();
  private readonly underWay: HandoffsUnderWay;

  constructor(
    private readonly services: Services,
    private readonly tracker: SessionTracker,
    private readonly activity: Activity,
  ) {
    this.oldAgents = new OldAgents(services, tracker, this.worker);
    this.destinations = new Destinations(services, tracker, this.worker);
    this.underWay = new HandoffsUnderWay(services.context.workspaceState);
    services.context.subscriptions.push(this.underWay, this.worker, this.attention);
  }

  isHandingOff(threadId: string): boolean {
    return this.underWay.has(threadId);
  }

  /** The action of a button that starts a handoff. It can be clicked hours later, and does nothing once it is stale. */
  offerFor(session: NamedSession, options: ContinueOptions = {}): () => Promise<void> {
    const offered: TrackedSession | undefined = this.tracker.find(session.threadId);
    return async () => {
      const reason = offered && whyStale(offered, this.tracker.find(session.threadId));
      if (reason) offer(this.services, 'info', `"${session.title}" ${reason}, so nothing was done.`);
      else await this.packAndContinue(session, options);
    };
  }

  /** It shows its own failures, with a button to try again. */
  async packAndContinue(session: NamedSession, options: ContinueOptions = {}): Promise<void> {
    // Undoing a turn moves a thread to another file.
    const source = this.tracker.find(session.threadId) ?? session;
    if (this.declinesSample(source)) return;
    if (this.isHandingOff(source.threadId)) {
      offer(this.services, 'info', `"${source.title}" is being handed off already.`);
      return;
    }
    const outcome = await this.handOff(source, options).catch((error: unknown) => this.explain(source, error, options));
    if (outcome?.outcome === 'question') await this.ask(source, outcome.concerns, options);
    else if (outcome) await this.announce(source, outcome, options);
  }

  /** Going on unasked would spend the tokens again, perhaps days later, so the user decides. */
  async offerInterrupted(): Promise<void> {
    await this.tracker.whenLoaded();
    for (const { threadId, sessionPath, ...options } of await this.underWay.takeInterrupted()) {
      const tracked = this.tracker.find(threadId);
      // It succeeded at the last moment.
      if (tracked && isRetired(tracked)) continue;
      // The first listing has only the newest sessions.
      const session = tracked ?? (await targetSession(this.tracker, { sessionPath }));
      const message = `The handoff of "${session.title}" stopped when the window was closed or reloaded. Your thread is unchanged.`;
      offer(this.services, 'warning', message, { Retry: this.offerFor(session, options) });
    }
  }

  /** Shows a thread's terminal, and starts one if it has none. A second agent on an open thread would be locked out. */
  async resume(session: NamedSession): Promise<void> {
    if (this.declinesSample(session)) return;
    const { terminals } = this.tracker;
    const possible = await terminals.possibleTerminalsOf(session.threadId);
    const question = `Is "${session.title}" open in one of these terminals?`;
    const known = terminals.links.terminalOf(session.threadId);
    const isUnsure = !known && possible.length > 0;
    const open = isUnsure ? await askWhichTerminal(possible, question, '$(add) No, open it in a new terminal') : known;
    if (open) terminals.link(open, session.threadId);
    const request = { sessionPath: session.path, ...readPrograms() };
    (open ?? startAgentTerminal(terminals, session, await this.worker.run('resumeCommand', request))).show();
  }

  private declinesSample(session: NamedSession): boolean {
    if (!isSample(session)) return false;
    const message = `The sample is made up, so no agent can go on with it. Start ${ANY_AGENT} in this workspace, and use that session.`;
    offer(this.services, 'info', message, { 'Leave the Sample': () => this.tracker.pin(undefined) });
    return true;
  }

  private async handOff(source: NamedSession, { unaskedBecause, ...choices }: ContinueOptions) {
    const { density, summary } = readSettings();
    const request = {
      sessionPath: source.path,
      budget: readBudget(),
      density,
      summary,
      ...readPrograms(),
      ...choices,
    };
    const label = `${unaskedBecause ? 'Autopilot is handing' : 'Handing'} off "${source.title}"`;
    const appearance = {
      location: vscode.ProgressLocation.Notification,
      title: plainMessage(label),
      cancellable: true,
    };
    this.services.log.info(`${label}, from ${source.path}. ${unaskedBecause ?? ''}`);
    const work = () =>
      vscode.window.withProgress(appearance, (progress, token) => {
        const report = (message: string) => {
          this.services.log.info(message);
          progress.report({ message: plainMessage(message) });
        };
        return this.worker.run('continueSession', request, { signal: toAbortSignal(token), report });
      });
    const started = { threadId: source.threadId, sessionPath: source.path, ...choices };
    return this.underWay.during(started, () => this.activity.during(label, work()));
  }

  private explain(source: NamedSession, error: unknown, { to, carryOn, accept }: ContinueOptions): undefined {
    if (isCancellation(error))
      offer(this.services, 'info', `The handoff of "${source.title}" was cancelled. Nothing has changed.`);
    const retry = this.offerFor(source, { to, carryOn, accept });
    showError(this.services, error, { lead: `"${source.title}" was not handed off.`, retry });
    return undefined;
  }

  private async ask(source: NamedSession, concerns: Concern[], options: ContinueOptions): Promise<void> {
    const messages = concerns.map(({ message }) => message);
    const accept = [...(options.accept ?? []), ...concerns.map(({ kind }) => kind)];
    const goOn = this.offerFor(source, { to: options.to, carryOn: options.carryOn, accept });
    if (options.unaskedBecause) {
      const message = `${options.unaskedBecause} Autopilot has not handed it off: ${messages.join(' ')}`;
      offer(this.services, 'warning', message, { [GO_ON]: goOn });
      return;
    }
    const dialog = { modal: true, detail: messages.join('\n\n') };
    const other = options.to && options.to !== source.agent && agentOf({ agent: options.to }).name;
    const question = `Hand off "${source.title}"${other ? ` to ${other}` : ''}?`;
    if (await vscode.window.showWarningMessage(question, dialog, other ? `Continue in ${other}` : GO_ON)) await goOn();
  }

  private async announce(
    source: NamedSession,
    { record, resume }: Extract<HandoffOutcome, { outcome: 'done' }>,
    { unaskedBecause }: ContinueOptions,
  ): Promise<void> {
    const news = [unaskedBecause, describeSuccess(source.title, record), ...record.warnings].filter(Boolean).join(' ');
    const tell = (advice: string, buttons: Buttons) =>
      offer(this.services, record.warnings.length > 0 ? 'warning' : 'info', `${news} ${advice}`, buttons);
    const { terminals } = this.tracker;
    const start = () =>
      startAgentTerminal(
        terminals,
        { agent: record.agent, threadId: record.thread?.id ?? '', title: source.title },
        resume,
      );
    this.services.log.info(`The new thread opens with: ${resume.command}`);
    reach('handedOff');
    const { name, editorExtension } = agentOf(record);
    if (
      record.agent === source.agent &&
      this.tracker.runsInApp(source) &&
      !terminals.links.terminalOf(source.threadId)
    ) {
      const reload = () => vscode.commands.executeCommand('workbench.action.reloadWindow');
      tell(`${name}'s extension and app list it only after a reload. Then open the newest thread of that name.`, {
        'Reload Window': vscode.extensions.getExtension(editorExtension) && reload,
        'Use a Terminal Instead': () => start().show(),
      });
      return;
    }
    const terminal = start();
    if (unaskedBecause) this.attention.showWhenIdle(terminal);
    else this.attention.showRequested(terminal);
    tell('Leave the old thread, so that only one agent works here.', {
      'Show Terminal': unaskedBecause ? () => terminal.show() : undefined,
      ...(await this.oldAgents.closeButton(source)),
      'Show Pages': () => vscode.commands.executeCommand('packedin.showPages', { packId: record.packId }),
    });
  }
}

function describeSuccess(title: string, { context }: HandoffRecord): string {
  const before = typeof context?.before === 'number' ? `, where the old one had ${formatNumber(context.before)}` : '';
  const size = context
    ? ` It starts with ${context.isEstimate ? 'about ' : ''}${formatNumber(context.after)} tokens${before}.`
    : '';
  return `The new thread of "${title}" is verified.${size}`;
}
