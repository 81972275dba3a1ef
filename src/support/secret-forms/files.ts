// Values whose name is that of their file, where the text itself says which file its lines belong to.
import { isSecret, meaningOfFile } from './printed';
import { linesFrom, type Line } from './tables';
import { matchesOf, type Stretch } from './values';

const CHANGES = String.raw`(?<changes>(?:(?!--- )[-+ @\\].*(?:\n|$)){1,50})`;
const HERE_DOCUMENT = String.raw`(?=.{0,300}<<-? ?["']?(?<end>\w{1,40}))`;

/** Each has a `file`, and last its `lines`, its `changes` with their signs, or one line that was `found`. */
const FORMS = [
  String.raw`^(?:\+\+\+|---(?=.*\n\+\+\+ /dev/null)) (?<file>[^\t\n]{1,300})(?:\t.*)?\n(?:\+\+\+ .*\n)?${CHANGES}`,
  String.raw`^\*\*\* (?:Add|Update) File: (?<file>.{1,300})\n${CHANGES}`,
  String.raw`^==> (?<file>.{1,300}) <==\n(?<lines>(?:(?!==> ).+(?:\n|$)){1,50})`,
  String.raw`\b(?=cat |tee )${HERE_DOCUMENT}(?:cat [^>\n]{0,50}>>? ?|tee (?:-a )?)["']?(?<file>[^\s"'<]{1,300}).{0,300}\n(?<lines>(?:.*\n){1,50}?)\t*\k<end>\b`,
  String.raw`^(?<file>[\w./-]{0,200}secrets/[\w.-]{1,100}):(?:\d+:)?(?<found>\S{1,4000})$`,
].map((form) => new RegExp(form, 'dgm'));

export function findInFiles(text: string): Stretch[] {
  // A script may hold a patch in a string. What replaces its line ends is as long, so that positions hold.
  const plain = text.includes('*** Begin Patch\\n') ? text.replaceAll('\\n', ' \n') : text;
  return FORMS.flatMap((form) => matchesOf(form, plain)).flatMap(({ groups = {}, indices }) => {
    const { file = '', changes, lines, found } = groups;
    const meaning = meaningOfFile(file.trim());
    if (!meaning) return [];
    const [start = 0] = indices?.at(-1) ?? [];
    const sides = changes ? sidesOf(changes) : [linesFrom(lines ?? found ?? '', 0)];
    return sides.flatMap((side) => {
      const filled = side.filter((line) => line.text.trim() !== '');
      return filled.flatMap((line): Stretch[] => {
        const value = line.text.trim();
        const from = start + line.start + line.text.indexOf(value);
        // Only in a file of one line is even a plain word the secret, and a search does not tell how many it has.
        return isSecret(meaning, value, filled.length === 1 && !found) ? [[from, from + value.length]] : [];
      });
    });
  });
}

/** The lines before a change and those after it, without their signs. */
function sidesOf(changes: string): Line[][] {
  const lines = linesFrom(changes, 0);
  return [/^[- ]/, /^[+ ]/].map((sign) =>
    lines.filter(({ text }) => sign.test(text)).map(({ text, start }) => ({ text: text.slice(1), start: start + 1 })),
  );
}
