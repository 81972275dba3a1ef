import { PackedInError } from '../../../support/errors';
import { asRecord, asString, parseJson } from '../../../support/json';

/** What an agent sends to a hook. The agents have the same names for their events and for most fields. */
export interface HookInput {
  event: string;
  /** The agent's own name for it, where it tells apart more kinds. A reply must give that name. */
  ownEvent?: string;
  /** Where the log cannot be asked, since it may not be written yet. */
  threadId?: string;
  transcriptPath: string;
  cwd: string;
  /** Why a session starts: `startup`, `resume`, `clear` or `compact`. */
  source?: string;
  /** Why the agent compacts: `auto` or `manual`. */
  trigger?: string;
  turnId?: string;
  prompt?: string;
  toolName?: string;
  toolInput?: unknown;
  toolResponse?: unknown;
  /** The model and its window, from an agent whose log does not hold the window. */
  window?: { model: string; tokens: number };
}

/** What a hook means to a restore, in words that fit any agent. */
export type Moment =
  'full-compaction-begins' | 'asked-compaction-begins' | 'compaction-ended' | 'prompt' | 'tool-ended' | 'turn-ended';

/** Codex 0.177 fires SessionStart straight after a compaction, even in mid-turn. Codex 0.144 holds it until the next turn. */
export function momentOf({ event, source, trigger }: HookInput): Moment | undefined {
  if (event === 'PreCompact') return trigger === 'auto' ? 'full-compaction-begins' : 'asked-compaction-begins';
  if (event === 'SessionStart') return source === 'compact' ? 'compaction-ended' : undefined;
  if (event === 'UserPromptSubmit') return 'prompt';
  if (event === 'PostToolUse') return 'tool-ended';
  return event === 'Stop' || event === 'SubagentStop' ? 'turn-ended' : undefined;
}

export function parseHookFields(text: string): Record<string, unknown> {
  return asRecord(parseJson(text.replace(/^\uFEFF/, '')));
}

/** Undefined for an ephemeral thread, such as the fork on which a handoff is verified: it has no history to keep. */
export function hookInputOf(fields: Record<string, unknown>): HookInput | undefined {
  const event = asString(fields.hook_event_name);
  if (!event) {
    throw new PackedInError(
      'The input is not a JSON object with hook_event_name.',
      'This command is for the agent to run: `packedin setup` registers it.',
    );
  }
  const transcriptPath = asString(fields.transcript_path);
  if (!transcriptPath) return undefined;
  return {
    event,
    transcriptPath,
    cwd: asString(fields.cwd) ?? process.cwd(),
    source: asString(fields.source),
    trigger: asString(fields.trigger),
    turnId: asString(fields.turn_id),
    prompt: asString(fields.prompt),
    toolName: asString(fields.tool_name),
    toolInput: fields.tool_input,
    toolResponse: fields.tool_response,
  };
}
