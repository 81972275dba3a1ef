import type { Checkpoint } from '../../checkpoint/model';
import type { Manifest } from '../../pack/manifest';
import type { FollowedSession } from '../../session/follow';

/** All that the gauge and the sessions view show. The worker builds it, so it is plain data and kept small. */
export interface Overview {
  /** Newest first. */
  sessions: TrackedSession[];
  /** Goes up whenever the store changes, whichever process changed it. */
  storeRevision: number;
}

export interface TrackedSession extends FollowedSession {
  /** The thread that this one replaced. */
  predecessorId?: string;
  /** The thread that replaced this one, and the size that this one's rollout had then. */
  successor?: { threadId: string; sourceBytes: number };
  /** Both are newest first. */
  packs: PackSummary[];
  checkpoints: CheckpointSummary[];
}

export interface PackSummary extends Pick<Manifest, 'id' | 'createdAt' | 'draft' | 'threadId' | 'tokens' | 'context'> {
  pages: number;
}

export type CheckpointSummary = Pick<Checkpoint, 'id' | 'threadId' | 'createdAt' | 'author' | 'reason' | 'next'>;

export function titleOf(session: TrackedSession): string {
  return session.name ?? session.firstRequest ?? `Thread ${session.threadId}`;
}

/** The complement of the figure in Codex's terminal. Undefined where that is unknown. */
export function percentUsed({ status }: TrackedSession): number | undefined {
  return typeof status?.percentLeft === 'number' ? 100 - status.percentLeft : undefined;
}

/** It was handed off, and nobody has gone on in it since. */
export function isRetired({ successor, bytes }: TrackedSession): boolean {
  return successor !== undefined && bytes <= successor.sourceBytes;
}
