// What the map says of the files that a selection leaves out.
import { counted } from '../../../support/text';
import { anyOf } from '../../../support/word-lists';
import type { MappedFile } from '../../briefing/sections/map';
import { endsFile, type KnownFile } from '../../files/model';
import type { WorkTree } from '../../work-tree/freshness';
import type { Entry, Line } from './model';
import type { Selection } from './select';

const MODIFIERS = anyOf('export, default, public, private, protected, static, abstract, final, async, unsafe, pub');
const KEYWORDS = anyOf('function, func, fun, fn, def, class, interface, struct, enum, trait, type, module, object');
const DEFINITIONS = [
  new RegExp(
    String.raw`^\s{0,4}(?:${MODIFIERS}(?:\(\w+\))? )*${KEYWORDS}\*? (?:\([^)]*\) )?([\w$]+)(?= ?[(<{:=[;]| [a-z]+\b.*[{:]$|$)`,
  ),
  /^export (?:const|let) ([\w$]+)/,
  /^(?:[\w:<>*&]+ +){0,4}\*?([\w:]+)\([^;]*\) ?\{$/,
];
const HEADING = /^#{2,3} (.{1,40})/;

/** The latest used first, with lock files, logs and the like last. */
export function filesLeftOut(entries: Entry[], { blocks: taken }: Selection, tree: WorkTree): MappedFile[] {
  const isBulk = ({ blocks }: Entry) => Number(blocks[0]?.kind === 'bulk');
  const mapped = entries
    .filter(({ file }) => file && file.doubt?.reason !== 'gone')
    .sort((one, other) => isBulk(one) - isBulk(other) || other.position - one.position)
    .flatMap(({ file, blocks }): MappedFile[] => {
      const missing = blocks.filter((block) => !taken.has(block));
      if (!file || missing.length === 0) return [];
      // The lines of a file that may have changed since may have moved.
      const lines = file.isMixed || file.doubt ? [] : missing.flatMap((block) => block.lines);
      const isPartlyHeld = missing.length < blocks.length;
      return file.paths.map((path) => ({
        path,
        size: sizeOf(path, file, tree),
        isPartlyHeld,
        definitions: definitionsIn(lines, path),
      }));
    });
  // A file that was also read together with others is named once, by what is known of it alone.
  const apart = new Set(entries.flatMap(({ file }) => (file && !file.isMixed ? file.paths : [])));
  const isBest = (file: MappedFile) => !apart.has(file.path) || file.size !== undefined || file.definitions.length > 0;
  const best = (path: string) => mapped.find((file) => file.path === path && isBest(file));
  return mapped.filter((file) => file === (best(file.path) ?? mapped.find(({ path }) => path === file.path)));
}

function sizeOf(path: string, { fragments, isMixed, doubt }: KnownFile, tree: WorkTree): string | undefined {
  const text = tree.files.get(path)?.text;
  if (text !== undefined) return counted(text.trimEnd().split('\n').length, 'line');
  const last = fragments.findLast(({ start }) => start !== undefined);
  if (isMixed || doubt || !last?.start) return undefined;
  const count = last.start + last.lines.length - 1;
  return endsFile(last) ? counted(count, 'line') : `${count}+ lines`;
}

/** The main ones are the least indented and, among those, the longest. */
function definitionsIn(lines: Line[], path: string): MappedFile['definitions'] {
  const patterns = /\.mdx?$/.test(path) ? [HEADING] : DEFINITIONS;
  const found = lines.flatMap(({ text, number: line }, index) => {
    const name = text.length < 300 && patterns.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
    return name && line ? { name, line, index, depth: text.search(/\S/) } : [];
  });
  return found
    .map((definition, next) => ({ ...definition, length: (found[next + 1]?.index ?? lines.length) - definition.index }))
    .sort((one, other) => one.depth - other.depth || other.length - one.length)
    .map(({ name, line }) => ({ name, line }));
}
