// The transcript sets quotations apart and shortens huge texts, so a place in an event is not the same place there.
import { renderEntry } from '../../core/pack/transcript';
import type { QuoteSource, SessionEvent } from '../../core/history/events';
import { formatNumber, opening } from '../../support/text';

const MOST_CHARACTERS = 1_000_000;
/** The transcript's grammar knows these brackets. */
const QUOTE_OPENINGS: Record<QuoteSource, string> = {
  command: '⟦the slash command: ',
  editor: '⟦from the editor: ',
  paste: '⟦pasted: ',
  agent: '⟦from an agent: ',
  plan: "⟦the agent's plan: ",
};
const QUOTE_END = '⟧';

/** Counted from 0. */
export interface Position {
  line: number;
  column: number;
}

/** The event with its text as the transcript shows it. */
export function asShown(event: SessionEvent): SessionEvent {
  const rest = event.text.length - MOST_CHARACTERS;
  const note = rest > 0 ? `\n[… ${formatNumber(rest)} more characters are in the log]` : '';
  return { ...event, text: shownUpTo(event, event.text.length) + note };
}

/** Where a character of an event's text stands in its entry, whose header is line 0. */
export function positionInEntry(event: SessionEvent, offset: number): Position {
  const before = shownUpTo(event, offset).split('\n');
  const line = before.length;
  const [plain = '', escaped = ''] = [
    asShown(event).text.split('\n')[line - 1],
    renderEntry(asShown(event)).split('\n')[line],
  ];
  return { line, column: (before.at(-1)?.length ?? 0) + escaped.length - plain.length };
}

function shownUpTo(event: SessionEvent, end: number): string {
  const text = opening(event.text, Math.min(end, MOST_CHARACTERS));
  let [shown, position] = ['', 0];
  for (const { span, from } of (event.kind === 'user' && event.quoted) || []) {
    if (span[0] > text.length) break;
    const closing = span[1] <= text.length ? QUOTE_END : '';
    shown += text.slice(position, span[0]) + QUOTE_OPENINGS[from] + text.slice(...span) + closing;
    position = span[1];
  }
  // The editor also ends a line at a carriage return, which would put every later entry on the wrong line.
  return (shown + text.slice(position)).replace(/\r\n?/g, '\n');
}
