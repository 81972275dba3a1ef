import * as vscode from 'vscode';
import { PackedInError } from '../../../support/errors';
import { oneLine } from '../../../support/text';
import { plainMessage } from '../host/commands';
import type { Libraries } from './libraries';
import type { Place, Row } from './rows';
import type { LibraryView } from './view';

/** Shows in the view what the agent would get for a question. */
export async function searchLibraries(libraries: Libraries, view: LibraryView): Promise<void> {
  const query = (await vscode.window.showInputBox({ title: 'Search the Library', prompt: 'Ask a question.' }))?.trim();
  if (!query) return;
  if (libraries.mods.size === 0) await libraries.settled();
  if (libraries.mods.size === 0)
    throw new PackedInError('This workspace has no library.', 'Run "PackedIn: Learn a Topic".');
  const rows: Row[] = [];
  for (const root of libraries.mods.keys()) {
    for (const { heading, text, weak, ...place } of await libraries.worker.run('search', {
      root,
      query,
      includeWeak: true,
    })) {
      rows.push({ kind: 'passage', root, heading: heading.split(' > ').at(-1) ?? '', text, weak, place });
    }
  }
  if (rows.length > 0) await view.showResults(query, rows);
  else
    void vscode.window.showInformationMessage(plainMessage(`Nothing in the library answers “${oneLine(query, 80)}”.`));
}

export async function openPlace({ file, line }: Place): Promise<void> {
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(file), { selection, preview: true });
  editor.revealRange(selection, vscode.TextEditorRevealType.AtTop);
}
