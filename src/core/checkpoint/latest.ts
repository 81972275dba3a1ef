import { PackedInError } from '../../support/errors';
import type { Checkpoint } from './model';
import { listCheckpoints, type CheckpointList } from './store';
import { verifyWorkTree, type Verification } from './verify';
import type { History } from '../pack/history';

/** The threads that handed off to each other, oldest first, with their events. */
export type Chain = Pick<History, 'threadIds' | 'events'>;

export interface VerifiedCheckpoint {
  checkpoint: Checkpoint;
  verification: Verification;
}

export interface LatestCheckpoint extends VerifiedCheckpoint {
  /** An automatic checkpoint made since. It knows newer files, but must not hide what the agent or the user wrote. */
  laterAutomatic?: VerifiedCheckpoint;
  problems: string[];
}

/** The latest written checkpoint of a chain of threads, or else the latest automatic one. */
export async function verifyLatest(chain: Chain): Promise<LatestCheckpoint | undefined> {
  const { checkpoints, problems } = await listChain(chain);
  const [newest] = checkpoints;
  if (!newest) return undefined;
  const checkpoint = checkpoints.find(({ author }) => author !== 'automatic') ?? newest;
  const laterAutomatic = checkpoint === newest ? undefined : await verified(newest);
  return { ...(await verified(checkpoint)), laterAutomatic, problems };
}

/** The same, for those who asked for a verification and must be told why there is none. */
export async function requireLatest(chain: Chain): Promise<LatestCheckpoint> {
  const latest = await verifyLatest(chain);
  if (latest) return latest;
  const [problem] = (await listChain(chain)).problems;
  throw new PackedInError(
    'This thread has no checkpoint to verify against.',
    problem ?? 'The agent saves one with the checkpoint tool, and the user with "PackedIn: Write a Checkpoint".',
  );
}

async function verified(checkpoint: Checkpoint): Promise<VerifiedCheckpoint> {
  return { checkpoint, verification: await verifyWorkTree(checkpoint.workTree) };
}

/** A thread may go on after it was handed off. What it saves from then on is another session's. */
async function listChain({ threadIds, events }: Chain): Promise<CheckpointList> {
  const chain: CheckpointList = { checkpoints: [], problems: [] };
  const handoffs = events.filter((event) => event.kind === 'handoff');
  for (const threadId of [...new Set(threadIds)].reverse()) {
    const { checkpoints, problems } = await listCheckpoints(threadId);
    const leftAt =
      Date.parse(handoffs.findLast(({ sourceThreadId }) => sourceThreadId === threadId)?.time ?? '') || Infinity;
    chain.checkpoints.push(...checkpoints.filter(({ createdAt }) => Date.parse(createdAt) <= leftAt));
    chain.problems.push(...problems);
  }
  return chain;
}

/** One of a thread's checkpoints, compared with the work tree as it is now. */
export async function requireCheckpoint(threadId: string, id: string): Promise<VerifiedCheckpoint> {
  const checkpoint = (await listCheckpoints(threadId)).checkpoints.find((stored) => stored.id === id);
  if (!checkpoint) throw new PackedInError('That checkpoint is no longer in the store.', 'Choose another.');
  return { checkpoint, verification: await verifyWorkTree(checkpoint.workTree) };
}
