// The hook after a tool call, where Codex calls this server for it and starts no process.
import { setTimeout as sleep } from 'node:timers/promises';
import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { hookInputOf } from '../../codex/hooks/input';
import { takeLine } from '../../codex/hooks/left-line';
import { formatHookReply } from '../../codex/hooks/output';
import { isQuiet } from '../../codex/hooks/quiet';
import { idsInName } from '../../codex/rollouts/meta';
import { HOOK_TOOL, isInstalled } from '../../codex/setup/plugin';
import { attempt } from '../../support/hook-log';
import { LONGEST_ANSWER_MS, respondTo } from '../hook/respond';
import { READS_ONLY, toolHandler } from './tool';

const HIDDEN_FROM_MODEL = { ui: { visibility: ['app'] } };

export function addHookTool(server: McpServer): void {
  if (!isInstalled()) return;
  server.registerTool(
    HOOK_TOOL,
    {
      description: "For Codex's hooks, and not for the agent.",
      inputSchema: z.looseObject({}),
      annotations: READS_ONLY,
      _meta: HIDDEN_FROM_MODEL,
    },
    // Codex would show an error to the user after every call, so a failure is logged and the reply is empty.
    toolHandler(async (fields) => (await attempt('PostToolUse', () => Promise.race([answer(fields), giveUp()]))) ?? ''),
  );
}

async function answer(fields: Record<string, unknown>): Promise<string> {
  const input = hookInputOf(fields);
  if (!input) return '';
  if (!(await isQuiet(input))) return formatHookReply(input.event, await respondTo(input));
  return formatHookReply(input.event, { forUser: await takeLine(idsInName(input.transcriptPath).threadId ?? '') });
}

async function giveUp(): Promise<never> {
  await sleep(LONGEST_ANSWER_MS, undefined, { ref: false });
  throw new Error(`It gave up after ${LONGEST_ANSWER_MS / 1000} s.`);
}
