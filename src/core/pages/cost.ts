import { GlyphStrip } from './glyph-strip';
import type { ImageDensity, PageFormat } from './model';
import { typefaceFor } from './typeface';

/** The part of a full page that passages get. The header and the ragged ends of rows take the rest. */
const USABLE_SHARE = 0.98;

/** What an image is billed at: a full page, unless another size is given. */
export function pageTokens(format: PageFormat, { width, height }: { width: number; height: number } = format): number {
  const { patchSide, tokensPerPatch } = format;
  return Math.ceil(Math.ceil(width / patchSide) * Math.ceil(height / patchSide) * tokensPerPatch);
}

/** The billed tokens, as a fraction, that one line and its line end take on a full page. */
export function lineCost(line: string, density: ImageDensity, format: PageFormat): number {
  const typeface = typefaceFor(density);
  const usableWidth = format.width * Math.floor(format.height / typeface.rowHeight) * USABLE_SHARE;
  return (new GlyphStrip(typeface).addText(`${line}\n`).width() / usableWidth) * pageTokens(format);
}
