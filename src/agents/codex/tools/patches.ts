import type { FilePatch, LineChange } from '../../../core/history/events';

const FILE_HEADER = /^\*\*\* (Add|Update|Delete) File: (.+)$/;
const MOVE = '*** Move to: ';
const END_OF_FILE = '*** End of File';
const KINDS = { Add: 'add', Update: 'update', Delete: 'delete' } as const;
const CHANGES: Record<string, LineChange> = { '+': 'added', '-': 'removed', ' ': 'kept' };

/** Reads Codex's patch format. Lines that do not belong to it are passed over. */
export function parsePatch(patch: string): FilePatch[] {
  const files: FilePatch[] = [];
  let blanks = 0;
  for (const line of patch.split('\n')) {
    if (line === '') {
      blanks++;
      continue;
    }
    const [, verb, path] = FILE_HEADER.exec(line) ?? [];
    const file = files.at(-1);
    if (path) files.push({ path: path.trim(), kind: KINDS[verb as keyof typeof KINDS], header: line, hunks: [] });
    else if (file) {
      // An empty line within a hunk is context that lacks its space. One after a hunk only parts it from the next.
      const isWithinHunk = file.kind === 'update' && file.hunks.length > 0 && line.charAt(0) in CHANGES;
      for (; isWithinHunk && blanks > 0; blanks--) addLine(file, ' ');
      addLine(file, line);
    }
    blanks = 0;
  }
  return files;
}

function addLine(file: FilePatch, line: string): void {
  if (line.startsWith(MOVE)) file.movedTo = line.slice(MOVE.length).trim();
  const last = file.hunks.at(-1);
  if (last && line.trim() === END_OF_FILE) last.atEnd = true;
  if (line.startsWith('@@'))
    file.hunks.push({ heading: line.replace(/^@@(?: -[\d,]+ \+[\d,]+ @@)?/, '').trim(), runs: [] });
  const change = CHANGES[line.charAt(0)];
  if (!change) return;
  if (file.hunks.length === 0) file.hunks.push({ heading: '', runs: [] });
  const runs = file.hunks.at(-1)?.runs ?? [];
  if (runs.at(-1)?.change !== change) runs.push({ change, lines: [] });
  runs.at(-1)?.lines.push(line.slice(1));
}
