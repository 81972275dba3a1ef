import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { SessionMeta } from '../../core/history/model';
import { checkReplySchema } from '../../features/handoff/check';
import type { Delivery } from '../../features/restore/parts';
import { attempt } from '../../support/hook-log';
import { sessionOf } from './caller-session';
import { ALWAYS_OFFERED, imageContent, READS_ONLY, toolHandler } from './tool';

/** By then the agent has its list of tools. */
const IDLE_AFTER_MS = 3000;

const restoreInput = z.looseObject({ part: z.number().optional() });

// Both change nothing but PackedIn's own notes. Codex runs a read-only tool unasked under every approval policy.
export function addRestoreTools(server: McpServer): void {
  setTimeout(() => void attempt('load', loadAhead), IDLE_AFTER_MS).unref();
  server.registerTool(
    'restore',
    {
      description: 'Your briefing and pages. Call it when PackedIn says so, after a compaction.',
      inputSchema: restoreInput,
      annotations: READS_ONLY,
      _meta: ALWAYS_OFFERED,
    },
    roundHandler(async (input, { threadId, path: rollout }) => {
      const { sendRestore } = await import('../../features/restore/send');
      // Models often fill a field that they do not need with 0.
      const part = Math.max(1, input.part ?? 1);
      return sendRestore({ threadId, rollout, part, showsImages: input.shows_images === true });
    }),
  );
  server.registerTool(
    'confirm',
    {
      description: 'Answer the check that restore asks.',
      inputSchema: checkReplySchema,
      annotations: READS_ONLY,
      _meta: ALWAYS_OFFERED,
    },
    roundHandler(async (reply, { threadId, path: rollout }) =>
      (await import('../../features/restore/confirm')).confirmRestore({ threadId, rollout }, reply),
    ),
  );
}

/** The agent waits for a restore, so its code is loaded while nobody does. */
function loadAhead(): Promise<unknown> {
  return Promise.all([
    import('../../features/restore/confirm'),
    import('../hook/respond'),
    import('../../features/memory/known-fix-commands'),
  ]);
}

function roundHandler<Input>(deliver: (input: Input, session: SessionMeta) => Promise<Delivery>) {
  return toolHandler<Input>(async (input, caller) => {
    const session = await sessionOf(caller);
    const { text, pngs = [] } = await deliver(input, session);
    const { respondAhead } = await import('../hook/respond');
    await attempt('PostToolUse', () => respondAhead(session.threadId, caller.cwd));
    return { content: [{ type: 'text', text }, ...pngs.map((png) => imageContent(png))] };
  });
}
