// Plays a session's reads and edits forward, to get each file's text as it now is.
import { partsDone, wentThrough } from '../history/changes';
import type { CallEvent, CommandPart, FilePatch, OutputEvent, SessionEvent, Span } from '../history/events';
import type { Step } from '../history/steps';
import type { WorkTree } from '../work-tree/freshness';
import { applyHunks, applyHunksFound, type PlacedHunk } from './hunks';
import { mergeFragment } from './merge';
import type { Doubt, FileLine, KnownFile, Rewrite } from './model';
import { checkOnDisk, linesOnDisk } from './on-disk';
import { findShownText } from './shown';
import type { Witness } from './split-output';
import { witnessOf } from './witness';

/** Mixed text that many later reads have passed is seldom still true, and each edit would have to be tried on it. */
const MOST_MIXED_READS = 200;

type Moment = KnownFile['lastUse'];

export interface RebuiltFiles {
  files: KnownFile[];
  /** For each output, the numbers of its lines that were taken for the text of files. */
  linesTaken: Map<string, Set<number>>;
}

export function rebuildFiles(events: SessionEvent[], steps: Step[], tree: WorkTree): RebuiltFiles {
  const onDisk = linesOnDisk(tree);
  const rebuilder = new Rebuilder(events, steps, onDisk);
  const stepsAt = new Map<number, Step[]>();
  for (const step of steps) stepsAt.set(step.position, [...(stepsAt.get(step.position) ?? []), step]);
  for (const [position, event] of events.entries()) {
    const { address } = event;
    if (event.kind === 'call') rebuilder.playCall(event, stepsAt.get(position) ?? []);
    else if (event.kind === 'undone') rebuilder.doubt(event.files, { position, address, reason: 'undone' });
  }
  const withheld = new Set(steps.flatMap((step) => step.withheld));
  const files = [...rebuilder.files].map(([path, file]) =>
    checkOnDisk(file, tree, onDisk, withheld.has(path) || withheld.has(file.firstPath ?? path)),
  );
  return {
    files: [...files, ...rebuilder.mixed].filter(({ fragments }) => fragments.some(({ lines }) => lines.length > 0)),
    linesTaken: rebuilder.linesTaken,
  };
}

class Rebuilder {
  readonly files = new Map<string, KnownFile>();
  mixed: KnownFile[] = [];
  readonly linesTaken: RebuiltFiles['linesTaken'] = new Map();
  private readonly outputs = new Map<string, OutputEvent>();
  private readonly witness: Witness;

  constructor(events: SessionEvent[], steps: Step[], onDisk: (path: string) => string[] | undefined) {
    for (const event of events) if (event.kind === 'output') this.outputs.set(event.address, event);
    this.witness = witnessOf(steps, this.files, onDisk);
  }

  playCall(call: CallEvent, steps: Step[]): void {
    const isUnparted = steps.every(({ output }) => output === undefined);
    for (const step of steps) {
      for (const patch of wentThrough(step) ? step.patches : []) this.playPatch(patch, step, call);
      // Reads are told apart all at once, so they are played where the first of them stands.
      const firstRead = step.parts.findIndex(({ reads }) => reads.length > 0);
      for (const [index, part] of step.parts.entries()) {
        if (index === firstRead && !isUnparted) this.playReads([step], call);
        this.playPart(part, step, call, index > firstRead);
      }
    }
    if (isUnparted)
      this.playReads(
        steps.filter(({ parts }) => parts.length > 0),
        call,
      );
  }

  doubt(places: string[], doubt: Doubt, rewrite?: Rewrite): void {
    if (places.length === 0) return;
    const isCovered = (path: string) => places.some((place) => covers(place, path));
    for (const file of [...this.files.values(), ...this.mixed].filter(({ paths }) => paths.some(isCovered))) {
      castDoubt(file, doubt);
      if (rewrite) (file.rewrites ??= []).push(rewrite);
    }
  }

  private playReads(steps: Step[], call: CallEvent): void {
    const [step] = steps;
    const output = this.outputs.get(step?.outputAddresses[0] ?? '');
    if (!step || !output) return;
    const moment = { position: step.position, address: output.address };
    const taken = this.linesTaken.get(output.address) ?? new Set();
    for (const { paths, isMixed, fragment } of findShownText(steps, call, output, this.witness)) {
      for (const { source } of fragment.lines) taken.add(source.line ?? 0);
      this.linesTaken.set(output.address, taken);
      if (isMixed) {
        this.mixed = [
          ...this.mixed.slice(1 - MOST_MIXED_READS),
          { paths, isMixed, fragments: [fragment], lastUse: moment },
        ];
        continue;
      }
      const file = this.use(paths[0] ?? '', moment);
      const { merged, differs } = mergeFragment(file, fragment);
      if (differs) castDoubt(file, { ...moment, reason: 'differs' });
      merged.isExact ||= fragment.isExact;
    }
  }

