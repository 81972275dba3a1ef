import { isAscii, isUtf8 } from 'node:buffer';
import { stripVTControlCharacters } from 'node:util';
import { withLineFeeds, withoutControls } from './text';

const SAMPLE_LENGTH = 8192;
const BOM_LENGTH = 3;
const UNICODE = ['ascii', 'utf-8', 'utf-16', 'utf-16-le', 'utf-16-be', 'utf-32', 'utf-32-le', 'utf-32-be'];
/** Offered more, the detector misreads Western files: with Windows-1250 on the list, a price list's £ becomes Ł. */
const GUESSED = ['windows-1252', 'windows-1251', 'koi8-r', 'cp932', 'euc-jp', 'gb18030', 'big5', 'cp949'];

interface DecodedText {
  text: string;
  encoding: string;
  /** It is not Unicode and nothing names its code page. A short file, or UTF-8 with one broken byte, may be misread. */
  guessed: boolean;
}

/** What may name a document's encoding. */
export interface Declarations {
  /** The charset that a server gave. */
  charset?: string;
  /** A web page may name its own. */
  isHtml?: boolean;
}

/** The text of a user's file, whichever way it was saved. The libraries are large, so they load on first use. */
export async function decodeText(bytes: Uint8Array, declarations: Declarations = {}): Promise<DecodedText> {
  const { default: iconv } = await import('iconv-lite');
  const declared = await declaredEncoding(bytes, declarations);
  const isKnown = declared !== undefined && iconv.encodingExists(declared);
  const encoding = isKnown ? declared : await detectedEncoding(bytes);
  return { text: iconv.decode(bytes, encoding), encoding, guessed: !isKnown && !/^(?:ascii|utf)/i.test(encoding) };
}

/** As a browser finds it: from a byte order mark, the server, or the page. */
async function declaredEncoding(bytes: Uint8Array, { charset, isHtml }: Declarations): Promise<string | undefined> {
  // An editor that saves a page as UTF-8 leaves its old declaration in it. Only a word or two is UTF-8 by chance.
  if ((!charset && !isHtml) || (isUtf8(bytes) && !isAscii(bytes))) return undefined;
  const { ResultType, Sniffer } = await import('encoding-sniffer/sniffer');
  const sniffer = new Sniffer({ transportLayerEncodingLabel: charset, maxBytes: isHtml ? bytes.length : BOM_LENGTH });
  sniffer.write(bytes);
  return sniffer.resultType === ResultType.DEFAULT ? undefined : sniffer.encoding;
}

async function detectedEncoding(bytes: Uint8Array): Promise<string> {
  const { chardet } = await import('jschardet');
  const options = {
    includeEncodings: [...UNICODE, ...GUESSED],
    noMatchEncoding: 'utf-8',
    maxBytes: Number.MAX_SAFE_INTEGER,
  };
  return chardet.detect(bytes, options).encoding ?? 'utf-8';
}

/** Logs hold the odd control character. A binary file, read as text, is full of them. */
export function looksBinary(text: string): boolean {
  const sample = stripVTControlCharacters(withLineFeeds(text.slice(0, SAMPLE_LENGTH)));
  return sample.length - withoutControls(sample).length > Math.max(2, sample.length * 0.05);
}
