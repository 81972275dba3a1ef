import * as vscode from 'vscode';
import { agentOf } from '../../../agents/list';
import { deletePack } from '../../../core/pack/store';
import { describeFindings, type Finding } from '../../../features/doctor/finding';
import { counted } from '../../../support/text';
import { toAbortSignal } from '../host/commands';
import type { Services } from '../host/services';
import { withoutIcons } from '../offer';
import type { BackgroundWorker } from '../packing/packer';
import { readPrograms } from '../settings';
import { reach } from './milestones';

const ICONS: Record<Finding['status'], string> = { ok: 'pass', warning: 'warning', problem: 'error' };

type Fix = vscode.MessageItem & { command: string; argument?: unknown };

/** Lists the findings. A list cuts long lines, so choosing one shows it whole, with a button where there is a fix. */
export async function runDoctor(services: Services, worker: BackgroundWorker): Promise<void> {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
  const appearance = {
    location: vscode.ProgressLocation.Notification,
    title: 'Checking the agents and the store',
    cancellable: true,
  };
  const findings = await vscode.window.withProgress(appearance, (_, token) =>
    worker.run('examine', { folders, programs: readPrograms() }, { signal: toAbortSignal(token) }),
  );
  reach('examined');
  services.log.info(`Doctor:\n${describeFindings(findings)}`);
  const items = findings.map((finding) => ({
    finding,
    label: `$(${ICONS[finding.status]}) ${finding.title}`,
    description: withoutIcons(finding.summary),
    detail: finding.remedy && withoutIcons(finding.remedy),
  }));
  const options = { title: `PackedIn Doctor: ${verdictOn(findings)}`, placeHolder: 'Choose a line to read all of it' };
  const chosen = await vscode.window.showQuickPick(items, { ...options, ignoreFocusOut: true });
  if (chosen) await (chosen.finding.packIds ? offerRemoval(services, chosen.finding) : explain(chosen.finding));
}

function verdictOn(findings: Finding[]): string {
  const counts = (['problem', 'warning'] as const).flatMap((kind) => {
    const { length } = findings.filter(({ status }) => status === kind);
    return length > 0 ? counted(length, kind) : [];
  });
  return counts.join(', ') || 'all is well';
}

/** What the editor itself can do about a finding. */
function fixFor({ id, agent, nextStep, sessionPath }: Finding): Fix | undefined {
  if (nextStep) return { title: 'Calibrate', command: 'packedin.calibrate', argument: { sessionPath } };
  if (!agent) return undefined;
  const { name, programSetting } = agentOf({ agent });
  if (id.endsWith('connection'))
    return { title: `Connect to ${name}`, command: 'packedin.connect', argument: { agent } };
  if (id.endsWith('sign-in')) return undefined;
  return {
    title: 'Open the Setting',
    command: 'workbench.action.openSettings',
    argument: `packedin.${programSetting}`,
  };
}

/** A dialog's message is a heading, and a long one runs over the text below it. So all the words go in the detail. */
function dialogFor({ summary, remedy }: Finding): vscode.MessageOptions {
  return { modal: true, detail: [summary, remedy].filter(Boolean).join('\n\n') };
}

async function explain(finding: Finding): Promise<void> {
  const fix = finding.status === 'ok' ? undefined : fixFor(finding);
  const chosen = await vscode.window.showInformationMessage(finding.title, dialogFor(finding), ...(fix ? [fix] : []));
  if (chosen) await vscode.commands.executeCommand(chosen.command, chosen.argument);
}

async function offerRemoval(services: Services, finding: Finding): Promise<void> {
  const { title, packIds = [] } = finding;
  const button = `Remove ${counted(packIds.length, 'Pack')}`;
  if (!(await vscode.window.showWarningMessage(title, dialogFor(finding), button))) return;
  for (const id of packIds) await deletePack(id);
  services.storeChanged.fire();
}
