// What the gallery and the viewer show. It is plain data, since it goes from the worker through the host to a webview.
import type { WorthView } from '../follow-up/describe';
import type { Check } from '../handoff/model';
import type { Restore } from '../restore/records';
import type { RestoreSize } from '../restore/settings';
import type { FileForm } from '../../core/pack/subjects';
import type { Box, Run } from '../../core/pages/model';
import type { StateSection } from '../../core/briefing/section';

export interface PackView {
  id: string;
  threadId: string;
  /** The session's name. */
  title: string;
  draft: boolean;
  createdAt: string;
  budget: number;
  tokens: { pages: number; text: number; total: number };
  pages: PageView[];
  files: FileView[];
  warnings: string[];
  /** The restore that sent this pack. */
  restore?: Pick<Restore, 'time' | 'outcome'> & { check: string; explanation: string };
  /** The latest handoff that used this pack. */
  handoff?: {
    status: 'running' | 'done' | 'failed' | 'cancelled';
    error?: string;
    acks: Check[];
    earlierAcks: Check[];
  };
}

export interface PageView {
  number: number;
  width: number;
  height: number;
  /** Its main subject, in a word. */
  caption: string;
  /** Such as `conversation a5-a412; src/parser.go 1-435, current`. */
  subjects: string;
}

export type Point = Pick<Box, 'x' | 'y'>;

/** A place on a page: in pixels, and in its plain text. */
export interface PagePlace extends Point {
  page: number;
  offset: number;
}

export interface FileView {
  /** As the briefing names it. */
  path: string;
  form?: FileForm;
  start: PagePlace;
}

export interface ContextView {
  window: number | null;
  /** The agent's count at each request, along the whole chain of handoffs. */
  samples: { address: string; usedTokens: number }[];
  /** Each stands before the sample with that index. */
  marks: { kind: (typeof MARK_KINDS)[number]; index: number }[];
  /** Oldest first, with those that stood aside. `packId` is absent once the pack is deleted. */
  restores: { time: string; description: string; packId?: string }[];
  before: Filling;
  after: Filling;
  /** What followed this pack's restore or, if it had none, its thread's latest. */
  worth?: WorthView;
}

export const MARK_KINDS = ['compaction', 'restore', 'handoff'] as const;

export type ShareKind = 'user' | 'agent' | 'calls' | 'output' | 'briefing' | 'pages' | 'other';

/** What fills a context. The shares are always estimates. */
export interface Filling {
  tokens: number;
  /** The total is the agent's own count. */
  measured: boolean;
  shares: { kind: ShareKind; tokens: number }[];
}

export interface SearchView {
  query: string;
  hits: Hit[];
  /** There are more hits than are listed. */
  cut: boolean;
}

interface Match {
  /** In the page's plain text, or in the section's. */
  start: number;
  end: number;
  excerpt: [before: string, match: string, after: string];
}

export type PageHit = Match & { tab: 'pages'; page: number; boxes: Box[] };

export type Hit = PageHit | (Match & { tab: 'briefing'; section: number });

export const FATES = ['briefing', 'pages', 'partly', 'repeat', 'omitted'] as const;

/** What a pack did with an event. At the `text` density, `pages` is the text that takes their place. */
export type Fate = (typeof FATES)[number];

export interface EventView {
  address: string;
  /** As on the pages, such as `out`. It tells apart the events of one address. */
  label: string;
  kind: string;
  summary: string;
  time?: string;
  fate: Fate;
  /** The share of its text that the pack holds, in percent. */
  percentKept: number;
}

export interface PageDetail {
  number: number;
  /** A data URL, or null where the page is missing or is not as it was drawn. */
  image: string | null;
  text: string;
  runs: LabelledRun[];
  /** In the order in which the page first shows them. */
  sources: SourceView[];
}

export type LabelledRun = Run & { label?: string };

/** An event or, with `file`, a file of the work tree which that event was the last to use. */
export interface SourceView extends EventView {
  file?: string;
}

export interface BriefingView {
  /** `addresses` are the words in a section that stand for events. */
  sections: (StateSection & { addresses: string[] })[];
}

export interface ReviewView {
  counts: Record<Fate, number>;
  /** Newest first. */
  events: EventView[];
  matching: number;
}

export interface BudgetView {
  /** The size of handoffs and drafts. */
  setting: string | number;
  restoreSize: RestoreSize;
  /** The presets, and the setting too if it is a number. `percentLeft` is what the gauge would show, in a known window. */
  sizes: { budget: string | number; tokens: number; isCeiling: boolean; percentLeft: number | null }[];
}

export interface PinView {
  id: string;
  /** Absent for a note. */
  address?: string;
  label?: string;
  text: string;
}

/** What both webviews show. Null is absent, since undefined does not survive a message. */
export interface SharedModel {
  pack: PackView | null;
  /** The user asked for this pack, so it is not necessarily the active session's. */
  chosen: boolean;
  hasSession: boolean;
  /** Why there is no pack to show, where one was expected. */
  problem: string | null;
  /** Work that is under way, such as packing. */
  busy: string | null;
  search: SearchView | null;
}

export interface GalleryModel extends SharedModel {
  /** A data URL for each page, or null where it is damaged. */
  thumbnails: (string | null)[] | null;
  context: ContextView | null;
}

export interface ViewerModel extends SharedModel {
  page: PageDetail | null;
  briefing: BriefingView | null;
  review: ReviewView | null;
  budget: BudgetView | null;
  /** `lack` says why the pack does not hold a pin. */
  pins: (PinView & { lack?: 'newer' | 'no-room' })[];
  /** Set where the next restore would not hold all the pins. */
  pinWarning: string | null;
  /** The note that was last pinned from the viewer, which keeps it in its field until then. */
  pinnedNote: { text: string };
}

export const TABS = ['pages', 'briefing', 'review'] as const;

/** Where the viewer is asked to go. */
export interface Destination {
  tab: (typeof TABS)[number];
  page?: number;
  query?: string;
  /** An index into the query's hits. By default the first in that tab, or else the first of all. */
  hit?: number;
  /** Where a file starts. */
  start?: PagePlace;
}

export type ToWebview<Model> = { type: 'update'; changes: Partial<Model> } | { type: 'go'; to: Destination };
