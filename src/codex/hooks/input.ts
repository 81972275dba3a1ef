import { PackedInError } from '../../support/errors';
import { asRecord, asString, parseJson } from '../../support/json';

/** What Codex sends to a hook. */
export interface HookInput {
  event: string;
  transcriptPath: string;
  cwd: string;
  /** Why a session starts: `startup`, `resume`, `clear` or `compact`. */
  source?: string;
  /** Why Codex compacts: `auto` or `manual`. */
  trigger?: string;
  turnId?: string;
  prompt?: string;
  toolName?: string;
  toolInput?: unknown;
  toolResponse?: unknown;
}

export function parseHookInput(text: string): HookInput | undefined {
  return hookInputOf(asRecord(parseJson(text.replace(/^\uFEFF/, ''))));
}

/** Undefined for an ephemeral thread, such as the fork on which a handoff is verified: it has no history to keep. */
export function hookInputOf(fields: Record<string, unknown>): HookInput | undefined {
  const event = asString(fields.hook_event_name);
  if (!event) {
    throw new PackedInError(
      'The input is not a JSON object with hook_event_name.',
      'This command is for Codex to run: `packedin setup` registers it.',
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
