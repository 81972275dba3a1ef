import { asArray, asNumber, asRecord, asString } from '../../src/support/json';
import { readRecords } from '../../src/agents/shared/history/records';
import { partTexts, readUserRoleMessage } from '../../src/agents/codex/rollouts/messages';
import { eventOf, type Payload, FORMAT } from '../../src/agents/codex/rollouts/records';
import { planThread } from '../../src/agents/shared/history/read';

/** The items that Codex would send with its next request, as opposed to the whole history. */
export async function readActiveContext(file: string): Promise<Payload[]> {
  let items: Payload[] = [];
  let instructions: string | undefined;
  const { earlier, own } = await planThread(file);
  for (const segment of [...earlier, own]) {
    for await (const [record] of readRecords(FORMAT, segment)) {
      const { name, body } = eventOf(record);
      if (record.type === 'response_item') items.push(withoutImageData(record.payload));
      else if (record.type === 'session_meta')
        instructions ??= asString(asRecord(record.payload.base_instructions).text);
      else if (record.type === 'compacted') items = afterCompaction(items, record.payload);
      else if (name === 'thread_rolled_back') items = withoutLastTurns(items, asNumber(body.num_turns) ?? 0);
    }
  }
  // Unless the base instructions are stored as an item, Codex takes them from the header for each request.
  if (instructions && !items.some(({ content }) => partTexts(content)[0] === instructions))
    items.unshift(textMessage('developer', instructions));
  const answered = new Set(items.filter((item) => 'output' in item).map((item) => item.call_id));
  return items.flatMap((item) => {
    const type = asString(item.type) ?? '';
    const isUnanswered = ['function_call', 'custom_tool_call'].includes(type) && !answered.has(item.call_id);
    return isUnanswered ? [item, { type: `${type}_output`, call_id: item.call_id, output: 'aborted' }] : [item];
  });
}

function afterCompaction(items: Payload[], { replacement_history: replacement, message }: Payload): Payload[] {
  if (Array.isArray(replacement)) return replacement.map(asRecord).map(withoutImageData);
  return [...items.filter(startsTurn), textMessage('user', asString(message) ?? '')];
}

function textMessage(role: string, text: string): Payload {
  return { type: 'message', role, content: [{ type: 'input_text', text }] };
}

function withoutLastTurns(items: Payload[], turns: number): Payload[] {
  const starts = items.flatMap((item, index) => (startsTurn(item) ? [index] : []));
  return turns >= 1 ? items.slice(0, starts.slice(-turns)[0]) : items;
}

function startsTurn(item: Payload): boolean {
  return item.role === 'user' && ['user', 'prompt', 'handoff'].includes(readUserRoleMessage(item).kind);
}

/** Enough of a data URL is kept to hold a PNG's size. The rest could fill the memory. */
function withoutImageData(item: Payload): Payload {
  const field = Array.isArray(item.output) ? 'output' : 'content';
  if (!Array.isArray(item[field])) return item;
  const parts = asArray(item[field]).map((part) => {
    const url = asString(asRecord(part).image_url);
    // A slice of a string keeps the whole string alive, so the opening is copied.
    return url ? { ...asRecord(part), image_url: Buffer.from(url.slice(0, 64)).toString() } : part;
  });
  return { ...item, [field]: parts };
}
