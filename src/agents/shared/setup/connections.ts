// What holds across the agents' connections, which share one launcher and one copy of PackedIn.
import type { Agent, Programs } from '../../agent';
import { AGENTS } from '../../list';
import type { SetupOutcome, SetupPlan } from './connector';
import { refreshLauncher } from './launcher';

/** A program that the user named counts even if it is not there, so that they hear of it. */
export function installedAgents(programs: Programs = {}): Promise<Agent[]> {
  return agentsWhere(async (agent) =>
    (await agent.connector()).find(programs[agent.programSetting]).then(Boolean, () => true),
  );
}

/** Those that hold anything of a connection, sound or not. */
export function connectedAgents(): Promise<Agent[]> {
  return agentsWhere(
    async (agent) => !['disconnected', 'broken'].includes((await (await agent.connector()).read()).state),
  );
}

export async function planSetup(agent: Agent, remove: boolean, programs: Programs = {}): Promise<SetupPlan> {
  return (await agent.connector()).plan({ remove, program: programs[agent.programSetting] });
}

/** The copy of PackedIn stays for as long as another agent runs it. */
export async function applySetup(agent: Agent, plan: SetupPlan): Promise<SetupOutcome> {
  const others = await agentsWhere(async (other) => other !== agent && (await other.connector()).usesLauncher());
  return plan.apply({ keepRuntime: others.length > 0 });
}

/** After an update, brings up to date all that the connections keep in the store. No file of the user's changes. */
export async function refreshConnections(): Promise<void> {
  if (!(await refreshLauncher())) return;
  for (const agent of AGENTS) await (await agent.connector()).refresh?.();
}

async function agentsWhere(holds: (agent: Agent) => Promise<boolean>): Promise<Agent[]> {
  const answers = await Promise.all(AGENTS.map(holds));
  return AGENTS.filter((_, index) => answers[index]);
}
