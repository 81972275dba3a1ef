// Reads a page as a perfect model would: from its pixels and the shapes of the glyphs, with no plain text and no layout.
import { inflateSync } from 'node:zlib';
import { COUNT_DIGITS, MARKS } from '../../src/core/pages/marks';
import { DENSER } from '../../src/core/pages/model';
import { TRIAL_HEADING } from '../../src/core/pages/trial';
import { typefaceFor } from '../../src/core/pages/typeface';

const DENSITIES = ['standard', 'dense', 'large'] as const;
const TALL_ROW = 16;
const MEANINGS = {
  [MARKS.lineEnd]: '\n',
  [MARKS.blankLine]: '\n\n',
  [MARKS.tab]: '\t',
  [MARKS.passage]: '',
};
const SIGN = new RegExp(`[${Object.keys(MEANINGS).join('')}]|${MARKS.codeStart}U\\+([0-9A-F]+)${MARKS.codeEnd}`, 'g');
const COUNT = new RegExp(`([${COUNT_DIGITS}]+)(${MARKS.tab}?)`, 'g');
const PROBE = new RegExp(`${MARKS.probe}(P\\d+)=([0-9a-f]+)\n`, 'g');

/** The header on the first line, then the body with its probes. Throws if the pixels are not a page's. */
export function readPagePng(png: Buffer): string {
  const { text } = decode(png);
  const headerEnd = text.indexOf(MARKS.headerEnd);
  const body = text
    .slice(headerEnd + 1)
    .replace(COUNT, (_, digits, tab) =>
      (tab || ' ').repeat(Number([...digits].map((digit) => COUNT_DIGITS.indexOf(digit)).join(''))),
    )
    .replace(SIGN, (sign, code) => (code ? String.fromCodePoint(parseInt(code, 16)) : MEANINGS[sign]));
  return `${text.slice(0, headerEnd)}\n${body}`;
}

/** The strings in another type at the foot of a page, if it has any. */
export function readTrial(png: Buffer) {
  const { trial, trialDensity } = decode(png);
  const probes = [...trial.matchAll(/(T\d+)=([0-9a-f]+)/g)].map(([, label, value]) => ({ label, value }));
  return { density: trialDensity, probes };
}

export function readPageDensity(png: Buffer) {
  return findDensity(readPixels(png));
}

/** What the check asks of a page, from its decoded text. Stored pages may have either heading. */
export function readProof(text: string) {
  const [, number, seal = ''] = /^Page (\d+)\. (?:(?:Check words|Seal): ([a-z ]+)\.)?/.exec(text) ?? [];
  const probes = [...text.matchAll(PROBE)].map(([, label, value]) => ({ label, value }));
  return { number: Number(number), seal, probes };
}

/** A page's decoded text without the header and the probes, which is what its plain text holds. */
export function pageBody(text: string): string {
  return text.slice(text.indexOf('\n') + 1).replace(PROBE, '');
}

/** Text as pixels can give it: characters with one shape, such as Latin and Cyrillic `a`, become the first of them. */
export function asSeen(text: string, density): string {
  const typeface = typefaceFor(density);
  return text.replace(/[^\0-\x7f]/gu, (character) => {
    const code = character.codePointAt(0);
    if (!typeface.canDraw(code)) return character;
    return columnsOf(typeface.glyph(code)).reduce((node, column) => node.next.get(column), shapes(density, true))
      .character;
  });
}

function decode(png) {
  const image = readPixels(png);
  const density = findDensity(image);
  const trialDensity = DENSER[density];
  let [text, trial] = ['', ''];
  for (let y = 0; y < image.inkHeight;) {
    const plain = trial ? undefined : readRow(image, y, density, false);
    const denser = plain || !trialDensity ? undefined : readRow(image, y, trialDensity, false);
    const isTrial = trial || denser?.text.startsWith(TRIAL_HEADING);
    const row = isTrial ? denser : (plain ?? readRow(image, y, density, true));
    if (!row) throw new Error(`The row of pixels at y=${y} matches no glyphs.`);
    if (isTrial) trial += row.text;
    else text += row.text;
    y += row.height;
  }
  return { text, trial, trialDensity };
}

