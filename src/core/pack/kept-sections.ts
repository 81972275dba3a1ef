import { checkpointSection } from '../checkpoint/section';
import { renderSections, type Reader, type StateSection } from '../briefing/section';
import { defuse, Sheet, textCost } from '../briefing/sections/fit';
import { KnownSecrets } from '../../support/known-secrets';
import { maskSecrets } from '../../support/secrets';
import { counted, oneLine } from '../../support/text';
import { MOVE_SECTION } from './guide';
import type { History } from './history';
import { listPins, pinSections, type Pin } from './pins';
import { readPackContents } from './store';

/** Added sections must not crowd out the briefing. */
const MOST_ADDED_SHARE = 0.35;
/** In a restore, pins leave the rest of the pack this share of the budget, and at least these tokens. */
const BESIDE_PINS = { share: 0.3, least: 1000 };
const NAMES_OF_PINS = { share: 0.25, most: 600 };
const SMALL_BUDGET = 6000;
const SMALL_CHECKPOINT = { statement: 600, fileList: 150 };

/** The sections that do not come from the log: pins, the checkpoint, and those that the caller adds. */
export async function keptSections(
  history: History,
  added: StateSection[],
  budget: number,
  reader: Reader,
): Promise<{ sections: StateSection[]; warnings: string[] }> {
  const { pins, problems } = await listPins(history.threadIds);
  const checkpoint = await checkpointSection(history, budget < SMALL_BUDGET ? SMALL_CHECKPOINT : undefined);
  const saved = checkpoint ? [checkpoint] : [];
  const room = roomForPins(budget) - textCost(renderSections(saved));
  // Nobody is there to choose a larger budget for a restore, so it must not fail for its pins.
  const pinned = fitPins(pins, reader === 'same-thread' ? room : Infinity);
  const sections = [...pinned.sections, ...saved];
  const warnings = [...problems, ...pinned.warnings];
  let left = budget * MOST_ADDED_SHARE;
  for (const section of [...added, ...(await inherited(history, added))]) {
    const cost = textCost(renderSections([section]));
    if (cost > left) warnings.push(`"${section.title}" was left out, because it does not fit the budget.`);
    else {
      left -= cost;
      sections.push({ ...section, body: defuse(section.body) });
    }
  }
  // These were written apart from the history, perhaps before it showed a value to be a secret.
  const known = new KnownSecrets(history.knownSecrets);
  return {
    sections: sections.map((section) => ({ ...section, body: maskSecrets(section.body, known).text })),
    warnings,
  };
}

/** The tokens that pins and the checkpoint may take of a restore's budget. */
export function roomForPins(budget: number): number {
  return Math.floor(budget - Math.max(BESIDE_PINS.least, budget * BESIDE_PINS.share));
}

/** The pins that fit, the user's own words first, and the names of the rest. */
function fitPins(pins: Pin[], room: number): { sections: StateSection[]; warnings: string[] } {
  const cost = (some: Pin[]) => textCost(renderSections(pinSections(some)));
  if (pins.length === 0 || cost(pins) <= room) return { sections: pinSections(pins), warnings: [] };
  const names = new Sheet(Math.max(60, Math.min(NAMES_OF_PINS.most, room * NAMES_OF_PINS.share)));
  const isUsers = ({ event }: Pin) => Number(!event || event.isTyped === true);
  let left = room - names.left;
  const rest = new Set<Pin>();
  for (const pin of pins.toReversed().sort((one, other) => isUsers(other) - isUsers(one))) {
    if (cost([pin]) > left) rest.add(pin);
    else left -= cost([pin]);
  }
  const named = [...rest].map(({ event, text }) => event?.address ?? `a note: "${oneLine(text, 60)}"`);
  names.list('Open an address with recall:', named);
  return {
    sections: [
      ...pinSections(pins.filter((pin) => !rest.has(pin))),
      { id: 'pins-left-out', title: 'Pinned, but too long for this pack', origin: 'derived', body: names.text },
    ],
    warnings: [`${counted(rest.size, 'pin')} did not fit this restore, which only names what it left out.`],
  };
}

/**
 * What the pack that started this thread had, unless it is added anew: the word of a move from another agent, and the
 * last summary, which is still the only record of what the model had decided.
 */
async function inherited({ parent }: History, added: StateSection[]): Promise<StateSection[]> {
  const { sections = [] } = (parent && (await readPackContents(parent).catch(() => undefined))) ?? {};
  const ofKind = (isOfKind: (section: StateSection) => boolean) =>
    added.some(isOfKind) ? [] : sections.filter(isOfKind);
  const summaries = ofKind(({ origin }) => origin === 'model');
  return [
    ...ofKind(({ id }) => id === MOVE_SECTION),
    ...summaries.map((section) => ({ ...section, title: 'Summary from an earlier handoff' })),
  ];
}
