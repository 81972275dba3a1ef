import { asNumber, asRecord, asString, isRecord, parseJson } from '../../../support/json';
import type { RecordFormat } from '../../shared/history/records';

export type Payload = Record<string, unknown>;

/** One line of a rollout, in the same shape for every generation of Codex. */
export interface RolloutRecord {
  type: string;
  payload: Payload;
  time?: string;
  ordinal?: number;
}

const RECORD_TYPES = new Set([
  'session_meta',
  'response_item',
  'event_msg',
  'turn_context',
  'compacted',
  'world_state',
  'token_usage_record',
  'inter_agent_communication',
  'inter_agent_communication_metadata',
  'dynamic_tools_updated',
  'retained_context',
  'security_risk_score',
  'realtime_item',
  'state',
]);

/** The oldest rollouts have no envelope: each of these stands on a line by itself. */
const BARE_ITEM = /^(?:message|reasoning|(?:function|custom_tool|local_shell|web_search)_call(?:_output)?)$/;

export const FORMAT: RecordFormat<RolloutRecord> = {
  parse: parseRecord,
  recover: recoverRecord,
  isKnown: isKnownRecord,
};

export function isKnownRecord(record: RolloutRecord): boolean {
  return RECORD_TYPES.has(record.type);
}

/** The record on a line, or undefined if the line is not one. `trim` takes a byte-order mark and `\r` too. */
export function parseRecord(line: string): RolloutRecord | undefined {
  const value = parseJson(line.trim());
  if (!isRecord(value)) return undefined;
  const type = asString(value.type);
  const time = asString(value.timestamp);
  if (type && BARE_ITEM.test(type) && isBareItem(value)) return { type: 'response_item', payload: value };
  if (type) return { type, payload: asRecord(value.payload), time, ordinal: asNumber(value.ordinal) };
  if (value.record_type === 'state') return { type: 'state', payload: value };
  const isBareHeader = time && /^[\da-f-]{36}$/i.test(asString(value.id) ?? '');
  return isBareHeader ? { type: 'session_meta', payload: value, time } : undefined;
}

function isBareItem(value: Payload): boolean {
  return value.type !== 'message' || ('role' in value && 'content' in value);
}

/** A write that was cut short leaves half a record with the next one joined on. This is that next one. */
export function recoverRecord(tornLine: string): RolloutRecord | undefined {
  const start = tornLine.lastIndexOf('{"timestamp":');
  const record = start > 0 ? parseRecord(tornLine.slice(start)) : undefined;
  return record && isKnownRecord(record) ? record : undefined;
}

/** The `type` of an `event_msg`, with paginated history's `item_completed` named by the item that it carries. */
export function eventOf(record: RolloutRecord): { name: string; body: Payload } {
  if (record.type !== 'event_msg') return { name: '', body: {} };
  const body = record.payload.type === 'item_completed' ? asRecord(record.payload.item) : record.payload;
  const name = asString(body.type) ?? '';
  return { name: name.replace(/^turn_(started|complete)$/, 'task_$1'), body };
}
