import type { Address } from '../../history/events';
import { ending, formatNumber, opening } from '../../../support/text';
import { billedTokens } from '../../../support/tokens';

/** The tokenizer of a future model may be less kind to prose than o200k, so no text is taken to be cheaper than this. */
const MOST_CHARACTERS_A_TOKEN = 3.5;
/** Kept free for the line that counts what a list leaves out. */
const COUNT_TOKENS = 8;
const SHORTEST_EXCERPT = 60;

/** What text is charged against a budget. Without a model's price, in tokens of our own estimate. */
export function textCost(text: string, textPrice = 1): number {
  return Math.max(billedTokens(text, textPrice), text.length / MOST_CHARACTERS_A_TOKEN);
}

/** A section's text, which takes lines only while they fit its allowance. */
export class Sheet {
  private readonly lines: string[] = [];

  constructor(public left: number) {}

  get text(): string {
    return this.lines.join('\n');
  }

  add(line: string): void {
    if (lineCost(line) > this.left) return;
    this.left -= lineCost(line);
    this.lines.push(line);
  }

  /** A heading with as many of the leading items as fit a share of what is left, and a count of the rest. */
  list(heading: string, items: string[], { share = 1, most = Infinity } = {}): void {
    let room = this.left * share - lineCost(heading) - COUNT_TOKENS;
    const end = items.findIndex((item, index) => index >= most || (room -= lineCost(item)) < 0);
    const shown = end < 0 ? items : items.slice(0, end);
    if (shown.length === 0) return;
    const rest = end < 0 ? [] : [`(and ${formatNumber(items.length - end)} more)`];
    for (const line of [heading, ...shown, ...rest]) if (line) this.add(line);
  }

  /** Quotes each text under its label. Short ones stay whole, and the long ones share the room that is left. */
  quote(quotations: Quotation[], share = 1): void {
    let room = this.left * share;
    const entries = new Map<Quotation, string>();
    const shortestFirst = quotations.toSorted((one, other) => one.text.length - other.text.length);
    for (const [index, quotation] of shortestFirst.entries()) {
      const entry = quoteWithin(quotation, room / (quotations.length - index));
      if (entry === undefined) continue;
      entries.set(quotation, entry);
      room -= lineCost(entry);
    }
    for (const entry of quotations.flatMap((quotation) => entries.get(quotation) ?? [])) this.add(entry);
  }
}

export interface Quotation {
  label: string;
  text: string;
  /** Where the whole text is. */
  address: Address;
}

/** The text whole or, failing that, its start and its end, since a verdict or a question often comes last. */
function quoteWithin({ label, text, address }: Quotation, tokens: number): string | undefined {
  const whole = text.trim();
  for (
    let length = tokens * MOST_CHARACTERS_A_TOKEN;
    length >= Math.min(whole.length, SHORTEST_EXCERPT);
    length *= 0.9
  ) {
    const head = opening(whole, Math.floor(length * 0.6)).replace(/\n.{0,120}$|\s\S{0,40}$/, '');
    const tail = ending(whole, Math.floor(length * 0.4)).replace(/^.{0,120}(?=\n)|^\S{0,40}(?=\s)/, '');
    const entry = `${label}${defuse(whole.length <= length ? whole : `${head} [… see ${address}]${tail}`)}`.trimEnd();
    if (lineCost(entry) <= tokens) return entry;
    if (whole === '') break;
  }
  return undefined;
}

function lineCost(line: string): number {
  return textCost(line) + 1;
}

/** Keeps quoted text from passing for one of the briefing's own headings, requests or addresses. */
export function defuse(text: string): string {
  return text.replace(/^(?=## .*\[[^\]\n]*\] *$|@[a-z]{1,3}\d+ [^\n]{1,120}:|<\/?packedin-|\[PackedIn\])/gm, '\\');
}
