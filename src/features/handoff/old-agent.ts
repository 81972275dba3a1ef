import type { Agent } from '../../agents/agent';
import { readStatus } from '../../agents/shared/sessions/log';
import type { HandedOver, StopOutcome } from '../../agents/shared/threads/threads';
import type { Journal } from './journal';

const MAY_STILL_RUN =
  'The old agent may still be running, and could not be stopped from here. Interrupt it where it runs.';

/** Once the new thread is safe, the old agent's turn is stopped. Whatever goes wrong only warns. */
export async function retireOldAgent(agent: Agent, settle: HandedOver['settle'], journal: Journal): Promise<void> {
  const warnings = [await stopTurn(agent, journal.record.source).catch(() => MAY_STILL_RUN), await settle?.()];
  for (const warning of warnings) if (warning) journal.warn(warning);
}

export async function stopThread(agent: Agent, threadId: string): Promise<StopOutcome> {
  return (await (await agent.threads?.())?.live?.stop(threadId)) ?? 'unreachable';
}

async function stopTurn(agent: Agent, { threadId, path }: { threadId: string; path: string }) {
  if (!(await readStatus(path)).turnInFlight) return undefined;
  // Where the old agent itself runs the handoff, stopping its commands would end this process too.
  if (process.env[agent.threadVariable] === threadId) return 'The old agent is still running. End its turn.';
  const outcome = await stopThread(agent, threadId);
  return { interrupted: "The old agent's turn was interrupted.", idle: undefined, unreachable: MAY_STILL_RUN }[outcome];
}
