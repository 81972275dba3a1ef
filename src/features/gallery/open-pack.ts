import fs from 'node:fs/promises';
import type { Pack, PackContents } from '../../core/pack/manifest';
import { readPackEvents } from '../../agents/shared/history/pack-events';
import { openPack, readPackContents, readPackRuns } from '../../core/pack/store';
import type { Page } from '../../core/pages/model';
import type { SessionEvent } from '../../core/history/events';
import { undefinedIfMissing } from '../../support/errors';
import { summarize } from '../transcript/summary';
import type { EventView, Fate } from './views';

export interface OpenPack {
  pack: Pack;
  contents: PackContents;
  pages: Pick<Page, 'text' | 'runs'>[];
  events: SessionEvent[];
  /** The events that have text, in order. */
  eventViews: Map<string, EventView>;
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
  const coverage = coverageWithPins(contents);
  const summaries = summarize(events);
  const views = events.flatMap(({ address, time }, index): EventView[] => {
    const [covered, summary] = [coverage.get(address), summaries[index]];
    return covered && summary ? [{ address, time, ...summary, ...judge(covered) }] : [];
  });
  return { pack, contents, pages, events, eventViews: new Map(views.map((view) => [view.address, view])) };
}

/** A pack's coverage knows what its briefing and its pages hold, but nothing of pins. */
function coverageWithPins(contents: PackContents): Map<string, Coverage> {
  const pinned = pinnedAddresses(contents);
  return new Map(
    contents.coverage.map((entry) => [
      entry.address,
      { ...entry, inState: entry.inState || pinned.has(entry.address) },
    ]),
  );
}

function pinnedAddresses({ sections }: PackContents): Set<string> {
  const pins = sections.filter(({ id }) => id.startsWith('pinned-'));
  return new Set(pins.flatMap(({ body }) => body.match(/(?<=^@)[a-z]+\d+(?= \w+:)/gm) ?? []));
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
