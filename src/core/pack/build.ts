import type { Density } from '../pages/model';
import { addressOrder } from '../history/address';
import { latestRequest } from '../history/requests';
import { deriveState, type WorkingState } from '../briefing/derive';
import { renderSections, type Reader, type StateSection } from '../briefing/section';
import { textCost } from '../briefing/sections/fit';
import { sha256 } from '../../support/hash';
import { counted, formatNumber, oneLine } from '../../support/text';
import { countTokens } from '../../support/tokens';
import { attachmentsSection, chooseAttachments } from './attachments';
import {
  budgetTokens,
  DEFAULT_BUDGET,
  estimateContextAfter,
  leastPromise,
  USUAL_WINDOW_TOKENS,
  type Budget,
} from './budget';
import { guideSection } from './guide';
import type { History } from './history';
import { keptSections } from './kept-sections';
import type { Manifest, Pack } from './manifest';
import { planPack, type PackPlan } from './plan';
import { readWorkTree } from '../work-tree/read';
import { topicsOf } from './subjects';
import { writePack } from './write';

const ID_LENGTH = 12;
/** Reserved for the guide whatever the store's path, so that the rest of a pack does not depend on where it is kept. */
const LEAST_GUIDE_TOKENS = 190;
/** A first request larger than this held more than Codex's instructions. */
const MOST_INSTRUCTION_TOKENS = 35_000;

export interface PackOptions {
  budget?: Budget;
  /** The most tokens, in place of those that the budget names. The budget still says whether they are filled. */
  ceiling?: number;
  /** False sends the map in place of the files, for a model that reads them again anyway. */
  holdsFiles?: boolean;
  density?: Density;
  draft?: boolean;
  /** A new thread, unless it says otherwise. */
  reader?: Reader;
  /** False where the reader still has the images that the user attached. */
  carriesImages?: boolean;
  /** Such as the model's summary or the memory packet. They count against the budget. */
  extraSections?: StateSection[];
  signal?: AbortSignal;
}

/** Packs a history. It needs no model, key or network. */
export async function buildPack(history: History, options: PackOptions = {}): Promise<Pack> {
  const {
    budget: chosen = DEFAULT_BUDGET,
    holdsFiles = true,
    density = 'standard',
    draft = false,
    reader = 'new-thread',
    carriesImages = density !== 'text',
    signal,
  } = options;
  const { session, events, gaps } = history;
  const budget = options.ceiling ?? budgetTokens(chosen, session.windowTokens);
  const state = deriveState(events, session.settings.cwd, session.subagents);
  const tree = await readWorkTree(state, history.knownSecrets);
  const kept = await keptSections(history, options.extraSections ?? [], budget, reader);
  const attached = carriesImages ? await chooseAttachments(history, state.requests, budget) : [];
  const imageTokens = attached.reduce((total, image) => total + image.tokens, 0);
  const fixed = [...kept.sections, ...attachmentsSection(state.requests, attached)];
  signal?.throwIfAborted();

  const guideTokens = Math.max(
    LEAST_GUIDE_TOKENS,
    textCost(renderSections([guideSection('0a'.repeat(ID_LENGTH / 2), gaps, reader)])) + 8,
  );
  const admission = { leastPromise: leastPromise(chosen), holdsFiles };
  const room = budget - guideTokens - imageTokens;
  const plan = planPack({ state, tree, reader, fixed, tokens: room, density, ...admission });
  const midTurn = reader === 'new-thread' && session.turnInFlight ? [midTurnWarning(state)] : [];
  const warnings = [
    ...history.warnings,
    ...kept.warnings,
    ...midTurn,
    ...sessionWarnings(history, state, tree.exists, chosen),
  ];
  const images = attached.map(({ address, png }) => ({ address, sha256: sha256(png) }));
  const described = { draft, budget, warnings, images, ...describeSource(history, state), ...describePlan(plan) };
  const id = sha256(JSON.stringify([described, plan.sections, reader])).slice(0, ID_LENGTH);
  const sections = [guideSection(id, gaps, reader), ...plan.sections, ...plan.index(described.pages)];
  const { pages, coverage } = plan.evidence;
  const pageTokens = pages.reduce((total, page) => total + page.tokens, imageTokens);
  const text = countTokens(renderSections(sections));
  const tokens = { pages: pageTokens, text, total: pageTokens + text };
  const manifest = {
    id,
    createdAt: new Date().toISOString(),
    ...described,
    root: plan.root,
    tokens,
    context: describeContext(history, tokens.total),
  };
  signal?.throwIfAborted();
  const parts = { manifest, contents: { sections, coverage }, pages, events, knownSecrets: history.knownSecrets };
  // A live thread is searched through its rollout, and it is waiting for this pack.
  return writePack({ ...parts, images: attached.map(({ png }) => png), isIndexed: reader !== 'same-thread' });
}

