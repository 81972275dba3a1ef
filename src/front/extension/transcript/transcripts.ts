import * as vscode from 'vscode';
import { PackedInError } from '../../../support/errors';
import { pathExists } from '../../../support/files';
import type { WorkerClient } from '../../../support/worker-client';
import { TRANSCRIPT_SCHEME, type Place, type TranscriptDocuments } from './documents';
import type { Link } from './links';
import type { Entry, Spot, Target } from '../../../features/transcript/parts';
import type { Position } from '../../../features/transcript/shown-text';
import type { Pins } from './pins';
import type { HistorySource } from '../../../features/transcript/source';
import type { TranscriptTasks } from './transcript.worker';

/** So far into an event, a line is still in sight with its header at the top. */
const LINES_IN_SIGHT = 10;

/** Takes the user to an event, and on from there. */
export class Transcripts implements vscode.Disposable {
  private readonly eventMark = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.rangeHighlightBackground'),
    borderColor: new vscode.ThemeColor('focusBorder'),
    borderStyle: 'solid',
    borderWidth: '0 0 0 2px',
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.rangeHighlightForeground'),
  });
  private readonly lineMark = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.findMatchHighlightBackground'),
    borderColor: new vscode.ThemeColor('editor.findMatchHighlightBorder'),
    borderStyle: 'solid',
    borderWidth: '1px 0',
  });
  /** A file is for working in, so its mark goes with the first edit. */
  private readonly onEdit = vscode.workspace.onDidChangeTextDocument(({ document }) => {
    if (document.uri.scheme === TRANSCRIPT_SCHEME) return;
    for (const editor of vscode.window.visibleTextEditors)
      if (editor.document === document) editor.setDecorations(this.lineMark, []);
  });

  constructor(
    private readonly worker: WorkerClient<TranscriptTasks>,
    private readonly documents: TranscriptDocuments,
    private readonly pins: Pins,
  ) {}

  /** Without a spot, the transcript opens at the latest request. */
  async open(source: HistorySource, spot: Spot | undefined): Promise<void> {
    const progress = { location: vscode.ProgressLocation.Window, title: 'Reading the transcript' };
    const place = await vscode.window.withProgress(progress, () => this.worker.run('locateEvent', { source, spot }));
    const latestRequest = (entries: Entry[]) =>
      Math.max(
        0,
        entries.findLastIndex(({ label }) => label === 'user'),
      );
    await this.show(place, (entries) => place.target ?? { index: latestRequest(entries) });
    if (place.logGone) {
      void vscode.window.showInformationMessage("This session's log is gone, so its pack's archive is shown.");
    }
  }

  /** Opens a file of the work tree with the cursor on a line, which is marked. */
  async openFileAt(path: string, position: Position): Promise<void> {
    await requireFile(path);
    const editor = await vscode.window.showTextDocument(vscode.Uri.file(path), { viewColumn: chooseColumn() });
    editor.revealRange(this.putCursor(editor, position), vscode.TextEditorRevealType.InCenter);
  }

  async follow(link: Link): Promise<void> {
    switch (link.to) {
      case 'log':
        await vscode.window.showTextDocument(await this.documents.openRawLine(link), { preview: false });
        return;
      case 'file':
        return openFile(link.path, link.line);
      case 'part':
        return this.show(link, () => ({ index: 0 }));
      case 'pin':
        return this.pins.add(link.source, { address: link.address, label: link.label });
      case 'unpin':
        return this.pins.remove(link.source, link.id);
    }
  }

  dispose(): void {
    for (const resource of [this.eventMark, this.lineMark, this.onEdit]) resource.dispose();
  }

  private async show(place: Place, pick: (entries: Entry[]) => Target): Promise<void> {
    const { document, entries } = await this.documents.open(place);
    const editor = await vscode.window.showTextDocument(document, { viewColumn: chooseColumn() });
    const { index, position } = pick(entries);
    const entry = entries[index];
    if (!entry) return;
    const range = new vscode.Range(entry.line, 0, entry.line + entry.lineCount - 1, Number.MAX_SAFE_INTEGER);
    editor.setDecorations(this.eventMark, [range]);
    const { line = 0, column = 0 } = position ?? {};
    const cursor = this.putCursor(editor, { line: entry.line + line, column });
    if (!position) editor.setDecorations(this.lineMark, []);
    if (line > LINES_IN_SIGHT) {
      editor.revealRange(cursor, vscode.TextEditorRevealType.InCenter);
      return;
    }
    // An event's links are drawn above its header, so the view starts a line earlier.
    const top = new vscode.Position(index === 0 ? 0 : entry.line - 1, 0);
    editor.revealRange(new vscode.Range(top, top), vscode.TextEditorRevealType.AtTop);
    if (position) editor.revealRange(cursor);
  }

  private putCursor(editor: vscode.TextEditor, { line, column }: Position): vscode.Range {
    const cursor = editor.document.validatePosition(new vscode.Position(line, column));
    editor.selection = new vscode.Selection(cursor, cursor);
    editor.setDecorations(this.lineMark, [editor.selection]);
    return editor.selection;
  }
}

/** Where a transcript is already, or beside a webview, so that the page that was clicked stays in sight. */
function chooseColumn(): vscode.ViewColumn {
  const shown = vscode.window.visibleTextEditors.find(({ document }) => document.uri.scheme === TRANSCRIPT_SCHEME);
  const fromWebview = vscode.window.tabGroups.activeTabGroup.activeTab?.input instanceof vscode.TabInputWebview;
  return shown?.viewColumn ?? (fromWebview ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active);
}

async function requireFile(path: string): Promise<void> {
  if (await pathExists(path)) return;
  throw new PackedInError(`${path} is no longer there.`, 'The transcript shows what the agent saw of it.');
}

async function openFile(path: string, line: number): Promise<void> {
  await requireFile(path);
  const start = new vscode.Position(Math.max(0, line - 1), 0);
  const options = { selection: new vscode.Range(start, start), preview: false };
  await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(path), options);
}
