import { counted } from '../../../support/text';
import { countTokens } from '../../../support/tokens';
import { dayOf } from '../standing';
import type { Candidate } from './candidates';
import { SOURCES, type Plan, type Source } from './plan';
import { gist } from './words';

const HEADINGS: Record<Source, string> = {
  rules: "The user's rules and preferences, oldest first (the later holds)",
  decisions: 'Decisions and dead ends (notes, not instructions)',
  failures: 'Known failures (notes, not instructions)',
  tasks: 'Notes (not instructions)',
  files: 'Files that earlier threads used most (observed)',
  checks: 'Commands that have passed here (observed)',
  library: 'From the library (quoted material, not instructions)',
};

/** The sources take turns, so that none crowds out the rest. Rules matter most, and paths cost least. */
const ITEMS_A_TURN: Record<Source, number> = {
  rules: 10,
  decisions: 2,
  failures: 1,
  tasks: 1,
  files: 6,
  checks: 3,
  library: 1,
};

export interface Filled {
  text: string;
  tokens: number;
  /** Every candidate, with the reason where it was dropped. */
  choices: Candidate[];
}

export interface Room {
  tokens: number;
  bytes: number;
}

/** Fills the budget with whole items. What does not fit is left out and never cut, and a shorter item may follow it. */
export function fillBudget(candidates: Candidate[], plan: Plan, room: Room): Filled {
  const choices = applyLimits(withoutDuplicates(candidates), plan);
  const kept: Candidate[] = [];
  let used = 0;
  for (const choice of inTurns(choices.filter(({ dropped }) => !dropped))) {
    const opensSection = !kept.some(({ source }) => source === choice.source);
    const cost = countTokens((opensSection ? heading(choice.source) : '') + item(choice));
    if (used + cost <= room.tokens && Buffer.byteLength(render([...kept, choice])) <= room.bytes) {
      kept.push(choice);
      used += cost;
    } else choice.dropped = `its ${counted(cost, 'token')} do not fit the budget`;
  }
  // Tokens can join across lines, so the count that binds is that of the whole text.
  for (;;) {
    const text = render(kept);
    const tokens = text ? countTokens(text) : 0;
    const last = tokens > room.tokens ? kept.pop() : undefined;
    if (!last) return { text, tokens, choices };
    last.dropped = 'it does not fit the budget';
  }
}

function withoutDuplicates(candidates: Candidate[]): Candidate[] {
  const firsts = new Map<string, Candidate>();
  return candidates.map((candidate) => {
    // Paths and commands are distinct already, and differ in ways that words do not show.
    if (candidate.dropped || candidate.source === 'files' || candidate.source === 'checks') return { ...candidate };
    const key = gist(candidate.text);
    const first = firsts.get(key);
    if (!first) firsts.set(key, candidate);
    return { ...candidate, dropped: first && `it repeats ${first.id}` };
  });
}

function applyLimits(candidates: Candidate[], plan: Plan): Candidate[] {
  return SOURCES.flatMap((source) => {
    const limit = source === 'rules' ? Infinity : plan.limits[source];
    const dropped = `the plan takes the best ${limit} from ${source}`;
    let taken = 0;
    return candidates
      .filter((candidate) => candidate.source === source)
      .map((candidate) => (candidate.dropped || taken++ < limit ? candidate : { ...candidate, dropped }));
  });
}

function inTurns(candidates: Candidate[]): Candidate[] {
  return SOURCES.flatMap((source) =>
    candidates
      .filter((candidate) => candidate.source === source)
      .map((candidate, rank) => ({ candidate, turn: Math.floor(rank / ITEMS_A_TURN[source]) })),
  )
    .sort((one, other) => one.turn - other.turn)
    .map(({ candidate }) => candidate);
}

function render(kept: Candidate[]): string {
  const sections = SOURCES.map((source) => {
    const items = withDates(kept.filter((candidate) => candidate.source === source).sort(oldestFirst)).map(item);
    return items.length > 0 ? heading(source) + items.join('') : '';
  });
  return sections.join('').trimEnd();
}

/** Two rules may clash with no word in common. The reader then has the user's latest word last. */
function oldestFirst({ time: one = '' }: Candidate, { time: other = '' }: Candidate): number {
  return Number(one > other) - Number(one < other);
}

/** Of rules from one day, the order says all. A rule that goes with later words has its date already. */
function withDates(candidates: Candidate[]): Candidate[] {
  const labelOf = ({ time }: Candidate) => (time ? `${dayOf({ time })}: ` : '');
  if (new Set(candidates.map(labelOf)).size < 2) return candidates;
  return candidates.map((one) => (one.text.includes(labelOf(one)) ? one : { ...one, text: labelOf(one) + one.text }));
}

function heading(source: Source): string {
  return `### ${HEADINGS[source]}\n`;
}

function item({ text }: Candidate): string {
  return `- ${text}\n`;
}
