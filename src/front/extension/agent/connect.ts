import * as vscode from 'vscode';
import type { Connector, SetupRequest } from '../../../agents/shared/setup/connector';
import { sha256 } from '../../../support/hash';
import { plainMessage } from '../host/commands';
import { offer } from '../offer';
import type { AgentServices } from './agent-services';

/** Shows what would change in the agent's files, and makes the change if the user agrees. */
export async function changeConnection(
  services: AgentServices,
  connector: Connector,
  request: SetupRequest,
): Promise<void> {
  const plan = await connector.plan(request);
  if (plan.changes.length > 0) {
    await services.reports.show(`Change to ${connector.name}.diff`, plan.text);
    if (!(await agrees(connector, request))) return;
  }
  const { summary, remedy, notes } = await plan.apply();
  const message = plainMessage([summary, ...notes].join(' '));
  // Hooks do nothing until they are trusted, so what is left to do must not fade away as a notification would.
  void vscode.window.showInformationMessage(message, remedy ? { modal: true, detail: remedy } : {});
}

/** Where a connection differs from what Connect would write, offers that change, once. */
export async function offerRenewal(services: AgentServices, connector: Connector, program?: string): Promise<void> {
  if (!vscode.workspace.isTrusted || ['disconnected', 'broken'].includes((await connector.read()).state)) return;
  const { changes, text } = await connector.plan({ remove: false, program });
  const { globalState } = services.context;
  const key = `offeredRenewal.${connector.name}`;
  // The line numbers move with the user's other settings.
  const digest = sha256(text.replace(/^@@.*/gm, ''));
  if (changes.length === 0 || globalState.get(key) === digest) return;
  await globalState.update(key, digest);
  offer(services, 'info', `PackedIn's connection to ${connector.name} is out of date.`, {
    Renew: () => changeConnection(services, connector, { remove: false, program }),
  });
}

/** A quick pick waits for as long as the user reads, and leaves the change free to be scrolled. */
async function agrees({ name }: Connector, { remove }: SetupRequest): Promise<boolean> {
  const agree = { label: remove ? 'Disconnect' : 'Connect', description: 'Make the change that the editor shows' };
  const placeHolder = remove ? `Disconnect PackedIn from ${name}?` : `Connect PackedIn to ${name}?`;
  const choice = await vscode.window.showQuickPick([agree, { label: 'Cancel' }], { placeHolder, ignoreFocusOut: true });
  return choice === agree;
}
