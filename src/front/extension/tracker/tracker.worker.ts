import type { FollowScope } from '../../../agents/shared/sessions/follow';
import { describeError } from '../../../support/errors';
import { serveTasks, type TaskContext } from '../../../support/worker-server';
import type { Overview } from '../../../features/watch/overview';
import { OverviewSource } from '../../../features/watch/overview-source';

let following: { scope: string; source: OverviewSource } | undefined;
let reportProblem: TaskContext['report'] | undefined;

const tasks = {
  /** Answers at once for a new scope, and otherwise when something has changed. Problems come as progress. */
  async nextOverview(scope: FollowScope, { signal, report }: TaskContext): Promise<Overview> {
    reportProblem = report;
    if (following?.scope !== JSON.stringify(scope)) {
      await following?.source.close();
      const source = new OverviewSource(scope, (error) => reportProblem?.(describeError(error)), !following);
      following = { scope: JSON.stringify(scope), source };
    }
    return following.source.next(signal);
  },
};

export type TrackerTasks = typeof tasks;

serveTasks(tasks);
