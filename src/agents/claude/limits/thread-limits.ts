// This runs in processes that Claude Code started, so their variables are the session's own, its settings' included.
import type { ThreadLimits } from '../../../core/history/model';
import type { LimitedThread, Limits } from '../../shared/limits/thread-limits';
import { compactionTokens } from '../logs/window';

const SMALLEST_WINDOW = 200_000;

export const limits: Limits = { read };

function read({ windowTokens }: LimitedThread): Promise<ThreadLimits> {
  return Promise.resolve({
    takesImages: false,
    takesPages: false,
    toolResultTokens: 7000,
    compactionTokens: compactionTokens(windowTokens ?? SMALLEST_WINDOW),
    keepsUserImages: false,
  });
}
