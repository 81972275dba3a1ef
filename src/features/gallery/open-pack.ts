import fs from 'node:fs/promises';
import type { Pack, PackContents } from '../../core/pack/manifest';
import { readPackEvents } from '../../agents/shared/history/pack-events';
import { openPack, readPackContents, readPackRuns } from '../../core/pack/store';
import { labelOf } from '../../core/pack/transcript';
import type { Page, Run } from '../../core/pages/model';
import type { SessionEvent } from '../../core/history/events';
import { undefinedIfMissing } from '../../support/errors';
import { likeliestFirst } from '../transcript/source';
import { summarize } from '../transcript/summary';
import type { EventView, Fate } from './views';

export type PageText = Pick<Page, 'text' | 'runs'>;

export interface OpenPack {
  pack: Pack;
  contents: PackContents;
  pages: PageText[];
  events: SessionEvent[];
  eventsAt: Map<string, SessionEvent[]>;
  /** The events that have text, in order. */
  eventViews: Map<SessionEvent, EventView>;
}

type Coverage = PackContents['coverage'][number];

/** A pack never changes, so the last one is kept for the next page or the next key of a search. */
let last: { packId: string; loading: Promise<OpenPack> } | undefined;

export function openWholePack(packId: string): Promise<OpenPack> {
  if (last?.packId !== packId) {
    last = { packId, loading: load(packId) };
    last.loading.catch(() => (last = undefined));
  }
  return last.loading;
}

/** The events that a run may show, the likeliest first. Its passage's heading tells, or else its text. */
export function eventsOfRun({ eventsAt }: OpenPack, { text }: PageText, run: Run): SessionEvent[] {
  const sharers = likeliestFirst(eventsAt.get(run.address) ?? []);
  if (sharers.length < 2) return sharers;
  const heading = [...text.matchAll(/^@(\w+) (\w+):/gm)].findLast(({ index }) => index <= run.start);
  const named = sharers.filter((event) => event.address === heading?.[1] && labelOf(event) === heading[2]);
  if (named.length > 0) return named;
  const [line = ''] = text.slice(run.start, run.end).trim().split('\n');
  return [...new Set([...sharers.filter((event) => event.text.includes(line)), ...sharers])];
}

async function load(packId: string): Promise<OpenPack> {
  const pack = await openPack(packId);
  const [contents, runs, events] = await Promise.all([
    readPackContents(pack),
    readPackRuns(pack),
    readPackEvents(pack),
  ]);
  const pages = await Promise.all(
    pack.pages.map(async ({ textPath }, index) => ({
      text: (await fs.readFile(textPath, 'utf8').catch(undefinedIfMissing)) ?? '',
      runs: runs[index] ?? [],
    })),
  );
  const eventsAt = groupBy(events, ({ address }) => address);
  return {
    pack,
    contents,
    pages,
    events,
    eventsAt,
    eventViews: viewEvents(events, contents, pack.manifest.root ?? pack.manifest.cwd),
  };
}

function viewEvents(events: SessionEvent[], contents: PackContents, root: string | undefined): OpenPack['eventViews'] {
  const coverage = groupBy(contents.coverage, ({ address, kind }) => `${address} ${kind}`);
  // A pack's coverage knows what its briefing and its pages hold, but nothing of pins.
  const pins = contents.sections.filter(({ id }) => id.startsWith('pinned-'));
  const pinned = new Set(pins.flatMap(({ body }) => body.match(/(?<=^@)[a-z]+\d+ \w+(?=:)/gm) ?? []));
  const summaries = summarize(events, root);
  const views: OpenPack['eventViews'] = new Map();
  for (const [index, event] of events.entries()) {
    const [{ address, kind, time }, label] = [event, labelOf(event)];
    const [covered, summary] = [coverage.get(`${address} ${kind}`)?.shift(), summaries[index]];
    if (!covered || !summary) continue;
    const inState = covered.inState || pinned.has(`${address} ${label}`);
    views.set(event, { address, label, time, ...summary, ...judge({ ...covered, inState }) });
  }
  return views;
}

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

/** Text that is shown at another address counts as kept. */
function judge(coverage: Coverage): Pick<EventView, 'fate' | 'percentKept'> {
  const { kept, repeated, omitted } = coverage;
  const percent = Math.floor((100 * (kept + repeated)) / Math.max(1, kept + repeated + omitted));
  return { fate: fateOf(coverage), percentKept: Math.max(percent, kept + repeated > 0 ? 1 : 0) };
}

function fateOf({ inState, kept, repeated, omitted }: Coverage): Fate {
  if (inState) return 'briefing';
  if (omitted > 0) return kept + repeated > 0 ? 'partly' : 'omitted';
  return kept > 0 ? 'pages' : 'repeat';
}
