import { refreshConnections } from '../../../agents/shared/setup/connections';
import { logError, registerCommand } from '../host/commands';
import type { Services } from '../host/services';
import { WorkerClient } from '../../../support/worker-client';
import { targetSession } from '../tracker/target';
import type { SessionTracker } from '../tracker/tracker';
import type { AgentTasks } from './agent.worker';
import { Checkpoints } from './checkpoints';
import { chooseAndChange, offerRenewals } from './connect';
import { Reports } from './reports';
import { keepRestoreSizeInStep } from './restore-setting';
import { searchHistory } from './search';

export function activateAgent(services: Services, tracker: SessionTracker): void {
  const worker = new WorkerClient<AgentTasks>('agent');
  const reports = new Reports();
  const agent = { ...services, worker, reports };
  const checkpoints = new Checkpoints(agent, tracker);
  services.context.subscriptions.push(worker, reports, checkpoints);
  registerCommand(services, 'packedin.searchHistory', (argument) => searchHistory(agent, argument));
  registerCommand(services, 'packedin.checkpoint', async (argument) =>
    checkpoints.write(await targetSession(tracker, argument)),
  );
  registerCommand(services, 'packedin.showCheckpoint', (argument) => checkpoints.show(argument));
  const setUp = (remove: boolean) => (argument: unknown) => chooseAndChange(agent, remove, argument);
  registerCommand(services, 'packedin.connect', setUp(false), { offersRetry: true });
  registerCommand(services, 'packedin.disconnect', setUp(true), { offersRetry: true });
  keepRestoreSizeInStep(services);
  refreshConnections()
    .then(() => offerRenewals(agent))
    .catch((error: unknown) => logError(services, error));
}
