// Codex's clients wrap what the user says together with text that is someone else's. This takes the two apart.
import type { UserEvent } from '../../../core/history/events';
import { type MessagePart, answerParts } from '../../../core/history/user-text';
import { asRecord, asString, parseJson } from '../../../support/json';

const REQUEST_HEADINGS = /^## My request(?: for Codex)?:/gm;
const QUESTION_REPLY = 'send_user_message_question_reply';
const DELEGATION = 'codex_delegation';
const PLAN_APPROVAL = /^(?:PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below\b.*)/;
const AUTOMATION = /^<heartbeat>[^]*<\/heartbeat>$|^Automation: .*\nAutomation ID: /;
const COMMENT_SECTION = /^# (?:Diff|Browser) comments:$/m;
const SELECTION = /^#{1,2} (?:Active selection|Selected text)/m;
const COMMENT_START = /^(?=## (?:User Comment|Comment|Requested annotation) \d+$)/m;
const NEXT_SECTION = /^(?:#{1,2} .*:$|<[a-z]+(?:-[a-z]+)+[ >])/m;

export interface OpenedEnvelope {
  parts: MessagePart[];
  via?: UserEvent['via'];
}

/** Other messages that are one tag from end to end are Codex's own. */
export function isUsersEnvelope(text: string): boolean {
  return inside(QUESTION_REPLY, text) !== undefined || inside(DELEGATION, text) !== undefined;
}

/** Codex labels whatever a client sends as typed, unless the client says otherwise. */
export function isAutomationEnvelope(text: string): boolean {
  return AUTOMATION.test(text.trim());
}

export function openEnvelope(message: string): OpenedEnvelope {
  // The last heading counts, since a selected file may hold one too.
  const heading = /^\s*#{1,2} /.test(message) ? [...message.matchAll(REQUEST_HEADINGS)].at(-1) : undefined;
  if (!heading)
    return message.trim().search(COMMENT_SECTION) === 0 ? { parts: openContext(message) } : openRequest(message.trim());
  const request = openRequest(message.slice(heading.index + heading[0].length).trim());
  // The request goes first, where open files and selections cannot bury it.
  return { ...request, parts: [...request.parts, ...openContext(message.slice(0, heading.index))] };
}

/** Among what the editor attaches are the user's comments, each after the place and the hunk that it is about. */
function openContext(context: string): MessagePart[] {
  const start = context.search(COMMENT_SECTION);
  // A selected file may hold the same headings, and nothing marks where a selection ends.
  const selection = context.search(SELECTION);
  const end = selection < 0 ? context.length : selection;
  if (start < 0 || end < start) return [{ text: context, from: 'editor' }];
  const [before = '', ...comments] = context.slice(start, end).split(COMMENT_START);
  return [
    { text: context.slice(0, start) + before, from: 'editor' },
    ...comments.flatMap(openComment),
    { text: context.slice(end), from: 'editor' },
  ];
}

function openComment(block: string): MessagePart[] {
  // The last label counts, since the text of a page that is commented on may hold one too.
  const label = [...block.matchAll(/^Comment:\s/gm)].at(-1);
  if (!label) return [{ text: block, from: 'editor' }];
  const rest = block.slice(label.index + label[0].length);
  const end = NEXT_SECTION.exec(rest)?.index ?? rest.length;
  return [
    { text: block.slice(0, label.index), from: 'editor' },
    { text: rest.slice(0, end) },
    { text: rest.slice(end), from: 'editor' },
  ];
}

function openRequest(text: string): OpenedEnvelope {
  const replies = inside(QUESTION_REPLY, text);
  if (replies !== undefined) {
    const parts = [parseJson(replies)]
      .flat()
      .map(asRecord)
      .flatMap(({ question, answer }) => {
        return typeof answer === 'string' ? answerParts(asString(question), answer) : [];
      });
    return { via: 'answer', parts: parts.length > 0 ? parts : [{ text: replies, from: 'agent' }] };
  }
  const delegated = inside(DELEGATION, text);
  if (delegated !== undefined) {
    const order = delegated.slice(delegated.indexOf('<input>'));
    return { parts: [{ text: inside('input', order.trim()) ?? delegated, from: 'agent' }] };
  }
  const approval = PLAN_APPROVAL.exec(text)?.[0];
  if (!approval) return { parts: [{ text }] };
  return { via: 'plan', parts: [{ text: approval }, { text: text.slice(approval.length), from: 'plan' }] };
}

function inside(tag: string, text: string): string | undefined {
  const [open, close] = [`<${tag}>`, `</${tag}>`];
  return text.startsWith(open) && text.endsWith(close) ? text.slice(open.length, -close.length) : undefined;
}
