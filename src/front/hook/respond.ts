// The agent waits for each hook, so what only some events need is imported when they come.
import { momentOf, type HookInput } from '../../agents/shared/hooks/input';
import { agentOfLog } from '../../agents/shared/hooks/agent-of';
import { takeLine } from '../../agents/shared/hooks/left-line';
import type { HookReply } from '../../agents/shared/hooks/output';
import { keepQuiet, stopKeepingQuiet } from '../../agents/shared/hooks/quiet';
import { readMeta } from '../../agents/shared/sessions/log';
import { PROMPT_TAG } from '../../agents/shared/tags';
import { handedOffTo } from '../../features/handoff/records';
import { warnIfHandedOff } from '../../features/restore/handed-off';
import { noticesFor } from '../../features/restore/notices';
import { owesWords } from '../../features/restore/phase';
import { readPhase } from '../../features/restore/round';
import { pathExists } from '../../support/files';
import { attempt } from '../../support/hook-log';

/** What to tell the agent and the user, if anything. */
export async function respondTo(input: HookInput): Promise<HookReply> {
  const threadId = input.threadId ?? (await readMeta(input.transcriptPath)).threadId;
  // A session that keeps no log names one all the same. Only at its first prompt is a log yet to come.
  if (input.event !== 'UserPromptSubmit' && !(await pathExists(input.transcriptPath))) return {};
  const moment = momentOf(input);
  const moveRound = async () => (moment ? noticesFor({ threadId, rollout: input.transcriptPath }, moment) : {});
  if (input.event === 'PreCompact') return moveRound();
  if (input.event === 'UserPromptSubmit') await attempt('prompt', () => notePrompt(threadId, input));
  const memory = { forAgent: await attempt('memory', () => askMemory(threadId, input)) };
  const warning = await attempt('handoff', () => warnIfHandedOff(threadId, input));
  // After the slow parts, so that a hook which runs out of time has not used the notice up.
  const notices = await attempt('restore', moveRound);
  await attempt('quiet', async () =>
    (await awaitsNote(input)) ? stopKeepingQuiet(threadId) : settleQuiet(threadId, input),
  );
  const left = { forUser: await attempt('line', () => takeLine(threadId)) };
  const join = (to: keyof HookReply, separator: string) =>
    [left, notices, warning, memory].flatMap((reply: HookReply | undefined) => reply?.[to] ?? []).join(separator);
  return { forAgent: join('forAgent', '\n\n'), forUser: join('forUser', '\n') };
}

/** The MCP server does the work of the hook that will follow its tool, so that the agent need not wait for Node to start. */
export async function respondAhead(threadId: string, cwd: string): Promise<void> {
  // Only a real hook knows the turn, of which a warning must keep track.
  if (await handedOffTo(threadId)) return;
  await settleQuiet(threadId, { event: 'PostToolUse', cwd });
}

/** A user who types on in this thread has answered the agent's request for a handoff. */
async function notePrompt(threadId: string, { prompt }: HookInput): Promise<void> {
  if (prompt?.startsWith(PROMPT_TAG)) return;
  const { dismissHandoffRequest, requestedHandoff } = await import('../../core/checkpoint/store');
  const request = await requestedHandoff(threadId);
  if (request) await dismissHandoffRequest(request);
}

async function askMemory(threadId: string, input: HookInput): Promise<string | undefined> {
  if (input.event === 'PostToolUse' && input.toolName !== 'Bash') return undefined;
  return (await import('../../features/memory/hook-context')).memoryForHook({ ...input, threadId });
}

/** The window comes with a tool call, and the model may have been changed, so a turn's first call must be heard. */
async function awaitsNote({ event, transcriptPath }: HookInput): Promise<boolean> {
  return event === 'UserPromptSubmit' && (await agentOfLog(transcriptPath)).hooks.takeNote !== undefined;
}

/** Memory learns between turns, so the quiet lasts for one turn at most. */
async function settleQuiet(threadId: string, { event, cwd }: Pick<HookInput, 'event' | 'cwd'>): Promise<void> {
  if (event === 'SessionStart') return;
  if (event.endsWith('Stop') || owesWords(await readPhase(threadId))) return stopKeepingQuiet(threadId);
  const { commandsWithKnownFix } = await import('../../features/memory/known-fix-commands');
  await keepQuiet(threadId, await commandsWithKnownFix(cwd));
}
