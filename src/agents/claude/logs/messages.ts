// Much that the user never typed travels in the user's role. A record's own marks decide whose words it holds, and its
// wording only where it has none.
import type { HandoffOrigin, UserEvent } from '../../../core/history/events';
import type { MessagePart } from '../../../core/history/user-text';
import { asRecord, asString } from '../../../support/json';
import { parseHandoffTag, PROMPT_TAG } from '../../shared/tags';
import { blocksOf, inTag, messageOf, textsOf, type Fields, type LogRecord } from './records';

export type Message =
  | { kind: 'request'; parts: MessagePart[]; via?: UserEvent['via']; images: Fields[] }
  | { kind: 'handoff'; text: string; origin: HandoffOrigin }
  /**
   * `prompt` is PackedIn's, `automatic` starts a turn that nobody typed, `expansion` is what a slash command stands for,
   * `peer` is from another agent, and `notification` says that a task in the background has ended.
   */
  | { kind: 'prompt' | 'automatic' | 'expansion' | 'peer' | 'notification' | 'summary' | 'skill'; text: string }
  /** A command that the user ran with `!`, and then what it printed. */
  | { kind: 'shell' | 'shell output'; text: string }
  /** A hook has ended the turn, for this reason. */
  | { kind: 'stopped'; text: string }
  | { kind: 'interruption' | 'injected' };

const INJECTED: Message = { kind: 'injected' };
const REMINDER = /^<system-reminder>[^]*?<\/system-reminder>\s*|\n<system-reminder>\n[^]*<\/system-reminder>\s*$/g;
const EDITOR_CONTEXT = /^<ide_\w+>/;
const SKILL_OPENING = /^Base directory for this skill: (.*)/;
const INTERRUPTION = /^\[Request interrupted by user[\w ]*\]$/;
/** A command that Claude Code carries out by itself, such as /model, is written with its name first. */
const OWN_COMMAND = /^<(?:command-name|local-command-\w+)>|^\/compact(?:\s|$)/;
const SUMMARY_WRAPPING = [
  /^This session is being continued[^]*?\n(?=Analysis:|Summary:)/,
  /\nIf you need specific details from before compaction[^]*$/,
];

/** Undefined for a record that is no message in the user's role. One that is typed in mid-turn is an attachment. */
export function readMessage(record: LogRecord): Message | undefined {
  const attachment = asRecord(record.attachment);
  if (attachment.type === 'queued_command') return readInMidTurn(attachment.prompt, attachment);
  const blocks = record.type === 'user' ? blocksOf(messageOf(record).content) : undefined;
  return blocks && !blocks.some(({ type }) => type === 'tool_result') ? classify(record, blocks) : undefined;
}

export function readInMidTurn(content: unknown, marks: Fields = {}): Message {
  const message = classify(marks, blocksOf(content));
  return message.kind === 'request' ? { ...message, via: 'steer' } : message;
}

/** What the user types as they allow a call stands beside its result. */
export function readBesideResult(record: LogRecord): Message {
  const blocks = blocksOf(messageOf(record).content);
  const loadsTool = blocks.some(({ content }) => blocksOf(content).some(({ type }) => type === 'tool_reference'));
  return loadsTool
    ? INJECTED
    : readInMidTurn(
        blocks.filter(({ type }) => type === 'text'),
        record,
      );
}

function classify(marks: Fields, blocks: Fields[]): Message {
  const texts = textsOf(blocks).flatMap((text) => text.replace(REMINDER, '').trim() || []);
  const text = texts.join('\n');
  const images = blocks.filter(({ type }) => type === 'image');
  if (text === '' && images.length === 0) return INJECTED;
  const message = byMarks(marks, text) ?? byWording(text);
  if (message) return message;
  const isEditors = (part: string) => EDITOR_CONTEXT.test(part);
  // The request goes first, where open files and selections cannot bury it.
  const parts = [
    ...texts.filter((part) => !isEditors(part)).map((part) => ({ text: asTyped(part) })),
    ...texts.filter(isEditors).map((part) => ({ text: part, from: 'editor' as const })),
  ];
  return { kind: 'request', parts, images };
}

function byMarks(marks: Fields, text: string): Message | undefined {
  const origin = asRecord(marks.origin);
  const sender = asString(origin.kind) ?? (marks.promptSource === 'system' ? 'system' : undefined);
  if (marks.isCompactSummary === true)
    return { kind: 'summary', text: SUMMARY_WRAPPING.reduce((rest, wrapping) => rest.replace(wrapping, ''), text) };
  if (sender === 'task-notification' || marks.commandMode === 'task-notification')
    return { kind: 'notification', text };
  if (sender === 'peer') return { kind: 'peer', text: asString(origin.body) ?? text };
  if (sender !== undefined && sender !== 'human') return { kind: 'automatic', text };
  // Claude Code writes all of the message that starts a session from an approved plan.
  if (marks.planContent) return { kind: 'request', parts: [{ text, from: 'plan' }], via: 'plan', images: [] };
  if (marks.isMeta !== true) return undefined;
  const skillFolder = SKILL_OPENING.exec(text)?.[1];
  if (skillFolder) return { kind: 'skill', text: `${skillFolder.split(/[\\/]/).at(-1) ?? ''} (${skillFolder})` };
  return OWN_COMMAND.test(text) ? INJECTED : { kind: 'expansion', text };
}

function byWording(text: string): Message | undefined {
  const origin = parseHandoffTag(text);
  if (origin) return { kind: 'handoff', text, origin };
  if (text.startsWith(PROMPT_TAG)) return { kind: 'prompt', text };
  if (INTERRUPTION.test(text)) return { kind: 'interruption' };
  if (text.startsWith('Operation stopped by hook:')) return { kind: 'stopped', text };
  if (OWN_COMMAND.test(text) || text.startsWith('Stop hook feedback:')) return INJECTED;
  if (/^\{"task_id":/.test(text) || text.startsWith('<task-notification>')) return { kind: 'notification', text };
  if (/^(?:Another Claude session sent a message:\n)?<(?:teammate|agent)-message /.test(text))
    return { kind: 'peer', text };
  if (text.startsWith('<bash-input>')) return { kind: 'shell', text: inTag('bash-input', text) ?? '' };
  if (!/^<bash-std(?:out|err)>/.test(text)) return undefined;
  return { kind: 'shell output', text: [inTag('bash-stdout', text), inTag('bash-stderr', text)].join('\n') };
}

/** A slash command is recorded in tags. This is the line that the user typed. */
function asTyped(text: string): string {
  const name = text.startsWith('<command-message>') ? inTag('command-name', text) : undefined;
  return name === undefined ? text : `${name} ${inTag('command-args', text) ?? ''}`.trim();
}

/** Claude Code adds these to a tool's result. A file's lines are numbered, so none of them can pass for one. */
export function withoutReminders(result: string): string {
  return result.replace(/\s*^<system-reminder>[^]*?<\/system-reminder>$/gm, '');
}
