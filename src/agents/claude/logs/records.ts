import { asArray, asNumber, asRecord, asString, isRecord, parseJson } from '../../../support/json';
import type { RecordFormat } from '../../shared/history/records';

export type Fields = Record<string, unknown>;

/** One line of a log. */
export interface LogRecord extends Fields {
  type: string;
  ordinal?: undefined;
}

/** These link by `uuid` and `parentUuid` into the conversation's tree. */
const TREE_TYPES = ['user', 'assistant', 'attachment', 'system', 'progress'];

/** These say nothing that the model sees. */
const BOOKKEEPING_TYPES = new Set([
  ...['api-request', 'api-request-blob', 'api-request-route', 'api-request-shape', 'call-started', 'cost-state'],
  ...['ai-title', 'custom-title', 'summary', 'tag', 'last-prompt', 'agent-name', 'agent-color', 'agent-setting'],
  ...['file-history-snapshot', 'file-history-delta', 'attribution-snapshot', 'worktree-state', 'pr-link'],
  ...['queue-operation', 'tools-used', 'mode', 'permission-mode', 'bridge-session', 'atis-latch'],
]);

/** What Claude Code names as the model of a reply that it wrote itself. */
const NO_MODEL = '<synthetic>';

export const FORMAT: RecordFormat<LogRecord> = {
  parse: parseRecord,
  recover: (tornLine) => parseRecord(tornLine.slice(tornLine.lastIndexOf('{"parentUuid":'))),
  isKnown: (record) => isInTree(record) || BOOKKEEPING_TYPES.has(record.type),
};

/** `trim` takes a byte-order mark and `\r` too. */
export function parseRecord(line: string): LogRecord | undefined {
  const value = parseJson(line.trim());
  return isRecord(value) && typeof value.type === 'string' ? (value as LogRecord) : undefined;
}

export function isInTree({ type, uuid }: LogRecord): boolean {
  return TREE_TYPES.includes(type) && typeof uuid === 'string';
}

export function isCompaction({ type, subtype }: LogRecord): boolean {
  return type === 'system' && subtype === 'compact_boundary';
}

export function messageOf(record: LogRecord): Fields {
  return asRecord(record.message);
}

/** Content is a list of blocks, or a string that stands for one block of text. */
export function blocksOf(content: unknown): Fields[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asArray(content).map(asRecord);
}

export function textsOf(blocks: Fields[]): string[] {
  return blocks.flatMap(({ type, text }) => (type === 'text' ? (asString(text) ?? []) : []));
}

/** The model that wrote a reply, if one did. */
export function modelOf(record: LogRecord): string | undefined {
  const model = record.type === 'assistant' ? asString(messageOf(record).model) : undefined;
  return model === NO_MODEL ? undefined : model;
}

/** The tokens of the request that a reply answered. `inputTokens` includes those that were cached. */
export function usageOf(record: LogRecord) {
  const usage = modelOf(record) ? asRecord(messageOf(record).usage) : {};
  const spent = countsOf(usage);
  // A reply that consults an advisor takes several passes over the context, and its counts are their sums.
  const lastPass = blocksOf(usage.iterations).findLast(({ type }) => type === 'message');
  const { inputTokens, outputTokens } = lastPass ? countsOf(lastPass) : spent;
  return spent.inputTokens > 0 ? { usedTokens: inputTokens + outputTokens, ...spent } : undefined;
}

function countsOf(usage: Fields) {
  const count = (name: string) => asNumber(usage[name]) ?? 0;
  const cachedTokens = count('cache_read_input_tokens');
  const inputTokens = count('input_tokens') + count('cache_creation_input_tokens') + cachedTokens;
  return { inputTokens, cachedTokens, outputTokens: count('output_tokens') };
}

/** What stands between a tag's first opening and its last end. */
export function inTag(tag: string, text: string): string | undefined {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start >= 0 && end > start ? text.slice(start + tag.length + 2, end) : undefined;
}

/** Behind another base URL, a reply can name another model than the one that Claude Code asked for. */
export function requestedModelOf(record: LogRecord): string | undefined {
  return modelOf(record) && (asString(record.requestedModel) ?? modelOf(record));
}
