import type { HandoffOrigin } from '../../../core/history/events';
import { asArray, asRecord, asString } from '../../../support/json';
import type { Payload } from './records';
import { isAutomationEnvelope, isUsersEnvelope } from './envelopes';
import { EVIDENCE_TAG, parseHandoffTag, PROMPT_TAG } from '../../shared/tags';

/** What a message in the user's role really is. Codex, hooks, subagents and PackedIn all write in that role. */
export type UserRoleMessage =
  | { kind: 'user' | 'automatic' | 'prompt' | 'subagent' | 'skill' | 'shell'; text: string }
  | { kind: 'handoff'; text: string; origin: HandoffOrigin }
  | { kind: 'injected' };

const INJECTED_OPENINGS = [
  '# AGENTS.md',
  '<environment_context>',
  '<user_instructions>',
  '<turn_aborted>',
  '<recommended_plugins>',
  'Warning: apply_patch was requested',
  'Warning: The maximum number of unified exec',
  'Warning: Your account was flagged',
  'Another language model started to solve',
  'You were originally given instructions from a user',
];
/** Where a part of a message came from, in the words of its `provenance`. */
const OTHER_ORIGINS = ['harness', 'tool', 'model', 'developer_instructions'];
const WRAPPER_TAG = /^<([a-z]+(?:[_ ][a-z]+)+)[ >]/;
const IMAGE_WRAPPER = /^<image\b[^\n]*>$|^<\/image>$/;

/** The text of each content part, with a mark where an image or a sound stood. */
export function partTexts(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  return asArray(content).map((part) => {
    const { type, text } = asRecord(part);
    const medium = /image|audio/i.exec(asString(type) ?? '')?.[0];
    return asString(text) ?? (medium ? `[${medium.toLowerCase()}]` : '');
  });
}

export function imageUrls(content: unknown): string[] {
  return asArray(content).flatMap((part) => asString(asRecord(part).image_url) ?? []);
}

export function readUserRoleMessage(payload: Payload): UserRoleMessage {
  const metadata = asRecord(payload.internal_chat_message_metadata_passthrough);
  const labels = asArray(metadata.content_item_kinds).map(asString);
  const parts = partTexts(payload.content);
  if (labels.includes('user.heartbeat')) return { kind: 'automatic', text: parts.join('\n') };
  const origins = asArray(metadata.content_item_metadata).map((part) => asRecord(asRecord(part).provenance).type);
  const isOthers = (index: number) => OTHER_ORIGINS.includes(asString(origins[index]) ?? '');
  const isLabelledTyped = labels.some((label) => label?.startsWith('user.'));
  const special =
    readOwnMessage(parts.join('\n')) ?? (isLabelledTyped ? undefined : readRelayedMessage(parts.join('\n')));
  if (special) return special;
  if (!isLabelledTyped && asString(metadata.turn_id)?.startsWith('auto-compact')) return { kind: 'injected' };
  return readTypedText(parts.filter((part, index) => !isOthers(index) && isTyped(part, labels[index])).join('\n'));
}

/** Codex also records typed input as an event, which is the only record of it in some files. */
export function readTypedText(text: string): UserRoleMessage {
  if (text.trim() === '') return { kind: 'injected' };
  return readOwnMessage(text) ?? { kind: isAutomationEnvelope(text) ? 'automatic' : 'user', text };
}

function readOwnMessage(text: string): UserRoleMessage | undefined {
  const origin = parseHandoffTag(text);
  if (origin) return { kind: 'handoff', text: text.slice(text.indexOf('>') + 1).trim(), origin };
  if (text.startsWith(EVIDENCE_TAG)) return { kind: 'injected' };
  return text.startsWith(PROMPT_TAG) ? { kind: 'prompt', text } : undefined;
}

function readRelayedMessage(text: string): UserRoleMessage | undefined {
  const [opening, tag] = /^\s*<(skill|subagent_notification|user_action|user_shell_command)>/.exec(text) ?? [];
  if (!opening) return undefined;
  const inner = text
    .slice(opening.length)
    .replace(`</${tag ?? ''}>`, '')
    .trim();
  if (tag !== 'skill') return { kind: tag === 'user_shell_command' ? 'shell' : 'subagent', text: inner };
  const field = (name: string) => new RegExp(`<${name}>([^<]*)</${name}>`).exec(inner)?.[1] ?? '';
  return { kind: 'skill', text: `${field('name')} ${field('path')}`.trim() };
}

function isTyped(part: string, label: string | undefined): boolean {
  const text = part.trim();
  if (IMAGE_WRAPPER.test(text)) return false;
  // A goal has records of its own, and this form of it comes again with every compaction.
  if (label && label !== 'unknown') return label.startsWith('user.') && !label.startsWith('user.goal');
  if (isUsersEnvelope(text)) return true;
  const wrapper = WRAPPER_TAG.exec(text)?.[1];
  return !INJECTED_OPENINGS.some((opening) => text.startsWith(opening)) && !(wrapper && text.endsWith(`</${wrapper}>`));
}
