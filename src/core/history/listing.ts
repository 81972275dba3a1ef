/** A line of output, split from the line number or `grep` prefix in front of it. */
export interface ListedLine {
  text: string;
  path?: string;
  number?: number;
}

const NUMBERED = /^ *(\d{1,7})(?:\t|$)/;
const MATCH_IN_FILE = /^((?:[A-Za-z]:)?[\w@.~/\\[\]-]{1,300}?\.[A-Za-z]\w{0,9})(?::(\d{1,7}):|-(\d{1,7})-)/;
const PATH_ALONE = /^([\w@.~/\\-]{1,300}?\.[A-Za-z]\w{0,9}):(?! )/;
const MATCH = /^(\d{1,7})[:-](?!\d\d[:-]\d\d)/;

/** Reads the output of `nl`, `cat -n`, `grep -n` or `rg -n`. A line with no such prefix is all text. */
export function splitListing(lines: string[], isNumbered = false): ListedLine[] {
  // One line that starts with a number is more likely to be data than a listing.
  const hasNumbers =
    isNumbered ||
    lines.some((line, index) => {
      const number = NUMBERED.exec(line)?.[1];
      return (
        line.startsWith(' ') &&
        number !== undefined &&
        Number(NUMBERED.exec(lines[index + 1] ?? '')?.[1]) === Number(number) + 1
      );
    });
  return lines.map((line) => {
    const numbered = (hasNumbers ? NUMBERED.exec(line) : undefined) ?? MATCH.exec(line);
    if (numbered) return { text: line.slice(numbered[0].length), number: Number(numbered[1]) };
    const match = MATCH_IN_FILE.exec(line);
    return match
      ? { text: line.slice(match[0].length), path: match[1], number: Number(match[2] ?? match[3]) }
      : { text: line };
  });
}

/** Takes the path off a match from a search that printed no line numbers. */
export function splitPath(line: ListedLine): ListedLine {
  const match = line.number === undefined ? PATH_ALONE.exec(line.text) : undefined;
  return match ? { text: line.text.slice(match[0].length), path: match[1] } : line;
}
