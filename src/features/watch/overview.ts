import type { Checkpoint } from '../../core/checkpoint/model';
import type { Manifest } from '../../core/pack/manifest';
import type { FollowedSession } from '../../agents/shared/sessions/follow';
import type { Restore } from '../restore/records';

const HUGE_BYTES = 200e6;

/** All that the gauge and the sessions view show. The worker builds it, so it is plain data and kept small. */
export interface Overview {
  /** Newest first. */
  sessions: TrackedSession[];
  /** Goes up whenever the store changes, whichever process changed it. */
  storeRevision: number;
  /** Undefined where that could not be read. */
  restoring?: RestoringByAgent;
}

export type RestoringByAgent = Partial<Record<FollowedSession['agent'], Restoring>>;

/** Whether compactions are followed by a restore, and since when. `untrusted` is connected, with hooks that Codex skips. */
export interface Restoring {
  state: 'on' | 'off' | 'untrusted' | 'unconnected';
  sinceMs?: number;
}

/** What a session's next compaction will be followed by. */
export type Outlook = 'will-restore' | 'after-restart' | Exclude<Restoring['state'], 'on'>;

export interface TrackedSession extends FollowedSession, StoredFacts {
  /** Its one name, in every view and message. */
  title: string;
  outlook: Outlook;
}

export interface StoredFacts {
  /** The thread that replaced this one, and how far this one had come by then. */
  successor?: { threadId: string; path: string; packId?: string; source: { bytes: number; usedTokens: number | null } };
  /** Both are newest first. */
  packs: PackSummary[];
  checkpoints: CheckpointSummary[];
  /** Oldest first. */
  restores: Restore[];
  /** A restore has begun, and its outcome is not known yet. */
  isRestoring?: boolean;
}

export interface PackSummary extends Pick<Manifest, 'id' | 'createdAt' | 'draft' | 'budget' | 'tokens' | 'context'> {
  pages: number;
}

export type CheckpointSummary = Pick<Checkpoint, 'id' | 'createdAt' | 'author' | 'reason' | 'next'>;

/** The complement of the figure in the agent's terminal. Undefined where that is unknown. */
export function percentUsed({ status }: TrackedSession): number | undefined {
  return typeof status?.percentLeft === 'number' ? 100 - status.percentLeft : undefined;
}

/** Reading it whole after every turn would keep a core busy, so that is done only when the user asks. */
export function isHuge({ bytes }: TrackedSession): boolean {
  return bytes > HUGE_BYTES;
}

/** It was handed off, and nobody has gone on in it since. Merely opening a thread also makes its log grow. */
export function isRetired({ successor, bytes, status }: TrackedSession): boolean {
  if (!successor) return false;
  if (!status || bytes === successor.source.bytes) return true;
  return !status.turnInFlight && status.usedTokens === successor.source.usedTokens;
}

/** The threads that led to this one through handoffs, the latest first. */
export function earlierThreads(threadId: string, sessions: TrackedSession[]): TrackedSession[] {
  const source = sessions.find(({ successor }) => successor?.threadId === threadId);
  if (!source) return [];
  const others = sessions.filter((session) => session !== source);
  return [source, ...earlierThreads(source.threadId, others)];
}
