import { countMark, MARKS } from './marks';
import type { Typeface } from './typeface';

const TAB = 0x09;
const LINE_FEED = 0x0a;
const SPACE = 0x20;
const RULE_KEPT = 7;
/** A long row of one ornament. Brackets and quotes are no ornaments: their number means something. */
const RULE = /([-=_*#~.+^·•—\u2500-\u259f])\1{11,}/g;

/** Text set as one long strip of glyphs, before it is broken into rows and pages. */
export class GlyphStrip {
  /** The number of glyphs. */
  length = 0;
  codes = new Uint16Array(64);
  /** The marks of the passages that must be the first of a row. */
  readonly rowStarts = new Set<number>();
  /** For each glyph, where what it shows starts in `plainText()`. */
  private offsets = new Uint32Array(64);
  private readonly textPieces: string[] = [];
  private textLength = 0;

  constructor(readonly typeface: Typeface) {}

  /** Sets text from a session or a file. Only long rules lose anything. */
  addText(text: string): this {
    let start = 0;
    for (const rule of text.matchAll(RULE)) {
      this.addVerbatim(text.slice(start, rule.index + RULE_KEPT));
      this.addOwn(MARKS.shortened, MARKS.shortened);
      start = rule.index + rule[0].length;
    }
    this.addVerbatim(text.slice(start));
    return this;
  }

  /** Sets PackedIn's own words, in which a mark's character is the mark. The plain text gets only `inPlainText`. */
  addOwn(words: string, inPlainText = ''): this {
    for (let index = 0; index < words.length; index++) this.push(words.charCodeAt(index), 0);
    this.extendText(inPlainText);
    return this;
  }

  plainText(): string {
    return this.textPieces.join('');
  }

  offsetOf(glyph: number): number {
    return glyph < this.length ? (this.offsets[glyph] ?? 0) : this.textLength;
  }

  /** In pixels, from the glyph `start` up to the glyph `end`. */
  width(start = 0, end = this.length): number {
    let width = 0;
    for (let index = start; index < end; index++) width += this.typeface.glyph(this.codes[index] ?? 0).advance;
    return width;
  }

  private addVerbatim(text: string): void {
    for (let index = 0; index < text.length;) {
      const code = text.charCodeAt(index);
      if (code > SPACE && this.typeface.canDraw(code)) this.push(code, index++);
      else index += this.addSpecial(text, index);
    }
    this.extendText(text);
  }

  /** Sets white space or a character with no glyph, and returns how much of the text that took. */
  private addSpecial(text: string, index: number): number {
    const code = text.codePointAt(index) ?? 0;
    const doubled = text.charCodeAt(index + 1) === code;
    if (code === LINE_FEED) return this.pushSign(doubled ? MARKS.blankLine : MARKS.lineEnd, index, doubled ? 2 : 1);
    if (code === SPACE || code === TAB) {
      if (!doubled) return this.pushSign(code === TAB ? MARKS.tab : ' ', index, 1);
      let count = 2;
      while (text.charCodeAt(index + count) === code) count++;
      if (code === TAB) return this.pushSign(countMark(count) + MARKS.tab, index, count);
      // A count before a tab counts tabs, and one before a digit would run into it, so there the last space is drawn.
      const needsSpace = /[\t\d]/.test(text.charAt(index + count));
      return this.pushSign(needsSpace ? `${countMark(count - 1)} ` : countMark(count), index, count);
    }
    const name = `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
    return this.pushSign(`${MARKS.codeStart}${name}${MARKS.codeEnd}`, index, String.fromCodePoint(code).length);
  }

  private pushSign(sign: string, index: number, taken: number): number {
    for (let part = 0; part < sign.length; part++) this.push(sign.charCodeAt(part), index);
    return taken;
  }

  private push(code: number, index: number): void {
    if (this.length === this.codes.length) this.grow();
    this.codes[this.length] = code;
    this.offsets[this.length++] = this.textLength + index;
  }

  private grow(): void {
    const { codes, offsets } = this;
    this.codes = new Uint16Array(codes.length * 4);
    this.offsets = new Uint32Array(codes.length * 4);
    this.codes.set(codes);
    this.offsets.set(offsets);
  }

  private extendText(text: string): void {
    this.textPieces.push(text);
    this.textLength += text.length;
  }
}
