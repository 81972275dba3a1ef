// Which sessions belong to a project, and how far each has been learned.
import path from 'node:path';
import * as z from 'zod';
import { listSessions } from '../../../agents/shared/sessions/discover';
import type { SessionSummary } from '../../../core/history/model';
import { readStored, undefinedIfDamaged, writeStored, type StoredFormat } from '../../../support/stored';
import { projectLocator, type Project } from '../project';

const progressSchema = z.object({
  /** How large the log was when all of it was last learned. Version 1 has none, so its sessions are read again. */
  learnedBytes: z.number().optional(),
  /** The event from which the next turn's learning may start. */
  resumeAt: z.object({ position: z.number(), address: z.string() }).optional(),
  /** How many of the thread's known secrets have been taken out of the project's records. */
  secretsKnown: z.number().optional(),
  /** When the user last typed in it, or empty if they never did. Versions 1 and 2 do not say. */
  spokenAt: z.string().optional(),
});

export type Progress = z.infer<typeof progressSchema>;

const PROGRESS_FORMAT: StoredFormat<Progress> = {
  name: 'mark of a learned session',
  version: 3,
  schema: progressSchema,
};

/** Newest first. */
export async function sessionsOf(project: Project): Promise<SessionSummary[]> {
  const locate = projectLocator();
  const sessions: SessionSummary[] = [];
  for (const session of await listSessions({ includeArchived: true, includeSubagents: true })) {
    if (session.cwd && (await locate(session.cwd)).home === project.home) sessions.push(session);
  }
  return sessions;
}

/** Of those that have been learned. */
export async function sessionsSpokenInSince(project: Project, time: string): Promise<SessionSummary[]> {
  const sessions: SessionSummary[] = [];
  for (const session of await sessionsOf(project)) {
    const progress = await readProgress(project, session.threadId);
    if (progress && (progress.spokenAt ?? new Date(session.modifiedMs).toISOString()) >= time) sessions.push(session);
  }
  return sessions;
}

export function readProgress(project: Project, threadId: string): Promise<Progress | undefined> {
  return readStored(progressFile(project, threadId), PROGRESS_FORMAT).catch(undefinedIfDamaged);
}

export async function writeProgress(project: Project, threadId: string, progress: Progress): Promise<void> {
  await writeStored(progressFile(project, threadId), progress, PROGRESS_FORMAT);
}

function progressFile(project: Project, threadId: string): string {
  return path.join(project.folder, 'learned', `${threadId}.json`);
}
