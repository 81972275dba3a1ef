import type { Programs } from '../../../agents/agent';
import { agentOf } from '../../../agents/list';
import type { SessionMeta } from '../../../core/history/model';
import { listOtherAgents, locateProgram } from '../../../features/handoff/destination';
import { stopThread } from '../../../features/handoff/old-agent';
import { continueSession } from '../../../features/handoff/continue';
import type { HandoffRequest } from '../../../features/handoff/model';
import { openHistory } from '../../../agents/shared/history/open';
import { serveTasks, type TaskContext } from '../../../support/worker-server';

const tasks = {
  listOtherAgents,

  stopThread: (thread: Pick<SessionMeta, 'agent' | 'threadId'>) => stopThread(agentOf(thread), thread.threadId),

  async isStillShown(thread: Pick<SessionMeta, 'agent' | 'threadId'> & { sinceMs: number }) {
    return (await (await agentOf(thread).threads()).live?.isStillShown(thread.threadId, thread.sinceMs)) ?? false;
  },

  continueSession: (request: HandoffRequest, { signal, report }: TaskContext) =>
    continueSession(request, { signal, onProgress: ({ message }) => report(message) }),

  async resumeCommand(request: Programs & { sessionPath: string }) {
    const thread = await openHistory(request.sessionPath).facts();
    return (await locateProgram(agentOf(thread.meta), request, thread.meta)).resumeCommand(thread);
  },
};

export type HandoffTasks = typeof tasks;

serveTasks(tasks);
