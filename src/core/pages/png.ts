import { crc32, deflateSync } from 'node:zlib';
import type { Row } from './rows';

const SIGNATURE = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a]);
/** One bit a pixel, greyscale, deflate, plain filters, not interlaced. */
const ONE_BIT_GREY = [1, 0, 0, 0, 0];
/** The default level takes twice as long, for pages that are 5% smaller. */
const COMPRESSION = { level: 4, memLevel: 9 };

/** Draws rows of glyphs in black on white. */
export function drawPng(rows: Row[], width: number, height: number): Buffer {
  const stride = 1 + Math.ceil(width / 8);
  const scanlines = Buffer.alloc(stride * height, 0xff);
  for (const row of rows) drawRow(scanlines, stride, row);
  // Each scanline opens with its filter, and 0 is none.
  for (let y = 0; y < height; y++) scanlines[y * stride] = 0;

  const header = Buffer.from([...bigEndian(width), ...bigEndian(height), ...ONE_BIT_GREY]);
  const pixels = deflateSync(scanlines, COMPRESSION);
  return Buffer.concat([SIGNATURE, ...chunk('IHDR', header), ...chunk('IDAT', pixels), ...chunk('IEND', Buffer.of())]);
}

function drawRow(scanlines: Buffer, stride: number, { strip, start, end, x, y, height }: Row): void {
  const { codes, typeface } = strip;
  for (let index = start; index < end; index++) {
    const glyph = typeface.glyph(codes[index] ?? 0);
    const { ink } = glyph;
    const shift = 8 - (x & 7);
    const bytes = ((x & 7) + glyph.advance + 7) >> 3;
    let at = (y + height - glyph.height + glyph.top) * stride + 1 + (x >> 3);
    for (let line = 0; line < ink.length; line++, at += stride) {
      const paper = ~((ink[line] ?? 0) << shift);
      scanlines[at] = (scanlines[at] ?? 0) & (paper >> 16);
      if (bytes > 1) scanlines[at + 1] = (scanlines[at + 1] ?? 0) & (paper >> 8);
      if (bytes > 2) scanlines[at + 2] = (scanlines[at + 2] ?? 0) & paper;
    }
    x += glyph.advance;
  }
}

function chunk(type: string, data: Buffer): Buffer[] {
  return [bigEndian(data.length), Buffer.from(type), data, bigEndian(crc32(data, crc32(type)))];
}

function bigEndian(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
