import { GlyphStrip } from './glyph-strip';
import { MARKS } from './marks';
import type { Passage, Probe, TextSource } from './model';
import type { Typeface } from './typeface';

/** All the passages as one strip, with the probes between their lines. */
export interface Composition {
  strip: GlyphStrip;
  /** In order, and covering the whole strip. */
  parts: Part[];
}

/** The glyphs [start, end): a probe, or lines of a passage that follow each other in their source. */
export interface Part {
  start: number;
  end: number;
  passage?: Passage;
  /** The passage's line with which it starts, counted from 0. */
  line?: number;
  probe?: Probe;
}

/** Steps of the golden ratio never fall into rhythm with the pages, so the probes land at all heights. */
const STAGGER = 0.618;

export function compose(passages: Passage[], probes: Probe[], typeface: Typeface): Composition {
  const strip = new GlyphStrip(typeface);
  const parts: Part[] = [];
  const addPart = (content: Pick<Part, 'passage' | 'line' | 'probe'>) =>
    parts.push({ start: parts.at(-1)?.end ?? 0, end: strip.length, ...content });

  const texts = passages.map(passageText);
  const total = texts.reduce((sum, text) => sum + text.length, 0);
  const waiting = probes.map((probe, index) => ({
    probe,
    position: Math.floor((total * (index + (((index + 1) * STAGGER) % 1))) / probes.length),
  }));

  let textStart = 0;
  for (const [index, passage] of passages.entries()) {
    const text = texts[index] ?? '';
    if (passage.startsRow) strip.rowStarts.add(strip.length);
    if (passage.address) strip.addOwn(MARKS.passage);
    for (let [start, line] = [0, 0]; start < text.length;) {
      const due = passage.isWhole ? Infinity : (waiting[0]?.position ?? Infinity) - textStart;
      const { end, lineCount } = nextPart(text, start, due, (count) => follows(passage.sources, line + count));
      strip.addText(text.slice(start, end));
      addPart({ passage, line });
      line += lineCount;
      const mayProbe = !passage.isWhole || end === text.length;
      for (let next = waiting[0]; mayProbe && next && next.position < textStart + end; next = waiting[0]) {
        strip.addOwn(`${MARKS.probe}${next.probe.label}=${next.probe.value}${MARKS.lineEnd}`);
        addPart({ probe: next.probe });
        waiting.shift();
      }
      start = end;
    }
    textStart += text.length;
  }
  return { strip, parts };
}

/** A part ends with the line in which a probe is due, or before one from another place. */
function nextPart(text: string, start: number, due: number, goesOn: (lineCount: number) => boolean) {
  let [end, lineCount] = [start, 0];
  do [end, lineCount] = [text.indexOf('\n', end) + 1, lineCount + 1];
  while (end < text.length && end <= due && goesOn(lineCount));
  return { end, lineCount };
}

function follows(sources: TextSource[] | undefined, line: number): boolean {
  const [previous, next] = [sources?.[line - 1], sources?.[line]];
  const expected = previous?.line === undefined ? undefined : previous.line + 1;
  return previous?.address === next?.address && previous?.file === next?.file && next?.line === expected;
}

/** A passage with its label and a final line end, as it stands in the plain text. */
function passageText({ address, label, text }: Passage): string {
  const heading = [address && `@${address}`, label].filter(Boolean).join(' ');
  const whole = (heading ? `${heading}: ${text}` : text).replaceAll('\r\n', '\n');
  return whole === '' || whole.endsWith('\n') ? whole : `${whole}\n`;
}
