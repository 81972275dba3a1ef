// What a log's last lines say, and what one line says by itself.
import type { AttachedImage, UserEvent } from '../../../core/history/events';
import type { SessionMeta, SessionStatus, SessionSummary } from '../../../core/history/model';
import { joinParts, typedText } from '../../../core/history/user-text';
import { asNumber, asRecord, asString } from '../../../support/json';
import type { Sighting } from '../../agent';
import { readLinesBackwards } from '../../shared/lines';
import { percentLeft } from '../models';
import { readMessage } from './messages';
import { isCompaction, parseRecord, requestedModelOf, usageOf, type LogRecord } from './records';
import { isAtWorkAfter } from './turns';
import { usageLimitIn } from './usage-limit';
import { readWindow } from './window';

const TAIL = { longestLine: 16 * 1024 * 1024, mostBytes: 256 * 1024 * 1024 };
/** Claude Code writes a session's title again every few turns, so that its own picker finds it at the end. */
const TITLE_TAIL = { longestLine: 4096, mostBytes: 256 * 1024 };
const IMAGE_TYPE = /^image\/(?:png|jpeg|gif|webp)$/;

const knownTitles = new Map<string, { bytes: number; title: string | undefined }>();

export async function readStatus({ threadId, path, client }: SessionMeta, endByte?: number): Promise<SessionStatus> {
  let usedTokens: number | null | undefined;
  let turnInFlight: boolean | undefined;
  let model: string | undefined;
  let lastWord: LogRecord | undefined;
  for await (const line of readLinesBackwards(path, { ...TAIL, endByte })) {
    const record = parseRecord(line);
    if (!record || (record.isSidechain === true && client !== 'subagent')) continue;
    turnInFlight ??= isAtWorkAfter(record);
    model ??= requestedModelOf(record);
    if (record.type === 'assistant') lastWord ??= record;
    // A count from before a compaction describes a context that is gone.
    if (usedTokens === undefined && isCompaction(record))
      usedTokens = asNumber(asRecord(record.compactMetadata).postTokens) ?? null;
    if (usedTokens === undefined) usedTokens = usageOf(record)?.usedTokens;
    if (usedTokens !== undefined && turnInFlight !== undefined && model !== undefined) break;
  }
  const window = await readWindow(threadId, model);
  const used = usedTokens ?? null;
  const isKnown = window && used !== null;
  const usageLimit = lastWord && !turnInFlight && usageLimitIn(lastWord);
  return {
    ...(usageLimit && { usageLimit }),
    threadId,
    usedTokens: used,
    windowTokens: window?.tokens ?? null,
    percentLeft: isKnown ? percentLeft(used, window.tokens) : null,
    tokensBeforeCompaction: isKnown ? Math.max(0, window.compactionTokens - used) : null,
    turnInFlight: turnInFlight ?? false,
    rateLimitPercent: null,
  };
}

export async function readNames(sessions: SessionSummary[]): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  for (const { threadId, path, bytes } of sessions) {
    const known = knownTitles.get(path);
    const title = known?.bytes === bytes ? known.title : await readTitle(path).catch(() => undefined);
    knownTitles.set(path, { bytes, title: title ?? known?.title });
    const name = title ?? known?.title;
    if (name) names.set(threadId, name);
  }
  return names;
}

/** The user's own title outranks the one that a model made up. */
async function readTitle(file: string): Promise<string | undefined> {
  let madeUp: string | undefined;
  for await (const line of readLinesBackwards(file, TITLE_TAIL)) {
    const record = line.includes('-title"') ? parseRecord(line) : undefined;
    if (record?.type === 'custom-title') return asString(record.customTitle);
    madeUp ??= asString(record?.aiTitle);
  }
  return madeUp;
}

export function sight(line: string): Sighting | undefined {
  const record = parseRecord(line);
  if (!record) return undefined;
  const message = readMessage(record);
  return {
    timeMs: Date.parse(asString(record.timestamp) ?? '') || undefined,
    isCompaction: isCompaction(record),
    request: message?.kind === 'request' ? headingOf(joinParts(message.parts)) : undefined,
  };
}

/** A session that starts from an approved plan has nothing typed, and goes by the plan's title. */
function headingOf(message: Pick<UserEvent, 'text' | 'quoted'>): string {
  const isPlan = message.quoted?.some(({ from }) => from === 'plan');
  return (isPlan ? /^# (.+)/m.exec(message.text)?.[1] : undefined) ?? typedText(message);
}

export function imagesIn(line: string): AttachedImage[] {
  const record = parseRecord(line);
  const message = record && readMessage(record);
  return (message?.kind === 'request' ? message.images : []).flatMap(({ source }) => {
    const [mimeType = '', data] = [asString(asRecord(source).media_type), asString(asRecord(source).data)];
    return data && IMAGE_TYPE.test(mimeType) ? [{ mimeType, bytes: Buffer.from(data, 'base64') }] : [];
  });
}
