import { findThread, listSessions } from '../../agents/shared/sessions/discover';
import type { SessionSummary } from '../../core/history/model';
import { PackedInError } from '../../support/errors';
import { codexPath } from '../../agents/codex/home';
import { counted } from '../../support/text';
import type { Caller } from './tool';

/** The caller's own session. Where the client does not name its thread, there must be no other to mistake it for. */
export async function sessionOf({ threadId, cwd }: Caller): Promise<SessionSummary> {
  if (threadId !== undefined) {
    const session = await findThread(threadId);
    if (session) return session;
    throw new PackedInError(
      `This thread has no rollout in ${codexPath()}.`,
      'An ephemeral thread keeps none. For any other, the user can run `packedin setup` with the right CODEX_HOME.',
    );
  }
  const sessions = await listSessions({ folders: [cwd] });
  if (sessions[0] && sessions.length === 1) return sessions[0];
  throw new PackedInError(
    `The call names no thread, and ${cwd} has ${counted(sessions.length, 'Codex session')}.`,
    'Update Codex, or send the thread id as `_meta.threadId`.',
  );
}
