import * as vscode from 'vscode';
import { agentOf } from '../../../agents/list';
import type { Checkpoint } from '../../../core/checkpoint/model';
import { dismissHandoffRequest, requestedHandoff } from '../../../core/checkpoint/store';
import { oneLine } from '../../../support/text';
import { isClaimed, takeClaim } from '../claims';
import type { Conductor } from '../handoff/conductor';
import { showError } from '../host/commands';
import type { Services } from '../host/services';
import { offer } from '../offer';
import type { BackgroundWorker } from '../packing/packer';
import { changeSetting, readSettings, readWishes } from '../settings';
import { isHuge, percentUsed, type TrackedSession } from '../../../features/watch/overview';
import type { SessionTracker } from '../tracker/tracker';
import { wantsHandoff, whyHandOff, whyWait, type TurnReport } from '../../../features/watch/advice';

/** Below this a handoff frees too little, however large the turns are. */
const LOWEST_PERCENT = 50;
const FULL_CLAIM = 'autopilot';
const LONGEST_REASON = 300;

/** Offers or runs a handoff when a turn has ended and the session is nearly full, or its agent has asked for one. */
export class Autopilot {
  constructor(
    private readonly services: Services,
    private readonly tracker: SessionTracker,
    private readonly conductor: Conductor,
    private readonly worker: BackgroundWorker,
  ) {}

  /** True if the user has heard from autopilot about this turn, in this window or another. */
  async consider(session: TrackedSession): Promise<boolean> {
    if (this.conductor.isHandingOff(session.threadId)) return true;
    const isOurs = !session.successor && !session.isOutside && session.client !== 'exec';
    if (!isOurs || !vscode.workspace.isTrusted) return false;
    const request = await requestedHandoff(session.threadId);
    const isNewRequest = request && !(await isClaimed(session.threadId, request.id));
    return isNewRequest ? this.answerRequest(session, request) : this.checkRoom(session);
  }

  private async checkRoom(session: TrackedSession): Promise<boolean> {
    const { status, threadId } = session;
    if (!status || !wantsHandoff(session, readWishes()) || (percentUsed(session) ?? 0) < LOWEST_PERCENT) return false;
    if (await isClaimed(threadId, FULL_CLAIM)) return false;
    const report = await this.reportOn(session);
    const reason = whyHandOff(status, report, session);
    if (!reason || !this.isBetweenTurns(session) || this.mustWait(session, report)) return false;
    if (!(await takeClaim(threadId, FULL_CLAIM))) return true;
    if (this.mayRun(report)) this.run(session, reason, false);
    else this.ask(session, reason, { 'Turn Off Autopilot': () => changeSetting('autopilot', 'off') });
    return true;
  }

  /** The agent has stopped to wait for this, so the request is shown whatever the setting. */
  private async answerRequest(session: TrackedSession, request: Checkpoint): Promise<boolean> {
    const report = await this.reportOn(session);
    if (!this.isBetweenTurns(session)) return false;
    if (!(await takeClaim(session.threadId, request.id))) return true;
    // This is the turn's one offer, so a later look at the same turn must not add a handoff for want of room.
    if (session.status && whyHandOff(session.status, report, session)) await takeClaim(session.threadId, FULL_CLAIM);
    const reason = `The agent of "${session.title}" asks for a handoff: "${oneLine(request.reason, LONGEST_REASON)}"`;
    if (this.mayRun(report) && !this.mustWait(session, report)) this.run(session, reason, true);
    else this.ask(session, reason, { 'Stay Here': () => dismissHandoffRequest(request) });
    return true;
  }

  /** With no outcome known, autopilot may offer a handoff but never runs one. */
  private async reportOn(session: TrackedSession): Promise<TurnReport> {
    if (isHuge(session)) return { outcome: undefined, runningSubagents: 0, tokensPerTurn: 0 };
    return this.worker.run('reportOnTurns', session.path);
  }

  private isBetweenTurns({ threadId }: TrackedSession): boolean {
    return this.tracker.find(threadId)?.status?.turnInFlight === false;
  }

  private mustWait({ status, threadId }: TrackedSession, report: TurnReport): boolean {
    const obstacle = status && whyWait(status, report);
    if (obstacle) this.services.log.info(`Autopilot leaves thread ${threadId} alone: ${obstacle}.`);
    return obstacle !== undefined;
  }

  /** Someone who has interrupted a turn, or seen it fail, is about to say what should happen next. */
  private mayRun({ outcome }: TurnReport): boolean {
    return readSettings().autopilot === 'auto' && outcome === 'completed';
  }

  private run(session: TrackedSession, reason: string, carryOn: boolean): void {
    this.conductor
      .packAndContinue(session, { unaskedBecause: reason, carryOn })
      .catch((error: unknown) => showError(this.services, error));
  }

  private ask(session: TrackedSession, reason: string, decline: Record<string, () => unknown>): void {
    const proposal = this.tracker.runsInApp(session)
      ? `Make a new thread for it, to open from ${agentOf(session).name}'s own list?`
      : 'Move it to a new thread?';
    offer(this.services, 'info', `${reason} ${proposal}`, {
      'Pack & Continue': this.conductor.offerFor(session),
      ...decline,
    });
  }
}
