// Says whether a file still is as the agent last saw it. Nothing recorded its hash at the time, so the text that the
// agent was shown is compared with the file, after undoing the agent's own later patches.
import type { FileRead } from '../history/events';
import type { WorkingFile } from '../history/files';
import { linesOf, undoPatch } from '../history/patches';
import type { Repository } from './repositories';

/** A patch's output is recorded just after the write, and some file systems round times up. */
const CLOCK_SLACK_MS = 2000;

export interface FileSnapshot {
  /** Cleaned like a command's output. Undefined for a file that is too large or cannot be read. */
  text?: string;
  modifiedMs: number;
  /** For a file that changed after the agent last used it: its text in the commit that was checked out then, and now. */
  committed?: { then: string; now: string };
}

/** The session's folder as it is now. */
export interface WorkTree {
  exists: boolean;
  /** The git work trees in which the session changed files, and the one that holds its folder. */
  repositories: Repository[];
  /** Null is a file that is not there. A file that was not looked at has no entry. */
  files: Map<string, FileSnapshot | null>;
}

/** `patched` is a file that differs from what was read by the agent's own patches and nothing else that can be seen. */
export type Freshness = 'unchanged' | 'patched' | 'changed' | 'missing' | 'unknown';

export function freshnessOf(file: WorkingFile, tree: WorkTree): Freshness {
  const snapshot = tree.files.get(file.path);
  if (!snapshot) return snapshot === null ? 'missing' : 'unknown';
  const read = file.reads.at(-1);
  const laterEdits = file.edits.filter(({ step }) => !read || step.position >= read.step.position);
  const same = laterEdits.length > 0 ? 'patched' : 'unchanged';
  const now = snapshot.text === undefined ? undefined : trimLines(snapshot.text);
  if (now !== undefined && otherParts(file).some((part) => matchesHistory(now, part, []) === false)) return 'changed';
  const matches = now === undefined ? undefined : matchesHistory(now, read, laterEdits);
  if (matches !== undefined) return matches ? same : 'changed';
  const lastSeen = Date.parse((laterEdits.at(-1) ?? read)?.step.time ?? '');
  if (snapshot.modifiedMs <= lastSeen + (laterEdits.length > 0 ? CLOCK_SLACK_MS : 0)) return same;
  return read && laterEdits.length > 0 ? 'changed' : 'unknown';
}

/** A file may be read a part at a time. These are the earlier parts, since its last edit, that were not read again. */
function otherParts({ reads, edits }: WorkingFile): WorkingFile['reads'] {
  const recent = reads.filter(({ step }) => step.position > (edits.at(-1)?.step.position ?? -1));
  const overlap = (one: FileRead, other: FileRead) =>
    (one.from ?? 1) <= (other.to ?? Infinity) && (other.from ?? 1) <= (one.to ?? Infinity);
  return recent
    .slice(0, -1)
    .filter(({ range }, index) => !recent.slice(index + 1).some((later) => overlap(range, later.range)));
}

/** Undefined where the history does not show enough to tell. */
function matchesHistory(
  now: string,
  read: WorkingFile['reads'][number] | undefined,
  edits: WorkingFile['edits'],
): boolean | undefined {
  let text = now;
  for (const { patch } of edits.toReversed()) {
    if (!patch) return undefined;
    if (patch.kind !== 'update')
      return patch.kind === 'add' && text.trimEnd() === trimLines(linesOf(patch.hunks, 'added').join('\n')).trimEnd();
    const earlier = undoPatch(text, patch);
    if (typeof earlier !== 'string') return earlier;
    text = earlier;
  }
  if (read?.range.from === undefined || read.step.output === undefined) return undefined;
  const { step, range } = read;
  const output = read.step.output;
  if (step.cutShort) return undefined;
  const expected = text
    .split('\n')
    .slice(read.range.from - 1, range.to)
    .join('\n')
    .trim();
  const forms = [output, output.replace(/^ *\d+(?:\t|$)/gm, '')].map((form) => trimLines(form).trim());
  if (step.isSingle && step.reads.length === 1) return forms.includes(expected);
  return expected === '' ? undefined : forms.some((form) => form.includes(expected));
}

function trimLines(text: string): string {
  return text
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n');
}
