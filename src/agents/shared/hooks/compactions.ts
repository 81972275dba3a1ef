// What a restore asks of a log about its compactions.
import { undefinedIfMissing } from '../../../support/errors';
import { LARGEST_RECORD_MB, readLinesBackwards } from '../lines';
import { agentOfLog } from './agent-of';

const MEGABYTE = 1024 * 1024;
const RECENT_EVENTS = 200;

/** From the end of the file alone, since hooks ask this before any history has been read. */
export async function latestCompactionTime(log: string, mostBytes = 256 * MEGABYTE): Promise<string | undefined> {
  const find = async () => {
    const { hooks } = await agentOfLog(log);
    for await (const line of readLinesBackwards(log, { longestLine: LARGEST_RECORD_MB * MEGABYTE, mostBytes })) {
      const time = hooks.compactionTimeIn(line);
      if (time) return time;
    }
    return undefined;
  };
  return find().catch(undefinedIfMissing);
}

export async function addressOfCompaction(log: string, time: string | undefined): Promise<string | undefined> {
  if (time === undefined) return undefined;
  // Most hooks never get here, and loading the reader would slow them all.
  const history = (await import('../history/open')).openHistory(log);
  const find = async (from: number) =>
    (await history.session(from)).events.findLast((event) => event.kind === 'compaction' && event.time === time);
  return ((await find(-RECENT_EVENTS)) ?? (await find(0)))?.address;
}
