// A stand-in for Anthropic's Messages API, on loopback. Claude Code is real in the tests, and only this server is not.
import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { PROBE_FILE, PROBE_PROMPT } from '../../src/agents/claude/limits/image-support';
import { serveModel } from './stand-in';

const PATCH_PIXELS = 28;
const CHARACTERS_PER_TOKEN = 4;
const OUTPUT_TOKENS = 20;

export type MessagesRequest = ReturnType<typeof describeRequest>;

/** One response of the model. `text` with `calls` is commentary and then those calls, in parallel. */
export interface MessagesReply {
  text?: string;
  calls?: { name: string; input: object }[];
  /** The size of the context that Claude Code will see. By default it is estimated from the request. */
  usedTokens?: number;
  /** An HTTP error, with `text` as its message. */
  status?: number;
  headers?: Record<string, string>;
  /** Starts the response and never ends it. */
  hang?: boolean;
}

export const call = (name, input = {}): MessagesReply => ({ calls: [{ name, input }] });

export function startMessagesStandIn() {
  return serveModel<MessagesRequest, MessagesReply>({
    path: '/v1/messages',
    describeRequest,
    defaultReply: ({ kind }) => ({ text: kind === 'compaction' ? '<summary>The work so far.</summary>' : 'Done.' }),
    sendReply,
    beforeProbe: ({ toolOutputs }) => (toolOutputs.length > 0 ? undefined : call('Read', { file_path: PROBE_FILE })),
  });
}

const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));
const textsOf = (blocks): string[] => blocks.flatMap(({ type, text }) => (type === 'text' ? text : []));

function describeRequest(body) {
  const blocks = body.messages.flatMap(({ content }) => blocksOf(content));
  const results = blocks.filter(({ type }) => type === 'tool_result').map(({ content }) => blocksOf(content));
  const all = [...blocks, ...results.flat()];
  const images: Buffer[] = all.flatMap(({ type, source }) =>
    type === 'image' ? Buffer.from(source.data, 'base64') : [],
  );
  const userTexts = textsOf(body.messages.flatMap(({ role, content }) => (role === 'user' ? blocksOf(content) : [])));
  const [text, prompt] = [textsOf(all).join('\n'), userTexts.at(-1) ?? ''];
  const toolNames: string[] = (body.tools ?? []).map(({ name }) => name);
  return {
    body,
    kind: userTexts.includes(PROBE_PROMPT) ? 'probe' : kindOf(prompt, toolNames),
    /** All messages and results. */
    text,
    userTexts,
    /** The last text in the user's role. */
    prompt,
    /** The JSON Schema that one of PackedIn's questions asks for. */
    schema: JSON.parse(/in this JSON Schema: (.*)$/.exec(prompt)?.[1] ?? 'null') ?? undefined,
    toolOutputs: results.map((result) => textsOf(result).join('\n')) as string[],
    images,
    toolNames,
    estimatedTokens: Math.ceil(text.length / CHARACTERS_PER_TOKEN) + images.reduce((sum, png) => sum + cost(png), 0),
  };
}

/** `side` is a request of Claude Code's own, such as for a session's title. */
function kindOf(prompt, toolNames) {
  if (/create a detailed summary of the/.test(prompt)) return 'compaction';
  return toolNames.length > 0 ? 'turn' : 'side';
}

function cost(png) {
  const [columns, rows] = [16, 20].map((offset) => Math.ceil(png.readUInt32BE(offset) / PATCH_PIXELS));
  return columns * rows;
}

function sendReply(response: ServerResponse, request: MessagesRequest, reply: MessagesReply) {
  if (reply.status) {
    const type = reply.status === 429 ? 'rate_limit_error' : 'invalid_request_error';
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    return void response.end(JSON.stringify({ type: 'error', error: { type, message: reply.text } }));
  }
  const send = (type, fields = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const input_tokens = reply.usedTokens === undefined ? request.estimatedTokens : reply.usedTokens - OUTPUT_TOKENS;
  const usage = { input_tokens, output_tokens: OUTPUT_TOKENS };
  const message = {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model: request.body.model,
    content: [],
    usage,
  };
  response.writeHead(200, { 'content-type': 'text/event-stream', ...reply.headers });
  send('message_start', { message });
  if (reply.hang) return;
  for (const [index, [content_block, delta]] of streamedBlocks(reply).entries()) {
    send('content_block_start', { index, content_block });
    send('content_block_delta', { index, delta });
    send('content_block_stop', { index });
  }
  send('message_delta', { delta: { stop_reason: reply.calls ? 'tool_use' : 'end_turn' }, usage });
  send('message_stop');
  response.end();
}

/** Each block as it opens, with the one piece that fills it. */
function streamedBlocks({ text, calls = [] }: MessagesReply) {
  const spoken =
    text === undefined
      ? []
      : [
          [
            { type: 'text', text: '' },
            { type: 'text_delta', text },
          ],
        ];
  return [
    ...spoken,
    ...calls.map(({ name, input }) => [
      { type: 'tool_use', id: newId('toolu'), name, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    ]),
  ];
}

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '')}`;
