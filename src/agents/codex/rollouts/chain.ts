import { counted } from '../../../support/text';
import { findRollout, twice } from '../../shared/sessions/discover';
import { LARGEST_RECORD_MB, readLines, type LineStart } from '../../shared/lines';
import { readMeta } from './meta';
import type { SessionMeta } from '../../../core/history/model';
import { isKnownRecord, parseRecord, recoverRecord, type RolloutRecord } from './records';

/** A rollout file, or the first part of one, that belongs to a thread's history. */
export interface Segment {
  meta: SessionMeta;
  endOrdinal?: number;
  endByte?: number;
  endLine?: number;
}

/** Counts what was passed over, so that it is reported once for each kind. */
export class Problems {
  private readonly skipped = new Map<string, { count: number; first: string }>();
  private readonly notices: string[] = [];

  skip(reason: string, where: string): void {
    const { count = 0, first = where } = this.skipped.get(reason) ?? {};
    this.skipped.set(reason, { count: count + 1, first });
  }

  notice(sentence: string): void {
    this.notices.push(sentence);
  }

  describe(): string[] {
    const skips = [...this.skipped].map(
      ([reason, { count, first }]) => `Passed over ${counted(count, 'record')} ${reason}, the first at ${first}.`,
    );
    return [...this.notices, ...skips];
  }
}

/** The files that make up a thread, oldest first: a fork or a revert continues the file that `history_base` names. */
export async function listSegments(file: string, problems = new Problems()): Promise<[...Segment[], Segment]> {
  const own = { meta: await readMeta(file) };
  const earlier: Segment[] = [];
  for (let base = own.meta.historyBase; base; base = earlier[0]?.meta.historyBase) {
    const { rolloutId } = base;
    const meta = await twice(() => findMeta(rolloutId, file));
    if (!meta || [own, ...earlier].some((segment) => segment.meta.path === meta.path)) {
      problems.notice(`The thread's earlier history is missing: rollout ${base.rolloutId} could not be read.`);
      break;
    }
    earlier.unshift({ meta, endOrdinal: base.endOrdinal, endByte: base.endByte });
  }
  return [...earlier, own];
}

async function findMeta(rolloutId: string, near: string): Promise<SessionMeta | undefined> {
  const found = await findRollout(rolloutId, near);
  return found === undefined ? undefined : readMeta(found).catch(() => undefined);
}

/** How far a file has been read. */
export interface Cursor extends LineStart {
  /** The last line was taken although it had no line end, so reading cannot go on from here. */
  isInLine: boolean;
}

export function startOfFile(): Cursor {
  return { byte: 0, line: 0, isInLine: false };
}

/** A segment's records in order, each with its line. The cursor is moved past each line that is taken. */
export async function* readRecords(
  segment: Segment,
  problems: Problems,
  cursor = startOfFile(),
): AsyncGenerator<[RolloutRecord, number]> {
  // Ordinals survive a change of line ends, so the byte offset serves only where there is no ordinal.
  const lastByte = segment.endOrdinal === undefined ? segment.endByte : undefined;
  for await (const { number, text, complete, endByte } of readLines(segment.meta.path, undefined, cursor)) {
    if (number > (segment.endLine ?? Infinity) || cursor.byte >= (lastByte ?? Infinity)) return;
    const whole = parseRecord(text ?? '');
    if (!whole && !complete) return;
    Object.assign(cursor, { byte: endByte, line: number, isInLine: !complete });

    const skip = (reason: string) => problems.skip(reason, `line ${number} of ${segment.meta.path}`);
    if (text === undefined) skip(`over ${LARGEST_RECORD_MB} MB`);
    if (!text?.trim()) continue;
    if (!whole) skip('that could not be read (torn or not JSON)');
    const record = whole ?? recoverRecord(text);
    if (!record) continue;
    if ((record.ordinal ?? -1) >= (segment.endOrdinal ?? Infinity)) return;
    if (isKnownRecord(record)) yield [record, number];
    else skip('of an unknown type');
  }
}
