import type { StructuredTextItem } from 'unpdf';
import { PackedInError } from '../../support/errors';
import { codeBlock, placeMark } from './markdown';
import { addPdfBuiltins } from './pdf-builtins';

/** Type this much larger than the body's is a heading. */
const HEADING_SCALE = 1.12;
const LONGEST_HEADING = 120;
/** A step down of this many times the type's size, or the document's usual step and a little more, ends a paragraph. */
const PARAGRAPH_STEP = 1.25;

interface Line {
  text: string;
  x: number;
  y: number;
  size: number;
  monospace: boolean;
}

interface Typography {
  bodySize: number;
  /** The distance between two lines of one paragraph. */
  leading: number;
  /** Largest first. */
  headingSizes: number[];
}

/** A PDF's text by page. It has no structure of its own, so headings and code are told by their type. */
export async function pdfToMarkdown(bytes: Uint8Array): Promise<string> {
  const pages = withoutRunningLines((await readItems(bytes)).map(joinLines));
  if (pages.every((lines) => lines.length === 0)) {
    throw new PackedInError('It has no text: it is probably a scan.', 'Run it through OCR first.');
  }
  const typography = measureType(pages);
  const blocks = pages.flatMap((lines, index) => [
    placeMark('page', index + 1),
    ...groupParagraphs(lines, typography).map((paragraph) => paragraphToMarkdown(paragraph, typography)),
  ]);
  return `${blocks.join('\n\n')}\n`;
}

async function readItems(bytes: Uint8Array): Promise<StructuredTextItem[][]> {
  addPdfBuiltins();
  const { extractTextItems } = await import('unpdf');
  try {
    return (await extractTextItems(new Uint8Array(bytes))).items;
  } catch (error) {
    if (!(error instanceof Error) || error.name !== 'PasswordException') throw error;
    throw new PackedInError('It is encrypted.', 'Save a copy without a password.', { cause: error });
  }
}

function joinLines(items: StructuredTextItem[]): Line[] {
  const rows: StructuredTextItem[][] = [];
  for (const item of items.filter(({ str }) => str !== '')) {
    const first = rows.at(-1)?.[0];
    if (first && Math.abs(first.y - item.y) <= Math.max(first.fontSize, item.fontSize) / 2) rows.at(-1)?.push(item);
    else rows.push([item]);
  }
  return rows.flatMap((row) => {
    const visible = row.filter(({ str }) => str.trim() !== '');
    const [first] = visible;
    if (!first) return [];
    const text = row
      .map(({ str }) => str)
      .join('')
      .replace(/[ﬀ-ﬆ]/g, (ligature) => ligature.normalize('NFKC'))
      .trim();
    const size = commonest(visible.map(({ fontSize, str }) => [Math.round(fontSize * 2) / 2, str.length]));
    return {
      text,
      x: first.x,
      y: first.y,
      size,
      monospace: visible.every(({ fontFamily }) => fontFamily === 'monospace'),
    };
  });
}

/** Drops headers, footers and page numbers: lines at the same edge of most pages that differ only in their digits. */
function withoutRunningLines(pages: Line[][]): Line[][] {
  const shape = ({ text, y }: Line) => `${Math.round(y)} ${text.replace(/\d+/g, '#')}`;
  const edges = (lines: Line[]) => (lines.length > 4 ? [...lines.slice(0, 2), ...lines.slice(-2)] : []);
  const counts = new Map<string, number>();
  for (const line of pages.flatMap(edges)) counts.set(shape(line), (counts.get(shape(line)) ?? 0) + 1);
  const isRunning = (line: Line) => {
    const repeats = counts.get(shape(line)) ?? 0;
    return repeats >= 3 && repeats > pages.length / 2 && line.text.length < 80;
  };
  const { bodySize } = measureType(pages);
  return pages.map((lines) => lines.filter((line) => line.size > bodySize || !isRunning(line)));
}

function measureType(pages: Line[][]): Typography {
  const lines = pages.flat();
  const prose = lines.some(({ monospace }) => !monospace) ? lines.filter(({ monospace }) => !monospace) : lines;
  const bodySize = commonest(prose.map(({ size, text }) => [size, text.length]));
  const steps = prose.slice(1).map((line, index) => Math.round((prose[index]?.y ?? 0) - line.y));
  const leading =
    commonest(steps.filter((step) => step > 0 && step < bodySize * 2).map((step) => [step, 1])) || bodySize;
  const large = new Set(lines.map(({ size }) => size).filter((size) => size >= bodySize * HEADING_SCALE));
  return { bodySize, leading, headingSizes: [...large].sort((one, other) => other - one) };
}

function groupParagraphs(lines: Line[], { bodySize, leading }: Typography): Line[][] {
  const paragraphs: Line[][] = [];
  for (const [index, line] of lines.entries()) {
    const above = lines[index - 1];
    const step = above ? above.y - line.y : 0;
    const limit = leading * Math.max(1, line.size / bodySize) * (line.monospace ? 2.5 : PARAGRAPH_STEP);
    const sameType =
      above?.monospace === line.monospace && Math.abs(above.size - line.size) < bodySize * (HEADING_SCALE - 1);
    if (sameType && step > 0 && step <= limit) paragraphs.at(-1)?.push(line);
    else paragraphs.push([line]);
  }
  return paragraphs;
}

function paragraphToMarkdown(lines: Line[], { headingSizes }: Typography): string {
  const text = lines.map((line) => line.text).join('\n');
  const depth = headingSizes.indexOf(lines[0]?.size ?? 0) + 1;
  if (depth > 0 && text.length <= LONGEST_HEADING)
    return `${'#'.repeat(Math.min(depth, 6))} ${text.replaceAll('\n', ' ')}`;
  if (lines[0]?.monospace) return codeBlock(indented(lines));
  return text.replace(/(?<=\p{Ll})[\u00AD\u2010]\n(?=\p{Ll})/gu, '').replace(/^(?=#|```|~~~|<|[-=]+$)/gm, '\\');
}

/** A PDF places indented code and has no spaces for it. A monospaced character is about 0.6 of its size wide. */
function indented(lines: Line[]): string {
  const margin = Math.min(...lines.map(({ x }) => x));
  const columns = ({ x, size }: Line) => Math.min(80, Math.round((x - margin) / (Math.max(size, 1) * 0.6)));
  return lines.map((line) => ' '.repeat(columns(line)) + line.text).join('\n');
}

/** The value with the most weight, or 0 if there is none. */
function commonest(weighted: [value: number, weight: number][]): number {
  const totals = new Map<number, number>();
  for (const [value, weight] of weighted) totals.set(value, (totals.get(value) ?? 0) + weight);
  return [...totals].sort((one, other) => other[1] - one[1])[0]?.[0] ?? 0;
}
