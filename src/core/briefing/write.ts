// Puts the briefing together. Its reader has just lost their memory, and will act on the first thing that they read.
import { PackedInError } from '../../support/errors';
import { sha256 } from '../../support/hash';
import { formatNumber } from '../../support/text';
import type { Address, SessionEvent } from '../history/events';
import { Folders } from '../work-tree/folders';
import type { WorkTree } from '../work-tree/freshness';
import type { WorkingState } from './derive';
import { findFocus } from './focus';
import type { Facts, Part } from './part';
import { renderSections, type Reader, type StateSection } from './section';
import { COMMANDS } from './sections/commands';
import {
  ANSWERED,
  APPROVED_PLAN,
  AUTOMATIC,
  FIRST_TASK,
  LAST_MESSAGES,
  QUESTIONS,
  QUOTED,
  SUBAGENTS,
} from './sections/conversation';
import { DONE } from './sections/done';
import { exactPart } from './sections/exact-strings';
import { defuse, Sheet, textCost } from './sections/fit';
import { GIVEN } from './sections/given';
import { PLAN, PROCESSES } from './sections/in-flight';
import { mapSection, type MappedFile } from './sections/map';
import { indexSection, type IndexedPage } from './sections/page-index';
import { REPOSITORIES } from './sections/repositories';
import { userSections } from './sections/requests';
import { STANDING } from './sections/standing';
import { ASSIGNMENT, hasLostMessages, WHOLE_PLAN } from './sections/task';
import { describeSeries, TOTALS, wantedSeries } from './sections/totals';

/** With the guide and the check number, these two stay within 3,500 tokens. Each has a share of a small budget. */
const RECORD = { most: 2650, share: 0.4 };
const INDEX = { most: 580, share: 0.03 };
const REQUEST_SHARES = { usual: 0.1, most: 0.6 };
const EXACT_SHARE = 0.08;
const MOST_EXACT_TOKENS = 350;
const SHRINK = 0.75;
const SHRINK_ROUNDS = 16;

const RECORD_WEIGHTS: [Part, number][] = [
  [LAST_MESSAGES, 4],
  [STANDING, 7],
  [REPOSITORIES, 3],
  [GIVEN, 2],
  [QUOTED, 2],
  [ANSWERED, 3],
  [TOTALS, 2],
  [PLAN, 2],
  [PROCESSES, 1],
  [QUESTIONS, 2],
  [AUTOMATIC, 1],
  [APPROVED_PLAN, 3],
  [SUBAGENTS, 3],
  [DONE, 3],
  [COMMANDS, 2],
  [FIRST_TASK, 2],
];

/** Where the compaction has dropped them, these have room of their own, so that they stand whole. */
const TASK_WEIGHTS: [Part, number][] = [
  [ASSIGNMENT, 3],
  [WHOLE_PLAN, 3],
  [PLAN, 2],
  [QUOTED, 2],
];
const TASK_SHARE = 0.25;

export interface BriefingInput {
  state: WorkingState;
  tree: WorkTree;
  reader: Reader;
  /** Sections that are kept whole, such as pins and the checkpoint. */
  fixed: StateSection[];
  /** The pack's budget, less what the guide takes. */
  tokens: number;
  /** The tokens that the reader's model bills for each of our estimate. */
  textPrice: number;
  /** Whether the reader's agent does so through a compaction. */
  keepsUserMessages: boolean;
}

export interface Briefing {
  sections: StateSection[];
  /** What it is charged against the budget, with the room that it keeps for the index of the pages. */
  cost: number;
  /** A question whose answer stands in the briefing, for the check. */
  check: { question: string; answer: string };
  /** The events that it holds in full, which the pages need not repeat. */
  whole: Address[];
  /** The folder from which it names files. */
  root: string | undefined;
  /** Its last section, which can be written only once the pages are drawn. */
  index: (pages: IndexedPage[]) => StateSection[];
  /** Likewise, in room that the caller keeps for it. */
  map: (files: MappedFile[], tokens: number) => StateSection[];
}

/** Writes the briefing for a budget. What it does not take is left for the pages. */
export function writeBriefing(input: BriefingInput): Briefing {
  const { state, tree, reader, fixed, tokens, textPrice } = input;
  const hasUserMessages = reader === 'same-thread' && input.keepsUserMessages;
  const roots = tree.repositories.map(({ root }) => root);
  const facts: Facts = {
    ...state,
    tree,
    reader,
    hasUserMessages,
    folders: new Folders(state, roots),
    focus: findFocus(state),
  };
  const indexTokens = Math.min(INDEX.most, (tokens / textPrice) * INDEX.share);
  const [root] = facts.folders.roots;
  let cost = 0;
  for (let round = 0; round < SHRINK_ROUNDS; round++) {
    const { sections, check } = withCheck(compose(facts, fixed, tokens / textPrice, round), facts);
    const text = renderSections(sections);
    cost = textCost(text, textPrice) + indexTokens * textPrice;
    const index: Briefing['index'] = (pages) => indexSection(pages, facts.folders, indexTokens - 1);
    const map: Briefing['map'] = (files, room) => mapSection(files, facts.folders, room / textPrice);
    if (cost <= tokens) return { sections, cost, check, whole: heldWhole(state.events, text), root, index, map };
  }
  const larger = reader === 'same-thread' ? 'size with `packedin setup --restore`' : 'budget';
  throw new PackedInError(
    `The budget is ${formatNumber(cost - tokens)} tokens too small for the least that a pack holds${fixed.length > 0 ? ', with its pins and checkpoint' : ''}.`,
    `Choose a larger ${larger}${fixed.length > 0 ? ', or unpin something' : ''}.`,
  );
}

