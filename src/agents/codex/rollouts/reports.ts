// Subagents report in two forms, one for each generation of Codex's tools for them.
import type { SubagentEvent } from '../../../core/history/events';
import { asRecord, asString, parseJson } from '../../../support/json';
import { readableJson } from '../tools/outputs';
import { partTexts } from './messages';
import type { Payload } from './records';

const MESSAGE_HEADER = /^Message Type: (\w+)\n(?:(?:Task name|Sender): .*\n)*Payload:\n?/;

export type Report = Pick<SubagentEvent, 'text' | 'agent' | 'isResult'>;

export function readAgentMessage(item: Payload): Report {
  const text = partTexts(item.content).join('\n');
  const [header = '', type] = MESSAGE_HEADER.exec(text) ?? [];
  return { text: text.slice(header.length), agent: asString(item.author), isResult: type === 'FINAL_ANSWER' };
}

export function readNotification(inner: string): Report {
  const { agent_path: path, agent_id: id, status } = asRecord(parseJson(inner));
  const result = asString(asRecord(status).completed);
  const text =
    result ??
    readableJson(inner)
      .map((piece) => piece.text)
      .join('\n');
  return { text, agent: asString(path ?? id), isResult: result !== undefined };
}
