import { pinSections, type Pin } from '../../core/pack/pins';
import { openPack, readPackContents } from '../../core/pack/store';
import { describePin, pinsOf } from '../transcript/pin-tasks';
import { literalPattern } from './literal-pattern';
import type { Fate, ReviewView, ViewerModel } from './views';
import { openWholePack } from './open-pack';

interface ReviewFilter {
  packId: string;
  fate?: Fate;
  query: string;
  limit: number;
}

/** What the pack did with each event whose text matches. */
export async function reviewEvents({ packId, fate, query, limit }: ReviewFilter): Promise<ReviewView> {
  const { events, eventViews } = await openWholePack(packId);
  const pattern = query.trim() ? literalPattern(query) : undefined;
  const found = events
    .filter(({ address, text }) => !pattern || address === query.trim() || text.search(pattern) >= 0)
    .flatMap((event) => eventViews.get(event) ?? []);
  const counts = { briefing: 0, pages: 0, partly: 0, repeat: 0, omitted: 0 };
  for (const view of found) counts[view.fate]++;
  const matching = found.filter((view) => !fate || view.fate === fate);
  return { counts, matching: matching.length, events: matching.slice(-limit).reverse() };
}

/** The pins as they are now, each with whether this pack has it. */
export async function reviewPins(source: { packId: string; sessionPath?: string }): Promise<ViewerModel['pins']> {
  const pack = await openPack(source.packId);
  const { sections } = await readPackContents(pack);
  const isInPack = (pin: Pin) =>
    pinSections([pin]).every((alone) => {
      const body = `\n${sections.find(({ id }) => id === alone.id)?.body ?? ''}\n`;
      return body.includes(pin.event ? `\n@${pin.event.address} ${pin.event.label}:` : `\n${alone.body}\n`);
    });
  const lackOf = (pin: Pin) => (pin.createdAt > pack.manifest.createdAt ? 'newer' : 'no-room');
  return (await pinsOf(source)).map((pin) => ({ ...describePin(pin), lack: isInPack(pin) ? undefined : lackOf(pin) }));
}
