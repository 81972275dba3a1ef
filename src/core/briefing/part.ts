import type { Folders } from '../work-tree/folders';
import type { WorkTree } from '../work-tree/freshness';
import type { WorkingState } from './derive';
import type { Focus } from './focus';
import type { Reader, StateSection } from './section';
import type { Sheet } from './sections/fit';

/** All that a briefing is written from. */
export interface Facts extends WorkingState {
  tree: WorkTree;
  folders: Folders;
  focus: Focus;
  reader: Reader;
  /** The reader still has the user's latest messages. */
  hasUserMessages: boolean;
}

/** A section that is cut to the room it gets. One that writes nothing is left out. */
export interface Part extends Omit<StateSection, 'body'> {
  write(sheet: Sheet, facts: Facts): void;
}
