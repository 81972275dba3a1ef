// What the model did last, from the end of a live rollout. The history cannot tell: a restore's calls are no part of it.
import { setTimeout as sleep } from 'node:timers/promises';
import { asString, parseJson } from '../../../support/json';
import { oneLine } from '../../../support/text';
import type { Trace } from '../../shared/hooks/hooks';
import { readLinesBackwards } from '../../shared/lines';
import { imageUrls, partTexts } from '../rollouts/messages';
import { parseRecord, type Payload } from '../rollouts/records';
import { RESTORE_TAG, RESTORE_TOOLS, shortTextOpening } from '../../shared/tags';
import { readToolCall } from './actions';

/** A result with pages is one long line. */
const TAIL = { longestLine: 32 * 1024 * 1024, mostBytes: 128 * 1024 * 1024 };
/** Codex writes its rollout in the background, so a call can arrive a moment before its record. */
const LOOKS = 10;
const PAUSE_MS = 100;
const LONGEST_ERROR = 160;
/** Codex 0.144 sends a result without images as JSON, and so does a script that prints the whole result. */
const QUOTED_RESULT = /"\[PackedIn restore\] (?:[^"\\]|\\.)*"/g;

/** Whether the model called `restore` as a tool of its own. From a script, a result's images are only data. */
export async function calledRestoreDirectly(rollout: string): Promise<boolean> {
  for (let look = 0; look < LOOKS; look++) {
    for await (const item of itemsBackwards(rollout)) {
      if (isCall(item) && RESTORE_TOOLS.includes(readToolCall(item).tool)) return true;
      if (isNotice(item)) break;
    }
    await sleep(PAUSE_MS);
  }
  return false;
}

export async function traceSinceCompaction(rollout: string): Promise<Trace> {
  const items: Payload[] = [];
  for await (const item of itemsBackwards(rollout)) items.push(item);
  const results = items.filter(isOutput).flatMap(resultsIn);
  const lastCall = items.find((item) => isCall(item) && callsRestore(item));
  const lastOutput = lastCall && items.find((item) => isOutput(item) && item.call_id === lastCall.call_id);
  const notice = items.findIndex(isNotice);
  const sinceNotice = items.slice(0, Math.max(0, notice));
  const hasAnswered = sinceNotice.some((item) => isCall(item) || item.role === 'assistant');
  return {
    results,
    callError: lastOutput && errorIn(lastOutput),
    passedOver: hasAnswered && !(lastCall && sinceNotice.includes(lastCall)),
    wasAddressed: notice >= 0 || results.length > 0 || items.some((item) => hookSays(item, shortTextOpening('Codex'))),
  };
}

function resultsIn({ output }: Payload): Trace['results'] {
  const images = imageUrls(output).length;
  return partTexts(output).flatMap((printed) => {
    const quoted = [...printed.matchAll(QUOTED_RESULT)].flatMap(([json]) => asString(parseJson(json)) ?? []);
    const start = printed.indexOf(RESTORE_TAG);
    return [...quoted, ...(start < 0 ? [] : [printed.slice(start)])].map((text) => ({ text, images }));
  });
}

/** All that the tool itself says has the tag. A script that is still running has said nothing yet. */
function errorIn({ output }: Payload): string | undefined {
  const printed = partTexts(output).join('\n');
  if (printed.includes(RESTORE_TAG) || printed.startsWith('Script running')) return undefined;
  const message = printed.replace(/^[^]*?\bOutput:/, '').replaceAll('\\n', '\n');
  const [cause = ''] = (message.split('Caused by:').at(-1) ?? '').split('Stack backtrace:');
  return `${oneLine(cause.trim(), LONGEST_ERROR).replace(/\.$/, '') || 'It returned nothing'}.`;
}

async function* itemsBackwards(rollout: string): AsyncGenerator<Payload> {
  for await (const line of readLinesBackwards(rollout, TAIL)) {
    const record = parseRecord(line);
    if (record?.type === 'compacted') return;
    if (record?.type === 'response_item') yield record.payload;
  }
}

function isCall({ type }: Payload): boolean {
  return type === 'function_call' || type === 'custom_tool_call';
}

function isOutput({ type }: Payload): boolean {
  return type === 'function_call_output' || type === 'custom_tool_call_output';
}

function callsRestore(call: Payload): boolean {
  return readToolCall(call).actions.some((action) => action.type === 'tool' && action.name === RESTORE_TOOLS[0]);
}

function isNotice(item: Payload): boolean {
  return hookSays(item, RESTORE_TAG);
}

function hookSays({ role, content }: Payload, words: string): boolean {
  return role === 'developer' && partTexts(content).some((text) => text.includes(words));
}
