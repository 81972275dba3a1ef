import type { KnownFile } from '../../files/model';
import type { Address, SessionEvent } from '../../history/events';
import type { TextSource } from '../../pages/model';

/** The parts of the pages, in their order. */
export const PARTS = ['conversation', 'working files', 'results', 'other files', 'other output'] as const;

export type Part = (typeof PARTS)[number];

/**
 * What an entry is, as far as its worth goes. A `report` is a subagent's. `bulk` is long and seldom needed, such as a log
 * or a lock file, and `replaced` is the output of a step that a later one made untrue.
 */
export type Kind =
  'message' | 'step' | 'thought' | 'file' | 'result' | 'report' | 'view' | 'search' | 'output' | 'bulk' | 'replaced';

export interface Line {
  text: string;
  source: TextSource;
  /** In its file, for a file's line or a search's hit. */
  number?: number;
  /** Of a hit, where the search named it. */
  path?: string;
  /** Set on a file's line that does not follow the one before it. */
  opensFragment?: boolean;
  /** Its number may be off. */
  isRoughlyPlaced?: boolean;
  /** When it was last seen, as a position among the events. */
  seenAt: number;
}

/** One thing on the pages, under one heading: a message, a step, a file or an output. */
export interface Entry {
  part: Part;
  address: Address;
  label: string;
  /** Says what an output is the output of. */
  title?: string;
  position: number;
  event?: SessionEvent;
  /** The briefing has these words of the user's whole. */
  isGivenRequest?: boolean;
  file?: KnownFile;
  blocks: Block[];
}

/** Lines that are taken or left together: a message, a function or a paragraph. */
export interface Block {
  entry: Entry;
  kind: Kind;
  lines: Line[];
}

/** In characters. */
export function sizeOf({ lines }: Block): number {
  return lines.reduce((size, { text }) => size + text.length + 1, 0);
}

/** A line's content without its layout or a diff's sign, by which repeats are found. */
export function keyOf(text: string): string {
  return text.replace(/^[+-]|\s+/g, '');
}
