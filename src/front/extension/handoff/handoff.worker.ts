import { stopThread } from '../../../agents/codex/daemon';
import { locateCodexFor } from '../../../agents/codex/locate';
import { continueSession } from '../../../features/handoff/continue';
import type { HandoffRequest } from '../../../features/handoff/model';
import { openHistory } from '../../../agents/shared/history/open';
import { resumeCommandFor } from '../../../agents/codex/resume-command';
import { serveTasks, type TaskContext } from '../../../support/worker-server';

const tasks = {
  stopThread: (threadId: string) => stopThread(threadId),

  continueSession: (request: HandoffRequest, { signal, report }: TaskContext) =>
    continueSession(request, { signal, onProgress: ({ message }) => report(message) }),

  async resumeCommand({ sessionPath, codexPath }: { sessionPath: string; codexPath: string }) {
    const { meta, settings } = await openHistory(sessionPath).facts();
    return resumeCommandFor(await locateCodexFor(meta, codexPath), meta.threadId, settings);
  },
};

export type HandoffTasks = typeof tasks;

serveTasks(tasks);
