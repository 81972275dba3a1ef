import { describeForPerson } from '../../../core/checkpoint/describe';
import { requireCheckpoint, requireLatest } from '../../../core/checkpoint/latest';
import type { Statement } from '../../../core/checkpoint/model';
import { takeCheckpoint } from '../../../core/checkpoint/take';
import { loadHistory } from '../../../agents/shared/history/open';
import { recall, type Scope } from '../../../features/recall/recall';
import { serveTasks } from '../../../support/worker-server';

const tasks = {
  recall: ({ scope, query, limit }: { scope: Scope; query: string; limit: number }) => recall(scope, query, limit),

  async checkpoint({ sessionPath, statement }: { sessionPath: string; statement: Partial<Statement> }) {
    return takeCheckpoint(await loadHistory(sessionPath), { ...statement, author: 'user', handoff: false });
  },

  async verifyLatest(sessionPath: string) {
    return describeForPerson(await requireLatest(await loadHistory(sessionPath)));
  },

  async verify({ threadId, id }: { threadId: string; id: string }) {
    return describeForPerson(await requireCheckpoint(threadId, id));
  },
};

export type AgentTasks = typeof tasks;

serveTasks(tasks);
