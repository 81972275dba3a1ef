// The log is the truth. This turns what it shows into the events of a round.
import { setTimeout as sleep } from 'node:timers/promises';
import { agentOfLog } from '../../agents/shared/hooks/agent-of';
import { latestCompactionTime } from '../../agents/shared/hooks/compactions';
import type { Trace } from '../../agents/shared/hooks/hooks';
import { sha256 } from '../../support/hash';
import type { Delivery } from './parts';
import { roundOf, type Phase, type Receipt, type RoundEvent, type Sighting } from './phase';
import type { Thread } from './round';
import { readRestoreSize } from './settings';

/** Each prompt and each end of a turn looks this far for a compaction that no hook announced. */
const RECENT = { bytes: 4 * 1024 * 1024, ms: 24 * 60 * 60_000 };

const LOOKS = 10;
const PAUSE_MS = 100;

/** Who looks: a hook that says that a compaction has ended, another hook, or the agent's own call of `restore`. */
type Occasion = 'announced' | 'hook' | 'call';

/** The event for a compaction of which the phase knows nothing, or whose end it awaits. */
export async function findCompaction(
  thread: Thread,
  phase: Phase,
  occasion: Occasion,
): Promise<RoundEvent | undefined> {
  const round = roundOf(phase);
  const isAwaited = round !== undefined && round.compactedAt === undefined;
  const isGuess = occasion === 'hook' && !isAwaited;
  const compactedAt = await latestCompactionTime(thread.rollout, isGuess ? RECENT.bytes : undefined);
  const seen = async (at?: string): Promise<RoundEvent> => {
    const sendsPack = (await readRestoreSize()) !== 'off';
    return { type: 'compaction-seen', now: new Date().toISOString(), compactedAt: at, sendsPack };
  };
  const isNew = compactedAt && (isAwaited ? compactedAt >= round.time : compactedAt > (round?.compactedAt ?? ''));
  if (!isNew) return occasion === 'announced' ? seen() : undefined;
  if (isAwaited) return seen(compactedAt);
  if (isGuess && Date.now() - Date.parse(compactedAt) > RECENT.ms) return undefined;
  // The record may have been pruned, or this may be a fork's copy of a restore.
  const { wasAddressed, results } = await readTrace(thread);
  const isDealtWith = occasion === 'call' ? results.some(({ text }) => text.includes('\nPack id: ')) : wasAddressed;
  return isDealtWith ? undefined : seen(compactedAt);
}

/** Undefined in a phase that waits for nothing from the log. */
export async function findSighting(thread: Thread, phase: Phase): Promise<Sighting | undefined> {
  if (phase.name !== 'sending' && (phase.name !== 'owed' || phase.said === 'nothing')) return undefined;
  const { results, callError, passedOver } = await readTrace(thread);
  const sighting: Sighting = { whole: [], cut: [], callError, passedOver };
  for (const { part, heading, length, hash, images } of phase.name === 'sending' ? phase.receipts : []) {
    const copies = results.filter(({ text }) => text.startsWith(heading));
    if (copies.some((copy) => sha256(copy.text.slice(0, length)) === hash && copy.images >= images))
      sighting.whole.push(part);
    else if (copies.length > 0) sighting.cut.push(part);
  }
  return sighting;
}

/** An agent writes its log in the background, so what is expected there may come a moment late. */
export async function lookAgain<Found>(
  look: () => Promise<Found>,
  isEnough: (found: Found) => boolean,
): Promise<Found> {
  for (let looks = 1; ; looks++) {
    const found = await look();
    if (looks === LOOKS || isEnough(found)) return found;
    await sleep(PAUSE_MS);
  }
}

export function receiptFor(part: number, { text, pngs = [] }: Delivery): Receipt {
  const [heading = ''] = text.split('\n', 1);
  const kept = text.trimEnd();
  return { part, heading, length: kept.length, hash: sha256(kept), images: pngs.length };
}

async function readTrace({ rollout }: Thread): Promise<Trace> {
  return (await agentOfLog(rollout)).hooks.trace(rollout);
}
