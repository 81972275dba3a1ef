// A call of one of our tools names no thread, and the server's own variable goes stale at /clear. So the hook before the
// call leaves a note under the call's id. Adding to the call's input would undo what a hook of the user's made of it.
import fs from 'node:fs/promises';
import { undefinedIfMissing } from '../../../support/errors';
import { listFolder, writeFileAtomically } from '../../../support/files';
import { attempt } from '../../../support/hook-log';
import { asString } from '../../../support/json';
import { storePath } from '../../../support/locations';
import type { CallingThread } from '../../shared/hooks/hooks';
import type { HookInput } from '../../shared/hooks/input';
import { threadIdInName } from '../logs/files';
import { toolName } from './tools';

/** The others write or fetch, and are left to the user's permissions. */
export const READING_TOOLS = ['restore', 'confirm', 'recall', 'context_status', 'verify', 'memory'];

/** A call that was refused never comes for its note. One may wait this long for the user's answer. */
const KEPT_FOR_MS = 7 * 24 * 60 * 60_000;

/** Claude Code still applies the user's rules that deny a tool, or ask about it. */
export async function admitCall(input: HookInput): Promise<string> {
  await attempt('call', () => leaveNote(input));
  if (!READING_TOOLS.some((tool) => toolName(tool) === input.toolName)) return '';
  return `${JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } })}\n`;
}

export async function callingThread(meta: Record<string, unknown>): Promise<CallingThread | undefined> {
  const file = noteFile(asString(meta['claudecode/toolUseId']));
  const log = file && (await fs.readFile(file, 'utf8').catch(() => undefined));
  if (!file || !log) return undefined;
  await fs.rm(file, { force: true });
  const threadId = threadIdInName(log);
  return threadId ? { threadId, log } : undefined;
}

async function leaveNote({ callId, transcriptPath }: HookInput): Promise<void> {
  const file = noteFile(callId);
  if (!file) return;
  await writeFileAtomically(file, transcriptPath);
  for (const name of await listFolder(storePath('calls'))) {
    const stats = await fs.stat(storePath('calls', name)).catch(undefinedIfMissing);
    if (stats && Date.now() - stats.mtimeMs > KEPT_FOR_MS) await fs.rm(storePath('calls', name), { force: true });
  }
}

/** Behind another base URL, an id can hold any character. */
function noteFile(callId: string | undefined): string | undefined {
  return callId && storePath('calls', `${callId.replace(/[^\w-]/g, '_').slice(0, 200)}-1`);
}
