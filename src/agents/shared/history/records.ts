// Reads a log's records, one to a line, and counts what cannot be read.
import { counted } from '../../../support/text';
import { LARGEST_RECORD_MB, readLines, type LineStart } from '../lines';
import type { Segment } from './reading';

/** How far a file has been read. */
export interface Cursor extends LineStart {
  /** The last line was taken although it had no line end, so reading cannot go on from here. */
  isInLine: boolean;
}

/** What was passed over, by the reason, so that it is reported once for each kind. */
export type Problems = Map<string, { count: number; first: string }>;

/** How an agent writes its records. */
export interface RecordFormat<LogRecord> {
  parse(line: string): LogRecord | undefined;
  /** A write that was cut short leaves half a record with the next one joined on. This gives that next one. */
  recover(tornLine: string): LogRecord | undefined;
  isKnown(record: LogRecord): boolean;
}

export const UNKNOWN_TYPE = 'of an unknown type';

export function startOfFile(): Cursor {
  return { byte: 0, line: 0, isInLine: false };
}

/** A segment's records in order, each with its line. The cursor is moved past each line that is taken. */
export async function* readRecords<LogRecord extends { ordinal?: number }>(
  format: RecordFormat<LogRecord>,
  segment: Segment,
  problems: Problems = new Map(),
  cursor = startOfFile(),
): AsyncGenerator<[LogRecord, number]> {
  const { path } = segment.meta;
  // Ordinals survive a change of line ends, so the byte offset serves only where there is no ordinal.
  const lastByte = segment.endOrdinal === undefined ? segment.endByte : undefined;
  for await (const { number, text, complete, endByte } of readLines(path, undefined, cursor)) {
    if (number > (segment.endLine ?? Infinity) || cursor.byte >= (lastByte ?? Infinity)) return;
    const whole = format.parse(text ?? '');
    if (!whole && !complete) return;
    Object.assign(cursor, { byte: endByte, line: number, isInLine: !complete });

    const skip = (reason: string) => notePassedOver(problems, reason, { path, line: number });
    if (text === undefined) skip(`over ${LARGEST_RECORD_MB} MB`);
    if (!text?.trim()) continue;
    if (!whole) skip('that could not be read (torn or not JSON)');
    const record = whole ?? format.recover(text);
    if (!record) continue;
    if ((record.ordinal ?? -1) >= (segment.endOrdinal ?? Infinity)) return;
    if (format.isKnown(record)) yield [record, number];
    else skip(UNKNOWN_TYPE);
  }
}

export function notePassedOver(problems: Problems, reason: string, source: { path: string; line: number }): void {
  const { count = 0, first = `line ${source.line} of ${source.path}` } = problems.get(reason) ?? {};
  problems.set(reason, { count: count + 1, first });
}

export function describeProblems(problems: Problems): string[] {
  return [...problems].map(
    ([reason, { count, first }]) => `Passed over ${counted(count, 'record')} ${reason}, the first at ${first}.`,
  );
}
