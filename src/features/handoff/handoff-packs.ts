import { agentOf } from '../../agents/list';
import { catchUp } from '../memory/learning/learn';
import { buildPacket } from '../memory/packet';
import { budgetTokens, DEFAULT_BUDGET } from '../../core/pack/budget';
import { packSession } from '../pack/pack-session';
import type { Pack } from '../../core/pack/manifest';
import type { ModelProfile } from '../../core/pack/profile';
import { deletePack } from '../../core/pack/store';
import type { Density } from '../../core/pages/model';
import type { StateSection } from '../../core/briefing/section';
import { describeError } from '../../support/errors';
import type { Journal } from './journal';
import type { HandoffRequest } from './model';
import type { Source } from './source';
import { summarySection } from './summary';

const CATCH_UP_MS = 3000;
const MOST_MEMORY_TOKENS = 1500;
const MEMORY_SHARE = 0.05;

/** The model that will read a pack, and what must be said to it in particular. */
interface PackReader {
  profile: ModelProfile;
  windowTokens: number | undefined;
  sections: StateSection[];
}

/** Builds the packs of one handoff, with the sections that a handoff adds: the project's memory and the summary. */
export class HandoffPacks {
  private readonly budget: number;
  private memory: StateSection[] | undefined;
  private draft: Pack | undefined;

  constructor(
    private readonly source: Source,
    private readonly request: HandoffRequest,
    private readonly reader: PackReader,
    private readonly journal: Journal,
  ) {
    this.budget = budgetTokens(
      request.budget ?? DEFAULT_BUDGET,
      reader.windowTokens ?? reader.profile.usualWindowTokens,
    );
  }

  /** A draft only gives the figures, and is deleted once there is a pack to send. */
  async build(density: Density, { summary, draft = false }: { summary?: string; draft?: boolean }): Promise<Pack> {
    const { journal } = this;
    journal.begin('packing', summary ? 'Packing the session with the summary' : 'Packing the session');
    this.memory ??= await this.recall();
    const written = summary ? [summarySection(summary, this.budget, agentOf(this.source.session.meta).name)] : [];
    const options = {
      sessionPath: this.source.path,
      budget: this.request.budget,
      ceiling: this.budget,
      density,
      drawnFor: this.reader.profile,
      draft,
      signal: journal.signal,
    };
    const pack = await packSession({
      ...options,
      extraSections: [...this.reader.sections, ...written, ...this.memory],
    });
    Object.assign(journal.record, { packId: pack.id, summary: written[0]?.body });
    if (this.draft) await deletePack(this.draft.id);
    this.draft = draft ? pack : undefined;
    return pack;
  }

  /** What other threads have learned that bears on the latest request. A handoff can do without it. */
  private async recall(): Promise<StateSection[]> {
    const { session, threadIds, latestRequest } = this.source;
    const { cwd } = session.settings;
    if (!cwd || !latestRequest) return [];
    try {
      const budget = Math.min(MOST_MEMORY_TOKENS, Math.floor(this.budget * MEMORY_SHARE));
      // A turn that memory has not read yet may have withdrawn a rule.
      await catchUp(cwd, { withinMs: CATCH_UP_MS });
      const { text, problems } = await buildPacket({ task: latestRequest, cwd, budget, exceptThreads: threadIds });
      for (const problem of problems) this.journal.warn(problem);
      return text ? [{ id: 'memory', title: 'Project memory', origin: 'derived', body: text }] : [];
    } catch (error) {
      this.journal.warn(`The project's memory is left out. ${describeError(error)}`);
      return [];
    }
  }
}
