import fs from 'node:fs/promises';
import { readStatus } from '../../agents/shared/sessions/log';
import { PROMPT_TAG } from '../../agents/shared/tags';
import { undefinedIfMissing } from '../../support/errors';
import { leanInstruction } from './lean';
import { readSettings } from './settings';

/** The agent waits for its hooks. A longer log is left to the editor and the command line. */
const LARGEST_LEARNED_LOG = 64 * 1024 * 1024;
const CATCH_UP_MS = 2000;

/** The fields of the agent's hook input that memory uses. */
interface HookCall {
  event: string;
  threadId: string;
  /** An ephemeral thread has none. */
  transcriptPath?: string;
  cwd: string;
  prompt?: string;
  /** Why a session starts. */
  source?: string;
  toolInput?: unknown;
  toolResponse?: unknown;
}

/**
 * What memory adds to the agent's context. It has a developer's authority there, so it holds no tool output and none of
 * the agent's statements. The agent waits for each hook, so each part is imported only when it is needed.
 */
export async function memoryForHook(call: HookCall): Promise<string | undefined> {
  const { event, transcriptPath } = call;
  if (!transcriptPath) return undefined;
  if (event === 'PostToolUse')
    return (await import('./known-fix')).knownFix(call.cwd, call.toolInput, call.toolResponse);
  if (event === 'UserPromptSubmit') return promptContext(call, transcriptPath);
  const { learn, leanCommunication } = await readSettings();
  if (event === 'SessionStart' && call.source === 'compact') {
    const lean = await leanInstruction(call.threadId, leanCommunication, { compacted: true });
    const changed = await (await import('./changed-elsewhere')).rulesChangedElsewhere(call.cwd, call.threadId);
    return [changed, lean].filter(Boolean).join('\n\n') || undefined;
  }
  if (event === 'Stop' && learn && (await fs.stat(transcriptPath)).size <= LARGEST_LEARNED_LOG) {
    await (await import('./learning/learn')).learnLatestTurns(transcriptPath);
  }
  return undefined;
}

async function promptContext(call: HookCall, transcriptPath: string): Promise<string | undefined> {
  const { firstPrompt, leanCommunication } = await readSettings();
  const packet = firstPrompt ? await firstPromptPacket(call, transcriptPath) : undefined;
  const lean = await leanInstruction(call.threadId, leanCommunication);
  return [packet, lean].filter(Boolean).join('\n\n') || undefined;
}

async function firstPromptPacket({ prompt, cwd }: HookCall, transcriptPath: string): Promise<string | undefined> {
  // A thread that starts with a prompt of ours comes from a handoff, which brought its own packet.
  if (!prompt || prompt.startsWith(PROMPT_TAG)) return undefined;
  const written = (await fs.stat(transcriptPath).catch(undefinedIfMissing))?.size;
  if (written && (await readStatus(transcriptPath)).usedTokens !== null) return undefined;
  // An interrupted turn has no Stop hook, and may have withdrawn a rule.
  await (await import('./learning/learn')).catchUp(cwd, { withinMs: CATCH_UP_MS });
  const { buildPacket } = await import('./packet');
  const { text } = await buildPacket({ task: prompt, cwd, forHook: true });
  return text && `PackedIn's memory of this project, from earlier threads. The request comes first.\n${text}`;
}
