import { PackedInError } from '../../../support/errors';

const BEGIN = '<!-- packedin:begin -->';
const END = '<!-- packedin:end -->';

/** People commit this file, so it names no path, and it holds for a colleague who has no PackedIn. ASCII only. */
export const AGENTS_BLOCK = [
  BEGIN,
  '## Project memory',
  '',
  'If the PackedIn tools are available:',
  '',
  '- Before you explore, call `memory` with the task to get the rules, decisions, known failures and files for it.',
  '- Call `remember` for a decision or a dead end that a later task should know about.',
  '- Memory can be out of date. Read a file that it marks as changed before you rely on it.',
  END,
];

/**
 * The text with the block in it. One blank line sets it off, and it ends with a line end only if the text did, so
 * that `withoutBlock` can give back exactly what was there. Undefined stands for no file.
 */
export function withBlock(text: string | undefined): string {
  const lineEnd = text?.includes('\r\n') ? '\r\n' : '\n';
  const block = AGENTS_BLOCK.join(lineEnd);
  if (text === undefined) return block + lineEnd;
  const span = findBlock(text);
  if (span) return text.slice(0, span.start) + AGENTS_BLOCK.join(span.lineEnd) + text.slice(span.end);
  return text === '' || text.endsWith('\n') ? text + lineEnd + block + lineEnd : text + lineEnd + lineEnd + block;
}

/** The text as it was before the block came. Undefined where the file was made for the block and holds nothing else. */
export function withoutBlock(text: string): string | undefined {
  const span = findBlock(text);
  if (!span) return text;
  const { start, end, lineEnd } = span;
  const before = text.slice(0, start);
  const rest = text.slice(end).replace(/^\r?\n/, '');
  if (before === '' && rest === '') return undefined;
  if (end === text.length && before.endsWith(lineEnd + lineEnd)) return before.slice(0, -2 * lineEnd.length);
  const followsBlankLine = before === lineEnd || before.endsWith(`\n${lineEnd}`);
  return (followsBlankLine ? before.slice(0, -lineEnd.length) : before) + rest;
}

function findBlock(text: string): { start: number; end: number; lineEnd: string } | undefined {
  const [start, ...moreStarts] = markerOffsets(text, BEGIN);
  const [end, ...moreEnds] = markerOffsets(text, END);
  if (start === undefined && end === undefined) return undefined;
  if (start === undefined || end === undefined || end < start || moreStarts.length + moreEnds.length > 0) {
    throw new PackedInError(`It does not have exactly one ${BEGIN} followed by one ${END}.`, 'Mend the markers.');
  }
  return { start, end: end + END.length, lineEnd: text.slice(start, end).includes('\r\n') ? '\r\n' : '\n' };
}

/** A marker counts only on a line of its own, which may follow the bytes of a byte order mark. */
function markerOffsets(text: string, marker: string): number[] {
  const line = new RegExp(`(?<=^(?:\xEF\xBB\xBF)?)${marker}(?=[ \\t]*$)`, 'gm');
  return [...text.matchAll(line)].map(({ index }) => index);
}
