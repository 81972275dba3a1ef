import type { Density } from '../pages/model';
import { addressOrder } from '../history/address';
import { latestRequest } from '../history/requests';
import { deriveState, type WorkingState } from '../briefing/derive';
import { renderSections, type Reader, type StateSection } from '../briefing/section';
import { textCost } from '../briefing/sections/fit';
import { sha256 } from '../../support/hash';
import { counted, formatNumber, oneLine } from '../../support/text';
import { billedTokens } from '../../support/tokens';
import { attachmentsSection, chooseAttachments } from './attachments';
import { budgetTokens, DEFAULT_BUDGET, leastPromise, type Budget } from './budget';
import { guideSection } from './guide';
import type { History } from './history';
import { keptSections } from './kept-sections';
import type { Manifest, Pack } from './manifest';
import { planPack, type PackPlan } from './plan';
import type { ModelProfile } from './profile';
import { readWorkTree } from '../work-tree/read';
import { topicsOf } from './subjects';
import { writePack } from './write';

const ID_LENGTH = 12;
/** Reserved for the guide whatever the store's path, so that the rest of a pack does not depend on where it is kept. */
const LEAST_GUIDE_TOKENS = 190;
/** A first request this many times the usual one held more than the agent's instructions. */
const MOST_TIMES_USUAL = 2.1;

export interface PackOptions {
  budget?: Budget;
  /** The most tokens, in place of those that the budget names. The budget still says whether they are filled. */
  ceiling?: number;
  /** False sends the map in place of the files, for a model that reads them again anyway. */
  holdsFiles?: boolean;
  density?: Density;
  /** The model that will read it, where that is not the session's own. */
  drawnFor?: ModelProfile;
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
    drawnFor: profile = history.profile,
    draft = false,
    reader = 'new-thread',
    carriesImages = density !== 'text',
    signal,
  } = options;
  const { session, events, gaps } = history;
  const { pageFormat, textPrice } = profile;
  const { budget, guesses } = settleBudget(history, profile, chosen, options.ceiling);
  const state = deriveState(events, session.settings.cwd, session.subagents);
  const tree = await readWorkTree(state, history.knownSecrets);
  const kept = await keptSections(history, options.extraSections ?? [], budget / textPrice, reader);
  const attached = carriesImages ? await chooseAttachments(history, state.requests, budget, pageFormat) : [];
  const imageTokens = attached.reduce((total, image) => total + image.tokens, 0);
  const fixed = [...kept.sections, ...attachmentsSection(state.requests, attached)];
  signal?.throwIfAborted();

  const admission = { leastPromise: leastPromise(chosen), holdsFiles };
  const room = budget - guideTokens(gaps, reader) * textPrice - imageTokens;
  const plan = planPack({ state, tree, reader, fixed, tokens: room, density, ...profile, ...admission });
  const midTurn = reader === 'new-thread' && session.turnInFlight ? [midTurnWarning(state)] : [];
  const warnings = [
    ...history.warnings,
    ...kept.warnings,
    ...midTurn,
    ...sessionWarnings(history, state, tree.exists),
    ...guesses,
  ];
  const images = attached.map(({ address, png }) => ({ address, sha256: sha256(png) }));
  const described = {
    draft,
    budget,
    warnings,
    images,
    ...describeSource(history, state, profile),
    ...describePlan(plan),
  };
  const id = sha256(JSON.stringify([described, plan.sections, reader])).slice(0, ID_LENGTH);
  const sections = [guideSection(id, gaps, reader), ...plan.sections, ...plan.index(described.pages)];
  const { pages, coverage } = plan.evidence;
  const pageTokens = pages.reduce((total, page) => total + page.tokens, imageTokens);
  const text = billedTokens(renderSections(sections), textPrice);
  const tokens = { pages: pageTokens, text, total: pageTokens + text };
  const manifest = {
    id,
    createdAt: new Date().toISOString(),
    ...described,
    root: plan.root,
    tokens,
    context: describeContext(history, profile, tokens.total),
  };
  signal?.throwIfAborted();
  const parts = { manifest, contents: { sections, coverage }, pages, events, knownSecrets: history.knownSecrets };
  // A live thread is searched through its log, and it is waiting for this pack.
  return writePack({ ...parts, images: attached.map(({ png }) => png), isIndexed: reader !== 'same-thread' });
}

function guideTokens(gaps: string[], reader: Reader): number {
  const guide = guideSection('0a'.repeat(ID_LENGTH / 2), gaps, reader);
  return Math.max(LEAST_GUIDE_TOKENS, textCost(renderSections([guide])) + 8);
}

/** A session says nothing about the window of another agent's model. */
function knownWindow({ session }: History, { agent }: ModelProfile): number | undefined {
  return agent === session.meta.agent ? session.windowTokens : undefined;
}

function settleBudget(history: History, profile: ModelProfile, chosen: Budget, ceiling: number | undefined) {
  const window = knownWindow(history, profile);
  const isGuessed = !window && ceiling === undefined && typeof chosen === 'string';
  const guess = `The session records no window, so the budget assumes ${formatNumber(profile.usualWindowTokens)} tokens.`;
  return {
    budget: ceiling ?? budgetTokens(chosen, window ?? profile.usualWindowTokens),
    guesses: isGuessed ? [guess] : [],
  };
}

function describeSource(
  { session, files, earlierPackIds, gaps, secretsMasked }: History,
  { requests, cwd }: WorkingState,
  { agent }: ModelProfile,
) {
  const latest = latestRequest(requests);
  return {
    agent: session.meta.agent,
    ...(agent !== session.meta.agent && { drawnFor: agent }),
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
    const { width, height, tokens, png, checkWords, probes, trial, runs } = page;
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
      seal: checkWords,
      probes,
      ...(trial && { trial }),
      ...addresses,
      topics: topicsOf(subjects, page.text.length),
      subjects,
    };
  });
  return { density: evidence.density, pages, cardCheck: check };
}

function describeContext(history: History, profile: ModelProfile, packTokens: number): Manifest['context'] {
  const measured = profile.agent === history.session.meta.agent ? measuredInstructions(history) : undefined;
  return {
    before: history.session.usage.at(-1)?.usedTokens ?? null,
    after: packTokens + (measured ?? profile.instructionTokens),
    window: knownWindow(history, profile) ?? null,
  };
}

/** What every thread of this session's agent and project pays for before its first word. */
function measuredInstructions({ session, parent, earlierPackIds, profile }: History): number | undefined {
  if (parent) return parent.manifest.context.after - parent.manifest.tokens.total;
  const firstRequest = earlierPackIds.length === 0 ? session.usage[0]?.inputTokens : undefined;
  return firstRequest && firstRequest <= profile.instructionTokens * MOST_TIMES_USUAL ? firstRequest : undefined;
}

/** A restore carries none, since the turn goes on. */
function midTurnWarning({ steps }: WorkingState): string {
  const lastStep = steps.at(-1);
  const unfinished =
    lastStep?.status === 'unanswered' ? ` The call at ${lastStep.address} is unfinished: it has no result yet.` : '';
  return `The session was packed in the middle of a turn.${unfinished}`;
}

function sessionWarnings({ secretsMasked }: History, state: WorkingState, folderExists: boolean): string[] {
  const warnings = [
    !folderExists &&
      `The session's folder (${state.cwd ?? 'unknown'}) is gone or out of reach, so its files were not compared.`,
    secretsMasked > 0 && `Masked ${counted(secretsMasked, 'secret')}.`,
  ];
  return warnings.filter((warning) => typeof warning === 'string');
}
