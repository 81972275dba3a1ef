import * as vscode from 'vscode';
import { applySetup, planSetup, readConnection, type SetupPlan } from '../../codex/setup/connection';
import { describePlan } from '../../codex/setup/describe';
import { plainMessage } from '../host/commands';
import type { AgentServices } from './agent-services';

/** Shows what would change in Codex's files, and makes the change if the user agrees. */
export async function changeConnection(agent: AgentServices, { remove }: { remove: boolean }): Promise<void> {
  const plan = await planSetup({ remove });
  if (plan.changes.length > 0 && !(await agreesTo(agent, plan))) return;
  await applySetup(plan);
  const { summary, remedy } = await readConnection();
  const message = remove || !remedy ? summary : `${summary} ${remedy}`;
  void vscode.window.showInformationMessage(plainMessage(message));
}

/** Not a modal dialog, which would cover the change and keep it from being scrolled. */
async function agreesTo({ reports }: AgentServices, plan: SetupPlan): Promise<boolean> {
  await reports.show('Change to Codex.diff', describePlan(plan));
  const verb = plan.remove ? 'Disconnect' : 'Connect';
  const question = `${verb} PackedIn ${plan.remove ? 'from' : 'to'} Codex? The editor shows the change to Codex's files.`;
  return (await vscode.window.showInformationMessage(question, verb, 'Cancel')) === verb;
}
