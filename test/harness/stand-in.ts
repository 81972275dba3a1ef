// A stand-in for OpenAI's Responses API, on loopback. Codex is real in the tests, and only this server is not.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { readPagePng } from './page-reader';
import { describeRequest, type ModelRequest } from './stand-in-request';
import { type Reply, sendReply } from './stand-in-reply';

/** A text-only model refuses a request that holds an image. Some proxies drop the image and go on. */
type ImageHandling = 'reads' | 'refuses' | 'drops';

export type StandIn = Awaited<ReturnType<typeof startStandIn>>;

export function startStandIn() {
  return serveModel<ModelRequest, Reply>({ path: '/responses', describeRequest, defaultReply, sendReply });
}

/**
 * Serves one provider's API. A request is answered by the newest handler that gives a reply, then by the script (ordinary turns only), and
 * otherwise with a plain default. A probe for images comes at no set point, so it is kept apart from all that.
 */
export async function serveModel<ModelRequest extends { kind: string }, Reply>({
  path,
  describeRequest,
  defaultReply,
  sendReply,
  beforeProbe = (() => undefined) as (request: ModelRequest) => Reply | undefined,
}) {
  type Handler = (request: ModelRequest) => Reply | undefined | Promise<Reply | undefined>;
  const requests: ModelRequest[] = [];
  const probes: ModelRequest[] = [];
  let images: ImageHandling = 'reads';
  const script: Reply[] = [];
  const handlers: Handler[] = [];

  async function replyTo(request: ModelRequest): Promise<Reply> {
    if (images === 'refuses' && request.images.length > 0)
      return { status: 400, text: 'Image input is not supported.' };
    if (request.kind === 'probe')
      return (
        beforeProbe(request) ?? {
          text: images === 'reads' && request.images[0] ? readPagePng(request.images[0]) : 'I see no page.',
        }
      );
    for (const handler of [...handlers]) {
      const reply = await handler(request);
      if (reply) return reply;
    }
    return (request.kind === 'turn' ? script.shift() : undefined) ?? defaultReply(request);
  }

  const server = http.createServer(async (incoming, response) => {
    if (incoming.method !== 'POST' || !incoming.url?.split('?')[0].endsWith(path))
      return void response.writeHead(404).end();
    // The agent may be killed while it sends.
    const body = await json(incoming).catch(() => undefined);
    if (!body) return void response.destroy();
    const request = describeRequest(body);
    (request.kind === 'probe' ? probes : requests).push(request);
    server.emit('recorded');
    sendReply(response, request, await replyTo(request));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    probes,
    treatImages: (handling: ImageHandling) => void (images = handling),
    /** Queues one reply for each coming request of an ordinary turn. */
    script: (...replies: Reply[]) => void script.push(...replies),
    handle: (handler: Handler) => void handlers.unshift(handler),
    /** Forgets the requests, the script and the handlers. */
    reset: () => [requests, probes, script, handlers].forEach((list) => list.splice(0)),
    /** The first request, past or coming, that matches. */
    async waitForRequest(matches: (request: ModelRequest) => boolean) {
      const signal = AbortSignal.timeout(100_000);
      while (!requests.some(matches)) await once(server, 'recorded', { signal });
      return requests.find(matches)!;
    },
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

function defaultReply(request: ModelRequest): Reply {
  if (request.kind === 'remote-compaction') return { items: [{ type: 'compaction', encrypted_content: 'c2VhbGVk' }] };
  return { text: request.kind === 'local-compaction' ? 'The work so far, in brief.' : 'Done.' };
}
