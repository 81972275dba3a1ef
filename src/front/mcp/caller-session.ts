import { findThread, listSessions } from '../../agents/shared/sessions/discover';
import { readMeta } from '../../agents/shared/sessions/log';
import type { SessionMeta } from '../../core/history/model';
import { PackedInError } from '../../support/errors';
import { counted } from '../../support/text';
import type { Caller } from './tool';

/** The caller's own session. Where the client does not name its thread, there must be no other to mistake it for. */
export async function sessionOf({ agent, threadId, log, cwd }: Caller): Promise<SessionMeta> {
  if (log) return readMeta(log);
  if (threadId !== undefined) {
    const session = await findThread(threadId);
    if (session) return session;
    throw new PackedInError(
      `This thread has no log in ${agent.home()}.`,
      `An ephemeral thread keeps none. For any other, the user can run \`packedin setup\` with the right ${agent.homeVariable}.`,
    );
  }
  const sessions = (await listSessions({ folders: [cwd] })).filter((session) => session.agent === agent.id);
  if (sessions[0] && sessions.length === 1) return sessions[0];
  throw new PackedInError(
    `The call names no thread, and ${cwd} has ${counted(sessions.length, `${agent.name} session`)}.`,
    agent.hooks.namelessRemedy,
  );
}
