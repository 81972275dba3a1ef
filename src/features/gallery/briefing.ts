import type { BriefingView } from './views';
import { openWholePack } from './open-pack';

export async function readBriefing({ packId }: { packId: string }): Promise<BriefingView> {
  const { contents, events } = await openWholePack(packId);
  const known = new Set(events.map(({ address }) => address));
  const addressesIn = (body: string) => [...new Set(body.match(/\w+/g))].filter((word) => known.has(word));
  return {
    // The guide's address is only an example.
    sections: contents.sections.map((one) => ({ ...one, addresses: one.id === 'guide' ? [] : addressesIn(one.body) })),
  };
}
