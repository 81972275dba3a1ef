import { lineCost } from '../pages/cost';
import type { Density, ImageDensity, Page, Passage } from '../pages/model';
import { measurePages, renderPages } from '../pages/render';
import type { Address } from '../history/events';
import type { WorkingState } from '../briefing/derive';
import { findFocus } from '../briefing/focus';
import type { MappedFile } from '../briefing/sections/map';
import { defuse, textCost } from '../briefing/sections/fit';
import { rebuildFiles } from '../files/rebuild';
import type { WorkTree } from '../work-tree/freshness';
import { billedTokens } from '../../support/tokens';
import type { PackContents } from './manifest';
import type { ModelProfile } from './profile';
import { measureCoverage, subjectsOf } from './selection/account';
import { conversationEntries } from './selection/conversation';
import { fileEntries } from './selection/files';
import { filesLeftOut } from './selection/left-out';
import type { Block, Entry } from './selection/model';
import { outputEntries } from './selection/outputs';
import { toPassages, type EntryPassage } from './selection/passages';
import { givenBlocks, lastResultBlocks } from './selection/required';
import { selectBlocks, type Candidates, type Selection } from './selection/select';
import { earningTheirPlace, rankBlocks } from './selection/value';
import type { Subject } from './subjects';

/**
 * Pages, as base64, or their text are sent again with every request, beside a thread that needs room to grow. Providers
 * answer much larger ones with 413, and ChatGPT's servers close the connection above 16 MiB.
 */
const MOST_BYTES = 3_000_000;
const FITTING_ROUNDS = 6;
const CLOSE_ENOUGH = 0.99;

/** The history that a pack carries, as pages or as text. */
export interface Evidence {
  density: Density;
  pages: Page[];
  /** Empty when there are pages. */
  text: string;
  /** What it is charged against the budget. */
  cost: number;
  coverage: PackContents['coverage'];
  /** Those of each page. */
  subjects: Subject[][];
  leftOut: MappedFile[];
}

/** What may be chosen, besides the conversation, the last results and what the request was given to work from. */
export interface Admission {
  /** At 0 the room is filled with the best that there is. */
  leastPromise: number;
  /** False leaves the files to the map. */
  holdsFiles: boolean;
}

interface Fitted {
  selection: Selection;
  passages: EntryPassage[];
  cost: number;
}

/** Chooses evidence from one history, at whatever size and density it is asked for. */
export class EvidencePlanner {
  private readonly entries: Entry[];
  private readonly candidates: Candidates;
  private readonly costs = new Map<Density, Map<string, number>>();

  /** `given` are the messages that the reader has in full as text. */
  constructor(
    private readonly history: WorkingState,
    private readonly tree: WorkTree,
    private readonly given: Set<Address>,
    private readonly terms: Admission & Pick<ModelProfile, 'pageFormat' | 'textPrice'>,
  ) {
    const { events, steps } = history;
    const { files, linesTaken } = rebuildFiles(events, steps, tree);
    this.entries = [
      ...conversationEntries(history, given),
      ...fileEntries(files),
      ...outputEntries(history, linesTaken),
    ];
    this.candidates = findCandidates(this.entries, history, terms);
  }

  plan(tokens: number, density: Density): Evidence {
    const drawn = density === 'text' ? undefined : this.draw(tokens, density);
    const usesPages =
      drawn && drawn.pages.length > 0 && drawn.cost < billedTokens(asText(drawn.passages), this.terms.textPrice);
    const { selection, passages, cost } = usesPages ? drawn : this.write(tokens);
    const pages = usesPages ? drawn.pages : [];
    const drawnPassages = new Map<Passage, EntryPassage>(passages.map((passage) => [passage, passage]));
    return {
      density: usesPages ? density : 'text',
      pages,
      text: usesPages ? '' : asText(passages),
      cost,
      coverage: measureCoverage(this.history.events, selection, this.given),
      subjects: pages.map((page) => subjectsOf(page, drawnPassages)),
      leftOut: filesLeftOut(this.entries, selection, this.tree),
    };
  }

  private draw(tokens: number, density: ImageDensity): Fitted & { pages: Page[] } {
    const fitted = this.fit(tokens, density);
    const pages = renderPages(fitted.passages, { density, format: this.terms.pageFormat, proof: true });
    const bytes = pages.reduce((total, { png }) => total + Math.ceil(png.length / 3) * 4, 0);
    return bytes < MOST_BYTES
      ? { ...fitted, pages }
      : this.draw(fitted.cost * (MOST_BYTES / bytes) * CLOSE_ENOUGH, density);
  }

  private write(tokens: number): Fitted {
    const fitted = this.fit(tokens, 'text');
    const bytes = Buffer.byteLength(JSON.stringify(asText(fitted.passages)));
    return bytes < MOST_BYTES ? fitted : this.write(fitted.cost * (MOST_BYTES / bytes) * CLOSE_ENOUGH);
  }

  /** Costs by the line are estimates, so the selection is measured and made again until it fills the room closely. */
  private fit(tokens: number, density: Density): Fitted {
    const attempt = (allowance: number) => this.select(allowance, density);
    let best = attempt(0);
    let allowance = tokens;
    for (let round = 1; allowance >= 1; round++) {
      const fitted = attempt(allowance);
      const fits = fitted.cost <= tokens;
      if (fits && fitted.cost >= best.cost) best = fitted;
      if (fits && (fitted.selection.isComplete || fitted.cost >= tokens * CLOSE_ENOUGH || fitted.cost === 0)) break;
      if (round >= FITTING_ROUNDS && best.cost > 0) break;
      allowance *= (tokens / fitted.cost) * (1 - 0.002 * round ** 1.5);
    }
    return best;
  }

  private select(tokens: number, density: Density): Fitted {
    const selection = selectBlocks(this.candidates, { tokens, lineCost: this.costFunction(density) });
    const passages = toPassages(this.entries, selection, density);
    const { pageFormat: format, textPrice } = this.terms;
    const cost =
      density === 'text'
        ? textCost(asText(passages), textPrice)
        : measurePages(passages, { density, format, proof: true }).tokens;
    return { selection, passages, cost };
  }

  private costFunction(density: Density): (line: string) => number {
    const known = this.costs.get(density) ?? new Map<string, number>();
    this.costs.set(density, known);
    const { pageFormat, textPrice } = this.terms;
    return (line) => {
      const cost =
        known.get(line) ??
        (density === 'text' ? textCost(`${line}\n`, textPrice) : lineCost(line, density, pageFormat));
      known.set(line, cost);
      return cost;
    };
  }
}

function findCandidates(entries: Entry[], history: WorkingState, { leastPromise, holdsFiles }: Admission): Candidates {
  const ranked = rankBlocks(entries, history);
  const blocks = ranked.map(({ block }) => block);
  const last = lastResultBlocks(blocks, history);
  const required = new Set([...last, ...givenBlocks(entries, history, findFocus(history), new Set(last))]);
  const isOptional = (block: Block) => block.kind !== 'message' && !required.has(block);
  const optional = ranked.filter(({ block }) => isOptional(block) && (holdsFiles || !block.entry.file));
  return {
    required: [...required],
    messages: blocks.filter(({ kind }) => kind === 'message'),
    others: earningTheirPlace(optional, leastPromise),
  };
}

function asText(passages: Passage[]): string {
  return passages.map(({ address = '', label = '', text }) => `@${address} ${label}: ${defuse(text)}`).join('\n');
}
