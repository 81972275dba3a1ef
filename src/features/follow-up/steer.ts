// Pages of files pay only if the model works from them. One that reads the files again anyway is sent the map.
import type { Session } from '../../core/history/model';
import { modelKey, type FollowUp } from './model';
import { listFollowedThreads } from './store';

const IDLE_IN_A_ROW = 3;
/** After this many restores with the map, the files get another try. */
export const MAPS_IN_A_ROW = 5;
/** With less, a follow-up says too little either way. */
const LEAST = { fileTokens: 2000, requests: 10 };
/** With no pack, real agents mostly read again more than the first. Work without edits shows less, so it takes more. */
const READ_AGAIN_SHARE = { withEdits: 0.15, withNone: 0.5 };
const EDITED_SHARE = 0.25;

export async function getsMapOnly({ settings }: Session): Promise<boolean> {
  const followUps = (await listFollowedThreads()).flatMap((thread) => thread.followUps);
  const own = followUps.filter((followUp) => followUp.model === modelKey(settings));
  return needsMap(own.sort((one, other) => (one.time ?? '').localeCompare(other.time ?? '')));
}

/** From one model's follow-ups, oldest first. */
export function needsMap(followUps: FollowUp[]): boolean {
  const telling = followUps.filter(
    ({ restore, requests }) =>
      restore && !restore.isMap && restore.fileTokens >= LEAST.fileTokens && requests >= LEAST.requests,
  );
  const latest = telling.slice(-IDLE_IN_A_ROW);
  if (latest.length < IDLE_IN_A_ROW || !latest.every(ignoredPages)) return false;
  const since = followUps.slice(followUps.findLastIndex((followUp) => followUp === latest.at(-1)));
  return since.filter(({ restore }) => restore?.isMap).length < MAPS_IN_A_ROW;
}

function ignoredPages({ restore, edits }: FollowUp): boolean {
  if (!restore) return false;
  const share = edits > 0 ? READ_AGAIN_SHARE.withEdits : READ_AGAIN_SHARE.withNone;
  return restore.heldAgain >= restore.fileTokens * share && restore.editsFromPack <= edits * EDITED_SHARE;
}
