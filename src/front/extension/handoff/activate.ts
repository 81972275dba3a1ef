import { asRecord } from '../../../support/json';
import { logError, registerCommand } from '../host/commands';
import type { Services } from '../host/services';
import { targetSession } from '../tracker/target';
import type { SessionTracker } from '../tracker/tracker';
import type { Conductor } from './conductor';

export function activateHandoff(services: Services, tracker: SessionTracker, conductor: Conductor): void {
  registerCommand(services, 'packedin.packAndContinue', async (argument) => {
    const session = await targetSession(tracker, argument, 'Which session should move to a new thread?');
    const to = await conductor.destinations.choose(session, asRecord(argument).sessionPath === undefined);
    await conductor.packAndContinue(session, { to });
  });
  registerCommand(services, 'packedin.resume', async (argument) =>
    conductor.resume(await targetSession(tracker, argument, 'Which session should open in a terminal?')),
  );
  const log = (error: unknown) => logError(services, error);
  conductor.offerInterrupted().catch(log);
  services.context.subscriptions.push(
    tracker.onDidGrow(({ session }) => conductor.oldAgents.warnIfAtWork(session).catch(log)),
    tracker.onDidGrow(({ session }) =>
      conductor.destinations.offerAtLimit(session, (to) => conductor.offerFor(session, { to })).catch(log),
    ),
    tracker.terminals.onDidClose((threadId) => conductor.oldAgents.stopIfHandedOff(threadId).catch(log)),
  );
}