function describeSource(
  { session, files, earlierPackIds, gaps, secretsMasked }: History,
  { requests, cwd }: WorkingState,
) {
  const latest = latestRequest(requests);
  return {
    threadId: session.meta.threadId,
    sessionPath: session.meta.path,
    cwd,
    title: oneLine(latest?.text ?? 'Untitled session', 80),
    files,
    earlierPackIds,
    gaps,
    latestRequestAddress: latest?.address,
    cutOff: latest !== undefined && latest.status !== 'answered',
    secretsMasked,
  };
}

function describePlan({ evidence, check }: PackPlan): Pick<Manifest, 'density' | 'pages' | 'cardCheck'> {
  const pages = evidence.pages.map((page, index) => {
    const subjects = evidence.subjects[index] ?? [];
    const { width, height, tokens, png, seal, probes, runs } = page;
    const shown = runs
      .map(({ address }) => address)
      .sort((one, other) => (addressOrder(one) < addressOrder(other) ? -1 : 1));
    const addresses = { firstAddress: shown[0], lastAddress: shown.at(-1) };
    return {
      width,
      height,
      tokens,
      bytes: png.length,
      sha256: sha256(png),
      seal,
      probes,
      ...addresses,
      topics: topicsOf(subjects, page.text.length),
      subjects,
    };
  });
  return { density: evidence.density, pages, cardCheck: check };
}

function describeContext({ session, parent, earlierPackIds }: History, packTokens: number): Manifest['context'] {
  const firstRequest = earlierPackIds.length === 0 ? session.usage[0]?.inputTokens : undefined;
  const measured = firstRequest && firstRequest <= MOST_INSTRUCTION_TOKENS ? firstRequest : undefined;
  const instructions = parent ? parent.manifest.context.after - parent.manifest.tokens.total : measured;
  return {
    before: session.usage.at(-1)?.usedTokens ?? null,
    after: estimateContextAfter(packTokens, instructions),
    window: session.windowTokens ?? null,
  };
}

/** A restore carries none, since the turn goes on. */
function midTurnWarning({ steps }: WorkingState): string {
  const lastStep = steps.at(-1);
  const unfinished =
    lastStep?.status === 'unanswered' ? ` The call at ${lastStep.address} is unfinished: it has no result yet.` : '';
  return `The session was packed in the middle of a turn.${unfinished}`;
}

function sessionWarnings(
  { session, secretsMasked }: History,
  state: WorkingState,
  folderExists: boolean,
  budget: Budget,
): string[] {
  const warnings = [
    !folderExists &&
      `The session's folder (${state.cwd ?? 'unknown'}) is gone or out of reach, so its files were not compared.`,
    !session.windowTokens &&
      typeof budget === 'string' &&
      `The session records no window, so the budget assumes ${formatNumber(USUAL_WINDOW_TOKENS)} tokens.`,
    secretsMasked > 0 && `Masked ${counted(secretsMasked, 'secret')}.`,
  ];
  return warnings.filter((warning) => typeof warning === 'string');
}
