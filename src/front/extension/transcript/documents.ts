import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { Source } from '../../../core/history/events';
import { parseJson } from '../../../support/json';
import type { WorkerClient } from '../../../support/worker-client';
import type { Entry, TranscriptPart } from '../../../features/transcript/parts';
import type { TranscriptTasks } from './transcript.worker';

export const TRANSCRIPT_SCHEME = 'packedin-transcript';
const RAW_LINE_SCHEME = 'packedin-log';

/** A document's address holds all that is needed to show it again after a reload. */
export const placeSchema = z.object({
  source: z.object({ packId: z.string().optional(), sessionPath: z.string().optional() }),
  part: z.int().positive(),
});
const rawLineSchema = z.object({ path: z.string(), line: z.int().positive() });

export type Place = z.infer<typeof placeSchema>;

export function placeOf(uri: vscode.Uri): Place {
  return placeSchema.parse(parseJson(uri.query));
}

/** Read-only documents for transcripts and for single lines of a log. */
export class TranscriptDocuments implements vscode.Disposable {
  private readonly parts = new Map<string, TranscriptPart>();
  private readonly rawLines = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(TRANSCRIPT_SCHEME, {
      onDidChange: this.changed.event,
      provideTextDocumentContent: async (uri) => (await this.partOf(uri)).text,
    }),
    vscode.workspace.registerTextDocumentContentProvider(RAW_LINE_SCHEME, {
      provideTextDocumentContent: (uri) =>
        this.rawLines.get(uri.query) ?? this.worker.run('showRawLine', rawLineSchema.parse(parseJson(uri.query))),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.parts.delete(uri.query)),
  );

  constructor(private readonly worker: WorkerClient<TranscriptTasks>) {}

  async partOf(uri: vscode.Uri): Promise<TranscriptPart> {
    return this.parts.get(uri.query) ?? (await this.read(uri));
  }

  /** Opens a part as it is now. */
  async open(place: Place): Promise<{ document: vscode.TextDocument; entries: Entry[] }> {
    const uri = transcriptUri(place);
    const before = this.parts.get(uri.query);
    const { text, entries } = await this.read(uri);
    const document = await vscode.workspace.openTextDocument(uri);
    if (before && before.text !== text && document.getText() !== text) await this.reload(document);
    return { document, entries };
  }

  async openRawLine(source: Source): Promise<vscode.TextDocument> {
    const query = JSON.stringify(source);
    // It is read first, so that a failure reaches the user in our words and not wrapped in the editor's.
    this.rawLines.set(query, await this.worker.run('showRawLine', source));
    const uri = vscode.Uri.from({ scheme: RAW_LINE_SCHEME, path: `Log line ${source.line}.jsonc`, query });
    try {
      return await vscode.workspace.openTextDocument(uri);
    } finally {
      this.rawLines.delete(query);
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async read(uri: vscode.Uri): Promise<TranscriptPart> {
    const part = await this.worker.run('readPart', placeOf(uri));
    this.parts.set(uri.query, part);
    return part;
  }

  private reload(document: vscode.TextDocument): Promise<void> {
    return new Promise((resolve) => {
      const done = (changed: vscode.TextDocument) => {
        if (changed !== document) return;
        listeners.dispose();
        resolve();
      };
      const listeners = vscode.Disposable.from(
        vscode.workspace.onDidChangeTextDocument((change) => done(change.document)),
        vscode.workspace.onDidCloseTextDocument(done),
      );
      this.changed.fire(document.uri);
    });
  }
}

/** A log's name may begin with its time, so it is the end that tells them apart. */
function transcriptUri({ source, part }: Place): vscode.Uri {
  const fileName = path.basename(source.sessionPath ?? '').replace(/\.jsonl(\.zst)?$/, '');
  const whole = source.packId ? `Archive ${source.packId}` : `Session ${fileName.slice(-12)}`;
  const name = part > 1 ? `${whole} part ${part}` : whole;
  const query = JSON.stringify({ source: { packId: source.packId, sessionPath: source.sessionPath }, part });
  return vscode.Uri.from({ scheme: TRANSCRIPT_SCHEME, path: `${name}.packedin`, query });
}
