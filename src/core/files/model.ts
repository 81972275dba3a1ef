import type { Address } from '../history/events';
import type { TextSource } from '../pages/model';

export interface FileLine {
  text: string;
  /** The read or the edit that gave it. */
  source: TextSource;
  /** The position among the events at which it was last known to be in the file. */
  seenAt: number;
}

/** Lines that follow each other in a file. */
export interface Fragment {
  lines: FileLine[];
  /** The number of its first line. Absent where its place is not known, as for a patch to a part that was never read. */
  start?: number;
  /** False once something may have moved it up or down. */
  isExact: boolean;
  /** How many more lines were asked for than came. They are blank, as outputs lose those at their end, or past the file's end. */
  slack: number;
}

/** Why lines that were last seen before `position` may no longer be so. */
export interface Doubt {
  position: number;
  address: Address;
  /** `outside` is a file whose text on disk is another, in a way that the session does not explain. */
  reason: 'rewritten' | 'differs' | 'undone' | 'gone' | 'outside';
}

/** A step that may have changed a file, and whose result the session does not show. */
export interface Rewrite {
  position: number;
  timeMs: number;
  /** The command or script. */
  text: string;
  /** Git puts any text there. Other programs are expected to add only what they were given. */
  byGit: boolean;
}

/** What a session knows of one file's present text. */
export interface KnownFile {
  /** Several where files were read together, and nothing tells where one ends and the next begins. */
  paths: string[];
  /** Where it was before it was moved. */
  firstPath?: string;
  /** Set on the text of such a read, which may also hold what other commands printed. */
  isMixed?: boolean;
  /** In the file's order, with those of unknown place last. */
  fragments: Fragment[];
  doubt?: Doubt;
  rewrites?: Rewrite[];
  /** The latest read or edit. */
  lastUse: { position: number; address: Address };
  /** The position of the latest edit. */
  editedAt?: number;
  /** The agent gave some of its text, in a patch or a whole write. */
  isAuthored?: boolean;
}

/** More blank lines in a row than this are not expected in a file. */
export const MOST_BLANK_LINES = 2;

export function endsFile({ slack }: Fragment): boolean {
  return slack > MOST_BLANK_LINES;
}

export function isWhole({ fragments }: KnownFile): boolean {
  return fragments.some((fragment) => fragment.start === 1 && endsFile(fragment));
}

/** A shorter line, such as `}` or `return nil`, stands all over a file and does not say where it is. */
export function isTelling(text: string): boolean {
  return text.trim().length >= 12;
}
