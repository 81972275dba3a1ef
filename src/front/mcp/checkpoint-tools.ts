import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { Room } from '../../core/checkpoint/describe';
import type { History } from '../../core/pack/history';
import { counted } from '../../support/text';
import { sessionOf } from './caller-session';
import { READS_ONLY, toolHandler, WRITES_TO_STORE, type Caller } from './tool';

const ROOM_IN_A_RESULT: Room = { statement: Infinity, fileList: 3000 };

const HANDOFF_NOTE =
  'End your turn now, and tell the user why. If PackedIn runs in their editor, it then offers or starts the handoff. ' +
  'Otherwise they can run `packedin continue`.';

const optionalText = z.string().optional();

const checkpointInput = z.object({
  reason: z.string().describe('Why now'),
  done: optionalText,
  in_progress: optionalText,
  next: z.string().describe('The next step, then the rest of the plan'),
  confirmed_facts: optionalText,
  rejected_ideas: optionalText,
  scope_limits: optionalText,
  remaining_tests: optionalText,
  handoff: z.boolean().optional().describe('Ask to go on in a new thread when this turn ends'),
});

export function addCheckpointTools(server: McpServer): void {
  server.registerTool(
    'checkpoint',
    {
      description: 'Save where the work stands, to outlast a compaction. Branch, HEAD and file hashes are added.',
      inputSchema: checkpointInput,
      annotations: WRITES_TO_STORE,
    },
    toolHandler(saveCheckpoint),
  );
  server.registerTool(
    'verify',
    {
      description:
        'Read the latest checkpoint and compare the repository with it: each file unchanged, changed or missing, ' +
        'and whether branch or HEAD moved.',
      inputSchema: z.object({}),
      annotations: READS_ONLY,
    },
    toolHandler(async (_input, caller) => {
      const { describeCheckpoint } = await import('../../core/checkpoint/describe');
      const { requireLatest } = await import('../../core/checkpoint/latest');
      return describeCheckpoint(await requireLatest(await historyOf(caller)), ROOM_IN_A_RESULT);
    }),
  );
}

async function historyOf(caller: Caller): Promise<History> {
  return (await import('../../agents/shared/history/open')).loadHistory((await sessionOf(caller)).path);
}

async function saveCheckpoint(input: z.infer<typeof checkpointInput>, caller: Caller): Promise<string> {
  const { takeCheckpoint } = await import('../../core/checkpoint/take');
  const checkpoint = await takeCheckpoint(await historyOf(caller), {
    author: 'agent',
    reason: input.reason,
    done: input.done,
    inProgress: input.in_progress,
    next: input.next,
    confirmedFacts: input.confirmed_facts,
    rejectedIdeas: input.rejected_ideas,
    scopeLimits: input.scope_limits,
    remainingTests: input.remaining_tests,
    handoff: input.handoff ?? false,
  });
  const saved = `Checkpoint saved, with the hashes of ${counted(checkpoint.workTree.files.length, 'file')}.`;
  return checkpoint.handoff ? `${saved} ${HANDOFF_NOTE}` : saved;
}
