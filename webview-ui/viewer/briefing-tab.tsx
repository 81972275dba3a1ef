import { useEffect } from 'preact/hooks';
import { formatNumber } from '../../src/support/text';
import { host } from './host';
import { AddressLink, marked, scrollToMiddle, type TabProps } from './parts';

const ADDRESS = /\b([a-z]{1,3}\d+)\b/;

/** The briefing, word for word. Its addresses lead to their events. */
export function BriefingTab({ model: { briefing }, pack, found: { hits = [], current } }: TabProps) {
  useEffect(() => host.send({ type: 'loadBriefing' }), [pack.id]);
  useEffect(() => scrollToMiddle('mark.current'), [briefing, current]);
  if (!briefing) return null;
  const linked = (addresses: string[]) => (text: string) =>
    text.split(ADDRESS).map((piece) => (addresses.includes(piece) ? <AddressLink address={piece} /> : piece));
  const hitsIn = (section: number) => hits.filter((hit) => hit.tab === 'briefing' && hit.section === section);

  return (
    <div class="document" tabIndex={0}>
      <p class="muted">
        The model gets these {formatNumber(pack.tokens.text)} tokens as text. Each heading says who wrote what follows.
      </p>
      {briefing.sections.map(({ id, title, origin, body, addresses }, index) => (
        <section key={id}>
          <h2>
            {title} <span class="badge">{origin}</span>
          </h2>
          <pre>{marked(body, [0, body.length], { hits: hitsIn(index), current }, { show: linked(addresses) })}</pre>
        </section>
      ))}
    </div>
  );
}
