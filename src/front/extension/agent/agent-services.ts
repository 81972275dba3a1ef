import { PackedInError } from '../../../support/errors';
import { asRecord, asString } from '../../../support/json';
import type { Services } from '../host/services';
import type { WorkerClient } from '../../../support/worker-client';
import type { AgentTasks } from './agent.worker';
import type { Reports } from './reports';

export interface AgentServices extends Services {
  readonly worker: WorkerClient<AgentTasks>;
  readonly reports: Reports;
}

/** The session that a command's argument names, or else the one that the window follows. */
export function chosenSession({ session }: Services, argument: unknown): string {
  const sessionPath = asString(asRecord(argument).sessionPath) ?? session.current?.path;
  if (sessionPath) return sessionPath;
  throw new PackedInError('This workspace has no session yet.', 'Start your agent in it and send a first message.');
}
