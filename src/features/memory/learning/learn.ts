import type { Stats } from 'node:fs';
import fs from 'node:fs/promises';
import { listCheckpoints } from '../../../core/checkpoint/store';
import { changedPaths } from '../../../core/history/changes';
import type { SessionEvent } from '../../../core/history/events';
import { deriveSteps } from '../../../core/history/steps';
import type { Session, SessionMeta, SessionSummary } from '../../../core/history/model';
import { openHistory } from '../../../agents/shared/history/open';
import { readMeta } from '../../../agents/shared/sessions/log';
import { readSession } from '../../../agents/shared/history/read';
import { describeError, PackedInError } from '../../../support/errors';
import { DamagedFileError, NewerFormatError } from '../../../support/stored';
import { CurrentFiles } from '../current-files';
import { addFootprint } from '../footprints';
import { firstOwnPosition } from '../own-events';
import { locateProject, projectPathsFrom, type Project } from '../project';
import { sourceOf } from '../record';
import { maskRecord } from '../secrets';
import { readSettings } from '../settings';
import { readMemory, readRecord, updateRecord } from '../store';
import { commandRecords } from './commands';
import { failureRecords } from './failures';
import { filePairRecords } from './file-pairs';
import { weighMessages } from './later-words';
import { messagesOf } from './messages';
import type { LearnedRecord, LearningSource } from './model';
import { readProgress, sessionsOf, writeProgress, type Progress } from './progress';
import { checkpointRecords, placeRules, ruleRecords } from './statements';
import { dropUndone } from './undone';

/** A file saved this soon after the log's last line, as by a formatter, still counts as what the session left. */
const SETTLING_MS = 5000;

/** Reading a larger log whole after every turn would keep a core busy, so that is done only on request. */
const LARGEST_UNASKED_BYTES = 200e6;

/** A failure and the pass that shows its fix can be this many events apart, so they are learned together. */
const EVENTS_LEARNED_AGAIN = 200;

interface Learned {
  sessions: number;
  added: number;
  updated: number;
  /** What could not be read, each as a sentence. */
  problems: string[];
}

/**
 * Learns from the project's sessions that have grown since they were last read, newest first. Unless the user `asked`,
 * it does so only while learning is on. No session is started after `withinMs`.
 */
export async function catchUp(cwd: string, { asked = false, withinMs = Infinity } = {}): Promise<Learned> {
  const total: Learned = { sessions: 0, added: 0, updated: 0, problems: [] };
  const deadline = Date.now() + withinMs;
  // A failure to learn must not keep anyone from what is known already.
  const note = (what: string) => (error: unknown) => void total.problems.push(`${what} ${describeError(error)}`);
  const sessions = await sessionsToLearn(cwd, asked).catch(note('Nothing new was learned.'));
  for (const session of sessions ?? []) {
    if (Date.now() > deadline) break;
    const learned = await learnSession(session.path).catch(note(`Nothing was learned from ${session.path}.`));
    if (!learned) continue;
    for (const count of ['sessions', 'added', 'updated'] as const) total[count] += learned[count];
    total.problems.push(...learned.problems);
  }
  return total;
}

/** Learns from one log into the project in which it ran. Doing so again changes nothing. */
export async function learnSession(file: string): Promise<Learned> {
  const stats = await fs.stat(file);
  return learnFrom(await readSession(file), 0, stats);
}

/** Learns from a live thread's latest events, at a cost that does not grow with its history. */
export async function learnLatestTurns(file: string): Promise<Learned> {
  const stats = await fs.stat(file);
  const history = openHistory(file);
  const meta = await readMeta(file);
  const { resumeAt } = (await readProgress(await locateProject(folderOf(meta)), meta.threadId)) ?? {};
  const latest = resumeAt && (await history.session(resumeAt.position));
  return resumeAt && latest?.events[0]?.address === resumeAt.address
    ? learnFrom(latest, resumeAt.position, stats)
    : learnFrom(await history.session(), 0, stats);
}

function folderOf({ cwd, path: file }: SessionMeta): string {
  if (cwd) return cwd;
  throw new PackedInError(`${file} names no folder, so it belongs to no project.`, 'Choose another session.');
}

