// A message is parted into typed and quoted text once, as it is read. Only typed text has the user's authority.
import type { QuoteSource, UserEvent } from './events';
import { findPastes } from './pastes';

/** Stands in the user's sentence for a quotation that was taken out of it. */
export const QUOTE_MARK = '[quoted]';

/** A part without `from` is what the user entered, which may still hold pastes. */
export interface MessagePart {
  text: string;
  from?: QuoteSource;
}

export function joinParts(parts: MessagePart[]): Pick<UserEvent, 'text' | 'quoted'> {
  let text = '';
  const quoted: NonNullable<UserEvent['quoted']> = [];
  for (const { text: untrimmed, from } of parts) {
    const part = untrimmed.trim();
    if (part === '') continue;
    const offset = text === '' ? 0 : (text += '\n\n').length;
    text += part;
    if (from) quoted.push({ span: [offset, text.length], from });
    else
      for (const [start, end] of findPastes(part)) quoted.push({ span: [offset + start, offset + end], from: 'paste' });
  }
  return quoted.length > 0 ? { text, quoted } : { text };
}

export function answerParts(question: string | undefined, answer: string): MessagePart[] {
  return [...(question ? [{ text: `[The agent asked: ${question}]`, from: 'agent' as const }] : []), { text: answer }];
}

export function withQuotation(
  { text, quoted = [] }: Pick<UserEvent, 'text' | 'quoted'>,
  quotation: Required<MessagePart>,
): Pick<UserEvent, 'text' | 'quoted'> {
  const whole = `${text}\n\n${quotation.text}`;
  return { text: whole, quoted: [...quoted, { span: [text.length + 2, whole.length], from: quotation.from }] };
}

/** The user's own words. It is empty for a message that is all quoted. */
export function typedText({ text, quoted = [] }: Pick<UserEvent, 'text' | 'quoted'>): string {
  let [typed, position] = ['', 0];
  for (const {
    span: [start, end],
  } of quoted) {
    const before = text.slice(position, start);
    const isInLine = start > 0 && text[start - 1] !== '\n';
    typed += isInLine ? before + QUOTE_MARK : before;
    position = isInLine ? end : end + (/^\n*/.exec(text.slice(end))?.[0].length ?? 0);
  }
  return (typed + text.slice(position)).trim();
}

export function quotedParts({ text, quoted = [] }: Pick<UserEvent, 'text' | 'quoted'>): Required<MessagePart>[] {
  return quoted.map(({ span, from }) => ({ text: text.slice(...span), from }));
}
