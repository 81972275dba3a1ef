import dns from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { pipeline, type Readable } from 'node:stream';
import zlib from 'node:zlib';
import { describeError, PackedInError } from '../../../support/errors';
import { dispatcherFor } from '../../../support/proxy';
import { LARGEST_SOURCE_BYTES } from '../formats';
import { checkRedirect, type Hop } from './redirects';

const MOST_REDIRECTS = 5;
const TIME_LIMIT_MS = 30_000;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

/** What a server needs to answer "not modified". */
export interface Validators {
  etag?: string;
  lastModified?: string;
}

export interface Download extends Validators {
  bytes: Buffer;
  contentType: string;
  finalUrl: string;
}

/** Fetches one document, or gives undefined if it is unchanged since `validators`. */
export async function download(
  url: string,
  validators: Validators,
  { signal, timeLimitMs = TIME_LIMIT_MS }: { signal?: AbortSignal; timeLimitMs?: number } = {},
): Promise<Download | undefined> {
  const timeout = AbortSignal.timeout(timeLimitMs);
  try {
    return await follow(new URL(url), validators, signal ? AbortSignal.any([signal, timeout]) : timeout);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof PackedInError) throw error;
    const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
    const reason = timeout.aborted ? `it took more than ${timeLimitMs / 1000} seconds` : describeError(cause);
    throw new PackedInError(`The download failed: ${reason}.`, 'Check the address, your connection and any proxy.', {
      cause,
    });
  }
}

async function follow(start: URL, validators: Validators, signal: AbortSignal): Promise<Download | undefined> {
  let url = start;
  let previous: Hop | undefined;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const { addresses, lookup } = await resolve(url);
    const hop = { url, addresses };
    if (previous) checkRedirect(previous, hop);
    const answer = await request(url, lookup, validators, signal);
    if (!(answer instanceof URL)) return answer;
    [previous, url] = [hop, answer];
    if (!/^https?:$/.test(url.protocol)) {
      throw new PackedInError(`It redirects to a ${url.protocol} address.`, 'Only web addresses are fetched.');
    }
  }
  throw new PackedInError(`It redirects more than ${MOST_REDIRECTS} times.`, 'Add the final address instead.');
}

/**
 * A direct connection goes only to the addresses that were checked, since a second look-up could give others. A name
 * that cannot be resolved here fails only then: in many offices, the proxy alone knows the internet's names.
 */
async function resolve({ hostname }: URL): Promise<{ addresses: string[]; lookup: LookupFunction }> {
  try {
    const found = await dns.lookup(hostname.replace(/^\[|\]$/g, ''), { all: true });
    return {
      addresses: found.map(({ address }) => address),
      lookup: (_host, { all }, done) => done(null, all ? found : (found[0]?.address ?? ''), found[0]?.family),
    };
  } catch (error) {
    return { addresses: [], lookup: (_host, _options, done) => process.nextTick(done, error, '') };
  }
}

/** Gives the document, nothing if it is unchanged, or the address that it has moved to. */
async function request(
  url: URL,
  lookup: LookupFunction,
  validators: Validators,
  signal: AbortSignal,
): Promise<Download | URL | undefined> {
  const dispatcher = await dispatcherFor(url, lookup);
  try {
    const { statusCode, headers, body } = await dispatcher.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: 'GET',
      headers: headersFor(validators),
      signal,
    });
    // A body that is not read fails when its connection is closed.
    body.on('error', () => undefined);
    const header = (name: string) => [headers[name]].flat()[0];
    if (statusCode === 200) {
      const found = { etag: header('etag'), lastModified: header('last-modified'), finalUrl: url.href };
      const bytes = await readBody(unpacked(body, header('content-encoding')));
      return { ...found, contentType: header('content-type') ?? '', bytes };
    }
    if (statusCode === 304 && (validators.etag ?? validators.lastModified)) return undefined;
    const location = header('location');
    if (REDIRECT_STATUSES.includes(statusCode) && location) return new URL(location, url);
    throw new PackedInError(`The server answered with status ${statusCode}.`, 'Check the address, or try later.');
  } finally {
    await dispatcher.destroy();
  }
}

function headersFor({ etag, lastModified }: Validators): Record<string, string> {
  return {
    'user-agent': 'PackedIn',
    'accept-encoding': 'gzip, br',
    ...(etag && { 'if-none-match': etag }),
    ...(lastModified && { 'if-modified-since': lastModified }),
  };
}

/** The limit applies to the unpacked bytes, whatever size the server claims. */
async function readBody(body: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_SOURCE_BYTES) throw new PackedInError('It is over 50 MB.', 'Add a smaller part of it.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function unpacked(response: Readable, encoding = ''): Readable {
  if (!/^(?:br|gzip|deflate)$/i.test(encoding)) return response;
  const decoder = encoding.toLowerCase() === 'br' ? zlib.createBrotliDecompress() : zlib.createUnzip();
  // A failure of either stream reaches whoever reads the decoder.
  return pipeline(response, decoder, () => undefined);
}
