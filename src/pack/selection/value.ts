import type { WorkingState } from '../../state/derive';
import type { Block, Excerpt } from './excerpts';

/** The blocks of a history, those likeliest to be needed first. */
export function rankBlocks(excerpts: Excerpt[], state: WorkingState): Block[] {
  return state.events.length > 0 ? excerpts.toReversed().flatMap(({ blocks }) => blocks) : [];
}
