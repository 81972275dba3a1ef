import * as vscode from 'vscode';
import { parseAddress } from '../../../core/history/address';
import { describeError, UsageError } from '../../../support/errors';
import { asRecord, asString } from '../../../support/json';
import { chosenSession } from '../agent/agent-services';
import { plainMessage, registerCommand } from '../host/commands';
import type { Services } from '../host/services';
import { WorkerClient } from '../../../support/worker-client';
import { placeOf, TRANSCRIPT_SCHEME, TranscriptDocuments } from './documents';
import { FOLLOW_LINK, linkSchema, linksOf, type LinkLens } from './links';
import { outlineOf } from './outline';
import { Pins } from './pins';
import type { TranscriptTasks } from './transcript.worker';
import { Transcripts } from './transcripts';

/** None of this starts a program or reads a workspace's settings. */
const WITHOUT_TRUST = { needsTrust: false };

/** Registers the transcript's documents and commands. What it gives is shared with the gallery. */
export function activateTranscript(services: Services): { pins: Pins; transcripts: Transcripts } {
  const worker = new WorkerClient<TranscriptTasks>('transcript');
  const documents = new TranscriptDocuments(worker);
  const pins = new Pins(services, worker);
  const transcripts = new Transcripts(worker, documents, pins);
  const selector = { scheme: TRANSCRIPT_SCHEME };
  services.context.subscriptions.push(
    worker,
    documents,
    pins,
    transcripts,
    vscode.languages.registerDocumentSymbolProvider(selector, {
      provideDocumentSymbols: async ({ uri }) => outlineOf((await documents.partOf(uri)).entries),
    }),
    vscode.languages.registerCodeLensProvider(selector, {
      onDidChangeCodeLenses: pins.onDidChange,
      provideCodeLenses: async ({ uri }) =>
        linksOf(await documents.partOf(uri), placeOf(uri), await pins.list(placeOf(uri).source).catch(() => [])),
      resolveCodeLens: (lens: LinkLens) => lens.resolve(),
    }),
  );

  const openSource = (argument: unknown) => {
    const { packId, sessionPath, address, label, offset, text } = asRecord(argument);
    const source = asString(packId)
      ? { packId: asString(packId), sessionPath: asString(sessionPath) }
      : { sessionPath: chosenSession(services, argument) };
    const inText = typeof offset === 'number' ? { offset, text: asString(text) } : {};
    return transcripts.open(
      source,
      address === undefined ? undefined : { address: checkedAddress(address), label: asString(label), ...inText },
    );
  };
  registerCommand(services, 'packedin.openSource', openSource, WITHOUT_TRUST);
  registerCommand(services, FOLLOW_LINK, (link) => transcripts.follow(linkSchema.parse(link)), WITHOUT_TRUST);
  registerCommand(
    services,
    'packedin.pinNote',
    (argument) => pinNote(pins, chosenSession(services, argument)),
    WITHOUT_TRUST,
  );
  return { pins, transcripts };
}

function checkedAddress(value: unknown): string {
  const parsed = parseAddress(asString(value) ?? '');
  if (!parsed) throw new UsageError(`${JSON.stringify(value)} is not an address.`, 'Give one such as a412.');
  return parsed.address;
}

/** A note that is refused comes back in the box, with the reason. */
async function pinNote(pins: Pins, sessionPath: string, refused?: { note: string; reason: string }): Promise<void> {
  const note = await vscode.window.showInputBox({
    title: 'Pin a Note',
    prompt: refused?.reason ?? 'It stays as text, in your name, in every later pack of this session.',
    placeHolder: 'Something that the agent must not forget',
    value: refused?.note,
    valueSelection: refused && [refused.note.length, refused.note.length],
    ignoreFocusOut: true,
  });
  if (!note?.trim()) return;
  try {
    await pins.add({ sessionPath }, { note });
  } catch (error) {
    return pinNote(pins, sessionPath, { note, reason: plainMessage(`It was not pinned. ${describeError(error)}`) });
  }
  vscode.window.setStatusBarMessage('$(pinned) Note pinned', 4000);
}
