// What one line of a rollout says by itself, and what threads are called.
import type { AttachedImage } from '../../../core/history/events';
import { joinParts, typedText } from '../../../core/history/user-text';
import { undefinedIfMissing } from '../../../support/errors';
import { asRecord, asString, parseJson } from '../../../support/json';
import type { Sighting } from '../../agent';
import { readLinesBackwards } from '../../shared/lines';
import { codexPath } from '../home';
import { openEnvelope } from './envelopes';
import { imageUrls, readUserRoleMessage } from './messages';
import { parseRecord } from './records';

export const THREAD_NAMES_FILE = 'session_index.jsonl';

const MEGABYTE = 1024 * 1024;
const DATA_URL = /^data:(image\/(?:png|jpeg|gif|webp));base64,/;

export function sight(line: string): Sighting | undefined {
  const record = parseRecord(line);
  if (!record) return undefined;
  const isUsersRole = record.type === 'response_item' && record.payload.role === 'user';
  const message = isUsersRole ? readUserRoleMessage(record.payload) : undefined;
  return {
    timeMs: Date.parse(record.time ?? '') || undefined,
    isCompaction: record.type === 'compacted',
    request: message?.kind === 'user' ? typedText(joinParts(openEnvelope(message.text).parts)) : undefined,
  };
}

export function imagesIn(line: string): AttachedImage[] {
  return imageUrls(parseRecord(line)?.payload.content).flatMap((url) => {
    const [prefix, mimeType] = DATA_URL.exec(url) ?? [];
    return prefix && mimeType ? [{ mimeType, bytes: Buffer.from(url.slice(prefix.length), 'base64') }] : [];
  });
}

/** Codex appends a line each time a thread is named, so the last one counts. */
export async function readNames(): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  try {
    const limits = { longestLine: MEGABYTE, mostBytes: MEGABYTE };
    for await (const line of readLinesBackwards(codexPath(THREAD_NAMES_FILE), limits)) {
      const entry = asRecord(parseJson(line.trim()));
      const [id, name] = [asString(entry.id), asString(entry.thread_name)];
      if (id && name && !names.has(id)) names.set(id, name);
    }
  } catch (error) {
    undefinedIfMissing(error);
  }
  return names;
}
