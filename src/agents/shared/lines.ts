import { Decompress } from 'fzstd';
import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import { PackedInError } from '../../support/errors';

const LINE_FEED = 0x0a;
const CHUNK_BYTES = 256 * 1024;
/** Small, because one compressed chunk can unpack to thousands of times its size. */
const COMPRESSED_CHUNK_BYTES = 4096;

export const LARGEST_RECORD_MB = 128;

export interface Line {
  /** Counted from 1. */
  number: number;
  /** Undefined for a line that is too large to hold. */
  text: string | undefined;
  /** False for a last line with no line end, which the agent may still be writing. */
  complete: boolean;
  /** Where the next line starts. In a compressed file, this counts the unpacked bytes. */
  endByte: number;
}

/** The start of a line: the bytes and the lines before it. */
export interface LineStart {
  byte: number;
  line: number;
}

export function isCompressed(file: string): boolean {
  return file.endsWith('.zst');
}

/** Streams a log's lines. Only `\n` ends one: JSON may hold U+2028 unescaped. */
export async function* readLines(
  file: string,
  chunkBytes = CHUNK_BYTES,
  from: LineStart = { byte: 0, line: 0 },
): AsyncGenerator<Line> {
  const pending = new LineBuffer(LARGEST_RECORD_MB * 1024 * 1024);
  let { byte, line: number } = from;
  for await (const chunk of readChunks(file, chunkBytes, byte)) {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      pending.append(chunk.subarray(start, end));
      yield { number: ++number, text: pending.take(), complete: true, endByte: byte + end + 1 };
      start = end + 1;
    }
    pending.append(chunk.subarray(start));
    byte += chunk.length;
  }
  const text = pending.take();
  if (text !== '') yield { number: number + 1, text, complete: false, endByte: byte };
}

/** One line exactly as the agent wrote it, secrets included. */
export async function readRawLine(file: string, lineNumber: number): Promise<string | undefined> {
  for await (const line of readLines(file)) if (line.number === lineNumber) return line.text;
  return undefined;
}

export interface TailLimits {
  /** Start before this byte, in place of the file's end. */
  endByte?: number;
  /** Longer lines are passed over without being held. */
  longestLine: number;
  mostBytes: number;
}

/** The lines of an uncompressed file, last first, reading no more of it than the caller asks for. */
export async function* readLinesBackwards(file: string, limits: TailLimits): AsyncGenerator<string> {
  const handle = await fs.open(file);
  try {
    const pending = new LineBuffer(limits.longestLine);
    let position = Math.min((await handle.stat()).size, limits.endByte ?? Infinity);
    const floor = Math.max(0, position - limits.mostBytes);
    while (position > floor) {
      let chunk = Buffer.alloc(Math.min(CHUNK_BYTES, position - floor));
      position -= chunk.length;
      await handle.read(chunk, 0, chunk.length, position);
      for (let end = chunk.lastIndexOf(LINE_FEED); end >= 0; end = chunk.lastIndexOf(LINE_FEED)) {
        pending.prepend(chunk.subarray(end + 1));
        yield pending.take() ?? '';
        chunk = chunk.subarray(0, end);
      }
      pending.prepend(chunk);
    }
    if (floor === 0) yield pending.take() ?? '';
  } finally {
    await handle.close();
  }
}

async function* readChunks(file: string, chunkBytes: number, start: number): AsyncGenerator<Buffer> {
  const highWaterMark = isCompressed(file) ? COMPRESSED_CHUNK_BYTES : chunkBytes;
  const stream = createReadStream(file, { highWaterMark, start }) as AsyncIterable<Buffer>;
  yield* isCompressed(file) ? decompress(stream, file) : stream;
}

async function* decompress(stream: AsyncIterable<Buffer>, file: string): AsyncGenerator<Buffer> {
  const unpacked: Buffer[] = [];
  const decoder = new Decompress((bytes) => unpacked.push(Buffer.from(bytes)));
  const push = (chunk: Uint8Array, isLast: boolean) => {
    try {
      decoder.push(chunk, isLast);
    } catch (cause) {
      throw new PackedInError(`${file} is not whole zstd data.`, 'Restore the file from a backup.', { cause });
    }
    return unpacked.splice(0);
  };
  for await (const chunk of stream) yield* push(chunk, false);
  yield* push(new Uint8Array(), true);
}

/** Collects one line across chunks, and lets go of it once it passes the limit. */
class LineBuffer {
  private pieces: Buffer[] = [];
  private bytes = 0;

  constructor(private readonly limit: number) {}

  append(piece: Buffer): void {
    if (this.admit(piece)) this.pieces.push(piece);
  }

  prepend(piece: Buffer): void {
    if (this.admit(piece)) this.pieces.unshift(piece);
  }

  take(): string | undefined {
    const text = this.bytes > this.limit ? undefined : Buffer.concat(this.pieces).toString('utf8');
    this.pieces = [];
    this.bytes = 0;
    return text;
  }

  private admit(piece: Buffer): boolean {
    this.bytes += piece.length;
    if (this.bytes > this.limit) this.pieces = [];
    return this.bytes <= this.limit;
  }
}
