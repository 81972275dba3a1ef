import { labelOf, outcomeOf } from '../../core/pack/transcript';
import type { SessionEvent, UserEvent } from '../../core/history/events';
import { typedText } from '../../core/history/user-text';
import { relativeInside } from '../../support/paths';
import { oneLine } from '../../support/text';

const SUMMARY_LENGTH = 160;
const PATCH_VERBS = { add: 'Add', update: 'Update', delete: 'Delete' };
const KIND_NAMES: Record<string, string> = {
  user: 'Your message',
  agent: 'Reply',
  think: 'Reasoning',
  run: 'Command',
  patch: 'Patch',
  plan: 'Plan',
  tool: 'Tool call',
  out: 'Output',
  end: 'End of turn',
  subagent: 'Subagent',
  compaction: 'Compaction',
  handoff: 'Handoff',
  skill: 'Skill',
  prompt: 'PackedIn',
  automatic: 'Automatic message',
  goalEnd: 'End of goal',
  undone: 'Undone turns',
};
const MESSAGE_NAMES: Partial<Record<NonNullable<UserEvent['via']>, string>> = {
  goal: 'Goal',
  answer: 'Your answer',
  plan: 'Approved plan',
};

/** What each event is, in words for a person. An output is known by the call that printed it, and a file from `folder`. */
export function summarize(events: SessionEvent[], folder: string | undefined): { kind: string; summary: string }[] {
  const calls = new Map<string, string>();
  return events.map((event) => {
    const label = labelOf(event);
    const text = subjectOf(event, folder);
    if (event.kind === 'call') calls.set(event.callId, text);
    const subject = oneLine((event.kind === 'output' && calls.get(event.callId)) || text, SUMMARY_LENGTH);
    const outcome = outcomeOf(event);
    const kind = (event.kind === 'user' && event.via && MESSAGE_NAMES[event.via]) || (KIND_NAMES[label] ?? label);
    return { kind, summary: outcome ? `${subject} (${outcome})`.trim() : subject };
  });
}

/** A message may open with a long quotation, and a command in another folder with that folder. Either would fill a narrow row. */
function subjectOf(event: SessionEvent, folder: string | undefined): string {
  const short = (path: string) => (folder && relativeInside(folder, path)) || path;
  if (event.kind === 'user') return typedText(event) || event.text;
  const [action] = event.kind === 'call' && event.actions.length === 1 ? event.actions : [];
  if (action?.type === 'patch')
    return action.files.map(({ kind, path }) => `${PATCH_VERBS[kind]} ${short(path)}`).join(', ') || event.text;
  if (action?.type !== 'command' || !action.directory || event.text === action.command) return event.text;
  return `${action.command} (in ${short(action.directory)})`;
}
