// What can be asked of one log, whichever agent wrote it.
import path from 'node:path';
import type { SessionMeta, SessionStatus } from '../../../core/history/model';
import { errorCode, PackedInError } from '../../../support/errors';
import { pathExists } from '../../../support/files';
import { isInside } from '../../../support/paths';
import type { Agent } from '../../agent';
import { agentOf, AGENTS, ANY_AGENT } from '../../list';

const LIST_THEM = 'Run `packedin sessions --all` to list the sessions.';

/** Who a log belongs to, from its first lines alone. A log that was copied elsewhere is told by what it holds. */
export async function readMeta(file: string): Promise<SessionMeta> {
  for (const agent of likeliestFirst(file)) {
    const meta = await agent.logs.readMeta(file).catch((error: unknown) => {
      throw explainUnreadable(file, error);
    });
    if (meta) return meta;
  }
  throw new PackedInError(
    `${file} is not a session of ${ANY_AGENT}: it does not start with their records, one JSON object a line in UTF-8.`,
    LIST_THEM,
  );
}

function explainUnreadable(file: string, cause: unknown): unknown {
  const reason = { ENOENT: 'does not exist', EISDIR: 'is a folder' }[errorCode(cause) ?? ''];
  return reason ? new PackedInError(`${file} ${reason}.`, LIST_THEM, { cause }) : cause;
}

/** How full a session is, from the end of its log, or as it was at `endByte`. */
export async function readStatus(file: string, endByte?: number): Promise<SessionStatus> {
  const meta = await readMeta(file);
  return agentOf(meta).logs.readStatus(meta, endByte);
}

/** Where a log is now, after its agent may have moved it. */
export async function relocateLog(file: string): Promise<string | undefined> {
  if (await pathExists(file)) return file;
  for (const { logs } of likeliestFirst(file)) {
    const found = await logs.moves?.find(file);
    if (found) return found;
  }
  return undefined;
}

export function threadIdInName(file: string): string | undefined {
  return likeliestFirst(file)
    .map(({ logs }) => logs.threadIdInName(file))
    .find(Boolean);
}

/** Whether a log is where its agent keeps it, and not a copy. */
export function isInHome(file: string): boolean {
  return AGENTS.some((agent) => isInside(agent.home(), file));
}

function likeliestFirst(file: string): Agent[] {
  const own = AGENTS.find((agent) => file.startsWith(agent.home() + path.sep));
  return own ? [own, ...AGENTS.filter((agent) => agent !== own)] : AGENTS;
}
