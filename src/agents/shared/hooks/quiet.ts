// An agent runs a hook after every tool call, and nearly always there is nothing to say. While a thread has a quiet file,
// the launcher answers for it without starting Node, or the MCP server without reading the result, unless the call's
// input holds one of the file's lines. Whatever they do not recognise gets a full answer, so a mistake here costs time
// and never a message.
import fs from 'node:fs/promises';
import { undefinedIfMissing } from '../../../support/errors';
import { writeFileAtomically } from '../../../support/files';
import { storePath } from '../../../support/locations';
import { AGENTS, DEFAULT_AGENT } from '../../list';
import { threadIdInName } from '../sessions/log';
import type { HookInput } from './input';

/** The start of a command as far as it reads the same inside JSON, and however the rest is spaced. */
const PLAIN_START = /^[\w./:=@+-]+(?: [\w./:=@+-]+)?/;

function quietFile(threadId: string): string {
  return storePath('compactions', threadId, 'quiet-1');
}

/** From now on, only a call that may be one of these commands reaches Node. */
export async function keepQuiet(threadId: string, commands: string[]): Promise<void> {
  const starts = new Set(commands.map((command) => PLAIN_START.exec(command)?.[0] ?? '"command"'));
  await writeFileAtomically(quietFile(threadId), [...starts].map((start) => `${start}\n`).join(''));
}

/** Every tool call of the thread reaches Node again. */
export async function stopKeepingQuiet(threadId: string): Promise<void> {
  await fs.rm(quietFile(threadId), { force: true });
}

/** The thread's id is in the log's name: a subagent has its parent's session id. A later handoff ends the quiet. */
export async function isQuiet({ transcriptPath, toolInput }: HookInput): Promise<boolean> {
  const file = quietFile(threadIdInName(transcriptPath) ?? '');
  const changed = async (target: string) => (await fs.stat(target).catch(undefinedIfMissing))?.mtimeMs ?? 0;
  const [starts, quietSince, lastHandoff] = await Promise.all([
    fs.readFile(file, 'utf8').catch(undefinedIfMissing),
    changed(file),
    changed(storePath('handoffs')),
  ]);
  const call = JSON.stringify(toolInput ?? {});
  return starts !== undefined && lastHandoff <= quietSince && !starts.split('\n').some((it) => it && call.includes(it));
}

const BY_AGENT = AGENTS.map(({ id, hooks }) => `    ${id}) ${hooks.inShell} ;;`).join('\n');

/**
 * The same test for the launcher, in POSIX shell, to follow `is_answered`. The event is in `$input`, which agents write
 * as compact JSON, and the script's arguments are `hook --agent ID`.
 */
export const QUIET_TEST = String.raw`agent=@{3:-${DEFAULT_AGENT.id}}
is_answered() {
  call=$(printf '%.8000s' "$input")
  case $agent in
${BY_AGENT}
  esac
  return 1
}
is_quiet() {
  case $input in *'"hook_event_name":"PostToolUse"'* | *'"hook_event_name":"PostToolUseFailure"'*) ;; *) return 1 ;; esac
  quiet=$PACKEDIN_HOME/compactions/$thread/quiet-1
  [ -f "$quiet" ] || return 1
  [ "$PACKEDIN_HOME/handoffs" -nt "$quiet" ] && return 1
  call=@{call%%'"tool_response":'*}
  while IFS= read -r start; do
    case $call in *'"tool_input":'*"$start"*) return 1 ;; esac
  done <"$quiet"
}`.replaceAll('@{', '${');
