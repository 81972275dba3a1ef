// Shares a budget between the briefing and the pages. Pure: the same inputs always give the same plan.
import type { Density } from '../pages/model';
import { renderSections, type StateSection } from '../briefing/section';
import { textCost } from '../briefing/sections/fit';
import { writeBriefing, type Briefing, type BriefingInput } from '../briefing/write';
import { EvidencePlanner, type Evidence } from './evidence';
import { evidenceSection } from './guide';

export interface PlanInput extends BriefingInput {
  density: Density;
}

export interface PackPlan {
  sections: StateSection[];
  evidence: Evidence;
  check: Briefing['check'];
  index: Briefing['index'];
}

export function planPack(input: PlanInput): PackPlan {
  const { sections, cost, check, whole, index } = writeBriefing(input);
  const room = input.tokens - cost - textCost(renderSections([evidenceSection('')])) - 2;
  const evidence = new EvidencePlanner(input.state, input.tree, new Set(whole)).plan(Math.max(0, room), input.density);
  return {
    sections: evidence.text ? [...sections, evidenceSection(evidence.text)] : sections,
    evidence,
    check,
    index,
  };
}
