import { describeError } from '../../../support/errors';
import { AppServer } from '../app-server/client';
import type { Goal } from '../app-server/protocol';
import { copyGoal, pauseGoal } from '../app-server/threads';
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
