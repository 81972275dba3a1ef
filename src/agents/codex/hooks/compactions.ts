// What a restore asks of a rollout about its compactions.
import { undefinedIfMissing } from '../../../support/errors';
import { LARGEST_RECORD_MB, readLinesBackwards } from '../../shared/lines';
import { parseRecord } from '../rollouts/records';

const MEGABYTE = 1024 * 1024;
const RECENT_EVENTS = 200;

/** From the end of the file alone, since hooks ask this before any history has been read. */
export async function latestCompactionTime(rollout: string, mostBytes = 256 * MEGABYTE): Promise<string | undefined> {
  const find = async () => {
    for await (const line of readLinesBackwards(rollout, { longestLine: LARGEST_RECORD_MB * MEGABYTE, mostBytes })) {
      const record = line.includes('"compacted"') ? parseRecord(line) : undefined;
      if (record?.type === 'compacted') return record.time;
    }
    return undefined;
  };
  return find().catch(undefinedIfMissing);
}

export async function addressOfCompaction(rollout: string, time: string | undefined): Promise<string | undefined> {
  if (time === undefined) return undefined;
  // Most hooks never get here, and loading the reader would slow them all.
  const history = (await import('../../shared/history/open')).openHistory(rollout);
  const find = async (from: number) =>
    (await history.session(from)).events.findLast((event) => event.kind === 'compaction' && event.time === time);
  return ((await find(-RECENT_EVENTS)) ?? (await find(0)))?.address;
}
