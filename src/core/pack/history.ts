import type { Fingerprint } from '../../support/known-secrets';
import type { AttachedImage, SessionEvent, UserEvent } from '../history/events';
import type { LogFile, Session } from '../history/model';
import type { Pack } from './manifest';
import type { ModelProfile } from './profile';

/** What the threads that handed off to a thread have left. */
export interface EarlierHistory {
  events: SessionEvent[];
  files: LogFile[];
  earlierPackIds: string[];
  /** What is lost for good. It is said again in every later pack. */
  gaps: string[];
  warnings: string[];
  secretsMasked: number;
  knownSecrets: Fingerprint[];
  /** The pack that the thread was started from, if it still exists. */
  parent?: Pack;
}

/** A thread with everything that led to it, as the original text and never as earlier pages. */
export interface History extends EarlierHistory {
  session: Session;
  /** Of the session's model. */
  profile: ModelProfile;
  /** The threads that handed off to each other, oldest first, ending with this one. */
  threadIds: string[];
  readImages: (message: UserEvent) => Promise<AttachedImage[]>;
}
