// The agent in which a session goes on.
import type { Agent, Programs } from '../../agents/agent';
import type { ThreadProgram } from '../../agents/shared/threads/threads';
import type { SessionMeta } from '../../core/history/model';
import { PackedInError } from '../../support/errors';

/** An agent's program, which can read `source` if that is one of its sessions. */
export async function locateProgram(agent: Agent, programs: Programs, source?: SessionMeta): Promise<ThreadProgram> {
  const threads = await agent.threads?.();
  if (!threads) throw new PackedInError(`PackedIn cannot start threads in ${agent.name}.`, 'Choose another session.');
  return threads.locate(programs[agent.programSetting], source?.agent === agent.id ? source : undefined);
}
