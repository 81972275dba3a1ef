import type { Session, UsageSample } from '../../core/history/model';
import type { Restore } from '../restore/records';
import type { RestoreUsage } from './usage';

/**
 * What a thread's restores added to its requests: a pack is in each, from its call to the next compaction. It is an
 * estimate, since an agent counts a request as a whole. A cache holds the start of a request, and the pack is taken to stand
 * at the end of the first one that has it.
 */
export function measureRestores(
  { events }: Session,
  requests: UsageSample[],
  restores: Restore[],
  isCounted: (request: UsageSample) => boolean,
): RestoreUsage {
  const compactions = events.flatMap(({ kind, address }, position) =>
    kind === 'compaction' ? { address, position } : [],
  );
  const total = { count: 0, cached: 0, uncached: 0 };
  for (const [index, { address, position }] of compactions.entries()) {
    const tokens = restores.find(({ compactionAddress }) => compactionAddress === address)?.tokens;
    if (!tokens) continue;
    const next = compactions[index + 1];
    // A compaction's own request has its address, and carries the context from before it.
    const later = requests.filter(
      (request) => request.holdsPack && request.eventCount > position && request.address !== address,
    );
    const carriers = later.filter(
      (request) => !next || request.eventCount <= next.position || request.address === next.address,
    );
    const start = Math.max(0, (carriers[0]?.inputTokens ?? 0) - tokens);
    const counted = carriers.filter(isCounted);
    for (const { inputTokens, cachedTokens } of counted) {
      const sent = Math.min(tokens, inputTokens);
      const cached = Math.min(sent, Math.max(0, cachedTokens - start));
      total.cached += cached;
      total.uncached += sent - cached;
    }
    if (counted.length > 0) total.count++;
  }
  return total;
}
