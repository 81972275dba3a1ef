import path from 'node:path';
import * as vscode from 'vscode';
import { KIND_LABELS, RECORD_KINDS } from '../../../features/memory/kinds';
import { locateProject, projectPathsFrom } from '../../../features/memory/project';
import { PackedInError } from '../../../support/errors';
import { registerCommand } from '../host/commands';
import type { GraphPanel } from './graph-panel';
import { answered, chooseProject, openProjects, type MemoryHost } from './host';
import { RecordRow, type MemoryView } from './memory-view';
import { RECORD_ACTIONS, requireText, type RecordAction } from './record-actions';

const PACKET_DOCUMENT = vscode.Uri.from({ scheme: 'packedin-packet', path: '/Notes for a task.txt' });
const READ_ONLY = { needsTrust: false };

export function registerMemoryCommands(host: MemoryHost, view: MemoryView, graph: GraphPanel): void {
  const onRecord = (action: RecordAction) => (argument: unknown) => {
    const [first, ...others] = view.chosenWith(argument);
    if (!first) throw new PackedInError('No record is selected.', 'Choose one in the Memory view.');
    return action(host, [first, ...others]);
  };
  registerCommand(host, 'packedin.confirmMemory', onRecord(RECORD_ACTIONS.confirm));
  registerCommand(host, 'packedin.keepMemory', onRecord(RECORD_ACTIONS.confirm));
  registerCommand(host, 'packedin.restoreMemory', onRecord(RECORD_ACTIONS.confirm));
  registerCommand(host, 'packedin.retireMemory', onRecord(RECORD_ACTIONS.retire));
  registerCommand(host, 'packedin.dismissMemory', onRecord(RECORD_ACTIONS.forget));
  registerCommand(host, 'packedin.addMemory', () => addRecord(host));
  registerCommand(host, 'packedin.editMemory', onRecord(RECORD_ACTIONS.edit));
  registerCommand(host, 'packedin.forgetMemory', onRecord(RECORD_ACTIONS.forget));
  registerCommand(host, 'packedin.pinMemory', onRecord(RECORD_ACTIONS.toggleAlways));
  registerCommand(host, 'packedin.showMemorySource', onRecord(RECORD_ACTIONS.source));
  registerCommand(host, 'packedin.searchMemory', () => search(view), READ_ONLY);
  registerCommand(host, 'packedin.clearMemorySearch', () => view.search(''), READ_ONLY);
  registerCommand(host, 'packedin.showMemoryGraph', (argument) => showGraph(host, graph, argument), READ_ONLY);
  registerPacketPreview(host);
}

async function addRecord(host: MemoryHost): Promise<void> {
  const project = await chooseProject(host);
  const kinds = RECORD_KINDS.map((recordKind) => ({ label: KIND_LABELS[recordKind], recordKind }));
  const chosen = answered(await vscode.window.showQuickPick(kinds, { placeHolder: 'What kind of record?' }));
  const prompt = `${chosen.label} for ${project.name}. Name the files that it is about, if any.`;
  const text = answered(await vscode.window.showInputBox({ prompt, validateInput: requireText }));
  await host.worker.run('add', { cwd: project.root, kind: chosen.recordKind, text });
  host.memoryChanged.fire();
  await vscode.commands.executeCommand('packedin.memory.focus');
}

async function search(view: MemoryView): Promise<void> {
  view.search(
    answered(await vscode.window.showInputBox({ prompt: 'Search memory by word or file', value: view.query })),
  );
  await vscode.commands.executeCommand('packedin.memory.focus');
}

async function showGraph(host: MemoryHost, graph: GraphPanel, argument: unknown): Promise<void> {
  if (argument instanceof RecordRow) return graph.show(argument.project, { recordId: argument.record.id });
  const file = (argument instanceof vscode.Uri ? argument : vscode.window.activeTextEditor?.document.uri)?.fsPath;
  const directory = file && path.dirname(file);
  // Outside a repository, the project is the workspace's folder and not the file's.
  const projects = directory ? [...(await openProjects(host)), await locateProject(directory)] : [];
  for (const project of projects) {
    const name = file && directory && (await projectPathsFrom(project, directory))(file);
    if (name) return graph.show(project, { file: name });
  }
  throw new PackedInError('No file is open.', 'Open a file, or click a record in the Memory view.');
}

function registerPacketPreview(host: MemoryHost): void {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  let shown = '';
  const provider = { onDidChange: changed.event, provideTextDocumentContent: () => shown };
  host.context.subscriptions.push(
    changed,
    vscode.workspace.registerTextDocumentContentProvider(PACKET_DOCUMENT.scheme, provider),
  );
  registerCommand(host, 'packedin.previewPacket', async () => {
    const project = await chooseProject(host);
    const prompt = 'Describe a task to see what memory would tell the agent, and why';
    const task = answered(await vscode.window.showInputBox({ prompt, validateInput: requireText }));
    shown = await host.worker.run('explainPacket', { task, cwd: project.root });
    changed.fire(PACKET_DOCUMENT);
    await vscode.window.showTextDocument(PACKET_DOCUMENT);
  });
}
