import { undefinedIfMissing } from '../../../support/errors';
import { asRecord, asString, parseJson } from '../../../support/json';
import { codexPath } from '../../../support/locations';
import { oneLine, opening } from '../../../support/text';
import { TextCleaner } from '../../../core/history/clean-text';
import { joinParts, typedText } from '../../../core/history/user-text';
import { openEnvelope } from '../../codex/rollouts/envelopes';
import { isCompressed, readLines, readLinesBackwards } from '../lines';
import { readUserRoleMessage } from '../../codex/rollouts/messages';
import type { SessionStatus, SessionSummary } from '../../../core/history/model';
import { recordTimeMs } from './rank';
import { parseRecord } from '../../codex/rollouts/records';
import { readStatus } from '../../codex/rollouts/status';

export const THREAD_NAMES_FILE = 'session_index.jsonl';

const MEGABYTE = 1024 * 1024;
const TITLE_LENGTH = 80;
/** The first request stands behind Codex's instructions, which take a few records. */
const HEAD = { lines: 40, characters: MEGABYTE / 2, chunkBytes: 64 * 1024 };
/** A compaction further back than this is old news, by when the agent has built a new working set. */
const RECENT = { bytes: 2 * MEGABYTE, ms: 24 * 60 * 60 * 1000 };
const MOST_NEW_BYTES = 32 * MEGABYTE;

interface RecentEvents {
  /** When Codex compacted it, recently or while it was followed: the latest two times, the last first. */
  compactionsMs: number[];
  /** When the user last sent a message, if that was recently or while it was followed. */
  promptedMs: number | undefined;
}

/** What the two ends of a rollout say. */
export interface Glance extends SessionSummary, RecentEvents {
  /** Undefined for a compressed rollout, whose end cannot be reached without reading all of it. */
  status: SessionStatus | undefined;
  /** The opening of the first request. */
  firstRequest: string | undefined;
}

/** Reads only what `earlier`, a glance at the same file, does not answer. What cannot be read stays unknown. */
export async function glanceAt(summary: SessionSummary, earlier?: Glance): Promise<Glance> {
  if (earlier?.bytes === summary.bytes) return { ...earlier, modifiedMs: summary.modifiedMs };
  const file = summary.path;
  const unknown = () => undefined;
  const firstRequest = earlier?.firstRequest ?? (await readFirstRequest(file).catch(unknown));
  const known = { compactionsMs: earlier?.compactionsMs ?? [], promptedMs: earlier?.promptedMs };
  if (isCompressed(file)) return { ...summary, ...known, firstRequest, status: undefined };
  const recentBytes = Date.now() - summary.modifiedMs < RECENT.ms ? RECENT.bytes : 0;
  const newBytes = earlier && earlier.bytes < summary.bytes ? summary.bytes - earlier.bytes : recentBytes;
  const recent = newBytes > 0 ? await readRecentEvents(summary, newBytes, known).catch(unknown) : undefined;
  // A status that ran ahead of the size would hide the end of a turn: no later glance would see both change.
  const status = await readStatus(file, summary.bytes).catch(unknown);
  return { ...summary, ...(recent ?? known), firstRequest, status };
}

/** Codex appends a line each time a thread is named, so the last one counts. */
export async function readThreadNames(): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  try {
    const limits = { longestLine: MEGABYTE, mostBytes: MEGABYTE };
    for await (const line of readLinesBackwards(codexPath(THREAD_NAMES_FILE), limits)) {
      const entry = asRecord(parseJson(line.trim()));
      const [id, name] = [asString(entry.id), asString(entry.thread_name)];
      if (id && name && !names.has(id)) names.set(id, asTitle(name));
    }
  } catch (error) {
    undefinedIfMissing(error);
  }
  return names;
}

async function readFirstRequest(file: string): Promise<string | undefined> {
  let characters = 0;
  for await (const { number, text = '' } of readLines(file, HEAD.chunkBytes)) {
    const record = parseRecord(text);
    if (record?.type === 'response_item' && record.payload.role === 'user') {
      const message = readUserRoleMessage(record.payload);
      if (message.kind === 'user' || message.kind === 'automatic')
        return asTitle(typedText(joinParts(openEnvelope(message.text).parts)));
    }
    characters += text.length;
    if (number >= HEAD.lines || characters > HEAD.characters) break;
  }
  return undefined;
}

/** Adds to what is known the records that end in the last `newBytes` of the file. */
async function readRecentEvents(summary: SessionSummary, newBytes: number, known: RecentEvents): Promise<RecentEvents> {
  const mostBytes = Math.min(newBytes + RECENT.bytes, MOST_NEW_BYTES);
  const compactionsMs = new Set(known.compactionsMs);
  let promptedMs: number | undefined;
  let read = 0;
  for await (const line of readLinesBackwards(summary.path, {
    endByte: summary.bytes,
    longestLine: mostBytes,
    mostBytes,
  })) {
    const record =
      line.includes('"compacted"') || (!promptedMs && line.includes('"user"')) ? parseRecord(line) : undefined;
    if (record?.type === 'compacted') compactionsMs.add(recordTimeMs(record) ?? summary.modifiedMs);
    if (record?.type === 'response_item' && record.payload.role === 'user') {
      if (readUserRoleMessage(record.payload).kind === 'user') promptedMs ??= recordTimeMs(record);
    }
    read += Buffer.byteLength(line) + 1;
    if (read > newBytes) break;
  }
  const latestTwo = [...compactionsMs].sort((one, other) => other - one).slice(0, 2);
  return { compactionsMs: latestTwo, promptedMs: promptedMs ?? known.promptedMs };
}

/** Secrets are masked before the text is cut, because half a key is no longer recognised as one. */
function asTitle(text: string): string {
  return oneLine(new TextCleaner().message(opening(text, 100 * TITLE_LENGTH)), TITLE_LENGTH);
}
