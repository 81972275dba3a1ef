import { glanceAt, readThreadNames } from './glance';
import { summarizeLog } from './discover';
import { threadIdInName } from './log';

/** A session's one name: the one that it has in its agent, or else the opening of its first request. A handoff keeps it. */
export function sessionName(session: { threadId: string; name?: string; firstRequest?: string }): string {
  // A request can be all images or quoted text, which leaves it empty.
  return session.name || session.firstRequest || `Thread ${session.threadId}`;
}

export async function readSessionName(sessionPath: string): Promise<string> {
  const summary = await summarizeLog(sessionPath);
  if (!summary) return sessionName({ threadId: threadIdInName(sessionPath) ?? 'unknown' });
  const name = (await readThreadNames([summary])).get(summary.threadId);
  return sessionName({ ...(name ? summary : await glanceAt(summary)), name });
}
