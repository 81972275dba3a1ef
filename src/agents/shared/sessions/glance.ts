import { oneLine, opening } from '../../../support/text';
import { TextCleaner } from '../../../core/history/clean-text';
import { isCompressed, readLines, readLinesBackwards } from '../lines';
import type { SessionStatus, SessionSummary } from '../../../core/history/model';
import { agentOf, AGENTS } from '../../list';

const MEGABYTE = 1024 * 1024;
const TITLE_LENGTH = 80;
/** The first request stands behind the agent's instructions, which take a few records. */
const HEAD = { lines: 40, characters: MEGABYTE / 2, chunkBytes: 64 * 1024 };
/** A compaction further back than this is old news, by when the agent has built a new working set. */
const RECENT = { bytes: 2 * MEGABYTE, ms: 24 * 60 * 60 * 1000 };
const MOST_NEW_BYTES = 32 * MEGABYTE;

interface RecentEvents {
  /** When the agent compacted it, recently or while it was followed: the latest two times, the last first. */
  compactionsMs: number[];
  /** When the user last sent a message, if that was recently or while it was followed. */
  promptedMs: number | undefined;
}

/** What the two ends of a log say. */
export interface Glance extends SessionSummary, RecentEvents {
  /** Undefined for a compressed log, whose end cannot be reached without reading all of it. */
  status: SessionStatus | undefined;
  /** The opening of the first request. */
  firstRequest: string | undefined;
}

/** Reads only what `earlier`, a glance at the same file, does not answer. What cannot be read stays unknown. */
export async function glanceAt(summary: SessionSummary, earlier?: Glance): Promise<Glance> {
  if (earlier?.bytes === summary.bytes) return { ...earlier, modifiedMs: summary.modifiedMs };
  const file = summary.path;
  const unknown = () => undefined;
  const firstRequest = earlier?.firstRequest ?? (await readFirstRequest(summary).catch(unknown));
  const known = { compactionsMs: earlier?.compactionsMs ?? [], promptedMs: earlier?.promptedMs };
  if (isCompressed(file)) return { ...summary, ...known, firstRequest, status: undefined };
  const recentBytes = Date.now() - summary.modifiedMs < RECENT.ms ? RECENT.bytes : 0;
  const newBytes = earlier && earlier.bytes < summary.bytes ? summary.bytes - earlier.bytes : recentBytes;
  const recent = newBytes > 0 ? await readRecentEvents(summary, newBytes, known).catch(unknown) : undefined;
  // A status that ran ahead of the size would hide the end of a turn: no later glance would see both change.
  const status = await agentOf(summary).logs.readStatus(summary, summary.bytes).catch(unknown);
  return { ...summary, ...(recent ?? known), firstRequest, status };
}

/** The names that these threads have in their agents, by their ids. */
export async function readThreadNames(sessions: SessionSummary[]): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  for (const agent of AGENTS) {
    const own = sessions.filter((session) => agentOf(session) === agent);
    const found = own.length > 0 ? await agent.logs.readNames(own) : new Map<string, string>();
    for (const { threadId } of own) if (found.has(threadId)) names.set(threadId, asTitle(found.get(threadId) ?? ''));
  }
  return names;
}

async function readFirstRequest(summary: SessionSummary): Promise<string | undefined> {
  const { logs } = agentOf(summary);
  let characters = 0;
  for await (const { number, text = '' } of readLines(summary.path, HEAD.chunkBytes)) {
    const request = logs.sight(text)?.request;
    if (request !== undefined) return asTitle(request);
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
    // Most lines are passed over unparsed.
    const mayMatter = line.includes('"compact') || (!promptedMs && line.includes('"user"'));
    const seen = mayMatter ? agentOf(summary).logs.sight(line) : undefined;
    if (seen?.isCompaction) compactionsMs.add(seen.timeMs ?? summary.modifiedMs);
    if (seen?.request !== undefined) promptedMs ??= seen.timeMs;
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
