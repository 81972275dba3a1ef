// How PackedIn marks what it sends to a thread, so that none of it is later read as history or as the user's words.
// Rollouts keep these marks for ever: add to them, and never change one.
import type { HandoffOrigin } from '../../core/history/events';

/** The tool in whose name the state and the pages are injected. */
export const CONTEXT_TOOL = 'packedin_context';

/** The tools through which a thread gets its pack back after a compaction, and takes the check. */
export const RESTORE_TOOLS = ['mcp__packedin__restore', 'mcp__packedin__confirm'];

/** Starts every text that those tools return. */
export const RESTORE_TAG = '[PackedIn restore] ';

/** Starts the text that a hook gives in place of a pack. */
export function shortTextOpening(agentName: string): string {
  return `PackedIn: ${agentName} has just compacted this thread.`;
}

/** Whether a script printed such a text, by itself or inside the tool's whole result. */
export function isRestoreText(printed: string): boolean {
  return printed.replace(/^[{[][\w\s"{}[\]:,]{0,60}"text": ?"/, '').startsWith(RESTORE_TAG);
}

/** Whether such a text is the start of a pack, and no notice. */
export function isPackText(text: string): boolean {
  return text.startsWith(RESTORE_TAG) && text.includes('Pack id: ');
}

/** Starts every prompt of ours. Codex's picker shows the first prompt, so this one is readable. */
export const PROMPT_TAG = '[PackedIn] ';

/** Starts a user message that quotes evidence, for providers that refuse injected tool calls. */
export const EVIDENCE_TAG = '<packedin-evidence>';

const HANDOFF_TAG = /^<packedin-handoff pack="([\w-]+)" thread="([\w-]+)" lines="(\d+)" files="(\d{1,6})">/;

/** Starts the one user message of a handoff. */
export function handoffTag(origin: HandoffOrigin): string {
  const { packId, sourceThreadId, sourceLines, earlierFiles } = origin;
  return `<packedin-handoff pack="${packId}" thread="${sourceThreadId}" lines="${sourceLines}" files="${earlierFiles}">`;
}

export function parseHandoffTag(text: string): HandoffOrigin | undefined {
  const [, packId, sourceThreadId, lines, files] = HANDOFF_TAG.exec(text) ?? [];
  if (!packId || !sourceThreadId) return undefined;
  return { packId, sourceThreadId, sourceLines: Number(lines), earlierFiles: Number(files) };
}
