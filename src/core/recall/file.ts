// One file as the session knows it now. The text is that of the pages, so it holds nothing that was kept from the agent.
import { PackedInError, UsageError } from '../../support/errors';
import type { Fingerprint } from '../../support/known-secrets';
import { oneLine } from '../../support/text';
import { deriveState, type WorkingState } from '../briefing/derive';
import type { KnownFile } from '../files/model';
import { rebuildFiles } from '../files/rebuild';
import type { SessionEvent, Source } from '../history/events';
import type { WorkingFile } from '../history/files';
import { absolutePath, Folders } from '../work-tree/folders';
import type { WorkTree } from '../work-tree/freshness';
import { readWorkTree } from '../work-tree/read';

/** `:120-180`, `:120`, `:120-`, an editor's `:120:8`, a link's `#L120-L180`, and ` 120-180` as a page names lines. */
const LINES = /(?::|#L| +)(\d+)(?:(-|–|,|\.\.)L?(\d*)|:\d+)?$/;
const MOST_NAMED = 6;
const NO_TREE: WorkTree = { exists: false, repositories: [], files: new Map() };

export interface FileHistory {
  events: SessionEvent[];
  cwd: string | undefined;
  /** With these the work tree is looked at, since its text must be masked as the session's was. */
  knownSecrets?: Fingerprint[];
}

export interface RecalledFile {
  path: string;
  file: KnownFile;
  /** The event in which it was last read or edited. */
  source: Source | undefined;
  /** The lines that were asked for. */
  from: number;
  to: number;
  /** The work tree has been compared with it. */
  isCompared: boolean;
}

/** The file that a path names, perhaps with a range of lines. If there is none, the error says what to do instead. */
export async function recallFile({ events, cwd, knownSecrets }: FileHistory, asked: string): Promise<RecalledFile> {
  const state = deriveState(events, cwd);
  const { working, from, to } = locate(state, asked.trim().replace(/^(["'`])(.*)\1$/, '$2'));
  const { path } = working;
  const tree = knownSecrets ? await readWorkTree({ cwd, files: readWith(working, state) }, knownSecrets) : NO_TREE;
  const known = rebuildFiles(state.events, state.steps, tree).files.filter(({ paths }) => paths.includes(path));
  const file = known.find(({ isMixed }) => !isMixed) ?? known.at(-1);
  const source = events.find(({ address }) => address === file?.lastUse.address)?.source;
  if (file) return { path, file, source, from, to, isCompared: tree.files.get(path)?.text !== undefined };
  throw new PackedInError(
    `This history does not hold the present text of ${path}, which was last used at ${events[working.lastUse]?.address}.`,
    'Read the file itself, or recall that address.',
  );
}

/** A bare word is more likely a word, even where a script has that name. */
export function looksLikePath(query: string): boolean {
  return /[\\/]|\.\w|^[A-Z]\w+file\b/.test(query) && !query.trim().includes('\n');
}

function locate(state: WorkingState, asked: string): { working: WorkingFile; from: number; to: number } {
  // A file's own name may end like a range.
  const range = filesNamed(state, asked).length > 0 ? null : LINES.exec(asked);
  const name = asked.slice(0, range?.index);
  const [working, ...others] = filesNamed(state, name);
  if (!working) {
    throw new PackedInError(
      `The agent has neither been shown nor written a file "${oneLine(name, 200)}" in this history.`,
      'Read the file itself, or search for its name.',
    );
  }
  if (others.length > 0) {
    const paths = [working, ...others].slice(0, MOST_NAMED).map(({ path }) => path);
    throw new UsageError(`"${name}" names several files: ${paths.join(', ')}.`, 'Give more of the path.');
  }
  const [, first = 1, dash, last] = range ?? [];
  const ends = [Number(first), range && !dash ? Number(first) : Number(last || Infinity)];
  return { working, from: Math.max(1, Math.min(...ends)), to: Math.max(1, ...ends) };
}

/** The briefing names files from the work tree that was changed last, so that reading of a path comes first. */
function filesNamed(state: WorkingState, name: string): WorkingFile[] {
  const plain = (path: string) => path.replaceAll('\\', '/').replace(/^\.\//, '');
  const wanted = plain(name);
  const whole = ({ path }: WorkingFile) => plain(absolutePath(path, state.cwd));
  const folders = new Folders(state, []);
  const readings = [
    (file: WorkingFile) => plain(folders.show(file.path)) === wanted,
    (file: WorkingFile) => whole(file) === plain(absolutePath(wanted, state.cwd)),
    (file: WorkingFile) => whole(file).endsWith(`/${wanted}`),
  ];
  return readings.map((isNamed) => state.files.filter(isNamed)).find((files) => files.length > 0) ?? [];
}

/** The files that one command printed with it help to tell where its own text ends. */
function readWith(working: WorkingFile, { files }: WorkingState): WorkingFile[] {
  const calls = new Set(working.reads.map(({ step }) => step.position));
  const others = files.filter((file) => file !== working && file.reads.some(({ step }) => calls.has(step.position)));
  return [working, ...others];
}
