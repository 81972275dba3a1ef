import * as vscode from 'vscode';
import { registerCommand } from '../host/commands';
import type { Services } from '../host/services';
import { addSources, attendToProblem, learnTopic, updateAll } from './learn';
import { Libraries } from './libraries';
import { openPlace, searchLibraries } from './look-up';
import { openOriginal } from './original';
import { removeRow } from './remove';
import { LibraryView } from './view';

export function activateLibrary(services: Services): void {
  const libraries = new Libraries(services);
  const view = new LibraryView(libraries);
  services.context.subscriptions.push(
    libraries,
    view,
    vscode.workspace.onDidChangeWorkspaceFolders(() => libraries.scheduleUpdate()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => libraries.scheduleUpdate()),
  );
  registerCommand(services, 'packedin.learnTopic', () => learnTopic(libraries));
  registerCommand(services, 'packedin.updateLibrary', () => updateAll(libraries));
  registerCommand(services, 'packedin.cancelLibraryUpdate', () => libraries.cancel());
  registerCommand(services, 'packedin.searchLibrary', () => searchLibraries(libraries, view));
  registerCommand(services, 'packedin.addLibrarySources', (argument) => {
    const row = view.ownRow(argument);
    return row?.kind === 'mod' && addSources(libraries, row.root, row.mod.name);
  });
  registerCommand(services, 'packedin.removeFromLibrary', (argument) => {
    const row = view.ownRow(argument);
    return row && removeRow(libraries, row);
  });
  registerCommand(services, 'packedin.openLibraryOriginal', (argument) => {
    const row = view.ownRow(argument);
    return row && 'place' in row && openOriginal(row.root, row.place);
  });
  registerCommand(services, 'packedin.openLibraryRow', (argument) => {
    const row = view.ownRow(argument);
    if (row?.kind === 'problem') return attendToProblem(libraries, row);
    return row && 'place' in row && openPlace(row.place);
  });
  libraries.scheduleUpdate();
}
