import { isUtf8 } from 'node:buffer';

const SAMPLE_BYTES = 8192;
/** Longest first, since UTF-32LE's mark starts with UTF-16LE's. */
const BYTE_ORDER_MARKS = [
  ['fffe0000', 'utf-32le'],
  ['0000feff', 'utf-32be'],
  ['efbbbf', 'utf-8'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
] as const;

/** The Unicode encoding that a file was saved in, by iconv-lite's name for it. Undefined for any other bytes. */
export function unicodeEncoding(bytes: Buffer) {
  const opening = bytes.toString('hex', 0, 4);
  const marked = BYTE_ORDER_MARKS.find(([mark]) => opening.startsWith(mark));
  return marked?.[1] ?? unmarkedUtf16(bytes.subarray(0, SAMPLE_BYTES)) ?? (isMostlyUtf8(bytes) ? 'utf-8' : undefined);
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
