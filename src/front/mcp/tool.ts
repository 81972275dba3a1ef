import type { CallToolResult, ServerContext } from '@modelcontextprotocol/server';
import type { Agent } from '../../agents/agent';
import { agentInArguments } from '../../agents/shared/hooks/agent-of';
import { describeError } from '../../support/errors';
import { asRecord } from '../../support/json';

/** Who called a tool. The agent starts the server in the session's folder. */
export interface Caller {
  agent: Agent;
  /** Undefined for a client that does not say. */
  threadId: string | undefined;
  log?: string;
  cwd: string;
}

/** Codex runs tools with these annotations without asking the user each time. */
export const READS_ONLY = { readOnlyHint: true };
export const WRITES_TO_STORE = { destructiveHint: false, openWorldHint: false };

/** Claude Code hides every other tool behind a search, which would cost each restore a request. */
export const ALWAYS_OFFERED = { 'anthropic/alwaysLoad': true };

/** Makes the handler for `registerTool`. A failure reaches the agent as text with its remedy. */
export function toolHandler<Input>(
  run: (input: Input, caller: Caller) => Promise<string | CallToolResult>,
): (input: Input, context: ServerContext) => Promise<CallToolResult> {
  return async (input, context) => {
    try {
      const agent = agentInArguments();
      const thread = await agent.hooks.callingThread(asRecord(context.mcpReq._meta));
      const result = await run(input, { agent, threadId: thread?.threadId, log: thread?.log, cwd: process.cwd() });
      return typeof result === 'string' ? { content: [{ type: 'text', text: result }] } : result;
    } catch (error) {
      return { content: [{ type: 'text', text: describeError(error) }], isError: true };
    }
  };
}

/** Without the mark, Codex 0.144 shrinks a page until it cannot be read. */
export function imageContent(bytes: Buffer, mimeType = 'image/png'): CallToolResult['content'][number] {
  const _meta = { 'codex/imageDetail': 'original' };
  return { type: 'image', data: bytes.toString('base64'), mimeType, _meta };
}
