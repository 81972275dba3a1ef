// Some of the conversation travels as calls: the agent's questions and plans, and what the user says to them.
import type { UserEvent } from '../../../core/history/events';
import { answerParts, type MessagePart } from '../../../core/history/user-text';
import { asArray, asRecord, asString } from '../../../support/json';
import type { Fields } from '../logs/records';

const QUESTION_TOOL = 'AskUserQuestion';
const PLAN_TOOL = 'ExitPlanMode';
const REFUSAL_WITH_WORDS = /^The user doesn't want to proceed[^\n]*the user said:\n([^]+)/;

export interface Reply {
  parts: MessagePart[];
  via: UserEvent['via'];
}

/** What the agent says through a call. Undefined for a call that does work. */
export function spokenText(tool: string, input: Fields): string | undefined {
  if (tool === PLAN_TOOL) return asString(input.plan) ?? '';
  if (tool !== QUESTION_TOOL) return undefined;
  const describeOption = ({ label, description }: Fields) =>
    `- ${asString(label) ?? ''}: ${asString(description) ?? ''}`;
  return asArray(input.questions)
    .map(asRecord)
    .flatMap(({ question, options }) => [asString(question), ...asArray(options).map(asRecord).map(describeOption)])
    .join('\n');
}

/** Stands above what the agent said, so that a reader takes no plan for an approved one. */
export function describeRefusal(tool: string): string {
  return tool === PLAN_TOOL ? '[The user did not approve this plan.]' : '[The user did not answer.]';
}

/** What the user said in a call's result: answers, the approval of a plan, or why they refused the call. */
export function readReply(tool: string, text: string, block: Fields, record: Fields): Reply | undefined {
  if (block.is_error === true) {
    // Another server's error can say anything, so its words count only where the record itself marks a refusal.
    const canBeForged = tool.startsWith('mcp__') && record.toolDenialKind === undefined;
    const words = canBeForged ? undefined : REFUSAL_WITH_WORDS.exec(text)?.[1];
    return words === undefined ? undefined : { parts: [{ text: words }], via: 'steer' };
  }
  const { plan, answers, annotations } = asRecord(record.toolUseResult);
  if (tool === PLAN_TOOL && typeof plan === 'string') return { parts: [{ text: plan, from: 'plan' }], via: 'plan' };
  const parts = Object.entries(tool === QUESTION_TOOL ? asRecord(answers) : {}).flatMap(([question, answer]) => {
    const given = [answer, asRecord(asRecord(annotations)[question]).notes].flatMap((part) => asString(part) || []);
    return given.length > 0 ? answerParts(question, given.join('\n')) : [];
  });
  return parts.length > 0 ? { parts, via: 'answer' } : undefined;
}
