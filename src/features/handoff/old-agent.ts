import type { Agent, Programs } from '../../agents/agent';
import { agentOf } from '../../agents/list';
import { readStatus } from '../../agents/shared/sessions/log';
import type { HandedOver, StopOutcome } from '../../agents/shared/threads/threads';
import type { SessionMeta } from '../../core/history/model';
import { locateProgram } from './destination';
import type { Journal } from './journal';

const MAY_STILL_RUN =
  'The old agent may still be running, and could not be stopped from here. Interrupt it where it runs.';

/** Once the new thread is safe, the old agent's turn is stopped. Whatever goes wrong only warns. */
export async function retireOldAgent(
  source: SessionMeta,
  programs: Programs,
  settle: HandedOver['settle'],
  journal: Journal,
): Promise<void> {
  const agent = agentOf(source);
  const warnings = [
    await stopTurn(agent, journal.record.source).catch(() => MAY_STILL_RUN),
    await settle?.(),
    agent.id !== journal.record.agent && (await leave(source, programs)),
  ];
  for (const warning of warnings) if (warning) journal.warn(warning);
}

/** A move needs only the old agent's log, so its program may be gone. */
async function leave(source: SessionMeta, programs: Programs): Promise<string | undefined> {
  const program = await locateProgram(agentOf(source), programs, source).catch(() => undefined);
  return program?.leave?.(source.threadId).catch(() => MAY_STILL_RUN);
}

export async function stopThread(agent: Agent, threadId: string): Promise<StopOutcome> {
  return (await (await agent.threads()).live?.stop(threadId)) ?? 'unreachable';
}

async function stopTurn(agent: Agent, { threadId, path }: { threadId: string; path: string }) {
  if (!(await readStatus(path)).turnInFlight) return undefined;
  // Where the old agent itself runs the handoff, stopping its commands would end this process too.
  if (process.env[agent.threadVariable] === threadId) return 'The old agent is still running. End its turn.';
  const outcome = await stopThread(agent, threadId);
  return { interrupted: "The old agent's turn was interrupted.", idle: undefined, unreachable: MAY_STILL_RUN }[outcome];
}
