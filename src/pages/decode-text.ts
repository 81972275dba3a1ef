import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { PackedInError } from '../support/errors';

const SAMPLE_BYTES = 8192;
/** Longest first, since UTF-32LE's mark starts with UTF-16LE's. */
const BYTE_ORDER_MARKS = [
  ['fffe0000', 'utf-32le'],
  ['0000feff', 'utf-32be'],
  ['efbbbf', 'utf-8'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
] as const;
/** Logs hold the odd control character. More than this share of them is no text. */
const MOST_CONTROLS = 0.02;
// eslint-disable-next-line no-control-regex -- Finding them is the point. Terminal codes and white space are text.
const CONTROLS = /[\x00-\x06\x0e-\x1a\x1c-\x1f]/g;

/** A file's text with `\n` line ends, whichever way it was saved. */
export function decodeText(bytes: Buffer, file: string): { text: string; warnings: string[] } {
  const encoding = findEncoding(bytes);
  const text = iconv.decode(bytes, encoding);
  const sample = text.slice(0, SAMPLE_BYTES);
  if ((sample.match(CONTROLS)?.length ?? 0) > Math.max(1, sample.length * MOST_CONTROLS)) {
    throw new PackedInError(`${file} is not a text file.`, 'Convert it to UTF-8 text first.');
  }
  const guess = `${file} is not UTF-8, so it was read as Windows-1252. If letters look wrong, convert it to UTF-8.`;
  return {
    // Where there are line feeds, a lone carriage return is content, as in a progress bar.
    text: text.replace(text.includes('\n') ? /\r\n/g : /\r/g, '\n'),
    warnings: encoding === 'windows-1252' ? [guess] : [],
  };
}

function findEncoding(bytes: Buffer) {
  const opening = bytes.toString('hex', 0, 4);
  const marked = BYTE_ORDER_MARKS.find(([mark]) => opening.startsWith(mark));
  return (
    marked?.[1] ?? unmarkedUtf16(bytes.subarray(0, SAMPLE_BYTES)) ?? (isMostlyUtf8(bytes) ? 'utf-8' : 'windows-1252')
  );
}

/** Spaces and Latin letters give UTF-16 many zero bytes, all on one side of each pair. */
function unmarkedUtf16(sample: Buffer) {
  const zerosAt = (side: number) => sample.filter((byte, index) => byte === 0 && index % 2 === side).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.max(even, odd) < sample.length / 20 || Math.min(even, odd) * 10 >= Math.max(even, odd)) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

/** A log that was cut in the middle of a character is still UTF-8. */
function isMostlyUtf8(bytes: Buffer): boolean {
  if (isUtf8(bytes)) return true;
  const text = bytes.toString('utf8');
  return (text.match(/[\u0080-\ufffc]/g)?.length ?? 0) > (text.match(/\ufffd/g)?.length ?? 0);
}
