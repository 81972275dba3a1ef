/** Who wrote a section. Only `user` text may be sent with the user's authority. */
export const ORIGINS = ['packedin', 'user', 'observed', 'derived', 'agent', 'model'] as const;

export type Origin = (typeof ORIGINS)[number];

/** Who reads a briefing: the thread that its agent has just compacted, or one that starts from the pack. */
export type Reader = 'same-thread' | 'new-thread';

/** One part of the briefing, the layer of a pack that stays text. */
export interface StateSection {
  id: string;
  title: string;
  origin: Origin;
  body: string;
}

const ORIGIN_LABELS: Record<Origin, string> = {
  packedin: 'from PackedIn',
  user: "USER'S WORDS",
  observed: 'OBSERVED',
  derived: 'DERIVED by code',
  agent: "the AGENT'S STATEMENT",
  model: 'MODEL-WRITTEN, unchecked',
};

export function renderSections(sections: StateSection[]): string {
  return sections.map(({ title, origin, body }) => `## ${title} [${ORIGIN_LABELS[origin]}]\n${body}\n`).join('\n');
}
