import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { readMeta } from '../../../agents/shared/sessions/log';
import { registerCommand } from '../host/commands';
import type { Services } from '../host/services';
import { sessionChoice, targetSession } from '../tracker/target';
import type { SessionTracker } from '../tracker/tracker';
import { SessionsTree } from './tree';
import { AGENTS } from '../../../agents/list';

const READS_ONLY = { needsTrust: false };

export function activateSessions(services: Services, tracker: SessionTracker): void {
  const pin = async (argument: unknown) =>
    argument ? tracker.pin(await targetSession(tracker, argument)) : askWhichToPin(tracker);
  registerCommand(services, 'packedin.openRollout', () => openLog(tracker), READS_ONLY);
  registerCommand(services, 'packedin.pinSession', pin, READS_ONLY);
  registerCommand(services, 'packedin.unpinSession', () => tracker.pin(undefined), READS_ONLY);

  const tree = new SessionsTree(tracker);
  let wasPinned = false;
  services.context.subscriptions.push(
    tree,
    vscode.window.createTreeView('packedin.sessions', { treeDataProvider: tree }),
    tracker.onDidUpdate(() => {
      if (wasPinned === (tracker.pinned !== undefined)) return;
      wasPinned = !wasPinned;
      void vscode.commands.executeCommand('setContext', 'packedin.sessionIsPinned', wasPinned);
    }),
  );
}

async function askWhichToPin(tracker: SessionTracker): Promise<void> {
  await tracker.whenLoaded();
  const sessions = tracker.sessions.map(sessionChoice);
  const anyFile = { session: undefined, label: '$(folder-opened) Open a session file…', alwaysShow: true };
  const placeHolder = 'The session that the gauge and the commands stay on';
  const chosen = await vscode.window.showQuickPick([...sessions, anyFile], { placeHolder, matchOnDetail: true });
  if (chosen) await (chosen.session ? tracker.pin(chosen.session) : openLog(tracker));
}

/** Pinning is what makes every view and command apply to the file. */
async function openLog(tracker: SessionTracker): Promise<void> {
  const folder = AGENTS.map(({ logs }) => logs.place().folder).find((sessions) => existsSync(sessions));
  const [file] =
    (await vscode.window.showOpenDialog({
      title: 'Open a Session',
      defaultUri: folder ? vscode.Uri.file(folder) : undefined,
      filters: { Sessions: ['jsonl', 'zst'], 'All files': ['*'] },
    })) ?? [];
  if (!file) return;
  await tracker.pin(await readMeta(file.fsPath));
  await vscode.commands.executeCommand('packedin.sessions.focus');
}
