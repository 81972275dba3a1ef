import path from 'node:path';
import { threadFolder } from '../../core/checkpoint/store';
import { listSessions } from '../../agents/shared/sessions/discover';
import type { SessionSummary } from '../../core/history/model';
import { readSession } from '../../agents/shared/history/read';
import { describeError } from '../../support/errors';
import { mapStrings, maskSecrets } from '../../support/secrets';
import { readStored, undefinedIfDamaged, writeStored } from '../../support/stored';
import { followSession } from '../follow-up/follow';
import { readLeanChanges } from '../memory/lean';
import { projectLocator, type Project } from '../memory/project';
import { listRestores } from '../restore/records';
import { measureThread } from './measure';
import { isSince, USAGE_FORMAT, type ThreadUsage } from './usage';

export interface UsageFilter {
  /** Without it, every project. */
  project?: Project;
  /** Only the requests that were made since then. */
  sinceMs?: number;
  signal?: AbortSignal;
  onProgress?: (done: number, total: number) => void;
}

/** The usage of every agent's threads, archived ones and subagents too. A log is read again only when it has changed. */
export async function collectUsage(filter: UsageFilter): Promise<{ threads: ThreadUsage[]; problems: string[] }> {
  const locate = projectLocator();
  const wanted: [SessionSummary, Project][] = [];
  for (const session of await listSessions({ includeArchived: true, includeSubagents: true })) {
    if (session.modifiedMs < (filter.sinceMs ?? 0)) continue;
    const project = await locate(session.cwd ?? path.dirname(session.path));
    if (!filter.project || project.home === filter.project.home) wanted.push([session, project]);
  }
  const threads: ThreadUsage[] = [];
  const problems: string[] = [];
  for (const [done, [session, project]] of wanted.entries()) {
    filter.signal?.throwIfAborted();
    filter.onProgress?.(done, wanted.length);
    try {
      const usage = await usageOf(session, project, filter.sinceMs);
      if (filter.sinceMs === undefined || usage.tasks.length > 0) threads.push(usage);
    } catch (error) {
      problems.push(`${session.path} is not counted. ${describeError(error)}`);
    }
  }
  return { threads, problems };
}

/** What was last measured of a thread, even if its log is gone. */
export async function storedUsage(threadId: string): Promise<ThreadUsage | undefined> {
  const usage = await readStored(usageFile(threadId), USAGE_FORMAT).catch(undefinedIfDamaged);
  // An earlier release recognised fewer secrets in commands and titles.
  const isCurrent = usage?.stamp.startsWith(`${USAGE_FORMAT.version} `);
  return isCurrent ? usage : mapStrings(usage, (text) => maskSecrets(text).text);
}

/** Only a whole thread's summary is stored, so a thread that began before `sinceMs` is read each time. */
async function usageOf(summary: SessionSummary, project: Project, sinceMs = -Infinity): Promise<ThreadUsage> {
  const { threadId, agent, bytes, modifiedMs } = summary;
  const restores = await listRestores(threadId);
  const placed = restores.filter(({ compactionAddress }) => compactionAddress).map(({ tokens }) => tokens);
  const stamp = [USAGE_FORMAT.version, bytes, modifiedMs, ...placed].join(' ');
  const identity = { stamp, threadId, agent, path: summary.path, project: { name: project.name, home: project.home } };
  const isWhole = ({ firstRequestAt }: ThreadUsage) => isSince(firstRequestAt, sinceMs);
  const known = await storedUsage(threadId);
  if (known?.stamp === stamp && isWhole(known)) return { ...known, ...identity };
  const surroundings = { project, restores, sinceMs, leanChanges: await readLeanChanges(threadId) };
  const session = await readSession(summary.path);
  const followUps = (await followSession(session)).filter(({ time }) => isSince(time, sinceMs));
  const usage = { ...identity, followUps, ...(await measureThread(session, surroundings)) };
  // The summary only saves time, so a store that cannot be written does not stop the report.
  if (isWhole(usage)) await writeStored(usageFile(threadId), usage, USAGE_FORMAT).catch(() => undefined);
  return usage;
}

function usageFile(threadId: string): string {
  return path.join(threadFolder('threads', threadId), 'usage.json');
}
