import * as vscode from 'vscode';
import { isRunningLow } from '../../../features/watch/advice';
import { percentUsed, type TrackedSession } from '../../../features/watch/overview';
import { formatNumber } from '../../../support/text';
import { releaseClaim, takeClaim } from '../claims';
import type { Conductor } from '../handoff/conductor';
import { logError } from '../host/commands';
import type { Services } from '../host/services';
import { offer } from '../offer';
import { changeSetting, readWishes } from '../settings';
import type { SessionTracker } from '../tracker/tracker';
import type { Autopilot } from './autopilot';
import { agentOf } from '../../../agents/list';

const WARNING_CLAIM = 'warning';
/** Use wavers a little from one request to the next, and that is no drop. */
const DROP_PERCENT = 5;

/** Speaks up when a session fills. Autopilot goes first, so that one turn never brings two notifications. */
export function activateAutopilot(
  services: Services,
  tracker: SessionTracker,
  autopilot: Autopilot,
  conductor: Conductor,
): void {
  let queue = Promise.resolve();
  services.context.subscriptions.push(
    tracker.onDidGrow(({ session, endedTurn }) => {
      const advise = async () => {
        const wasTold = endedTurn && (await autopilot.consider(session));
        // The end of this turn may bring a handoff by itself, which an offer in mid-turn would only rival.
        const isTooEarly = !endedTurn && readWishes().autopilot === 'auto' && vscode.workspace.isTrusted;
        if (!isTooEarly && (await takeWarning(session)) && !wasTold) warn(services, conductor, session);
      };
      queue = queue.then(advise).catch((error: unknown) => logError(services, error));
    }),
  );
}

/** True once each time that a session runs low. */
async function takeWarning(session: TrackedSession): Promise<boolean> {
  const wishes = readWishes();
  if (session.client === 'exec') return false;
  if ((percentUsed(session) ?? Infinity) < wishes.warnAtPercent - DROP_PERCENT)
    await releaseClaim(session.threadId, WARNING_CLAIM);
  return isRunningLow(session, wishes) && takeClaim(session.threadId, WARNING_CLAIM);
}

function warn(services: Services, conductor: Conductor, session: TrackedSession): void {
  const { percentLeft, tokensBeforeCompaction } = session.status ?? {};
  const distance = formatNumber(tokensBeforeCompaction ?? 0);
  const message = `"${session.title}" has ${percentLeft ?? 0}% of its context left. ${agentOf(session).name} compacts in about ${distance} tokens.`;
  offer(services, 'warning', message, {
    'Pack & Continue': vscode.workspace.isTrusted && conductor.offerFor(session),
    "Don't Warn Again": () => changeSetting('warnAtPercent', 0),
  });
}
