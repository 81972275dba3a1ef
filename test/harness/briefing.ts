import { loadHistory } from '../../src/agents/shared/history/open';
import { deriveState } from '../../src/core/briefing/derive';
import { renderSections } from '../../src/core/briefing/section';
import { writeBriefing } from '../../src/core/briefing/write';
import { readWorkTree } from '../../src/core/work-tree/read';

/** The briefing of a rollout or a rollout builder, without drawing pages: its text, and its sections by id. */
export async function briefed(source, { reader = 'new-thread', tokens = 51_000 } = {}) {
  const { events, session } = await loadHistory(typeof source === 'string' ? source : source.write());
  const state = deriveState(events, session.settings.cwd, session.subagents);
  const briefing = writeBriefing({
    state,
    tree: await readWorkTree(state),
    reader,
    fixed: [],
    tokens,
    textPrice: 1,
    keepsUserMessages: true,
  });
  const { sections } = briefing;
  return {
    ...Object.fromEntries(sections.map(({ id, body }) => [id, body])),
    briefing,
    text: renderSections(sections),
    words: renderSections(sections.filter(({ origin }) => origin === 'user')),
  };
}
