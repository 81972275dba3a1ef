// What Codex adds to a rollout during a restore, for tests that play its part.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';

function append(file, type, payload) {
  fs.appendFileSync(file, `${JSON.stringify({ timestamp: new Date().toISOString(), type, payload })}\n`);
}

export function logCompaction(file, usedTokens = 12_000) {
  append(file, 'compacted', { message: '' });
  const usage = { input_tokens: 0, total_tokens: usedTokens };
  const info = { last_token_usage: usage, total_token_usage: usage, model_context_window: 258_400 };
  append(file, 'event_msg', { type: 'token_count', info });
}

export function logHookText(file, text) {
  append(file, 'response_item', { type: 'message', role: 'developer', content: [{ type: 'input_text', text }] });
}

/** A call of `restore`, with what came back. */
export function logRestore(file, { text, pngs = [] }) {
  const id = { call_id: randomUUID() };
  const images = pngs.map((png) => ({
    type: 'input_image',
    image_url: `data:image/png;base64,${png.toString('base64')}`,
  }));
  append(file, 'response_item', {
    type: 'function_call',
    name: 'restore',
    namespace: 'mcp__packedin',
    arguments: '{}',
    ...id,
  });
  append(file, 'response_item', {
    type: 'function_call_output',
    output: [{ type: 'input_text', text }, ...images],
    ...id,
  });
}
