export const DENSITIES = ['large', 'standard', 'dense', 'text'] as const;

export type Density = (typeof DENSITIES)[number];

export type ImageDensity = Exclude<Density, 'text'>;

export const DENSER: Partial<Record<Density, ImageDensity>> = { text: 'large', large: 'standard', standard: 'dense' };

/** The largest image that reaches a model unchanged, and how it is billed. */
export interface PageFormat {
  /** In pixels, and multiples of `patchSide`. */
  width: number;
  height: number;
  /** Images are billed in squares of this many pixels a side. */
  patchSide: number;
  tokensPerPatch: number;
  /** Of one PNG. It must allow a page that does not compress at all, at one bit a pixel. */
  mostBytes: number;
}

export interface RenderOptions {
  density: ImageDensity;
  format: PageFormat;
  /** Adds check words to each page and 16 probes in all, which a model reads back to show that it sees the pages. */
  proof: boolean;
}

/** Text to draw. It is shown as `@a412 out: text`. */
export interface Passage {
  /** Absent when plain text is rendered. */
  address?: string;
  /** The kind of event, such as `out` or `user`. */
  label?: string;
  text: string;
  /** What a page that starts in the middle of it says that it continues, such as a file's path. */
  name?: string;
  /** No probe may stand inside it, where it could be taken for a line of code. */
  isWhole?: boolean;
  startsRow?: boolean;
  /** Where each line of the text came from, if that is more than its address says. */
  sources?: TextSource[];
}

/** A string that the model must read back, printed after its label. */
export interface Probe {
  label: string;
  value: string;
}

/** Strings in a denser type than their page's. To miss them fails no check. */
export interface Trial {
  density: ImageDensity;
  probes: Probe[];
}

/** A part of a page, in pixels. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Where some text came from. */
export interface TextSource {
  /** For text from the work tree, the event in which the session last used that file. */
  address: string;
  /** In the event's text or, where `file` is set, in that file. Counted from 1, and absent for PackedIn's own words. */
  line?: number;
  /** Set on text from the work tree: the file's path, from the session's folder if it is inside it. */
  file?: string;
}

/** A stretch of one row that shows lines which follow each other in their source. `line` is that of its first character. */
export interface Run extends Box, TextSource {
  /** Where its text is in the page's plain text, as [start, end). */
  start: number;
  end: number;
}

/** As much of one passage as is on a page. */
export interface Portion {
  passage: Passage;
  /** The first and last of the passage's lines that it has, counted from 0. */
  lines: [number, number];
  /** Where it starts: in pixels, and in the page's plain text. */
  x: number;
  y: number;
  offset: number;
}

export interface Page {
  png: Buffer;
  width: number;
  height: number;
  /** What the image is billed at. */
  tokens: number;
  /** The plain text: what the page shows, with real line ends and indentation and without our row breaks. */
  text: string;
  /** A few dictionary words. Empty unless proof was asked for. */
  checkWords: string;
  probes: Probe[];
  trial?: Trial;
  runs: Run[];
  portions: Portion[];
}
