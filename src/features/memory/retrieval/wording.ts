import { counted, oneLine } from '../../../support/text';
import { KIND_LABELS, ORIGIN_LABELS } from '../kinds';
import { isInstruction, occurrenceCount, type MemoryRecord } from '../record';
import { dayOf, heldSince, isRetired } from '../standing';

const FILES_SHOWN = 4;
/** A string with a space in it, or a comment: room for a sentence. */
const PROSE_IN_A_COMMAND = /['"`].*\s.*['"`]|#/;

/**
 * A record as the agent reads it, or undefined where it gets none of it. With `authority`, which is for the text of
 * hooks, that is the user's own words and plain commands: nothing that a tool printed or that the agent said.
 */
export function recordWording(record: MemoryRecord, { authority }: { authority: boolean }): string | undefined {
  const { kind, origin, text, edited, always, failure } = record;
  if (record.suggestion) return undefined;
  if (isInstruction(kind)) return ruleWording(record);
  if (edited) return `${KIND_LABELS[kind]} (${ORIGIN_LABELS.user}): ${flatten(text)}`;
  if (failure) return failureWording(record, failure, authority);
  if (kind === 'command' && origin === 'observed') {
    return authority && PROSE_IN_A_COMMAND.test(text.replaceAll('`', '')) ? undefined : flatten(text);
  }
  if (kind === 'file-pair' && origin === 'observed') return flatten(text);
  if (authority && origin !== 'user' && !always) return undefined;
  return `${KIND_LABELS[kind]} (${ORIGIN_LABELS[origin]}): ${flatten(text)}`;
}

/** A rule and the later words on it are one item, so no budget can send the one without the other. */
export function ruleWording(rule: MemoryRecord): string {
  // Indented, so that no line of it can pass for a heading of the packet.
  const text = rule.text.replaceAll('\n', '\n  ');
  if (!rule.later && !rule.retiredAt) return text;
  const lead = isRetired(rule) ? 'Withdrawn, so no longer a rule' : 'Where these differ, the later holds';
  const said = [`${dayOf(heldSince(rule))}: ${text}`, ...laterWording(rule)];
  return [`${lead}:`, ...said].join('\n  ');
}

export function laterWording({ later = [] }: MemoryRecord): string[] {
  return later.map((word) => `${dayOf(word)}, later: ${flatten(word.text)}`);
}

function failureWording(
  record: MemoryRecord,
  { command, fix }: NonNullable<MemoryRecord['failure']>,
  authority: boolean,
): string | undefined {
  if (!fix?.evidence && !record.always) return undefined;
  const times = counted(occurrenceCount(record), 'time');
  if (!authority) return `${flatten(record.text)} (seen ${times}). ${fixWording(record)}`;
  const isPlain = ![command, ...(fix?.commands ?? [])].some((line) => PROSE_IN_A_COMMAND.test(line));
  return isPlain ? `\`${flatten(command)}\` failed (seen ${times}). ${fixWording(record)}` : undefined;
}

/** Says what was seen, and gives no order. */
export function fixWording({ failure }: MemoryRecord): string {
  const commands = failure?.fix?.commands.map((command) => `\`${flatten(command)}\``).join(' and ');
  switch (failure?.fix?.evidence) {
    case 'corrected':
      return `It then worked as ${commands}.`;
    case 'prepared':
      return `It passed after ${commands}.`;
    case 'repeated':
      return 'It passed when run again with nothing changed, so it may be flaky.';
    case undefined:
      return 'No fix is known.';
  }
}

export function staleWording(paths: string[]): string {
  if (paths.length === 0) return '';
  const more = paths.length > FILES_SHOWN ? ` and ${paths.length - FILES_SHOWN} more` : '';
  return `\n  (changed since: ${paths.slice(0, FILES_SHOWN).map(flatten).join(', ')}${more})`;
}

export function flatten(text: string): string {
  return oneLine(text, text.length);
}
