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

/** Whether each of these edits of one file was taken back exactly by a later one. */
export function cancelOut(edits: { patch?: FilePatch }[]): boolean {
  const standing: Hunk[][] = [];
  for (const { patch } of edits) {
    if (patch?.kind !== 'update' || patch.movedTo || patch.hunks.length === 0) return false;
    if (takesBack(patch.hunks, standing.at(-1) ?? [])) standing.pop();
    else standing.push(patch.hunks);
  }
  return edits.length > 0 && standing.length === 0;
}

/** Lines that are taken out by one edit and put in by the next may have been moved, unless they have the same neighbours. */
function takesBack(later: Hunk[], earlier: Hunk[]): boolean {
  const text = (hunks: Hunk[], change: LineChange) => linesOf(hunks, change).join('\n');
  if (text(later, 'added') !== text(earlier, 'removed') || text(later, 'removed') !== text(earlier, 'added'))
    return false;
  const neighbours = linesOf(earlier, 'kept');
  return (
    text(later, 'removed') !== '' || linesOf(later, 'kept').some((line) => /\w/.test(line) && neighbours.includes(line))
  );
}
