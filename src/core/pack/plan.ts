// Shares a budget between the briefing and the pages. Pure: the same inputs always give the same plan.
import type { Density, PageFormat } from '../pages/model';
import { renderSections, type StateSection } from '../briefing/section';
import { textCost } from '../briefing/sections/fit';
import { writeBriefing, type Briefing, type BriefingInput } from '../briefing/write';
import type { Address } from '../history/events';
import { EvidencePlanner, type Admission, type Evidence } from './evidence';
import { evidenceSection } from './guide';

/** The map has a share of a small budget, and more room where it stands in for the files. */
const MAP = { most: 600, mostForAllFiles: 2000, share: 0.03, shareForAllFiles: 0.15 };

export interface PlanInput extends BriefingInput, Admission {
  density: Density;
  pageFormat: PageFormat;
}

export interface PackPlan {
  sections: StateSection[];
  evidence: Evidence;
  check: Briefing['check'];
  index: Briefing['index'];
  root: Briefing['root'];
}

export function planPack(input: PlanInput): PackPlan {
  const { sections, cost, check, whole, index, map, root } = writeBriefing(input);
  const room = Math.max(0, input.tokens - cost - textCost(renderSections([evidenceSection('')]), input.textPrice) - 2);
  const mapTokens = input.holdsFiles
    ? Math.min(MAP.most * input.textPrice, room * MAP.share)
    : Math.min(MAP.mostForAllFiles * input.textPrice, room * MAP.shareForAllFiles);
  const planner = new EvidencePlanner(input.state, input.tree, new Set([...whole, ...ownSummary(input)]), input);
  const evidence = planner.plan(room - mapTokens, input.density);
  return {
    sections: [
      ...sections,
      ...map(evidence.leftOut, mapTokens - 1),
      ...(evidence.text ? [evidenceSection(evidence.text)] : []),
    ],
    evidence,
    check,
    index,
    root,
  };
}

/** A thread that is restored goes on from the summary of its latest compaction, so it has that already. */
function ownSummary({ reader, state }: PlanInput): Address[] {
  const summary = reader === 'same-thread' ? state.events.findLast(({ kind }) => kind === 'compaction') : undefined;
  return summary ? [summary.address] : [];
}
