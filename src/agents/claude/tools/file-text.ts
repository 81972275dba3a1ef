// The text of files as Claude Code shows it, with each line after its number.
import type { TextCleaner } from '../../../core/history/clean-text';
import type { Action, Place, SessionEvent } from '../../../core/history/events';
import { asNumber, asRecord, asString } from '../../../support/json';
import type { Fields } from '../logs/records';
import { partOf, shortPath } from './actions';

/** Older versions put an arrow in place of the tab. */
const LINE_NUMBER = /^ *(\d+)(?:[\t→]|$)/;

/** The numbers are taken off meanwhile: they would hide a column's head, or a file that is one secret. */
export function cleanFileText(shown: string, path: string, cleaner: TextCleaner): string {
  // The nothing that follows a file's last line end has a number too.
  const lines = shown.replace(/\n *\d+[\t→]?\s*$/, '').split('\n');
  const numbers = lines.map((line) => LINE_NUMBER.exec(line)?.[1]);
  const bare = lines.map((line) => line.replace(LINE_NUMBER, ''));
  const numbered = (texts: string[]) =>
    texts.map((text, index) => (numbers[index] === undefined ? text : `${numbers[index]}\t${text}`)).join('\n');
  const cleaned = cleaner.output(bare.join('\n'), `cat "${path}"`).split('\n');
  if (cleaned.length === lines.length) return numbered(cleaned).trimEnd();
  // Something that spans lines was taken out, so only the lines before and after it still have a sure number.
  const same = (one: string[], other: string[]) =>
    Math.max(
      0,
      one.findIndex((text, index) => text !== other[index]),
    );
  const [before, after] = [same(cleaned, bare), same(cleaned.toReversed(), bare.toReversed())];
  numbers.splice(
    before,
    lines.length - before - after,
    ...cleaned.slice(before, cleaned.length - after).map(() => undefined),
  );
  return numbered(cleaned).trimEnd();
}

/** Claude Code shows the model a file that the user mentions, and the new lines of one that something else changed. */
export function attachedFile(
  attachment: Fields,
  place: Place,
  cleaner: TextCleaner,
  cwd: string | undefined,
): SessionEvent[] {
  const isMentioned = attachment.type === 'file';
  const changed = attachment.type === 'edited_text_file' ? asString(attachment.snippet) : undefined;
  const shown = isMentioned ? withNumbers(asRecord(asRecord(attachment.content).file)) : changed;
  if (shown === undefined) return [];
  const path = cleaner.message(asString(attachment.filename) ?? '');
  const text = cleanFileText(shown, path, cleaner);
  const reads = numberedRuns(text).map((run) => partOf({ purpose: 'read', reads: [{ path, ...run, numbered: true }] }));
  const parts = isMentioned ? reads : [partOf({ rewrites: [path], prints: [] }), ...reads];
  const [name, input, callId] = [isMentioned ? 'Attached' : 'Changed on disk', shortPath(path, cwd), place.address];
  const actions: Action[] = [{ type: 'tool', name, input, parts }];
  return [
    { ...place, kind: 'call', callId, tool: name, text: `${name} ${input}`, actions },
    { ...place, kind: 'output', callId, text, results: [{ status: 'ok', span: [0, text.length] }] },
  ];
}

function withNumbers({ content, startLine }: Fields): string | undefined {
  const lines = asString(content)?.split('\n');
  return lines?.map((line, index) => `${(asNumber(startLine) ?? 1) + index}\t${line}`).join('\n');
}

/** Read stops early at a long file, and shows no text of a picture or of a file that has not changed since. */
export function withLinesShown(
  action: Extract<Action, { type: 'tool' }>,
  { type, file }: Fields,
  text: string,
): Action {
  const [read] = action.parts?.[0]?.reads ?? [];
  const runs = numberedRuns(text);
  if (!read || (type === undefined && runs.length === 0)) return action;
  if ((type ?? 'text') !== 'text' || runs.length === 0)
    return { ...action, parts: [partOf({ purpose: 'read', viewed: [read.path] })] };
  // A read that asks for more lines than came is taken to end the file, so each asks for just those that it has. The
  // text has lost a blank last line, which is why it may stop one short.
  const [from = 1, count = 0, total] = ['startLine', 'numLines', 'totalLines'].map((name) =>
    asNumber(asRecord(file)[name]),
  );
  const last = runs.at(-1)?.to ?? 0;
  const endsFile = total === undefined ? last + 1 < (read.to ?? Infinity) : from + count > total;
  const reads = runs.map((run) => ({ ...read, ...run, ...(endsFile && run.to === last && { to: undefined }) }));
  return { ...action, parts: [partOf({ purpose: 'read', reads })] };
}

/** The stretches of a text whose lines are numbered one after another. */
function numberedRuns(text: string): { from: number; to: number }[] {
  const runs: { from: number; to: number }[] = [];
  for (const [, digits] of text.matchAll(/^(\d+)(?:\t|$)/gm)) {
    const last = runs.at(-1);
    if (last?.to === Number(digits) - 1) last.to++;
    else runs.push({ from: Number(digits), to: Number(digits) });
  }
  return runs;
}
