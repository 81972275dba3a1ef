// A call of one of our tools names no thread, and the server's own variable goes stale at /clear. So the hook before the
// call leaves a note under the call's id. Adding to the call's input would undo what a hook of the user's made of it.
import fs from 'node:fs/promises';
import { undefinedIfMissing } from '../../../support/errors';
import { listFolder, makePrivateFolder, writeFileAtomically } from '../../../support/files';
import { attempt } from '../../../support/hook-log';
import { asRecord, asString, parseJson } from '../../../support/json';
import { storePath } from '../../../support/locations';
import type { CallingThread } from '../../shared/hooks/hooks';
import { noteWindow } from '../logs/window';
import { readHookInput } from './input';
import { toolName } from './tools';

/** The others write or fetch, and are left to the user's permissions. */
const READING_TOOLS = ['restore', 'confirm', 'recall', 'context_status', 'verify', 'memory'].map(toolName);
/** Claude Code still applies the user's rules that deny a tool, or ask about it. */
const ALLOW = JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } });

/** A call that was refused never comes for its note. One may wait this long for the user's answer. */
const KEPT_FOR_MS = 7 * 24 * 60 * 60_000;

export async function admitCall(fields: Record<string, unknown>): Promise<string> {
  const file = noteFile(asString(fields.tool_use_id));
  if (file)
    await attempt('call', () => writeFileAtomically(file, JSON.stringify({ ...fields, tool_input: undefined })));
  return READING_TOOLS.some((name) => name === fields.tool_name) ? `${ALLOW}\n` : '';
}

/** Without their folder, the first call of a restore would have to start Node. */
export function prepareForCalls(): Promise<void> {
  return makePrivateFolder(storePath('calls'));
}

/** The same for a reading tool, in the launcher. The event's name is followed by the tool's, and the id by no input. */
export const ADMIT_IN_SHELL = String.raw`case @{call#"$head"} in
        ${READING_TOOLS.map((name) => `'"hook_event_name":"PreToolUse","tool_name":"${name}"'*`).join(' | ')})
          id=@{call##*'"tool_use_id":"'}
          id=@{id%%\"*}
          case $id in '' | *[!A-Za-z0-9_-]*) return 1 ;; esac
          [ -d "$PACKEDIN_HOME/calls" ] && [ "$call" = "$input" ] || return 1
          printf '%s"hook_event_name":"PreToolUse"}' "$head" >"$PACKEDIN_HOME/calls/$id-1" || return 1
          echo '${ALLOW}'
          return 0 ;;
      esac`.replaceAll('@{', '${');

export async function callingThread(meta: Record<string, unknown>): Promise<CallingThread | undefined> {
  const file = noteFile(asString(meta['claudecode/toolUseId']));
  const note = file && (await fs.readFile(file, 'utf8').catch(() => undefined));
  const input = note ? readHookInput(asRecord(parseJson(note))) : undefined;
  if (!file || !input) return undefined;
  await attempt('call', () => Promise.all([noteWindow(input), dropNotes(file)]));
  return { threadId: input.threadId, log: input.transcriptPath };
}

async function dropNotes(taken: string): Promise<void> {
  await fs.rm(taken, { force: true });
  for (const name of await listFolder(storePath('calls'))) {
    const stats = await fs.stat(storePath('calls', name)).catch(undefinedIfMissing);
    if (stats && Date.now() - stats.mtimeMs > KEPT_FOR_MS) await fs.rm(storePath('calls', name), { force: true });
  }
}

/** Behind another base URL, an id can hold any character. */
function noteFile(callId: string | undefined): string | undefined {
  return callId && storePath('calls', `${callId.replace(/[^\w-]/g, '_')}-1`);
}
