import fs from 'node:fs/promises';
import { sha256 } from '../../../support/hash';
import type { Cursor } from './records';
import { isCompressed } from '../lines';

const SAMPLE_BYTES = 8192;

/** How a log stood when it was read. Unlike a stamp, it can tell a file that grew from one that was rewritten. */
export interface ReadMark {
  inode: number;
  bytes: number;
  modifiedMs: number;
  /** A hash of both ends of the part that was read. */
  ends: string;
}

export async function markOf(file: string, { byte }: Cursor): Promise<ReadMark> {
  const handle = await fs.open(file);
  try {
    const { ino, size, mtimeMs } = await handle.stat();
    const end = isCompressed(file) ? size : byte;
    const length = Math.min(SAMPLE_BYTES, end);
    const ends = Buffer.alloc(2 * length);
    await handle.read(ends, 0, length, 0);
    await handle.read(ends, length, length, end - length);
    return { inode: ino, bytes: size, modifiedMs: mtimeMs, ends: sha256(ends) };
  } finally {
    await handle.close();
  }
}

/** The agent only ever appends. Any other change means that what was read no longer holds. */
export function compareMarks(before: ReadMark, now: ReadMark): 'same' | 'grown' | 'rewritten' {
  if (now.inode !== before.inode || now.ends !== before.ends) return 'rewritten';
  if (now.bytes > before.bytes) return 'grown';
  return now.bytes === before.bytes && now.modifiedMs === before.modifiedMs ? 'same' : 'rewritten';
}