/** With each round the record gives way, and the user's rules only once it is down to a quarter. */
function compose(facts: Facts, fixed: StateSection[], tokens: number, round: number): StateSection[] {
  const usual = tokens * REQUEST_SHARES.usual * SHRINK ** round;
  const words = userSections(facts, { usual, most: tokens * REQUEST_SHARES.most * SHRINK ** Math.max(0, round - 5) });
  const allowance = Math.min(RECORD.most, tokens * RECORD.share) * SHRINK ** round;
  const hasTask = hasLostMessages(facts);
  const task = shareOut(facts, tokens * TASK_SHARE * SHRINK ** round, hasTask ? TASK_WEIGHTS : []);
  const isInTask = ({ id }: Part) => hasTask && TASK_WEIGHTS.some(([part]) => part.id === id);
  const recordWeights = RECORD_WEIGHTS.filter(([part]) => !isInTask(part));
  const written = shareOut(facts, allowance * (1 - EXACT_SHARE), recordWeights);
  const parts = (...chosen: Part[]) => chosen.flatMap((part) => task.get(part) ?? written.get(part) ?? []);
  const sections = [
    words.now,
    ...parts(ASSIGNMENT, QUOTED, ANSWERED, QUESTIONS, AUTOMATIC),
    ...words.earlier,
    ...parts(FIRST_TASK),
    ...fixed,
    ...parts(GIVEN, LAST_MESSAGES, STANDING, REPOSITORIES, DONE),
    ...parts(WHOLE_PLAN, APPROVED_PLAN, PLAN, SUBAGENTS, PROCESSES, COMMANDS, TOTALS),
  ].filter(({ body }) => body !== '');
  const left = Math.min(MOST_EXACT_TOKENS, allowance - costOf([...written.values()]));
  return [...sections, ...writePart(exactPart(renderSections(sections)), facts, left)];
}

/** Each part that has something to say gets room by its weight. What they leave goes to the first that wants it. */
function shareOut(facts: Facts, allowance: number, weights: [Part, number][]): Map<Part, StateSection> {
  const wholes = new Map(weights.map(([part]) => [part, writePart(part, facts, allowance)]));
  const wanted = weights.filter(([part]) => wholes.get(part)?.length);
  const total = wanted.reduce((sum, [, weight]) => sum + weight, 0);
  const within = (part: Part, tokens: number) => {
    const whole = wholes.get(part) ?? [];
    return costOf(whole) <= tokens ? whole : writePart(part, facts, tokens);
  };
  const written = new Map(wanted.map(([part, weight]) => [part, within(part, (allowance * weight) / total)]));
  for (const [part] of wanted) {
    const others = [...written].flatMap(([other, sections]) => (other === part ? [] : sections));
    written.set(part, within(part, allowance - costOf(others)));
  }
  return new Map([...written].flatMap(([part, sections]) => sections.map((section) => [part, section] as const)));
}

function writePart(part: Part, facts: Facts, tokens: number): StateSection[] {
  const section = { id: part.id, title: part.title, origin: part.origin, body: '' };
  const sheet = new Sheet(tokens - costOf([section]));
  part.write(sheet, facts);
  return sheet.text ? [{ ...section, body: sheet.text }] : [];
}

function costOf(sections: StateSection[]): number {
  return sections.reduce((total, section) => total + textCost(renderSections([section])) + 1, 0);
}

/**
 * The check asks for the first total or, without one, for a number that stands nowhere but at the briefing's end. The
 * question is sent in the user's role, so it never holds a total's label, which a tool may have printed.
 */
function withCheck(sections: StateSection[], facts: Facts): Pick<Briefing, 'sections' | 'check'> {
  const [series] = wantedSeries(facts);
  if (series && sections.some(({ id, body }) => id === TOTALS.id && body.includes(describeSeries(series))))
    return {
      sections,
      check: { question: 'the first sum under "Totals"', answer: series.sum },
    };
  const answer = String(10_000 + (parseInt(sha256(renderSections(sections)).slice(0, 8), 16) % 90_000));
  return {
    sections: [...sections, { id: 'check', title: 'Check', origin: 'packedin', body: `Check number: ${answer}` }],
    check: { question: "the briefing's check number", answer },
  };
}

/** Messages that survive only in a compaction's record share an address, which is held only if all of them are. */
function heldWhole(events: SessionEvent[], text: string): Address[] {
  const quoted = new Set(text.match(/(?<=^@)\w+/gm));
  const candidates = events.filter(({ address }) => quoted.has(address));
  const cut = new Set(
    candidates.filter((event) => !text.includes(defuse(event.text.trim()))).map(({ address }) => address),
  );
  return [...new Set(candidates.map(({ address }) => address))].filter((address) => !cut.has(address));
}
