import { matchAt } from '../../support/secret-forms/values';
import { anyOf } from '../../support/word-lists';
import { readDigits, type Readings } from './notation';

/** A number with a name in front of it, such as `invoice_total: 1,204.50` or `latency_ms=31`. */
export interface LabelledNumber {
  label: string;
  /** Its digits as they are written. */
  written: string;
  readings: Readings;
  /** Empty where none is written. */
  unit: string;
}

/** A longer line is a dump, whose numbers are noticed and not read. */
const LONGEST_READ = 1000;
const LONGEST_LINE = 20_000;
const CURRENCIES = [...Intl.supportedValuesOf('currency'), 'BTC', 'ETH', 'usd', 'eur', 'gbp', '[$€£¥₹₩₽]'].join('|');
const UNITS = anyOf(
  'dollars, euros, kr, %, °[CF]',
  '[nµμum]?s, [mu]?secs?, (?:milli|micro|nano)?seconds?, thousand, [mb]illion, [mb]n, mins?, minutes?, h, hours?, days?',
  '[kKMGT]i?[Bb](?:/s|ps)?, B, bytes',
  '[mk]?g, lbs?, oz, [mck]?m, mi, ft, m?[lL], k?Wh?, [kMG]?Hz',
  'px, rps, qps, fps, cents, tokens, [kKM]',
);
const LABEL = String.raw`(?<![\w./\\$@?&-])([A-Za-z][\w-]{1,39}(?: [A-Za-z][a-z]{1,19}(?=:))?)`;
const SEPARATOR = String.raw`["']?(?::[ \t]+|:(?<=":)| ?= ?)["']?`;
/** Whatever looks like a number counts, since a sum that passed over one would be wrong. */
const LABELLED = new RegExp(
  String.raw`${LABEL}(${SEPARATOR})(?=(?:(?:[A-Za-z]{1,3}\.?[ $]|[A-Z]{3}|[^\s\w"'[{]){1,3} ?)?\d)`,
  'g',
);
/** A few words where a measure's value should stand, such as `unknown` or `about $10`. */
const IN_WORDS = new RegExp(String.raw`${LABEL}${SEPARATOR}(\S{1,20}(?: \S{1,20}){0,2})\s*$`);
const SIGN_AND_CURRENCY = String.raw`(\()?(?:([-−–])|\+)?((?:${CURRENCIES})\s?)?([-−–]?)`;
const DIGITS = String.raw`(\d{1,3}(?: \d{3}(?!\d))+(?:[.,]\d+)?|\d(?:\d|[.,'’_\u00a0\u2009\u202f](?=\d)){0,60})`;
const UNIT = String.raw`(?:\s?((?:${CURRENCIES}|${UNITS})(?:/[a-z]{1,10})?|/(?:s|sec|min|h))(?![\w=:/]))?`;
const VALUE = new RegExp(SIGN_AND_CURRENCY + DIGITS + UNIT, 'y');
/** A date, a range or a sum goes on after its first number, and a ledger may put a sign after it. */
const GOES_ON = /^(?:[\w(]|[.,:/–-]\d| ?[*/+] | ?(?:[-–×x]|to|or) ?[$€£¥₹]?\d|-(?!\S)| (?:CR|DR)\b)/;
/** `1h 5m` is one duration, of which the first part alone would be wrong. */
const LONGER_DURATION = /\d ?(?:[hm]|min) \d+ ?(?:[ms]|min)\b/y;
/** `$2` is a parameter where it is assigned, is in a command's string, or stands beside other variables. */
const IN_SCRIPT = /= ?["']?\$\d|^\s*[\w.-]+ +(?:-\w+ +)*["']|\$[{(A-Za-z_@#]/;

const MEASURE_WORDS = anyOf(
  'total, amount, sum, cost, price, pay, paid, balance, revenue, fee, tax, refund, charge',
  'latency, duration, elapsed, time, _ms, bytes, size',
  'count, qty, quantity, rate, score, loss, accuracy, throughput, memory, rows, tokens',
);
export const MEASURE = new RegExp(MEASURE_WORDS, 'i');

/** Numbers that name a thing, where a sum means nothing. */
const IDENTIFYING_WORDS = anyOf(
  'u?id, pid, gid, port, version, code, status, exit, errno, pr, issue, zip, phone, mode, key, ref, seed',
  'line, lines?no, col, column, row, index, idx, number, no, num, page, order, offset, seq, step, attempt, run',
  'year, month, day, date, timestamp, ts, at, level, priority, limit, max, min, timeout',
  'expected, received, actual, got, want, error, warning, note, tests?, suites, snapshots',
);
const IDENTIFIER = new RegExp(`(?:^|[_ -])${IDENTIFYING_WORDS}$`);

export function findLabelledNumbers(line: string): LabelledNumber[] {
  const isRead = line.length <= LONGEST_READ;
  if (line.length > LONGEST_LINE || !/[:=]/.test(line) || looksLikeCode(line.slice(0, LONGEST_READ))) return [];
  // Of two words, the first is part of the label only if it starts the line: `Invoice total: 5`, but `paid fee: 5`.
  const labelOf = (name: string) =>
    line.replace(/^\s*(?:[-*•] )?/, '').startsWith(name) ? name : (name.split(' ').at(-1) ?? name);
  const matches = [...line.matchAll(LABELLED)];
  if (matches.length === 0) {
    const [, name, written = ''] = (isRead && MEASURE.test(line) && IN_WORDS.exec(line)) || [];
    return name && MEASURE.test(name) ? [{ label: labelOf(name), written, readings: {}, unit: '' }] : [];
  }
  return matches.flatMap(({ 0: whole, 1: name = '', 2: separator = '', index }) => {
    const label = labelOf(name);
    if (IDENTIFIER.test(label.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase())) return [];
    const start = index + whole.length;
    const value = isRead ? readValue(line, start, /^": *$/.test(separator)) : undefined;
    return { label, ...(value ?? { written: line.slice(start, start + 20), readings: {}, unit: '' }) };
  });
}

/** JSON has one notation. */
function readValue(line: string, start: number, isJson: boolean): Omit<LabelledNumber, 'label'> | undefined {
  const match = matchAt(VALUE, line, start);
  if (!match) return undefined;
  const [whole, bracket, signBefore, currency = '', signAfter, written = '', suffix] = match;
  const rest = line.slice(start + whole.length);
  const lastDigit = start + whole.indexOf(written) + written.length - 1;
  if (GOES_ON.test(rest) || matchAt(LONGER_DURATION, line, lastDigit)) return undefined;
  if (currency === '$' && written.length === 1 && IN_SCRIPT.test(line)) return undefined;
  // Accountants put a negative amount in brackets, and anyone else a remark.
  if (bracket && !(rest.startsWith(')') && /[.,]\d\d$/.test(written))) return undefined;
  // Before more words, a space may as well part two numbers.
  if (/^[\d ]+ \d+$/.test(written) && !currency && !suffix && /^ +\w+(?![\w=:])/.test(rest)) return undefined;
  const readings = readDigits(written, bracket || signBefore || signAfter ? '-' : '', isJson ? ['point'] : undefined);
  return { written, readings, unit: [currency.trim(), suffix].filter(Boolean).join(' ') };
}

function looksLikeCode(line: string): boolean {
  return /^\s*(?:const|let|var|def|func|return|if|for|assert|expect)\b|=>|:=|\w\(.*[=:]|;\s*$/.test(line);
}
