// No record marks the start or the end of a turn, so both are told from what is said.
import { OUR_ENTRYPOINT } from './files';
import { readMessage, type Message } from './messages';
import { blocksOf, messageOf, modelOf, type LogRecord } from './records';

const STARTING_MESSAGES: Message['kind'][] = ['request', 'handoff', 'prompt', 'automatic', 'notification', 'peer'];

export function startsTurn({ kind }: Message): boolean {
  return STARTING_MESSAGES.includes(kind);
}

/** Whether the agent is at work after this record. Undefined for one that changes nothing. */
export function isAtWorkAfter(record: LogRecord): boolean | undefined {
  // A handoff fills a thread without starting a turn.
  if (isTurnSummary(record) || record.entrypoint === OUR_ENTRYPOINT) return false;
  if (record.type === 'assistant') return modelOf(record) !== undefined && !mayBeAnswer(record);
  if (record.type !== 'user') return undefined;
  const message = readMessage(record);
  if (!message || startsTurn(message)) return true;
  return message.kind === 'interruption' || message.kind === 'stopped' ? false : undefined;
}

/** Written once the agent has stopped, in the terminal interface or where a hook ran. */
export function isTurnSummary({ type, subtype }: LogRecord): boolean {
  return type === 'system' && (subtype === 'turn_duration' || subtype === 'stop_hook_summary');
}

/** Older versions write a block before they know why its reply stops. Text is then an answer until a call follows. */
export function mayBeAnswer(record: LogRecord): boolean {
  const { content, stop_reason: reason } = messageOf(record);
  return reason !== 'tool_use' && blocksOf(content).at(-1)?.type === 'text';
}
