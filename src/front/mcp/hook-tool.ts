// The hook after a tool call, where the agent calls this server for it and starts no process.
import { setTimeout as sleep } from 'node:timers/promises';
import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { Agent } from '../../agents/agent';
import type { HookInput } from '../../agents/shared/hooks/input';
import { takeLine } from '../../agents/shared/hooks/left-line';
import { formatHookReply, LONGEST_ANSWER_MS } from '../../agents/shared/hooks/output';
import { isQuiet } from '../../agents/shared/hooks/quiet';
import { threadIdInName } from '../../agents/shared/sessions/log';
import { attempt } from '../../support/hook-log';
import { READS_ONLY, toolHandler } from './tool';

const HIDDEN_FROM_MODEL = { ui: { visibility: ['app'] } };

export function addHookTool(server: McpServer, { name, hooks }: Agent): void {
  const tool = hooks.hookTool?.();
  if (!tool) return;
  const answerInTime = answeringInTime(answer, LONGEST_ANSWER_MS);
  server.registerTool(
    tool,
    {
      description: `For ${name}'s hooks, and not for the agent.`,
      inputSchema: z.looseObject({}),
      annotations: READS_ONLY,
      _meta: HIDDEN_FROM_MODEL,
    },
    // The agent would show an error to the user after every call, so a failure is logged and the reply is empty.
    toolHandler(async (fields) => {
      const input = hooks.read(fields);
      return (input && (await attempt('PostToolUse', () => answerInTime(input)))) ?? '';
    }),
  );
}

async function answer(input: HookInput): Promise<string> {
  if (!(await isQuiet(input))) {
    const { respondTo } = await import('../hook/respond');
    return formatHookReply(input.event, await respondTo(input));
  }
  return formatHookReply(input.event, { forUser: await takeLine(threadIdInName(input.transcriptPath) ?? '') });
}

/**
 * A hook's own process ends when it gives up. Here the work runs on, and may use a notice up, so an answer that comes
 * too late goes to the thread's next call.
 */
export function answeringInTime(work: typeof answer, longestMs: number): typeof answer {
  const overdue = new Map<string, Promise<string>[]>();
  return async (input) => {
    const { transcriptPath } = input;
    const answering = overdue.get(transcriptPath)?.shift() ?? work(input);
    const reply = await Promise.race([answering, sleep(longestMs, undefined, { ref: false })]);
    if (reply !== undefined) return reply;
    overdue.set(transcriptPath, [answering, ...(overdue.get(transcriptPath) ?? [])]);
    throw new Error(`It gave up after ${longestMs / 1000} s.`);
  };
}
