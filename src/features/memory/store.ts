import { readFileSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { describeError, errorCode, PackedInError } from '../../support/errors';
import { listFolder, pathExists } from '../../support/files';
import { withLock } from '../../support/lock';
import { parseStored, readStored, undefinedIfDamaged, writeStored, type StoredFormat } from '../../support/stored';
import type { Project } from './project';
import { completeRecord, RECORD_FORMAT, type MemoryRecord, type RecordContent } from './record';
import { maskRecord } from './secrets';

const RECORD_ID = /^[\w-]{1,64}$/;
const LOCKING = { staleMs: 5000 };

const forgottenSchema = z.object({
  time: z.string(),
  /** For a rule or preference, whether it was only a suggestion. Version 1 does not say. */
  suggestion: z.boolean().optional(),
});

type ForgottenMark = z.infer<typeof forgottenSchema>;

const FORGOTTEN_FORMAT: StoredFormat<ForgottenMark> = {
  name: 'mark of a forgotten record',
  version: 2,
  schema: forgottenSchema,
};

/** A file that could not be read as a record. It is left where it is. */
export interface RecordProblem {
  file: string;
  message: string;
}

interface ProjectMemory {
  /** Newest first. */
  records: MemoryRecord[];
  problems: RecordProblem[];
}

/** What a record should become, given what it is now. Undefined leaves it as it is. */
type RecordUpdate = (current: MemoryRecord | undefined) => RecordContent | undefined;

/**
 * Every record of a project. Each is a file of its own, replaced in one step, so readers take no lock and writers of
 * different records never meet.
 */
export async function readMemory(project: Project): Promise<ProjectMemory> {
  const forgotten = new Set(await listFolder(path.join(project.folder, 'forgotten')));
  const memory: ProjectMemory = { records: [], problems: [] };
  for (const name of await listFolder(recordsFolder(project))) {
    const id = path.basename(name, '.json');
    if (id === name || name.startsWith('.') || forgotten.has(name)) continue;
    const file = path.join(recordsFolder(project), name);
    try {
      if (!RECORD_ID.test(id)) throw new PackedInError(`The name of ${file} is no record id.`, 'Rename the file.');
      // Thousands of small files are read several times as fast this way as through the thread pool.
      memory.records.push(asRead(id, parseStored(readFileSync(file, 'utf8'), file, RECORD_FORMAT)));
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') memory.problems.push({ file, message: describeError(error) });
    }
  }
  memory.records.sort((one, other) => Number(one.time < other.time) - Number(one.time > other.time));
  return memory;
}

export async function readRecord(project: Project, id: string): Promise<MemoryRecord | undefined> {
  if (await isForgotten(project, id)) return undefined;
  const content = await readStored(recordFile(project, id), RECORD_FORMAT);
  return content && asRead(id, content);
}

/** The release that stored a record may have recognised fewer secrets. */
function asRead(id: string, content: RecordContent): MemoryRecord {
  return maskRecord(completeRecord(id, content));
}

/**
 * Writes a record, and gives it back once it is on disk. Gives undefined where there was nothing to write. A forgotten
 * record stays forgotten unless `revive` is set, which is for the user alone.
 */
export async function updateRecord(
  project: Project,
  id: string,
  update: RecordUpdate,
  { revive = false } = {},
): Promise<MemoryRecord | undefined> {
  const decide = async () =>
    !revive && (await isForgotten(project, id)) ? undefined : update(await readRecord(project, id));
  // Most of what is learned is known already, and needs no lock.
  if (!(await decide())) return undefined;
  return withLock(recordFile(project, id), LOCKING, async () => {
    const content = await decide();
    if (!content) return undefined;
    const stored = RECORD_FORMAT.schema.parse(content);
    await writeStored(recordFile(project, id), stored, RECORD_FORMAT);
    if (revive) await fs.rm(forgottenFile(project, id), { force: true });
    return { id, ...stored };
  });
}

/** Forgets all of the records or, where one is unknown, none. Gives what each said, unless its file was damaged. */
export async function forgetRecords(project: Project, ids: string[]): Promise<(MemoryRecord | undefined)[]> {
  for (const id of ids) {
    if (!RECORD_ID.test(id) || !(await pathExists(recordFile(project, id)))) throw noSuchRecord(project, id);
  }
  const records = [];
  for (const id of ids) records.push(await forget(project, id));
  return records;
}

/** Deletes a record and leaves a mark with none of its text. */
function forget(project: Project, id: string): Promise<MemoryRecord | undefined> {
  return withLock(recordFile(project, id), LOCKING, async () => {
    const record = await readRecord(project, id).catch(undefinedIfDamaged);
    const mark = { time: new Date().toISOString(), suggestion: record?.suggestion };
    await writeStored(forgottenFile(project, id), mark, FORGOTTEN_FORMAT);
    await fs.rm(recordFile(project, id), { force: true });
    return record;
  });
}

/** Deletes a record if it is still as `isVoid` expects. It leaves no mark, so the same can be learned again. */
export function discardRecord(project: Project, id: string, isVoid: (record: MemoryRecord) => boolean): Promise<void> {
  return withLock(recordFile(project, id), LOCKING, async () => {
    const record = await readRecord(project, id);
    if (record && isVoid(record)) await fs.rm(recordFile(project, id), { force: true });
  });
}

export function readForgottenMark(project: Project, id: string): Promise<ForgottenMark | undefined> {
  return readStored(forgottenFile(project, id), FORGOTTEN_FORMAT).catch(undefinedIfDamaged);
}

export async function requireRecord(project: Project, id: string): Promise<MemoryRecord> {
  const record = RECORD_ID.test(id) ? await readRecord(project, id) : undefined;
  if (!record) throw noSuchRecord(project, id);
  return record;
}

export function recordsFolder(project: Project): string {
  return path.join(project.folder, 'records');
}

export function recordFile(project: Project, id: string): string {
  return path.join(recordsFolder(project), `${id}.json`);
}

function forgottenFile(project: Project, id: string): string {
  return path.join(project.folder, 'forgotten', `${id}.json`);
}

function isForgotten(project: Project, id: string): Promise<boolean> {
  return pathExists(forgottenFile(project, id));
}

function noSuchRecord(project: Project, id: string): PackedInError {
  return new PackedInError(`${project.name} has no record "${id}".`, 'Run `packedin memory list` to see the ids.');
}
