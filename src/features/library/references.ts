import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { isInside } from '../../support/paths';
import { citedPath, modPath } from './layout';
import { readLibraryFile, writeSharedFile } from './library-files';

export const REFERENCES_TEMPLATE = `# List a file, a folder or a glob on each line, such as docs/**/*.md.
# Paths start at the project's root. A comment just above a path is its label.
# A line that starts with ! leaves a file or a folder out.

`;

const BULLET = /^(?:>\s*)*(?:(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?)?/;
const MARKDOWN_LINK = /^\[([^\]]*)\]\(\s*(?:<([^>]+)>|((?:[^()]|\([^()]*\))+?))(?:\s+["'][^"']*["'])?\s*\)/;
const QUOTED = /^(?:"([^"]+)"|'([^']+)'|`([^`]+)`|<([^>]+)>|“([^”]+)”|‘([^’]+)’)(?=$|[\s,;:])/;
/** The start or the end of a comment that goes on over other lines. */
const PART_OF_COMMENT = /<!--(?!.*-->).*$|^(?!.*<!--).*-->/;
const RULE_OR_FENCE = /^(?:[-*_=]{3,}$|```|~~~)/;

export interface Reference {
  /** A path, a glob or a URL, with forward slashes. */
  target: string;
  label?: string;
  /** It is left out of the folders and globs that other lines name. */
  excluded?: boolean;
}

export function parseReferences(text: string): Reference[] {
  return [...referencesByLine(text).values()];
}

export async function readReferences(root: string, mod: string): Promise<Reference[]> {
  return parseReferences((await readLibraryFile(root, referencesPath(root, mod))) ?? '');
}

function referencesByLine(text: string): Map<number, Reference> {
  const references = new Map<number, Reference>();
  const uncommented = text.replace(/<!--[^]*?(?:-->|$)/g, (comment) => comment.replace(/[^\n]/g, ''));
  let label: string | undefined;
  for (const [index, rawLine] of uncommented.split('\n').entries()) {
    const line = rawLine.trim();
    const item = line.replace(BULLET, '');
    if (/^[-*+]?$/.test(item) || RULE_OR_FENCE.test(line)) label = undefined;
    else if (/^(?:#|\/\/\s)/.test(item)) label = item.replace(/^[#/]+\s*/, '') || undefined;
    else if (/^!\s*\S/.test(item)) references.set(index, { ...parseItem(item.slice(1).trim(), label), excluded: true });
    else references.set(index, parseItem(item, label));
  }
  return references;
}

function parseItem(item: string, label: string | undefined): Reference {
  const link = MARKDOWN_LINK.exec(item);
  if (link) return { target: linkTarget(link[2] ?? link[3] ?? ''), label: link[1] || label };
  const written = QUOTED.exec(item)?.slice(1).find(Boolean) ?? item.replace(/\s(?:#|\/\/)(?:\s.*)?$|\s#\w[^./]*$/, '');
  return { target: written.trim().replaceAll('\\', '/'), label };
}

function linkTarget(destination: string): string {
  if (isUrl(destination) || destination.startsWith('file:')) return destination;
  const target = destination.replace(/#.*/, '').replaceAll('\\', '/');
  try {
    return decodeURIComponent(target);
  } catch {
    // A stray percent sign is part of the name.
    return target;
  }
}

export function isUrl(target: string): boolean {
  return /^(?!file:)[a-z][a-z\d+.-]+:\/\//i.test(target);
}

/** The absolute path or glob that a reference names. */
export function absoluteTarget(base: string, target: string): string {
  if (target.startsWith('file:///')) return fileURLToPath(target);
  return path.resolve(
    base,
    target.replace(/^~(?=$|[/\\])/, () => os.homedir()),
  );
}

export function referencesPath(root: string, mod: string): string {
  return modPath(root, mod, 'inbox', 'references.md');
}

/** Adds an absolute path or glob to references.md, unless it is there already. */
export async function addReference(root: string, mod: string, target: string): Promise<void> {
  const namesTarget = (reference: Reference) => absoluteTarget(root, reference.target) === target;
  await removeReferences(root, mod, (reference) => Boolean(reference.excluded) && namesTarget(reference));
  if (!(await readReferences(root, mod)).some(namesTarget)) await appendLine(root, mod, referenceLine(root, target));
}

export function addExclusion(root: string, mod: string, target: string): Promise<void> {
  return appendLine(root, mod, `!${referenceLine(root, target)}`);
}

export function removeReferences(root: string, mod: string, goes: (reference: Reference) => boolean): Promise<void> {
  return editReferences(root, mod, (text) => {
    const references = referencesByLine(text);
    const lines = text.split('\n').flatMap((line, index) => {
      const reference = references.get(index);
      return reference && goes(reference) ? (PART_OF_COMMENT.exec(line)?.[0] ?? []) : line;
    });
    return lines.join('\n');
  });
}

function appendLine(root: string, mod: string, line: string): Promise<void> {
  return editReferences(root, mod, (text) => {
    // A comment on the last line would otherwise become the new path's label.
    const separator = /(?:^|\n)#.*\n?$/.test(text) ? '\n' : '';
    return `${text.replace(/(?<=[^\n])$/, '\n')}${separator}${line}\n`;
  });
}

async function editReferences(root: string, mod: string, edit: (text: string) => string): Promise<void> {
  const file = referencesPath(root, mod);
  const text = (await readLibraryFile(root, file)) ?? '';
  const updated = edit(text);
  if (updated === text) return;
  const usesCrlf = text !== '' && (await fs.readFile(file)).includes('\r');
  await writeSharedFile(root, file, usesCrlf ? updated.replaceAll('\n', '\r\n') : updated);
}

/** The file may be committed, so it names the home folder as `~`. A name that reads as syntax becomes a link. */
function referenceLine(root: string, target: string): string {
  const inHome = !isInside(root, target) && isInside(os.homedir(), target);
  const written = inHome ? `~/${citedPath(os.homedir(), target)}` : citedPath(root, target).replace(/^~/, './~');
  if (parseReferences(written)[0]?.target === written) return written;
  return `[](<${encodeURI(written).replaceAll('#', '%23')}>)`;
}
