import type { UsageLimit } from '../../../core/history/model';
import { asNumber, asRecord } from '../../../support/json';
import { eventOf, type RolloutRecord } from './records';

/** The limit at which the last turn stopped, unless that is known to have been reset. `tail` is newest first. */
export function usageLimitIn(tail: RolloutRecord[]): UsageLimit | undefined {
  const events = tail.map(eventOf);
  const start = events.findIndex(({ name }) => name === 'task_started');
  const turn = start < 0 ? events : events.slice(0, start);
  const end = turn.find(({ name }) => name === 'task_complete')?.body;
  if (!end) return undefined;
  const limits = asRecord(turn.find(({ body }) => body.rate_limits)?.body.rate_limits);
  const spent = [limits.primary, limits.secondary]
    .map(asRecord)
    .filter((window) => (asNumber(window.used_percent) ?? 0) >= 100);
  // Codex 0.144 records no error: the turn ends with no answer.
  const hasStopped = end.error
    ? asRecord(end.error).codex_error_info === 'usage_limit_exceeded'
    : end.last_agent_message === null && spent.length > 0;
  if (!hasStopped) return undefined;
  const resets = Math.max(0, ...spent.map((window) => (asNumber(window.resets_at) ?? 0) * 1000)) || null;
  return resets === null || resets > Date.now() ? { resets } : undefined;
}
