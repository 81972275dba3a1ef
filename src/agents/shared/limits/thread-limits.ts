// What a thread can be sent, asked of its agent.
import type { Session, ThreadLimits } from '../../../core/history/model';
import { agentOf } from '../../list';

export type LimitedThread = Pick<Session, 'meta' | 'settings' | 'windowTokens'>;

export interface Inquiry {
  /** Asks the agent for its settings, and tries an endpoint that is not known. Without this no process is started. */
  asks?: boolean;
  /** Also asks it what the model takes. */
  asksAboutModel?: boolean;
}

export interface Limits {
  /** Where a thread's settings are in doubt, the answer is safe under each of them. */
  read(thread: LimitedThread, inquiry: Inquiry): Promise<ThreadLimits>;
  /**
   * For an agent that has other reasons to compact by itself: whether a full context is all that explains the compaction
   * under way or, if it `isWritten`, the latest one.
   */
  compactedAtLimit?(log: string, isWritten: boolean): Promise<boolean>;
}

export async function readThreadLimits(thread: LimitedThread, inquiry: Inquiry = {}): Promise<ThreadLimits> {
  return (await agentOf(thread.meta).limits()).read(thread, inquiry);
}

export async function compactedAtLimit({ meta }: LimitedThread, isWritten: boolean): Promise<boolean> {
  return (await agentOf(meta).limits()).compactedAtLimit?.(meta.path, isWritten) ?? true;
}
