import { describeError } from '../../../support/errors';
import { oneLine } from '../../../support/text';
import { AppServer } from '../app-server/client';
import type { Goal } from '../app-server/protocol';
import { copyGoal, pauseGoal, unfinishedGoal } from '../app-server/threads';
import { pauseGoalInDaemon } from '../daemon';
import type { CodexProgram } from '../locate';

/** An active goal starts a turn in a thread that is loaded, so it is set by a Codex that has loaded neither. */
export async function moveGoal(codex: CodexProgram, goal: Goal, from: string, to: string): Promise<string | undefined> {
  let server: AppServer | undefined;
  try {
    server = await AppServer.start(codex);
    await copyGoal(server, to, goal);
    if (!(await pauseGoalInDaemon(from))) await pauseGoal(server, from);
    return undefined;
  } catch (error) {
    return `The goal may not have moved to the new thread, which /goal shows. ${describeError(error)}`;
  } finally {
    await server?.close();
  }
}

/** Another agent has no goals, and an active one would set the old thread to work again. */
export async function leaveGoal(codex: CodexProgram, threadId: string): Promise<string | undefined> {
  const server = await AppServer.start(codex);
  try {
    const goal = await unfinishedGoal(server, threadId);
    if (goal && !(await pauseGoalInDaemon(threadId))) await pauseGoal(server, threadId);
    return goal && `The goal "${oneLine(goal.objective, 60)}" stays with the old thread, where it does not run.`;
  } finally {
    await server.close();
  }
}
