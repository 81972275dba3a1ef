import {
  type Answer,
  modelTimeoutMs,
  offlinePatienceMs,
  type Question,
  type TokenUsage,
} from '../../shared/threads/answer';
import type { ModelError } from '../../shared/threads/model-error';
import type { AppServer, Listener } from './client';
import { modelError } from './model-error';
import type { Requests, TokenCounts } from './protocol';

/** Every other kind of item, known or not, counts as the use of a tool. */
const TALK_ITEMS = ['userMessage', 'hookPrompt', 'agentMessage', 'reasoning', 'plan', 'contextCompaction'];

/** Runs one turn that is meant to be only talk: it is interrupted at the first sign of a tool call or a compaction. */
export async function ask(
  server: AppServer,
  { threadId, prompt, outputSchema }: Question & { threadId: string },
): Promise<Answer> {
  const answer: Answer = { text: '', usedTool: false, compacted: false, usage: { input: 0, cached: 0, output: 0 } };
  const responses = new Set<string>();
  const input = [{ type: 'text' as const, text: prompt }];
  await runTurn(server, 'turn/start', { threadId, input, outputSchema }, (method, params) => {
    const { type = '', text = '' } = params.item ?? {};
    if (method === 'item/completed' && type === 'agentMessage') answer.text = text;
    if (method === 'thread/tokenUsage/updated' && params.tokenUsage)
      addUsage(answer.usage, responses, params.tokenUsage);
    if (answer.usedTool || answer.compacted) return;
    answer.compacted = type === 'contextCompaction';
    // On a fork, a code-mode script shows only in that the model is asked a second time.
    answer.usedTool = isToolCall(method, type) || responses.size > 1;
    if (!answer.usedTool && !answer.compacted) return;
    // The turn may have ended by the time that this arrives.
    server.request('turn/interrupt', { threadId, turnId: params.turnId }).catch(() => undefined);
  });
  return answer;
}

function isToolCall(method: string, itemType: string): boolean {
  if (method === 'rawResponseItem/completed') return itemType.endsWith('_call');
  return method === 'item/started' && !TALK_ITEMS.includes(itemType);
}

/** Sends a request that starts a turn, shows `observe` that thread's notifications, and waits for the turn's end. */
export async function runTurn<Method extends 'turn/start' | 'thread/compact/start'>(
  server: AppServer,
  method: Method,
  params: Requests[Method]['params'],
  observe?: Listener,
): Promise<void> {
  let stopListening = (): void => undefined;
  let started = false;
  let giveUp: NodeJS.Timeout | undefined;
  const ended = new Promise<ModelError | undefined>((resolve) => {
    stopListening = server.listen((notification, fields) => {
      if (fields.threadId !== params.threadId) return;
      // A new fork repeats its parent's last usage figures, which are not this turn's.
      started ||= notification === 'turn/started';
      if (started) observe?.(notification, fields);
      const setback = notification === 'error' ? modelError(fields.error) : undefined;
      if (setback?.kind === 'network') giveUp ??= setTimeout(resolve, offlinePatienceMs(), setback);
      else if (setback || notification.startsWith('item/')) {
        clearTimeout(giveUp);
        giveUp = undefined;
      }
      if (notification === 'turn/completed')
        resolve(fields.turn?.status === 'failed' ? modelError(fields.turn.error) : undefined);
    });
  });
  try {
    await server.request(method, params);
    const failure = await server.waitFor('get a reply from the model', modelTimeoutMs(), () => ended);
    if (failure) throw failure;
  } finally {
    clearTimeout(giveUp);
    stopListening();
  }
}

/** Codex may repeat a count, so responses are told apart by the thread's running total. */
function addUsage(usage: TokenUsage, responses: Set<string>, counts: TokenCounts): void {
  const total = JSON.stringify(counts.total);
  if (responses.has(total)) return;
  responses.add(total);
  usage.input += counts.last.inputTokens;
  usage.cached += counts.last.cachedInputTokens;
  usage.output += counts.last.outputTokens;
}
