import type { SessionEvent } from '../../../core/history/events';
import type { Step } from '../../../core/history/steps';
import type { MemoryRecord, RecordContent, RecordSource } from '../record';

/** A record as a session yields it, before it is merged with what memory holds. */
export interface LearnedRecord {
  id: string;
  /** The files are not hashed yet. */
  content: RecordContent;
  /** This session's evidence is too weak for a new record, and only adds to one that exists. */
  onlyUpdates?: boolean;
  /** The user typed it again after they had it forgotten. */
  revive?: boolean;
  /** What a record that exists already becomes, if it changes at all. What the user wrote is never replaced. */
  merge: (current: MemoryRecord, learned: RecordContent) => RecordContent | undefined;
}

/** The part of a thread that is being learned from. */
export interface LearningSource {
  threadId: string;
  cwd: string;
  events: SessionEvent[];
  /** Their positions are among `events`. */
  steps: Step[];
  /** A path from the project's root, or undefined outside the project. */
  toProjectPath: (file: string) => string | undefined;
  /** The part of a record that says where and when it was learned. */
  placeOf: (position: number) => { source: RecordSource; time: string };
}
