import type { SessionEvent } from '../history/events';
import { formatNumber } from '../../support/text';
import type { Hit } from './search';

export function describeHits(hits: Hit[]): string {
  const described = hits.map(({ address, kind, text, offset, length, present, replaced, run }) => {
    const place = text.length < length ? `, from offset ${offset} of ${formatNumber(length)} characters` : '';
    const hit = `@${address} ${run ?? kind}${place}${replaced ? ` [out of date: ${replaced}]` : ''}:\n${text.trim().replace(/^/gm, '  ')}`;
    return present ? `${present.replaceAll('\n', '\n  ')}\n${hit}` : hit;
  });
  const caveat = hits.some(({ exact, run }) => exact || run !== undefined)
    ? []
    : ['No exact match. These have some of the words.'];
  return hits.length > 0 ? [...caveat, ...described].join('\n') : 'Nothing in this history matches.';
}

export function describeEvents(events: SessionEvent[]): string {
  return events.map(({ address, kind, text }) => `@${address} ${kind}:\n${text}`).join('\n');
}