  private playPart(part: CommandPart, step: Step, call: CallEvent, isAfterReads: boolean): void {
    const { position, address, action } = step;
    const doubt = { position: isAfterReads ? position + 1 : position, address, reason: 'rewritten' } as const;
    const rewrite = rewriteBy(step, doubt.position, step.text, part.words?.[0] === 'git');
    // A formatter or a merge that fails, or is stopped, may have changed files all the same.
    const hasRun = step.status !== 'failed' || step.exitCode !== undefined || (step.stopped && !step.refused);
    if (hasRun) this.doubt(part.rewrites ?? [], doubt, rewrite);
    if (part.written.length + part.restored.length === 0) return;
    if (!partsDone(step).includes(part)) return;
    this.doubt(part.restored, doubt, rewrite);
    for (const { path, content, replaces } of part.written) {
      if (content && action.type === 'command')
        this.write(path, contentLines(action.command, content, call, position), step);
      else if (replaces) this.remove(path);
      else this.edit(path, step);
      if (!content) this.doubt([path], doubt, rewrite);
    }
  }

  private playPatch(patch: FilePatch, step: Step, call: CallEvent): void {
    const { path, kind, movedTo } = patch;
    const hunks = placeHunks(patch, call, step.position);
    if (kind === 'delete') this.remove(path);
    else if (kind === 'add')
      this.write(
        path,
        hunks.flatMap(({ lines }) => lines),
        step,
      );
    else {
      const file = this.edit(path, step);
      file.isAuthored = true;
      if (applyHunks(file, hunks)) castDoubt(file, { ...file.lastUse, reason: 'differs' });
      for (const mixed of this.mixed) if (mixed.paths.includes(path)) applyHunksFound(mixed, hunks);
      // A patch that a script computed may be known only by the file that it changed.
      if (hunks.length === 0 && !movedTo)
        this.doubt([path], { ...file.lastUse, reason: 'rewritten' }, rewriteBy(step, step.position, call.text, false));
      if (!movedTo) return;
      this.files.delete(path);
      this.files.set(movedTo, { ...file, paths: [movedTo], firstPath: file.firstPath ?? path });
    }
  }

  private write(path: string, lines: FileLine[], step: Step): void {
    this.remove(path);
    const fragments = [{ lines, start: 1, isExact: true, slack: Infinity }];
    Object.assign(this.edit(path, step), { fragments, isAuthored: true });
  }

  private remove(path: string): void {
    this.files.delete(path);
    this.mixed = this.mixed.filter(({ paths }) => paths.some((other) => other !== path));
  }

  private edit(path: string, { position, address }: Step): KnownFile {
    return Object.assign(this.use(path, { position, address }), { editedAt: position });
  }

  private use(path: string, lastUse: Moment): KnownFile {
    const file = this.files.get(path) ?? { paths: [path], fragments: [], lastUse };
    this.files.set(path, file);
    return Object.assign(file, { lastUse });
  }
}

/** `.` is the session's folder, whose files are the ones with relative paths. */
function covers(place: string, path: string): boolean {
  if (place === '.') return !/^(?:[\\/~]|[A-Za-z]:)/.test(path);
  return (
    place === '*' || `${path}/`.replaceAll('\\', '/').startsWith(`${place.replaceAll('\\', '/').replace(/\/$/, '')}/`)
  );
}

function rewriteBy({ time }: Step, position: number, text: string, byGit: boolean): Rewrite {
  return { position, timeMs: Date.parse(time ?? ''), text, byGit };
}

function castDoubt(file: KnownFile, doubt: Doubt): void {
  file.doubt = doubt;
  for (const fragment of file.fragments) fragment.isExact &&= fragment.start === 1;
}

/** A patch inside a script is one string, and its lines have no numbers of their own. */
function placeHunks({ header, hunks }: FilePatch, call: CallEvent, seenAt: number): PlacedHunk[] {
  const shown = call.text.split('\n');
  let cursor = shown.indexOf(header);
  const place = (text: string) => {
    if (cursor < 0) return undefined;
    do cursor++;
    while (cursor < shown.length && shown[cursor]?.slice(1).trimEnd() !== text.trimEnd());
    return cursor < shown.length ? cursor + 1 : undefined;
  };
  return hunks.map(({ runs, ...hunk }) => ({
    ...hunk,
    lines: runs.flatMap(({ change, lines }) =>
      lines.map((text) => ({ change, text, source: { address: call.address, line: place(text) }, seenAt })),
    ),
  }));
}

function contentLines(command: string, content: Span, { address, text }: CallEvent, seenAt: number): FileLine[] {
  const written = command.slice(...content).replace(/\n$/, '');
  const offset = text.indexOf(command);
  const first = offset < 0 ? undefined : text.slice(0, offset + content[0]).split('\n').length;
  return written
    .split('\n')
    .map((line, index) => ({ text: line, source: { address, line: first && first + index }, seenAt }));
}
