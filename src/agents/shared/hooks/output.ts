/** Of longer text, Codex shows the model only the two ends, and Claude Code only the opening. */
export const HOOK_TEXT_BYTES = 10_000;

/** The agent waits for a hook, so each gives up by itself, before the limit that is registered for it. */
export const LONGEST_ANSWER_MS = 20_000;

export interface HookReply {
  /** It has a developer's authority, so it holds only our own words and those that the user typed. */
  forAgent?: string;
  /** A line that the agent shows in its terminal, and not to the model. */
  forUser?: string;
}

/** What a hook prints. It is empty where there is nothing to say. */
export function formatHookReply(event: string, { forAgent, forUser }: HookReply): string {
  if (!forAgent && !forUser) return '';
  const hookSpecificOutput = forAgent ? { hookEventName: event, additionalContext: forAgent } : undefined;
  return `${JSON.stringify({ systemMessage: forUser || undefined, hookSpecificOutput })}\n`;
}
