// Follow-ups outlive their packs and their logs. They hold figures, and no text of a session's.
import * as z from 'zod';
import { AGENT_IDS } from '../../core/history/model';
import { sha256 } from '../../support/hash';
import { listFolder } from '../../support/files';
import { storePath } from '../../support/locations';
import { readStored, undefinedIfDamaged, writeStored, type StoredFormat } from '../../support/stored';
import { followUpSchema } from './model';

const threadSchema = z.object({ threadId: z.string(), agent: z.enum(AGENT_IDS), followUps: z.array(followUpSchema) });

export type FollowedThread = z.infer<typeof threadSchema>;

const FORMAT: StoredFormat<FollowedThread> = { name: 'follow-up record', version: 1, schema: threadSchema };

export function readFollowedThread(threadId: string): Promise<FollowedThread | undefined> {
  return readStored(fileOf(threadId), FORMAT).catch(undefinedIfDamaged);
}

export function saveFollowedThread(thread: FollowedThread): Promise<void> {
  return writeStored(fileOf(thread.threadId), thread, FORMAT);
}

/** One that is damaged, or of a later format, is passed over. */
export async function listFollowedThreads(): Promise<FollowedThread[]> {
  const threads: FollowedThread[] = [];
  for (const name of (await listFolder(storePath('follow-ups'))).filter((file) => file.endsWith('.json'))) {
    const thread = await readStored(storePath('follow-ups', name), FORMAT).catch(() => undefined);
    if (thread) threads.push(thread);
  }
  return threads;
}

/** A thread's id comes from its log, and may be any text. */
function fileOf(threadId: string): string {
  return storePath('follow-ups', `${sha256(threadId).slice(0, 16)}.json`);
}
