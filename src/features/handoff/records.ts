import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { DEFAULT_AGENT } from '../../agents/list';
import type { AgentId } from '../../core/history/model';
import { listFolder } from '../../support/files';
import { asRecord } from '../../support/json';
import { storePath } from '../../support/locations';
import { DamagedFileError, NewerFormatError, readStored, type StoredFormat, writeStored } from '../../support/stored';
import { type HandoffRecord, recordSchema } from './model';

/** A record of version 1 names no agent, and has its home under another name. */
const storedSchema = z.preprocess((stored) => {
  const { codexHome, ...fields } = asRecord(stored);
  return { agent: DEFAULT_AGENT.id, home: codexHome, ...fields };
}, recordSchema);

const RECORD_FORMAT: StoredFormat<HandoffRecord> = { name: 'handoff record', version: 2, schema: storedSchema };

/**
 * Every handoff that reached the model, newest first. A record that is damaged or of a newer format is left alone and
 * reported to `onProblem`.
 */
export async function listHandoffs(onProblem?: (problem: Error) => void): Promise<HandoffRecord[]> {
  const names = (await listFolder(handoffsPath())).filter((name) => name.endsWith('.json')).reverse();
  const records: HandoffRecord[] = [];
  for (const name of names) {
    try {
      const record = await readStored(handoffsPath(name), RECORD_FORMAT);
      if (record) records.push(record);
    } catch (error) {
      if (!(error instanceof DamagedFileError || error instanceof NewerFormatError)) throw error;
      onProblem?.(error);
    }
  }
  return records;
}

/** The thread in which a session goes on after a handoff. */
export interface Successor {
  agent: AgentId;
  threadId: string;
  name: string;
  /** When the thread that was asked about was handed off. */
  handedOffAt: string;
}

/** Where the work of a thread that was handed off now goes on, after any later handoffs too. */
export async function handedOffTo(threadId: string): Promise<Successor | undefined> {
  return (await listSuccessors()).get(threadId);
}

/** `handedOffTo` for every thread that was handed off, by its id. */
export async function listSuccessors(): Promise<Map<string, Successor>> {
  const successors = new Map<string, Successor>();
  // The newest come first, so the end of a chain is known before its start.
  for (const { agent, status, source, thread, startedAt, finishedAt = startedAt } of await listHandoffs()) {
    if (status !== 'done' || !thread || successors.has(source.threadId)) continue;
    const last = successors.get(thread.id) ?? { agent, threadId: thread.id, name: thread.name };
    successors.set(source.threadId, { ...last, handedOffAt: finishedAt });
  }
  return successors;
}

export async function saveRecord(record: HandoffRecord): Promise<void> {
  await writeStored(recordPath(record), record, RECORD_FORMAT);
}

export function deleteRecord(record: HandoffRecord): Promise<void> {
  return fs.rm(recordPath(record), { force: true });
}

function recordPath({ id }: HandoffRecord): string {
  return handoffsPath(`${path.basename(id)}.json`);
}

/** A path in the folder that holds the records. */
export function handoffsPath(...parts: string[]): string {
  return storePath('handoffs', ...parts);
}
