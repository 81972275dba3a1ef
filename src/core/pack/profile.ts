import type { AgentId } from '../history/model';
import type { PageFormat } from '../pages/model';

/** What an agent says about one of its models, so that a pack can be drawn and priced for it. */
export interface ModelProfile {
  agent: AgentId;
  pageFormat: PageFormat;
  /** Only for working out a budget where the real window is unknown. It is never stored, or shown as the window. */
  usualWindowTokens: number;
  /** The median first request of a real thread: the agent's instructions and tools, and the project's notes. */
  instructionTokens: number;
  /** The tokens that the model bills for each that `countTokens` counts. */
  textPrice: number;
  /** The user's latest messages are still in the context after a compaction, so a restore need not repeat them. */
  keepsUserMessages: boolean;
}
