// What is typed in mid-turn waits in a queue. Newer versions log it again as the model gets it. In older ones the
// queue's own records are all that is left of it.
import { asString } from '../../../support/json';
import type { LogRecord } from './records';

/** The text that a record hands from the queue to the model, if no other record will give it. */
export function followQueue(waiting: string[], record: LogRecord, clean: (text: string) => string): string | undefined {
  if (record.type !== 'queue-operation') return undefined;
  const { operation, content } = record;
  if (operation === 'enqueue') waiting.push(clean(asString(content) ?? ''));
  // The user has taken them back into the prompt.
  else if (operation === 'popAll') waiting.length = 0;
  else {
    const text = waiting.shift();
    // After `dequeue` a message starts a turn, and has a record of its own. So it has where `remove` names it.
    if (operation === 'remove' && content === undefined) return text;
  }
  return undefined;
}
