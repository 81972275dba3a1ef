// Models miscount what they read correctly, so the counting is done here, for the numbers that the task is about.
import { anyWords, wordList } from '../../../support/word-lists';
import type { Request } from '../../history/requests';
import type { Facts, Part } from '../part';
import type { Series } from '../series';

const SOURCES_SHOWN = 4;
const ASKS_FOR_ARITHMETIC = anyWords(
  'sum\\w{0,3}, totals?, add(?:s|ed|ing)? (?:\\w+ ){0,3}up, count, tally, how (?:many|much), average, keep track, reconcile',
  'highest, lowest, largest, smallest, slowest, fastest',
);
const MONEY_WORDS = wordList('invoice, paid, payment, fee, refund, revenue, tax');
/** Too common to say what a number is about, unless they are its whole name. */
const GENERAL_WORDS = wordList('total, count, sum, amount, num, max, min, time, size, value, the, per, all');

export const TOTALS: Part = {
  id: 'totals',
  title: 'Totals',
  origin: 'derived',
  write: (sheet, facts) =>
    sheet.list('Every run of a command counts; a line of a file counts once:', wantedSeries(facts).map(describeSeries)),
};

/** Sums of money, and the series that the user gave values of or named in a message that asks for arithmetic. */
export function wantedSeries({ series, requests }: Facts): Series[] {
  const asking = requests.filter(({ typed }) => ASKS_FOR_ARITHMETIC.test(typed.replaceAll('_', ' ')));
  return series.filter((one) => one.isTyped || isMoney(one) || asking.some((request) => names(request, one)));
}

function isMoney({ label, unit }: Series): boolean {
  return /\p{Sc}/u.test(unit) || stems(label).some((word) => MONEY_WORDS.includes(word));
}

function names({ typed }: Request, { label }: Series): boolean {
  const particular = stems(label).filter((word) => !GENERAL_WORDS.includes(word));
  const said = stems(typed);
  return (particular.length > 0 ? particular : stems(label)).some((word) => said.includes(word));
}

function stems(text: string): string[] {
  const words =
    text
      .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
      .toLowerCase()
      .match(/\p{L}{3,}/gu) ?? [];
  return words.map((word) => word.replace(/ies$/, 'y').replace(/s$/, ''));
}

export function describeSeries(series: Series): string {
  const { count, sum, minimum, maximum, latest, sources, isPartial } = series;
  const cited = sources.length > SOURCES_SHOWN ? [sources[0], '…', sources.at(-1)] : sources;
  const caution = isPartial ? '. An output was cut, so values may be missing' : '';
  return `- ${seriesName(series)}: count ${count}, sum ${sum}, min ${minimum}, max ${maximum}, latest ${latest} (${cited.join(' ')})${caution}`;
}

function seriesName({ label, unit }: Series): string {
  return unit ? `${label} (${unit})` : label;
}
