import type { StateSection } from '../briefing/section';
import { describeCheckpoint, type Room } from './describe';
import { verifyLatest, type Chain } from './latest';

const ROOM_IN_A_PACK: Room = { statement: 3000, fileList: 400 };

// The user's checkpoint comes with the names of files, which must not be sent with the user's authority.
const HEADINGS = {
  agent: { title: 'Latest checkpoint', origin: 'agent' },
  user: { title: 'Latest checkpoint, by the user', origin: 'observed' },
} as const;

/** The latest written checkpoint of a chain of threads. An automatic one has nothing to tell a reader. */
export async function checkpointSection(chain: Chain, room = ROOM_IN_A_PACK): Promise<StateSection | undefined> {
  const latest = await verifyLatest(chain);
  if (!latest || latest.checkpoint.author === 'automatic') return undefined;
  const body = describeCheckpoint({ ...latest, laterAutomatic: undefined }, room);
  return { id: 'checkpoint', ...HEADINGS[latest.checkpoint.author], body };
}
