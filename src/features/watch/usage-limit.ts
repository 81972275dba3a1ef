import type { UsageLimit } from '../../core/history/model';

/** Such as "usage limit until 2:03 PM", with the day where that is not today. */
export function describeUsageLimit({ resets }: UsageLimit): string {
  if (typeof resets !== 'number') return resets ? `usage limit until ${resets}` : 'usage limit';
  const reset = new Date(resets);
  const day = reset.toDateString() === new Date().toDateString() ? {} : ({ month: 'short', day: 'numeric' } as const);
  return `usage limit until ${reset.toLocaleString(undefined, { ...day, hour: 'numeric', minute: '2-digit' })}`;
}
