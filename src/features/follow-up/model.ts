import * as z from 'zod';
import type { ThreadSettings } from '../../core/history/model';

export const followUpSchema = z.object({
  /** Of the compaction's event. */
  address: z.string(),
  time: z.string().optional(),
  /** The provider and the model at work after it, where that is known. */
  model: z.string().optional(),
  /** The next compaction has come, so the figures are final. */
  isOver: z.boolean(),
  requests: z.number(),
  edits: z.number(),
  failedEdits: z.number(),
  /** Estimated tokens of lines that the agent had seen before the compaction, and asked for again. */
  readAgain: z.number(),
  /** Absent where no pack was sent. */
  restore: z
    .object({
      /** What it added to each request, as estimated for the pack, and how many requests carried it. */
      tokens: z.number(),
      requests: z.number(),
      /** Edits that went through, whose old lines the pack held and the agent had not read since. */
      editsFromPack: z.number(),
      /** The part of `readAgain` that the pack held. It lacked the rest. */
      heldAgain: z.number(),
      /** Estimated tokens of the files on its pages. 0 where the agent was told not to rely on them. */
      fileTokens: z.number(),
      /** The map was sent in place of the files. */
      isMap: z.boolean(),
    })
    .optional(),
});

/** What the agent did from one compaction to the next. */
export type FollowUp = z.infer<typeof followUpSchema>;

/** Several follow-ups, added up. */
export interface Totals extends Pick<FollowUp, 'requests' | 'edits' | 'failedEdits' | 'readAgain'> {
  count: number;
  addedTokens: number;
  editsFromPack: number;
  heldAgain: number;
}

export interface Worth {
  followUp: FollowUp;
  /** The same agent's compactions that had no restore. */
  without: Totals;
}

export function modelKey({ provider = '', model = '' }: ThreadSettings): string {
  return `${provider}/${model}`;
}

export function addUpFollowUps(followUps: FollowUp[]): Totals {
  const total = (figure: (followUp: FollowUp) => number | undefined) =>
    followUps.reduce((sum, followUp) => sum + (figure(followUp) ?? 0), 0);
  return {
    count: followUps.length,
    requests: total(({ requests }) => requests),
    edits: total(({ edits }) => edits),
    failedEdits: total(({ failedEdits }) => failedEdits),
    readAgain: total(({ readAgain }) => readAgain),
    addedTokens: total(({ restore }) => restore?.tokens),
    editsFromPack: total(({ restore }) => restore?.editsFromPack),
    heldAgain: total(({ restore }) => restore?.heldAgain),
  };
}

/** A compaction after which nothing was done shows nothing, and its zeros would lower the means. */
export function hasWork({ requests, edits, readAgain, restore }: FollowUp): boolean {
  // Fetching and checking a pack take requests of their own.
  return edits + readAgain > 0 || requests > (restore ? 5 : 2);
}
