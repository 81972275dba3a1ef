import type { CallToolResult, McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { densityFor } from '../../features/handoff/densities';
import { sessionProfile } from '../../agents/list';
import { openHistory } from '../../agents/shared/history/open';
import { readThreadLimits } from '../../agents/shared/limits/thread-limits';
import { readAttachedImages } from '../../agents/shared/history/read';
import type { AttachedImage, SessionEvent } from '../../core/history/events';
import type { SessionMeta } from '../../core/history/model';
import { describeFile } from '../../core/recall/describe-file';
import type { RecalledFile } from '../../core/recall/file';
import { describeEvents, describeHits } from '../../core/recall/describe';
import { readKeptPage } from '../../features/restore/kept-pages';
import { drawPortion } from '../../core/recall/picture';
import { takePortion, type Portion } from '../../core/recall/range';
import { fileNamedBy, lookUpFile, lookUpRange, withArchive } from '../../features/recall/recall';
import { searchArchive } from '../../core/recall/search';
import { UsageError } from '../../support/errors';
import { sessionOf } from './caller-session';
import { imageContent, READS_ONLY, toolHandler, type Caller } from './tool';

const HITS = 6;
/** Fewer than numbered code takes with any model, so that no agent cuts the answer. */
const BYTES_PER_TOKEN = 2;
const NO_IMAGES = "This thread's endpoint is not known to take images, so none is sent.";

const inputSchema = z.object({
  query: z.string().optional().describe('Words, an identifier or a hash'),
  path: z.string().optional().describe('A file as it now is: a.ts, or a.ts:120-180'),
  address: z.string().optional().describe('a412, or a range: a412-a440'),
  offset: z.number().nonnegative().optional().describe('Characters, lines or hits to skip'),
  image: z.boolean().optional().describe('Draw the range on a page: cheaper if long, but not exact'),
  page: z.number().optional().describe('A page listed after a compaction'),
});

export function addRecallTool(server: McpServer): void {
  const description =
    "This thread's whole history, from before compactions and handoffs too. " +
    "query gives short ranked hits, and address the exact text, with a message's images.";
  server.registerTool('recall', { description, inputSchema, annotations: READS_ONLY }, toolHandler(runRecall));
}

/** A text, and the images that it is the caption of. */
type Answer = string | { caption: string; images: AttachedImage[] };

async function runRecall(input: z.infer<typeof inputSchema>, caller: Caller): Promise<string | CallToolResult> {
  const answer = await lookUp(input, await sessionOf(caller));
  if (typeof answer === 'string') return answer;
  const { caption, images } = answer;
  const how =
    images.length === 1
      ? 'it with image(result.content[1])'
      : 'them with result.content.slice(1).forEach((part) => image(part))';
  const text = caller.agent.hooks.scripts ? `${caption}\nIn code mode, see ${how}.` : caption;
  return { content: [{ type: 'text', text }, ...images.map(({ bytes, mimeType }) => imageContent(bytes, mimeType))] };
}

async function lookUp(
  input: z.infer<typeof inputSchema>,
  { threadId, path: sessionPath }: SessionMeta,
): Promise<Answer> {
  const offset = Math.floor(input.offset ?? 0);
  // Models often fill the fields that they do not need with '' or 0.
  if (input.address) return readRange(sessionPath, input.address, offset, input.image ?? false);
  if (input.path?.trim()) return showFile(sessionPath, await lookUpFile({ sessionPath }, input.path), offset);
  if (input.query?.trim()) {
    const file = await fileNamedBy({ sessionPath }, input.query);
    return file ? showFile(sessionPath, file, offset) : search(sessionPath, input.query, offset);
  }
  if (input.page) {
    const { png, caption } = await readKeptPage(threadId, input.page);
    return (await takesImages(sessionPath)) ? withPage(png, caption) : `${NO_IMAGES}\n${caption}`;
  }
  throw new UsageError('There is nothing to look for.', 'Give a query, a path, an address or a page.');
}

async function showFile(sessionPath: string, file: RecalledFile, linesSkipped: number): Promise<string> {
  const { toolResultTokens } = await readThreadLimits(await openHistory(sessionPath).facts());
  return describeFile({ ...file, from: file.from + linesSkipped }, toolResultTokens * BYTES_PER_TOKEN);
}

async function search(sessionPath: string, query: string, offset: number): Promise<string> {
  const hits = await withArchive({ sessionPath }, (archive) => searchArchive(archive, query, offset + HITS + 1));
  const more = hits.length > offset + HITS ? `\n[More hits: the same query with offset ${offset + HITS}]` : '';
  return describeHits(hits.slice(offset, offset + HITS)) + more;
}

async function readRange(sessionPath: string, address: string, offset: number, asImage: boolean): Promise<Answer> {
  const history = openHistory(sessionPath);
  const range = await lookUpRange(history, address);
  const facts = await history.facts();
  const { toolResultTokens, toolResultImages } = await readThreadLimits(facts);
  // A token of the limit stands for four bytes, and a character can take three.
  const portion = takePortion(range, offset, toolResultTokens);
  const text = describeEvents(portion.events) + continuation(portion);
  const attached = await attachedImages(range);
  if (attached.length > 0) {
    const images = attached.slice(0, toolResultImages);
    const rest =
      images.length < attached.length ? `\n[Only ${images.length} of its ${attached.length} images fit.]` : '';
    return (await takesImages(sessionPath)) ? { caption: text + rest, images } : `${text}\n[${NO_IMAGES}]`;
  }
  const { provider = 'openai', model = '' } = facts.settings;
  const density = asImage && (await takesImages(sessionPath)) ? await densityFor(provider, model) : 'text';
  if (density !== 'text') {
    const drawn = drawPortion(range, offset, density, sessionProfile(facts).pageFormat);
    if (drawn.page) return withPage(drawn.page.png, `The page shows ${address}.${continuation(drawn)}`);
  }
  return text;
}

/** Asked each time, since the model may have been changed after a page was kept. */
async function takesImages(sessionPath: string): Promise<boolean> {
  const facts = await openHistory(sessionPath).facts();
  return (await readThreadLimits(facts)).takesImages || (await readThreadLimits(facts, { asks: true })).takesImages;
}

/** Images are costly, so they come only with a message that is asked for by itself. */
async function attachedImages(range: SessionEvent[]): Promise<AttachedImage[]> {
  const [event] = range;
  return range.length === 1 && event?.kind === 'user' ? readAttachedImages(event) : [];
}

function continuation({ next }: Portion): string {
  return next ? `\n[More: address ${next.address} with offset ${next.offset}]` : '';
}

function withPage(png: Buffer, caption: string): Answer {
  return { caption, images: [{ mimeType: 'image/png', bytes: png }] };
}
