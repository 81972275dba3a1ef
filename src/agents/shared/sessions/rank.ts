import pMap from 'p-map';
import type { SessionSummary } from '../../../core/history/model';
import { isCompressed, readLinesBackwards } from '../lines';
import { agentOf } from '../../list';

const FILES_AT_ONCE = 16;
/** The last record is nearly always short, but it can be a tool's output with images. */
const TAIL_BYTES = [16 * 1024, 16 * 1024 * 1024];

export interface RankedSession extends SessionSummary {
  /** When its last record was written. Where no record says so, the file's time stands in. */
  lastRecordMs: number;
}

const known = new Map<string, { bytes: number; timeMs: number | undefined }>();

/** Newest first, by their last records. A file's own time can stand still on Windows, and moves when it is copied. */
export async function rankSessions(sessions: SessionSummary[]): Promise<RankedSession[]> {
  const ranked = await pMap(sessions, withLastRecord, { concurrency: FILES_AT_ONCE });
  return ranked.sort((one, other) => other.lastRecordMs - one.lastRecordMs || other.modifiedMs - one.modifiedMs);
}

async function withLastRecord(session: SessionSummary): Promise<RankedSession> {
  const { path, bytes, modifiedMs } = session;
  if (known.get(path)?.bytes !== bytes)
    known.set(path, { bytes, timeMs: await readLastTime(session).catch(() => undefined) });
  return { ...session, lastRecordMs: known.get(path)?.timeMs ?? modifiedMs };
}

async function readLastTime(session: SessionSummary): Promise<number | undefined> {
  const file = session.path;
  if (isCompressed(file)) return undefined;
  for (const mostBytes of TAIL_BYTES) {
    for await (const line of readLinesBackwards(file, { longestLine: mostBytes, mostBytes })) {
      const timeMs = agentOf(session).logs.sight(line)?.timeMs;
      if (timeMs) return timeMs;
    }
  }
  return undefined;
}
