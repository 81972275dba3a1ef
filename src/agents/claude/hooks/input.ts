import path from 'node:path';
import { asNumber, asRecord, asString } from '../../../support/json';
import { hookInputOf, type HookInput } from '../../shared/hooks/input';
import { asThreadId } from '../../shared/thread-id';

export function readHookInput(fields: Record<string, unknown>): (HookInput & { threadId: string }) | undefined {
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
