// The agent in which a session goes on.
import type { Agent, Programs } from '../../agents/agent';
import { agentOf, AGENTS, DEFAULT_AGENT } from '../../agents/list';
import type { ThreadProgram } from '../../agents/shared/threads/threads';
import type { AgentId, SessionMeta } from '../../core/history/model';
import type { HandoffRequest } from './model';

export function destinationOf(source: SessionMeta, { to = source.agent }: Pick<HandoffRequest, 'to'>): Agent {
  return agentOf({ agent: to });
}

/** An agent's program, which can read `source` if that is one of its sessions. */
export async function locateProgram(agent: Agent, programs: Programs, source?: SessionMeta): Promise<ThreadProgram> {
  const threads = await agent.threads();
  return threads.locate(programs[agent.programSetting], source?.agent === agent.id ? source : undefined);
}

/** The agents beside a session's own that are installed. */
export async function listOtherAgents({ agent, ...programs }: Programs & { agent: AgentId }): Promise<AgentId[]> {
  return (await listInstalled(programs)).map(({ id }) => id).filter((id) => id !== agent);
}

/** For work without a session. Where none is installed, the default one will say how to get it. */
export async function installedAgent(programs: Programs): Promise<Agent> {
  return (await listInstalled(programs))[0] ?? DEFAULT_AGENT;
}

/** It starts no program. */
async function listInstalled(programs: Programs): Promise<Agent[]> {
  const found = await Promise.all(AGENTS.map((agent) => locateProgram(agent, programs).catch(() => undefined)));
  return AGENTS.filter((_, index) => found[index]);
}
