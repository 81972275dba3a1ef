import { renderTranscript } from '../../core/pack/transcript';
import type { SessionEvent, Source } from '../../core/history/events';
import { changedPaths } from '../../core/history/changes';
import { deriveSteps } from '../../core/history/steps';
import { pathRulesFor } from '../../support/paths';
import { oneLine } from '../../support/text';
import { asShown, positionInEntry, type Position } from './shown-text';
import { eventsNamed, findEvent, loadSource, type EventName, type HistorySource } from './source';
import { summarize } from './summary';

/** A document much larger than this stalls the extension host while it is handed to the editor. */
const PART_CHARACTERS = 1_000_000;
const PART_EVENTS = 1200;
const MOST_FILES = 4;
/** Links above a document's first line start out of sight, so no event may stand there. */
const HEADING_LINES = 2;

/** One document of a transcript. Most sessions have one. */
export interface TranscriptPart {
  text: string;
  entries: Entry[];
  partCount: number;
}

export interface Entry {
  address: string;
  /** As on the pages, such as `out`. */
  label: string;
  kind: string;
  summary: string;
  source: Source;
  /** The header's line, counted from 0, and the number of lines with it. */
  line: number;
  lineCount: number;
  files: FileLink[];
}

export interface FileLink {
  name: string;
  path: string;
  line: number;
}

/** An event, or a character of its text. */
export interface Spot extends EventName {
  offset?: number;
  /** What stands at the offset, which tells apart events that share an address. */
  text?: string;
}

/** An entry by its index in a part, and a place in it. */
export interface Target {
  index: number;
  position?: Position;
}

/** The part that holds a spot, or the last one. The source that is given back is the one that had it. */
export async function locateEvent({ source, spot }: { source: HistorySource; spot?: Spot }) {
  const history = await loadSource(source, spot?.address);
  const parts = splitIntoParts(history.events);
  const { packId, logGone = false } = history;
  const place = { source: { ...source, packId }, logGone };
  if (!spot) return { ...place, part: parts.length, target: undefined };

  const { offset, text = '' } = spot;
  const holder = eventsNamed(history, spot).find((one) => one.text.startsWith(text, offset));
  const event = holder ?? findEvent(history, spot);
  const part = parts.findIndex((events) => events.includes(event));
  const position = offset === undefined || !holder?.text ? undefined : positionInEntry(holder, offset);
  const target: Target = { index: parts[part]?.indexOf(event) ?? 0, position };
  return { ...place, part: part + 1, target };
}

export async function readPart({ source, part }: { source: HistorySource; part: number }): Promise<TranscriptPart> {
  const history = await loadSource(source);
  const parts = splitIntoParts(history.events);
  const events = parts[part - 1] ?? [];
  const { text, entries } = renderTranscript(events.map(asShown));
  const summaries = summarize(events, history.cwd);
  const files = filesByAddress(events, history.cwd);
  const subject = history.packId ? `The archive of pack ${history.packId}` : `Thread ${oneLine(history.threadId, 40)}`;
  return {
    text: `# ${subject}. Secrets are masked.\n\n${text}`,
    entries: entries.map((entry, index) => ({
      ...entry,
      line: entry.line + HEADING_LINES,
      ...(summaries[index] ?? { kind: entry.label, summary: '' }),
      files: (isOfStep(events[index]) && files.get(entry.address)) || [],
    })),
    partCount: parts.length,
  };
}

/** A part's contents never depend on what comes later, so a growing session keeps its parts. No call is cut off. */
function splitIntoParts(events: SessionEvent[]): SessionEvent[][] {
  let part: SessionEvent[] = [];
  let size = 0;
  const parts = [part];
  for (const event of events) {
    const isFull = size >= PART_CHARACTERS || part.length >= PART_EVENTS;
    if (isFull && event.kind !== 'output') {
      parts.push((part = []));
      size = 0;
    }
    part.push(event);
    size += event.text.length;
  }
  return parts;
}

/** A message can share the address of an output. */
function isOfStep(event: SessionEvent | undefined): boolean {
  return event?.kind === 'call' || event?.kind === 'output';
}

/** The files that each call read or changed, for the call and for its outputs. */
function filesByAddress(events: SessionEvent[], cwd = ''): Map<string, FileLink[]> {
  const links = new Map<string, FileLink[]>();
  const rules = pathRulesFor(cwd);
  for (const step of deriveSteps(events, cwd || undefined)) {
    const touched = [...step.reads, ...changedPaths(step).map((path) => ({ path, from: 1 }))];
    const files = touched
      .filter(({ path }) => cwd || rules.isAbsolute(path))
      .map(({ path, from = 1 }) => ({ name: path, path: rules.resolve(cwd, path), line: from }));
    for (const address of [step.address, ...step.outputAddresses]) {
      const byPath = new Map([...(links.get(address) ?? []), ...files].map((file) => [file.path, file]));
      links.set(address, [...byPath.values()].slice(0, MOST_FILES));
    }
  }
  return links;
}
