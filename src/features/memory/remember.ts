import { findThread, listSessions } from '../../agents/shared/sessions/discover';
import { openHistory } from '../../agents/shared/history/open';
import { PackedInError, UsageError } from '../../support/errors';
import { KnownSecrets } from '../../support/known-secrets';
import { maskSecrets } from '../../support/secrets';
import { formatNumber, withoutControls } from '../../support/text';
import type { RecordKind } from './kinds';
import { asMessage, weighMessages } from './learning/later-words';
import { locateProject, type Project } from './project';
import {
  isInstruction,
  recordId,
  sourceOf,
  statementId,
  type MemoryRecord,
  type Moment,
  type RecordSource,
} from './record';
import { isRule, settled } from './standing';
import { readRecord, requireRecord, updateRecord } from './store';
import { CurrentFiles } from './current-files';

const LONGEST_TEXT = 20_000;

interface Statement {
  kind: RecordKind;
  text: string;
}

/** Keeps what the user wrote. It replaces the same sentence from anyone else, and brings back a forgotten one. */
export async function addUserRecord(
  cwd: string,
  { kind, text, always }: Statement & { always?: boolean },
): Promise<MemoryRecord> {
  const project = await locateProject(cwd);
  const suggestion = isInstruction(kind) ? false : undefined;
  const content = { kind, origin: 'user' as const, ...(await describe(project, text)), always, suggestion };
  const id = await freeStatementId(project, content.text);
  await updateRecord(project, id, () => content, { revive: true });
  if (isInstruction(kind)) await weighMessages(project, [asMessage({ id, ...content })]);
  return { id, ...content };
}

/** Keeps what the agent says. It is never an instruction, and never replaces or revives a record. */
export async function addAgentRecord(
  { cwd, threadId }: { cwd: string; threadId: string | undefined },
  { kind, text }: Statement,
): Promise<MemoryRecord> {
  if (isInstruction(kind)) {
    throw new UsageError(`Only the user can add a ${kind}.`, 'Record it as a decision or a task note.');
  }
  const project = await locateProject(cwd);
  const source = threadId === undefined ? undefined : await latestCall(threadId);
  const content = { kind, origin: 'agent' as const, ...(await describe(project, text, threadId)), source };
  const id = statementId(content.text);
  const added = await updateRecord(project, id, (current) => (current ? undefined : content));
  const record = added ?? (await readRecord(project, id));
  if (!record) throw new PackedInError('The user had this forgotten.', 'Only the user can add it again.');
  return record;
}

/**
 * Kind and origin stay as they are, so no edit can turn what a tool printed into a rule. To rewrite or pin a suggestion
 * is to confirm it.
 */
export async function editRecord(
  project: Project,
  id: string,
  change: { text?: string; always?: boolean },
): Promise<MemoryRecord> {
  const record = await requireRecord(project, id);
  const wording = change.text === undefined ? undefined : { ...(await describe(project, change.text)), edited: true };
  const always = change.always ?? record.always;
  const settles = isInstruction(record.kind) && (wording !== undefined || (record.suggestion && change.always));
  const edit = (current: MemoryRecord) => ({ ...(settles ? settled(current) : current), ...wording, always });
  const edited = (await updateRecord(project, id, (current) => current && edit(current))) ?? record;
  if (wording && isRule(edited)) await weighMessages(project, [asMessage(edited)]);
  return edited;
}

/**
 * Makes rules of suggestions, keeps rules that a later message questioned, and brings back retired ones. This is the
 * user's latest word, so a rule that says just the opposite is retired.
 */
export async function confirmRecords(project: Project, ids: string[]): Promise<MemoryRecord[]> {
  const reversals = new Map<string, Moment[] | undefined>();
  const rules = await changeRules(project, ids, 'confirming', (rule) => {
    reversals.set(
      rule.id,
      rule.later?.filter(({ effect }) => effect === 'reverses'),
    );
    return settled(rule);
  });
  const words = rules.map((rule) => ({ ...asMessage(rule), ...rule.held, undoes: reversals.get(rule.id) ?? [] }));
  await weighMessages(project, words);
  return rules;
}

/** A retired rule is no longer sent. It stays listed, so that it can be brought back. */
export function retireRecords(project: Project, ids: string[]): Promise<MemoryRecord[]> {
  return changeRules(project, ids, 'retiring', (rule) => ({ ...rule, retiredAt: new Date().toISOString() }));
}

/** Changes all of the records or, where one is unknown or no rule, none. */
async function changeRules(
  project: Project,
  ids: string[],
  action: string,
  change: (rule: MemoryRecord) => MemoryRecord,
): Promise<MemoryRecord[]> {
  const records = await Promise.all(ids.map((id) => requireRecord(project, id)));
  const other = records.find(({ kind }) => !isInstruction(kind));
  if (other) throw new UsageError(`${other.id} is a ${other.kind}, which needs no ${action}.`, 'Only a rule does.');
  return Promise.all(
    records.map(async (record) => (await updateRecord(project, record.id, (now) => now && change(now))) ?? record),
  );
}

async function describe(
  project: Project,
  written: string,
  threadId?: string,
): Promise<Pick<MemoryRecord, 'text' | 'time' | 'files'>> {
  if (written.length > LONGEST_TEXT) {
    throw new UsageError(
      `A record holds at most ${formatNumber(LONGEST_TEXT)} characters.`,
      'Shorten it, or put the document in the library.',
    );
  }
  const { text } = maskSecrets(withoutControls(written).trim(), await secretsKnownTo(project, threadId));
  if (!text) throw new UsageError('The record has no text.', 'Say what to remember.');
  const currentFiles = new CurrentFiles(project.root);
  return {
    text,
    time: new Date().toISOString(),
    files: await currentFiles.stamp(await currentFiles.filesNamedIn(text)),
  };
}

/** What the writer's thread has masked. A user writes from no thread, so the project's latest stands in. */
async function secretsKnownTo(project: Project, threadId: string | undefined): Promise<KnownSecrets> {
  const thread = threadId ? await findThread(threadId) : (await listSessions({ folders: [project.root] }))[0];
  return new KnownSecrets(thread && (await openHistory(thread.path).session(-1)).knownSecrets);
}

/** The call with which the agent is remembering, which the agent has written to the log by now. */
async function latestCall(threadId: string): Promise<RecordSource | undefined> {
  const thread = await findThread(threadId);
  const event = thread && (await openHistory(thread.path).session(-1)).events.at(-1);
  return event && sourceOf(threadId, event);
}

/** A record keeps its id when it is edited, so the id of its first wording may be taken by other words. */
async function freeStatementId(project: Project, text: string): Promise<string> {
  for (let id = statementId(text); ; id = recordId(id)) {
    const holder = await readRecord(project, id);
    if (!holder || statementId(holder.text) === statementId(text)) return id;
  }
}
