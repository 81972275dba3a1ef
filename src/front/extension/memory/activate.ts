import * as vscode from 'vscode';
import { logError } from '../host/commands';
import type { Services } from '../host/services';
import { WorkerClient } from '../../../support/worker-client';
import { GraphPanel } from './graph-panel';
import { openProjects, type MemoryHost } from './host';
import { registerMemoryCommands } from './memory-commands';
import { MemoryView } from './memory-view';
import { followProjectsFolder } from './projects-folder';
import { registerReport } from './report-panel';
import { keepSettingsInStep } from './settings-sync';

export function activateMemory(services: Services): void {
  const host: MemoryHost = {
    ...services,
    worker: new WorkerClient('memory'),
    memoryChanged: new vscode.EventEmitter(),
  };
  const view = new MemoryView(host);
  const graph = new GraphPanel(host);
  services.context.subscriptions.push(host.worker, host.memoryChanged, view, graph);
  registerMemoryCommands(host, view, graph);
  registerReport(host);
  followProjectsFolder(host);
  // The settings say whether to learn, so they are brought in step first.
  void keepSettingsInStep(host).then(() => learnInBackground(host, view));
}

/** Learns when a turn ends and when the view is shown. Not at start-up, which must read no log whole. */
function learnInBackground(host: MemoryHost, { view }: MemoryView): void {
  let learning = Promise.resolve();
  const learn = (directories: () => Promise<string[]> | string[]) => {
    const run = async () => {
      if (!vscode.workspace.isTrusted) return;
      for (const directory of await directories()) {
        const { added, updated, problems } = await host.worker.run('catchUp', directory);
        for (const problem of problems) host.log.warn(problem);
        if (added + updated > 0) host.memoryChanged.fire();
      }
    };
    learning = learning.then(run).catch((error: unknown) => logError(host, error));
  };
  const learnAll = () => view.visible && learn(async () => (await openProjects(host)).map(({ root }) => root));
  host.context.subscriptions.push(
    host.session.onDidEndTurn(({ cwd }) => learn(() => (cwd ? [cwd] : []))),
    view.onDidChangeVisibility(learnAll),
    vscode.workspace.onDidChangeWorkspaceFolders(learnAll),
    vscode.workspace.onDidGrantWorkspaceTrust(learnAll),
  );
  learnAll();
}
