import * as vscode from 'vscode';
import type { Agent } from '../../../agents/agent';
import { AGENTS } from '../../../agents/list';
import { applySetup, connectedAgents, installedAgents, planSetup } from '../../../agents/shared/setup/connections';
import { changesAnything } from '../../../agents/shared/setup/connector';
import { sha256 } from '../../../support/hash';
import { asRecord } from '../../../support/json';
import { logError, plainMessage } from '../host/commands';
import { offer } from '../offer';
import { readPrograms } from '../settings';
import type { AgentServices } from './agent-services';

/** The question hangs from the top of the window, over the first lines of the editor. */
const ROOM_FOR_THE_QUESTION = '\n'.repeat(4);

/** Connects or disconnects the agent that the argument names, or the only one that it could be, or else asks which. */
export async function chooseAndChange(services: AgentServices, remove: boolean, argument: unknown): Promise<void> {
  const agent = AGENTS.find(({ id }) => id === asRecord(argument).agent) ?? (await chooseAgent(remove));
  if (agent) await changeConnection(services, agent, remove);
}

async function chooseAgent(remove: boolean): Promise<Agent | undefined> {
  const [installed, connected] = await Promise.all([installedAgents(readPrograms()), connectedAgents()]);
  const agents = [remove ? connected : [], installed].find(({ length }) => length > 0) ?? AGENTS;
  if (agents.length === 1) return agents[0];
  const stateOf = (agent: Agent) =>
    connected.includes(agent) ? 'connected' : installed.includes(agent) ? 'not connected' : 'not found';
  const items = agents.map((agent) => ({ agent, label: agent.name, description: stateOf(agent) }));
  const placeHolder = remove ? 'Disconnect PackedIn from which agent?' : 'Connect PackedIn to which agent?';
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.agent;
}

/** Shows what would change in the agent's files, and makes the change if the user agrees. */
async function changeConnection(services: AgentServices, agent: Agent, remove: boolean): Promise<void> {
  const plan = await planSetup(agent, remove, readPrograms());
  if (changesAnything(plan)) {
    await services.reports.show(`Change to ${agent.name}.diff`, ROOM_FOR_THE_QUESTION + plan.text);
    if (!(await agrees(agent, remove))) return;
  }
  const progress = { location: vscode.ProgressLocation.Window, title: `Changing the connection to ${agent.name}` };
  const { summary, remedy, notes } = await vscode.window.withProgress(progress, () => applySetup(agent, plan));
  const message = plainMessage([summary, ...notes].join(' '));
  // Hooks do nothing until they are trusted or loaded, so what is left to do must not fade away as a notification would.
  void vscode.window.showInformationMessage(message, remedy ? { modal: true, detail: remedy } : {});
}

/** Where a connection differs from what Connect would write, offers that change, once. */
export async function offerRenewals(services: AgentServices): Promise<void> {
  if (!vscode.workspace.isTrusted) return;
  for (const agent of await connectedAgents()) {
    await offerRenewal(services, agent).catch((error: unknown) => logError(services, error));
  }
}

async function offerRenewal(services: AgentServices, agent: Agent): Promise<void> {
  const { state, isOutOfDate } = await (await agent.connector()).read();
  // What the user has switched off is not out of date.
  if (state === 'incomplete' && !isOutOfDate) return;
  const plan = await planSetup(agent, false, readPrograms());
  const { globalState } = services.context;
  const key = `offeredRenewal.${agent.name}`;
  // The line numbers move with the user's other settings.
  const digest = sha256(plan.text.replace(/^@@.*/gm, ''));
  if (!changesAnything(plan) || globalState.get(key) === digest) return;
  await globalState.update(key, digest);
  offer(services, 'info', `PackedIn's connection to ${agent.name} is out of date.`, {
    Renew: () => changeConnection(services, agent, false),
  });
}

/** A quick pick waits for as long as the user reads, and leaves the change free to be scrolled. */
async function agrees({ name }: Agent, remove: boolean): Promise<boolean> {
  const agree = { label: remove ? 'Disconnect' : 'Connect', description: 'Make the change that the editor shows' };
  const placeHolder = remove ? `Disconnect PackedIn from ${name}?` : `Connect PackedIn to ${name}?`;
  const choice = await vscode.window.showQuickPick([agree, { label: 'Cancel' }], { placeHolder, ignoreFocusOut: true });
  return choice === agree;
}
