import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';

const SAMPLE_BYTES = 4096;

/** Text in UTF-8, UTF-16 or, failing those, the declared encoding or Windows-1252, with LF line ends. */
export function decodeText(content: Uint8Array, declaredEncoding?: string): string {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.byteLength);
  const encoding = utf16Variant(bytes) ?? (isMostlyUtf8(bytes) ? 'utf8' : legacyEncoding(declaredEncoding));
  return iconv.decode(bytes, encoding).replace(/\r+\n|\r/g, '\n');
}

/** Without a byte order mark, UTF-16 shows as zeros in every other byte. */
function utf16Variant(bytes: Buffer): 'utf16le' | 'utf16be' | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf16be';
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const zerosAt = (parity: number) => sample.filter((byte, index) => byte === 0 && index % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.max(even, odd) * 20 <= sample.length || Math.min(even, odd) * 4 > Math.max(even, odd)) return undefined;
  return odd > even ? 'utf16le' : 'utf16be';
}

/** One damaged byte must not garble every other accent in a UTF-8 file. */
function isMostlyUtf8(bytes: Buffer): boolean {
  if (isUtf8(bytes)) return true;
  const outsideAscii = bytes.toString('utf8').replace(/\p{ASCII}+/gu, '');
  return outsideAscii.replaceAll('\uFFFD', '').length * 2 > outsideAscii.length;
}

/** As in browsers, a claim of Latin-1 or ASCII means Windows-1252, and so does a false claim of Unicode. */
function legacyEncoding(declared = ''): string {
  return iconv.encodingExists(declared) && !/utf|ascii|8859-1$|latin-?1$/i.test(declared) ? declared : 'windows-1252';
}
