// What a restore has left in the context, from the end of a live log. Its calls are no part of the history.
import { asRecord, asString, asStrings } from '../../../support/json';
import { oneLine } from '../../../support/text';
import type { Trace } from '../../shared/hooks/hooks';
import { readLinesBackwards } from '../../shared/lines';
import { RESTORE_TAG, shortTextOpening } from '../../shared/tags';
import { blocksOf, inTag, isCompaction, messageOf, modelOf, parseRecord, textsOf, type Fields } from '../logs/records';
import { ourTool } from './tools';

/** A result with pages is one long line. */
const TAIL = { longestLine: 32 * 1024 * 1024, mostBytes: 128 * 1024 * 1024 };
const LONGEST_ERROR = 160;

/** A block of a reply or of a result, or what a hook told the model. */
interface Item {
  from: 'model' | 'user' | 'hook';
  block: Fields;
}

export async function traceSinceCompaction(log: string): Promise<Trace> {
  const items = await itemsBackwards(log);
  const calls = items.filter(({ block }) => ['restore', 'confirm'].includes(ourTool(asString(block.name) ?? '') ?? ''));
  const outputOf = (call: Item) => items.flatMap(({ block }) => (block.tool_use_id === call.block.id ? [block] : []));
  const results = calls.flatMap(outputOf).flatMap(resultIn);
  const lastCall = calls.find(({ block }) => ourTool(String(block.name)) === 'restore');
  const notice = items.findIndex((item) => hookSays(item, RESTORE_TAG));
  const sinceNotice = items.slice(0, Math.max(0, notice));
  const hasShortText = items.some((item) => hookSays(item, shortTextOpening('Claude Code')));
  return {
    results,
    callError: lastCall && outputOf(lastCall).map(errorIn)[0],
    passedOver: sinceNotice.some(({ from }) => from === 'model') && !(lastCall && sinceNotice.includes(lastCall)),
    wasAddressed: notice >= 0 || results.length > 0 || hasShortText,
  };
}

/** A page that Claude Code has made a JPEG of does not count as arrived. */
function resultIn({ content }: Fields): Trace['results'] {
  const blocks = blocksOf(content);
  const printed = textsOf(blocks).join('\n');
  const start = printed.indexOf(RESTORE_TAG);
  const images = blocks.filter(({ source }) => asRecord(source).media_type === 'image/png').length;
  return start < 0 ? [] : [{ text: printed.slice(start), images }];
}

/** All that the tool itself says has the tag. */
function errorIn({ content }: Fields): string | undefined {
  const printed = textsOf(blocksOf(content)).join('\n');
  if (printed.includes(RESTORE_TAG)) return undefined;
  const cause = oneLine(inTag('tool_use_error', printed) ?? printed, LONGEST_ERROR);
  return `${cause.replace(/\.$/, '') || 'It returned nothing'}.`;
}

async function itemsBackwards(log: string): Promise<Item[]> {
  const items: Item[] = [];
  for await (const line of readLinesBackwards(log, TAIL)) {
    const record = parseRecord(line);
    if (!record) continue;
    if (isCompaction(record)) break;
    const { type, content } = asRecord(record.attachment);
    if (type === 'hook_additional_context')
      items.push({ from: 'hook', block: { text: asStrings(content).join('\n') } });
    const from = modelOf(record) ? 'model' : record.type === 'user' ? 'user' : undefined;
    if (from) for (const block of blocksOf(messageOf(record).content).reverse()) items.push({ from, block });
  }
  return items;
}

function hookSays({ from, block }: Item, words: string): boolean {
  return from === 'hook' && String(block.text).includes(words);
}
