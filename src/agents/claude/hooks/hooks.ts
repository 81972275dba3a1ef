import path from 'node:path';
import { asNumber, asRecord, asString } from '../../../support/json';
import type { Hooks } from '../../shared/hooks/hooks';
import { hookInputOf, type HookInput } from '../../shared/hooks/input';
import { asThreadId } from '../../shared/thread-id';
import { isCompaction, parseRecord } from '../logs/records';
import { noteWindow } from '../logs/window';
import { admitCall, callingThread } from './calls';
import { toolName } from './tools';

export const hooks: Hooks = {
  read,
  // What follows the event's name can quote anything.
  threadInShell: String.raw`head=@{call%%'"hook_event_name":'*}
      case $head in
        *'"agent_id":"'*) thread=agent-@{head#*'"agent_id":"'} ;;
        *) thread=@{head#*'"session_id":"'} ;;
      esac
      thread=@{thread%%\"*}`.replaceAll('@{', '${'),
  toolName,
  callingThread,
  namelessRemedy: "PackedIn's hook did not run before this call. The user can run `packedin doctor`.",
  compactionTimeIn(line) {
    const record = line.includes('"compact_boundary"') ? parseRecord(line) : undefined;
    return record && isCompaction(record) ? asString(record.timestamp) : undefined;
  },
  trace: async (log) => (await import('./trace')).traceSinceCompaction(log),
  takeNote: noteWindow,
  admitCall,
};

function read(fields: Record<string, unknown>): HookInput | undefined {
  const input = hookInputOf(fields);
  // Whoever writes a compaction's summary stops as a subagent does, and has no type.
  if (!input || (input.event === 'SubagentStop' && !fields.agent_type)) return undefined;
  const [model, tokens] = [asString(fields.model), asNumber(asRecord(fields.context_window).context_window_size)];
  const { stdout, stderr } = asRecord(fields.tool_response);
  return {
    ...input,
    ...threadOf(input.transcriptPath, asString(fields.agent_id)),
    event: input.event === 'PostToolUseFailure' ? 'PostToolUse' : input.event,
    ownEvent: input.event,
    turnId: asString(fields.prompt_id),
    callId: asString(fields.tool_use_id),
    toolResponse: asString(fields.error) ?? [stdout, stderr].filter(Boolean).join('\n'),
    window: model && tokens && tokens > 0 ? { model, tokens } : undefined,
  };
}

/** A subagent's hooks name its parent's log. */
function threadOf(sessionLog: string, agentId: string | undefined) {
  const { dir, name } = path.parse(sessionLog);
  const threadId = asThreadId(agentId ? `agent-${agentId}` : name, sessionLog);
  return { threadId, transcriptPath: agentId ? path.join(dir, name, 'subagents', `${threadId}.jsonl`) : sessionLog };
}
