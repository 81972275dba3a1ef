import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { Agent } from '../../agents/agent';
import { agentOf } from '../../agents/list';
import { readStatus } from '../../agents/shared/sessions/log';
import type { SessionMeta } from '../../core/history/model';
import { formatNumber } from '../../support/text';
import { sessionOf } from './caller-session';
import { READS_ONLY, toolHandler } from './tool';

const inputSchema = z.object({
  phase_tokens: z.number().nonnegative().optional().describe('Expected size of the next phase'),
});

export function addStatusTool(server: McpServer, agent: Agent): void {
  const description = `Tokens left before ${agent.name} compacts this thread, and whether a phase fits.`;
  server.registerTool(
    'context_status',
    { description, inputSchema, annotations: READS_ONLY },
    toolHandler(async (input, caller) => describeRoom(await sessionOf(caller), input.phase_tokens)),
  );
}

async function describeRoom(session: SessionMeta, phaseTokens: number | undefined): Promise<string> {
  const { name } = agentOf(session);
  const { usedTokens, windowTokens, tokensBeforeCompaction: left } = await readStatus(session.path);
  if (usedTokens === null) return `Unknown: ${name} has not counted this context yet. Ask again after the next step.`;
  if (windowTokens === null || left === null)
    return `Used: ${formatNumber(usedTokens)} tokens. What is left is unknown: ${name} has not given its window.`;
  const room =
    `Used: ${formatNumber(usedTokens)} of ${formatNumber(windowTokens)} tokens, at ${name}'s last count. ` +
    `Left before compaction: about ${formatNumber(left)}.`;
  if (phaseTokens === undefined) return room;
  const phase = `A phase of ${formatNumber(phaseTokens)} tokens`;
  return phaseTokens <= left
    ? `${room} ${phase} fits, with about ${formatNumber(left - phaseTokens)} to spare.`
    : `${room} ${phase} does not fit. Save a checkpoint first, with handoff if the work should go on in a new thread.`;
}
