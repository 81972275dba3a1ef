// What a handoff does to a thread, and asks about one. None of it calls a model.
import { type AppServer, RefusedError } from './client';
import type { Goal, InjectedItem } from './protocol';

export async function injectItems(server: AppServer, threadId: string, items: InjectedItem[]): Promise<void> {
  await server.request('thread/inject_items', { threadId, items });
}

export async function nameThread(server: AppServer, threadId: string, name: string): Promise<void> {
  await server.request('thread/name/set', { threadId, name });
}

export async function archiveThread(server: AppServer, threadId: string): Promise<void> {
  await server.request('thread/archive', { threadId });
}

export async function unfinishedGoal(server: AppServer, threadId: string): Promise<Goal | undefined> {
  try {
    const { goal } = await server.request('thread/goal/get', { threadId });
    return goal && goal.status !== 'complete' ? goal : undefined;
  } catch (error) {
    // Codex refuses this for a thread that it does not know, and where goals are off.
    if (error instanceof RefusedError) return undefined;
    throw error;
  }
}

/** It claims no origin, which would put the goal in the user's role although the agent may have written it. */
export async function copyGoal(server: AppServer, threadId: string, goal: Goal): Promise<void> {
  const tokenBudget = goal.tokenBudget === null ? null : Math.max(1, goal.tokenBudget - goal.tokensUsed);
  await server.request('thread/goal/set', { threadId, objective: goal.objective, status: goal.status, tokenBudget });
}

/** An active goal starts one turn after another, and does so again whenever its thread is opened. */
export async function pauseGoal(server: AppServer, threadId: string): Promise<void> {
  if ((await unfinishedGoal(server, threadId))?.status !== 'active') return;
  await server.request('thread/goal/set', { threadId, status: 'paused' });
}
