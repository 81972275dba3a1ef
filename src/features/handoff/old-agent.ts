import { AppServer } from '../../agents/codex/app-server/client';
import type { Goal } from '../../agents/codex/app-server/protocol';
import { copyGoal, pauseGoal } from '../../agents/codex/app-server/threads';
import { pauseGoalInDaemon, stopThread } from '../../agents/codex/daemon';
import type { CodexProgram } from '../../agents/codex/locate';
import { readStatus } from '../../agents/shared/sessions/log';
import { describeError } from '../../support/errors';
import type { Journal } from './journal';

const MAY_STILL_RUN =
  "The old agent may still be running, and could not be stopped through Codex's daemon. Interrupt it where it runs.";

/** Once the new thread is safe, the old agent's turn is stopped and its goal moves. Whatever goes wrong only warns. */
export async function retireOldAgent(codex: CodexProgram, goal: Goal | undefined, journal: Journal): Promise<void> {
  const { source, thread } = journal.record;
  const warnings = [
    await stopTurn(source).catch(() => MAY_STILL_RUN),
    goal && thread && (await moveGoal(codex, goal, source.threadId, thread.id)),
  ];
  for (const warning of warnings) if (warning) journal.warn(warning);
}

async function stopTurn({ threadId, path }: { threadId: string; path: string }): Promise<string | undefined> {
  if (!(await readStatus(path)).turnInFlight) return undefined;
  // Where the old agent itself runs the handoff, stopping its commands would end this process too.
  if (process.env.CODEX_THREAD_ID === threadId) return 'The old agent is still running. End its turn.';
  const outcome = await stopThread(threadId);
  return { interrupted: "The old agent's turn was interrupted.", idle: undefined, unreachable: MAY_STILL_RUN }[outcome];
}

/** An active goal starts a turn in a thread that is loaded, so it is set by a Codex that has loaded neither. */
async function moveGoal(codex: CodexProgram, goal: Goal, from: string, to: string): Promise<string | undefined> {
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
