import path from 'node:path';
import * as vscode from 'vscode';
import { describeMod } from '../../../features/library/describe';
import { modPath } from '../../../features/library/layout';
import type { ModReport } from '../../../features/library/update';
import { PackedInError } from '../../../support/errors';
import { counted } from '../../../support/text';
import { plainMessage } from '../host/commands';
import type { TaskContext } from '../../../support/worker-server';
import type { Libraries } from './libraries';
import { removeRow } from './remove';
import type { ProblemRow } from './rows';

const WAYS_IN = [
  { way: 'files', label: '$(file) Choose files', detail: 'Markdown, text, code, HTML, PDF, DOCX, JSON, YAML or CSV' },
  { way: 'folder', label: '$(folder) Choose a folder', detail: 'Every document in it, now and later' },
  { way: 'typed', label: '$(link) Type a URL, a path or a glob' },
  { way: 'list', label: '$(edit) Edit the list of references', detail: 'Or drop files in the inbox that holds it' },
] as const;

export async function learnTopic(libraries: Libraries): Promise<void> {
  const root = await chooseRoot(await libraries.roots());
  if (root === undefined) return;
  const topic = await vscode.window.showInputBox({
    title: 'Learn a Topic',
    prompt: 'What should the agent learn?',
    placeHolder: 'accessibility',
    validateInput: (text) => (text === '' ? undefined : libraries.worker.run('checkName', text)),
  });
  if (topic) await addSources(libraries, root, topic);
}

export async function addSources(libraries: Libraries, root: string, mod: string): Promise<void> {
  const choice = await vscode.window.showQuickPick(WAYS_IN, { title: `Where are the documents on ${mod}?` });
  const targets = choice && (await askForTargets(choice.way, root));
  if (!targets) return;
  const { report } = await libraries.runWithProgress(`Learning ${mod}`, (context) =>
    libraries.worker.run('add', { cwd: root, mod, targets, namedBy: 'user' }, context),
  );
  if (targets.length > 0) announce([report]);
  else await openReferences(root, report.mod);
}

/** The one update in the editor that fetches. */
export async function updateAll(libraries: Libraries): Promise<void> {
  const reports = await libraries.runWithProgress('Updating the library', async (context) => {
    const all: ModReport[] = [];
    for (const root of await libraries.roots()) {
      all.push(...(await libraries.worker.run('update', { root, fetch: 'all' }, context)));
    }
    return all;
  });
  if (reports.length === 0) throw new PackedInError('This workspace has no library.', 'Run "PackedIn: Learn a Topic".');
  announce(reports);
}

/** Asks for consent if that is what a source lacks, and otherwise says what is wrong with it. */
export async function attendToProblem(libraries: Libraries, row: ProblemRow): Promise<void> {
  const { root, mod, problem } = row;
  const target = problem.needsConsent;
  if (target === undefined) return offerRemedies(libraries, row);
  const question = path.isAbsolute(target)
    ? 'Let the library read this, outside the project?'
    : 'Let the library fetch this address?';
  const detail = `${target}\n\nThe topic "${mod}" lists it, which a repository or an agent can have done. If you allow it, the agent can read it, and what the agent reads goes to its model.`;
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Allow'))) return;
  const work = (context: TaskContext) => libraries.worker.run('allow', { root, mod, target }, context);
  announce(await libraries.runWithProgress(`Learning ${mod}`, work));
}

async function offerRemedies(libraries: Libraries, row: ProblemRow): Promise<void> {
  const { root, mod, problem } = row;
  const [take, edit, remove] = ['Take the New Version', 'Edit References', 'Remove'];
  const message = plainMessage(`${problem.source}: ${problem.message}`);
  const choice = await vscode.window.showWarningMessage(message, problem.changed ? take : edit, remove);
  if (choice === edit) await openReferences(root, mod);
  if (choice === remove) await removeRow(libraries, row);
  if (choice !== take) return;
  const request = { root, mod, fetch: [problem.source], acceptChanges: true };
  announce(
    await libraries.runWithProgress(`Learning ${mod}`, (context) => libraries.worker.run('update', request, context)),
  );
}

async function chooseRoot(roots: string[]): Promise<string | undefined> {
  if (roots.length === 0) throw new PackedInError('A library belongs to a project.', 'Open a folder first.');
  return roots.length === 1 ? roots[0] : vscode.window.showQuickPick(roots, { title: 'For which project?' });
}

async function askForTargets(way: (typeof WAYS_IN)[number]['way'], root: string): Promise<string[] | undefined> {
  if (way === 'list') return [];
  if (way === 'typed') {
    const prompt = 'A URL, or a path or glob from the project’s root. Naming it here is consent to read it.';
    const typed = (await vscode.window.showInputBox({ prompt, ignoreFocusOut: true }))?.trim();
    // "Copy as path" on Windows adds the quotes.
    return typed ? [typed.replace(/^"(.*)"$/, '$1')] : undefined;
  }
  const chosen = await vscode.window.showOpenDialog({
    defaultUri: vscode.Uri.file(root),
    canSelectFiles: way === 'files',
    canSelectFolders: way === 'folder',
    canSelectMany: true,
    openLabel: 'Learn',
  });
  return chosen?.map((uri) => uri.fsPath);
}

async function openReferences(root: string, mod: string): Promise<void> {
  await vscode.window.showTextDocument(vscode.Uri.file(modPath(root, mod, 'inbox', 'references.md')));
}

function announce(reports: ModReport[]): void {
  const [first, ...others] = reports.flatMap(({ problems }) => problems);
  const summary = `${reports.map(describeMod).join('; ')}.`;
  const more = others.length > 0 ? ` The Library view has ${counted(others.length, 'more problem')}.` : '';
  if (first) void vscode.window.showWarningMessage(plainMessage(`${summary} ${first.source}: ${first.message}${more}`));
  else void vscode.window.showInformationMessage(plainMessage(summary));
}
