// What a person can do to a record, from the Memory view or from the graph.
import * as vscode from 'vscode';
import type { Project } from '../../../features/memory/project';
import type { MemoryRecord } from '../../../features/memory/record';
import { fixWording } from '../../../features/memory/retrieval/wording';
import { isRule, standingOf } from '../../../features/memory/standing';
import { recordFile } from '../../../features/memory/store';
import { PackedInError } from '../../../support/errors';
import { counted, oneLine } from '../../../support/text';
import { answered, type MemoryHost } from './host';

const MOST_SHOWN = 5;

interface ChosenRecord {
  project: Project;
  record: MemoryRecord;
}

/** An action that makes sense for only one record takes the first. */
type Chosen = [ChosenRecord, ...ChosenRecord[]];

export type RecordAction = (host: MemoryHost, chosen: Chosen) => Promise<void>;

export const RECORD_ACTIONS = { source: goToSource, edit, confirm, retire, forget, toggleAlways } satisfies Record<
  string,
  RecordAction
>;

export function requireText(text: string): string | undefined {
  return text.trim() ? undefined : 'Type something, or press Escape.';
}

async function goToSource(_host: MemoryHost, [{ record }]: Chosen): Promise<void> {
  const { source } = record;
  if (!source) throw new PackedInError('This record was written outside any thread.', 'It has no source to open.');
  await vscode.commands.executeCommand('packedin.openSource', { address: source.address, sessionPath: source.path });
}

async function edit(host: MemoryHost, [{ project, record }]: Chosen): Promise<void> {
  const { id } = record;
  // An edit replaces the fix too, and hooks send it, so it starts from the fix and not from what the command printed.
  const text = record.failure && !record.edited ? failureDraft(record) : record.text;
  // An input box would join the lines.
  if (text.includes('\n')) {
    await vscode.window.showTextDocument(vscode.Uri.file(recordFile(project, id)));
    return;
  }
  const edited = await vscode.window.showInputBox({ title: 'Edit Record', value: text, validateInput: requireText });
  await host.worker.run('edit', { project, id, text: answered(edited) });
  host.memoryChanged.fire();
}

function failureDraft(record: MemoryRecord): string {
  return `\`${record.failure?.command ?? ''}\` failed. ${fixWording(record)}`;
}

async function confirm(host: MemoryHost, chosen: Chosen): Promise<void> {
  await runOnAll(
    host,
    'confirm',
    chosen.filter(({ record }) => standingOf(record)),
  );
}

async function retire(host: MemoryHost, chosen: Chosen): Promise<void> {
  await runOnAll(
    host,
    'retire',
    chosen.filter(({ record }) => isRule(record)),
  );
}

/** A suggestion was never in force, so it goes without a question. */
async function forget(host: MemoryHost, chosen: Chosen): Promise<void> {
  if (!chosen.every(({ record }) => record.suggestion)) {
    const texts = chosen.slice(0, MOST_SHOWN).map(({ record }) => oneLine(record.text, 300));
    const detail = [
      ...texts,
      ...(chosen.length > MOST_SHOWN ? ['…'] : []),
      '',
      'What is forgotten is not learned again, unless you type it anew.',
    ].join('\n');
    const question = chosen.length === 1 ? 'Forget this record?' : `Forget ${counted(chosen.length, 'record')}?`;
    answered(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Forget'));
  }
  await runOnAll(host, 'forget', chosen);
}

async function runOnAll(
  host: MemoryHost,
  task: 'confirm' | 'retire' | 'forget',
  chosen: ChosenRecord[],
): Promise<void> {
  for (const { project, record } of chosen) await host.worker.run(task, { project, ids: [record.id] });
  host.memoryChanged.fire();
}

async function toggleAlways(host: MemoryHost, [{ project, record }]: Chosen): Promise<void> {
  await host.worker.run('edit', { project, id: record.id, always: !record.always });
  host.memoryChanged.fire();
}
