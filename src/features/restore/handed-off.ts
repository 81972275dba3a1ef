import fs from 'node:fs/promises';
import { agentOf } from '../../agents/list';
import type { HookInput } from '../../agents/shared/hooks/input';
import type { HookReply } from '../../agents/shared/hooks/output';
import { PROMPT_TAG } from '../../agents/shared/tags';
import { undefinedIfMissing } from '../../support/errors';
import { writeFileAtomically } from '../../support/files';
import { storePath } from '../../support/locations';
import { handedOffTo } from '../handoff/records';

/** Warns once a turn that the thread's task goes on elsewhere. Two agents on one task undo each other's edits. */
export async function warnIfHandedOff(threadId: string, { event, prompt, turnId = '' }: HookInput): Promise<HookReply> {
  const isWork = event === 'PostToolUse' || (event === 'UserPromptSubmit' && !prompt?.startsWith(PROMPT_TAG));
  const successor = isWork ? await handedOffTo(threadId) : undefined;
  if (!successor) return {};
  const lastWarned = storePath('compactions', threadId, 'warned-turn');
  if ((await fs.readFile(lastWarned, 'utf8').catch(undefinedIfMissing)) === turnId) return {};
  await writeFileAtomically(lastWarned, turnId);
  return {
    forUser: `PackedIn: this session was handed off, and its task goes on in another: ${agentOf(successor).resumeWords} ${successor.threadId}`,
    forAgent:
      `PackedIn: this thread was handed off, and its task goes on in thread ${successor.threadId}, which may be ` +
      'changing the same files. Tell the user so. Change files here only if they have asked for that since the handoff.',
  };
}
