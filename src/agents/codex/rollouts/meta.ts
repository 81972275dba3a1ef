import path from 'node:path';
import { asNumber, asRecord, asString, isRecord } from '../../../support/json';
import { readLines } from '../../shared/lines';
import { partTexts } from './messages';
import type { SessionMeta } from '../../../core/history/model';
import { isKnownRecord, parseRecord, type Payload, type RolloutRecord } from './records';
import { asThreadId } from '../../shared/thread-id';

const HEAD_CHUNK_BYTES = 32 * 1024;
/** How far to look for a record when the first line is damaged, or for the directory when it names none. */
const HEAD_LINES = 40;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;

export interface RolloutMeta extends SessionMeta {
  /** A paginated thread that was forked or reverted continues another file, named by its rollout id. */
  historyBase?: { rolloutId: string; endOrdinal?: number; endByte?: number };
}

/** The ids in a rollout's name. After a revert the name has a second one, for the file itself. */
export function idsInName(file: string): { threadId?: string; rolloutId?: string } {
  const ids = path.basename(file).match(UUID) ?? [];
  return { threadId: ids[0], rolloutId: ids.at(-1) };
}

/** Reads who a rollout belongs to, from its first lines alone. */
export async function readMeta(file: string): Promise<RolloutMeta | undefined> {
  const { isRollout, header, cwd } = await readHead(file);
  if (!isRollout) return undefined;
  const spawn = asRecord(asRecord(asRecord(header.source).subagent).thread_spawn);
  return {
    agent: 'codex',
    threadId: asThreadId(asString(header.id) ?? idsInName(file).threadId, file),
    path: file,
    cwd,
    startedAt: asString(header.timestamp),
    agentVersion: asString(header.cli_version),
    provider: asString(header.model_provider),
    client: clientOf(header),
    parentThreadId: asString(header.parent_thread_id) ?? asString(spawn.parent_thread_id),
    forkedFromId: asString(header.forked_from_id),
    historyBase: historyBaseOf(asRecord(header.history_base)),
  };
}

async function readHead(file: string): Promise<{ isRollout: boolean; header: Payload; cwd?: string }> {
  let header: Payload | undefined;
  let isRollout = false;
  let seen = 0;
  for await (const line of readLines(file, HEAD_CHUNK_BYTES)) {
    if (line.text?.trim() === '') continue;
    const record = parseRecord(line.text ?? '');
    // Only the first line counts: a fork's second line is its parent's header.
    header ??= record?.type === 'session_meta' ? record.payload : {};
    isRollout ||= record !== undefined && isKnownRecord(record);
    const cwd = record && directoryIn(record);
    if (isRollout && cwd) return { isRollout, header, cwd };
    if (++seen === HEAD_LINES) break;
  }
  return { isRollout, header: header ?? {} };
}

function directoryIn({ payload }: RolloutRecord): string | undefined {
  const context = partTexts(payload.content).find((text) => text.startsWith('<environment_context>')) ?? '';
  return asString(payload.cwd) ?? /(?:<cwd>|Current working directory: )([^<\r\n]+)/.exec(context)?.[1];
}

function clientOf(header: Payload): SessionMeta['client'] {
  const originator = asString(header.originator) ?? '';
  if (isRecord(header.source) && 'subagent' in header.source) return 'subagent';
  if (header.source === 'exec' || originator === 'codex_exec') return 'exec';
  if (originator === 'packedin') return 'packedin';
  // A terminal that runs through Codex's daemon writes the source `vscode` too.
  return header.source === 'vscode' && !/tui|cli/.test(originator) ? 'app' : 'terminal';
}

function historyBaseOf(base: Payload): RolloutMeta['historyBase'] {
  const rolloutId = asString(base.thread_id);
  if (!rolloutId) return undefined;
  return { rolloutId, endOrdinal: asNumber(base.end_ordinal_exclusive), endByte: asNumber(base.end_byte_offset) };
}
