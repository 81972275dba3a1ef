import type { FilePatch, Hunk, LineChange } from './events';

/** The lines of some hunks that have one of these changes, in order. `kept` with `added` is the text afterwards. */
export function linesOf(hunks: Hunk[], ...changes: LineChange[]): string[] {
  return hunks.flatMap(({ runs }) => runs.flatMap(({ change, lines }) => (changes.includes(change) ? lines : [])));
}

/** The file's text from before a patch: false if the patch is not in it, and undefined if that cannot be told. */
export function undoPatch(text: string, { hunks }: FilePatch): string | false | undefined {
  let padded = `\n${text}\n`;
  for (const hunk of hunks.toReversed()) {
    const side = (change: LineChange) => {
      const lines = linesOf([hunk], 'kept', change);
      const whole = hunk.inText ? lines : ['', ...lines, ''];
      return whole.map((line, index) => (index < whole.length - 1 ? line.trimEnd() : line)).join('\n');
    };
    const [from, to] = [side('added'), side('removed')];
    if (from === to) continue;
    const start = padded.indexOf(from);
    if (start < 0) return false;
    if (start !== padded.lastIndexOf(from)) return undefined;
    padded = padded.slice(0, start) + to + padded.slice(start + from.length);
  }
  return padded.slice(1, -1);
}