/** `session` holds the thread's events from position `from` on. */
async function learnFrom(session: Session, from: number, { size, mtimeMs }: Stats): Promise<Learned> {
  const { threadId } = session.meta;
  const cwd = folderOf(session.meta);
  const project = await locateProject(cwd);
  const source = learningSourceOf(session, await projectPathsFrom(project, cwd), mtimeMs);
  const before = await readProgress(project, threadId);
  await maskStoredRecords(project, session.knownSecrets.slice(before?.secretsKnown));
  // This comes first, since the message that replaces an undone one often gives the same rule.
  const undone = await dropUndone(project, source, from === 0);
  const learnedRecords = await recordsFrom(source, session.meta, project);
  const learned: Learned = { sessions: 1, added: 0, updated: undone, problems: [] };
  const target = { project, currentFiles: new CurrentFiles(project.root), knownUntilMs: mtimeMs + SETTLING_MS };
  for (const learnedRecord of learnedRecords) {
    try {
      const change = await keep(
        { ...learnedRecord, content: maskRecord(learnedRecord.content, session.knownSecrets) },
        target,
      );
      if (change) learned[change]++;
    } catch (error) {
      if (!(error instanceof DamagedFileError || error instanceof NewerFormatError)) throw error;
      learned.problems.push(describeError(error));
    }
  }
  const messages = messagesOf(session);
  learned.updated += await weighMessages(project, messages);
  const progress = {
    learnedBytes: from === 0 ? size : before?.learnedBytes,
    resumeAt: resumePoint(session, from),
    secretsKnown: session.knownSecrets.length || undefined,
    spokenAt: messages.at(-1)?.time ?? (from === 0 ? '' : before?.spokenAt),
  };
  if (JSON.stringify(progress) !== JSON.stringify(before)) await writeProgress(project, threadId, progress);
  return learned;
}

/** A value may have been learned before anything showed it to be a secret. */
async function maskStoredRecords(project: Project, values: Session['knownSecrets']): Promise<void> {
  for (const record of values.length > 0 ? (await readMemory(project)).records : []) {
    if (maskRecord(record, values) !== record)
      await updateRecord(project, record.id, (current) => current && maskRecord(current, values));
  }
}

async function recordsFrom(source: LearningSource, meta: SessionMeta, project: Project): Promise<LearnedRecord[]> {
  const { checkpoints } = await listCheckpoints(meta.threadId);
  const inProject = (files: string[]) => files.flatMap((file) => source.toProjectPath(file) ?? []);
  const footprint = {
    // A subagent's work is part of its parent's task.
    threadId: meta.parentThreadId ?? meta.threadId,
    startedAt: meta.startedAt ?? '',
    read: inProject(source.steps.flatMap(({ reads }) => reads.map((read) => read.path))),
    changed: inProject(source.steps.flatMap(changedPaths)),
  };
  const footprints = footprint.read.length + footprint.changed.length > 0 ? await addFootprint(project, footprint) : [];
  const rules = ruleRecords(source);
  return [
    ...(rules.length > 0 ? await placeRules(project, rules) : []),
    ...checkpoints.flatMap((checkpoint) => checkpointRecords(source, checkpoint)),
    ...commandRecords(source),
    ...failureRecords(source),
    ...filePairRecords(source, footprints),
  ];
}

function resumePoint(session: Session, from: number): Progress['resumeAt'] {
  const position = Math.max(firstOwnPosition(session), session.events.length - EVENTS_LEARNED_AGAIN);
  const event = session.events[position];
  return event && { position: from + position, address: event.address };
}

async function sessionsToLearn(cwd: string, asked: boolean): Promise<SessionSummary[]> {
  if (!asked && !(await readSettings()).learn) return [];
  const project = await locateProject(cwd);
  const sessions: SessionSummary[] = [];
  for (const session of await sessionsOf(project)) {
    if (!asked && session.bytes > LARGEST_UNASKED_BYTES) continue;
    const progress = await readProgress(project, session.threadId);
    // A mark of an older format has no `spokenAt`, and its session is read again.
    if (asked || progress?.learnedBytes !== session.bytes || progress.spokenAt === undefined) sessions.push(session);
  }
  return sessions;
}

function learningSourceOf(
  session: Session,
  toProjectPath: (file: string) => string | undefined,
  modifiedMs: number,
): LearningSource {
  const { threadId, startedAt } = session.meta;
  const cwd = folderOf(session.meta);
  const events = session.events.slice(firstOwnPosition(session));
  const placeOf = (position: number) => {
    const event = events[position] as SessionEvent;
    return { source: sourceOf(threadId, event), time: event.time ?? startedAt ?? new Date(modifiedMs).toISOString() };
  };
  return { threadId, cwd, events, steps: deriveSteps(events, cwd), toProjectPath, placeOf };
}

async function keep(
  { id, content, onlyUpdates, revive, merge }: LearnedRecord,
  { project, currentFiles, knownUntilMs }: { project: Project; currentFiles: CurrentFiles; knownUntilMs: number },
): Promise<'added' | 'updated' | undefined> {
  const known = await readRecord(project, id);
  // Most records are known from the turn before, and their files need not be hashed again.
  if (known ? !merge(known, content) : onlyUpdates) return undefined;
  const files = content.origin === 'observed' ? content.files : await currentFiles.filesNamedIn(content.text);
  const learned = { ...content, files: await currentFiles.stamp(files, knownUntilMs) };
  const written = await updateRecord(project, id, (current) => (current ? merge(current, learned) : learned), {
    revive,
  });
  return written && (known ? 'updated' : 'added');
}