function findDensity(image) {
  const opensWithHeader = (density, everyGlyph) => readRow(image, 0, density, everyGlyph)?.text.startsWith('Page ');
  for (const everyGlyph of [false, true]) {
    const found = DENSITIES.find((candidate) => opensWithHeader(candidate, everyGlyph));
    if (found) return found;
  }
  throw new Error('The image has no page header.');
}

function readRow(image, y, density, everyGlyph) {
  const { rowHeight } = typefaceFor(density);
  for (const height of rowHeight < TALL_ROW ? [rowHeight, TALL_ROW] : [rowHeight]) {
    const text = matchGlyphs(readColumns(image, y, height), shapes(density, everyGlyph));
    if (text) return { text, height };
  }
}

/** Spells a row of pixel columns, going back wherever a choice of glyph leads to no match. */
function matchGlyphs(columns, root) {
  const inkWidth = columns.findLastIndex(Boolean) + 1;
  const deadEnds = new Set();
  const spell = (x) => {
    if (x >= inkWidth) return '';
    if (deadEnds.has(x)) return undefined;
    const matches = [];
    for (let end = x, node = root; (node = node.next.get(columns[end++]));) {
      if (node.character) matches.unshift({ character: node.character, end });
    }
    if (matches.length > 1) matches.sort((one, other) => rarity(one) - rarity(other));
    for (const { character, end } of matches) {
      const rest = spell(end);
      if (rest !== undefined) return character + rest;
    }
    deadEnds.add(x);
  };
  return spell(0);
}

/** The widest match wins, except that three full stops are not taken for an ellipsis. */
const rarity = ({ character }) => Number(character > '~');

const shapeTrees = new Map();

/** Glyphs as a tree over their columns. Most pages need only ASCII and the marks, which is far quicker to build. */
function shapes(density, everyGlyph) {
  const key = `${density} ${everyGlyph}`;
  if (shapeTrees.has(key)) return shapeTrees.get(key);
  const typeface = typefaceFor(density);
  const codes = Array.from({ length: everyGlyph ? 0x10000 : 0x80 }, (_, code) => code);
  const marks = [...Object.values(MARKS), ...COUNT_DIGITS].map((mark) => mark.charCodeAt(0));
  const root = { next: new Map(), character: undefined };
  for (const code of [...marks, ...codes.filter((one) => typeface.canDraw(one))]) {
    let node = root;
    for (const column of columnsOf(typeface.glyph(code))) {
      if (!node.next.has(column)) node.next.set(column, { next: new Map(), character: undefined });
      node = node.next.get(column);
    }
    node.character ??= String.fromCharCode(code);
  }
  shapeTrees.set(key, root);
  return root;
}

/** Each column as a number whose lowest bit is the bottom of the row. */
function columnsOf({ advance, height, top, ink }) {
  const columns = new Array(advance).fill(0);
  for (let line = 0; line < ink.length; line++) {
    for (let x = 0; x < Math.min(advance, 16); x++) {
      columns[x] |= ((ink[line] >> (15 - x)) & 1) << (height - 1 - top - line);
    }
  }
  return columns;
}

function readColumns({ scanlines, stride, width }, top, height) {
  const columns = new Int32Array(width);
  for (let y = top; y < top + height; y++) {
    for (let x = 0; x < width; x++) {
      const byte = scanlines[y * stride + 1 + (x >> 3)] ?? 0xff;
      columns[x] = (columns[x] << 1) | ((~byte >> (7 - (x & 7))) & 1);
    }
  }
  return columns;
}

function readPixels(png) {
  const [width, depth, colour] = [png.readUInt32BE(16), png[24], png[25]];
  if (depth !== 1 || colour !== 0) throw new Error('The image is not a one-bit PNG, so it was changed on its way.');
  const data = [];
  for (let at = 8; at < png.length; at += 12 + png.readUInt32BE(at)) {
    if (png.toString('latin1', at + 4, at + 8) === 'IDAT')
      data.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  const scanlines = inflateSync(Buffer.concat(data));
  const stride = 1 + Math.ceil(width / 8);
  const lastInk = scanlines.findLastIndex((byte, index) => byte !== 0xff && index % stride !== 0);
  return { scanlines, stride, width, inkHeight: Math.floor(lastInk / stride) + 1 };
}
