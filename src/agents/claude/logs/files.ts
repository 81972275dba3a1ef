// A log is `projects/FOLDER/SESSION.jsonl`, and a subagent's is `projects/FOLDER/SESSION/subagents/agent-ID.jsonl`.
import path from 'node:path';
import type { SessionMeta } from '../../../core/history/model';
import { listFolder } from '../../../support/files';
import { asString } from '../../../support/json';
import { folderFrom } from '../../../support/locations';
import { readLines } from '../../shared/lines';
import { asThreadId } from '../../shared/thread-id';
import { FORMAT, isInTree, parseRecord, type LogRecord } from './records';

export const HOME_VARIABLE = 'CLAUDE_CONFIG_DIR';
export const PROVIDER = 'anthropic';
/** Marks the records that Claude Code wrote for a handoff. */
export const OUR_ENTRYPOINT = 'packedin';

const HEAD_CHUNK_BYTES = 32 * 1024;
/** Bookkeeping can stand before the first message. */
const HEAD_LINES = 200;
const MOST_STRANGE_LINES = 20;
const ID_IN_NAME = /^(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|agent-[\w-]+)(?=\.jsonl$)/i;

/** A path inside Claude Code's folder. */
export function claudePath(...parts: string[]): string {
  return path.join(folderFrom(HOME_VARIABLE, '.claude'), ...parts);
}

export async function listLogs({ includeSubagents }: { includeSubagents?: boolean }): Promise<string[]> {
  const isLog = (file: string) => file.endsWith('.jsonl');
  const entries = await entriesOf(await entriesOf([claudePath('projects')]));
  const sessionFolders = includeSubagents ? entries.filter((entry) => !isLog(entry)) : [];
  const ofSubagents = await entriesOf(sessionFolders.map((folder) => path.join(folder, 'subagents')));
  return [...entries, ...ofSubagents].filter(isLog);
}

async function entriesOf(folders: string[]): Promise<string[]> {
  const inFolder = async (folder: string) => (await listFolder(folder)).map((name) => path.join(folder, name));
  return (await Promise.all(folders.map(inFolder))).flat();
}

export function threadIdInName(file: string): string | undefined {
  return ID_IN_NAME.exec(path.basename(file))?.[0];
}

export async function readMeta(file: string): Promise<SessionMeta | undefined> {
  const first = await readFirstInTree(file);
  if (!first) return undefined;
  const [sessionId, agentId] = [asString(first.sessionId), asString(first.agentId)];
  const isSubagent = first.isSidechain === true;
  const ownId = isSubagent && agentId ? `agent-${agentId}` : sessionId;
  return {
    agent: 'claude',
    // A log that goes on from another can start with that one's records.
    threadId: asThreadId(threadIdInName(file) ?? ownId, file),
    path: file,
    cwd: asString(first.cwd),
    startedAt: asString(first.timestamp),
    agentVersion: asString(first.version),
    provider: PROVIDER,
    client: isSubagent ? 'subagent' : clientOf(asString(first.entrypoint) ?? 'cli'),
    parentThreadId: isSubagent ? sessionId : undefined,
  };
}

async function readFirstInTree(file: string): Promise<LogRecord | undefined> {
  let strange = 0;
  for await (const { number, text = '' } of readLines(file, HEAD_CHUNK_BYTES)) {
    const record = parseRecord(text);
    if (record && isInTree(record) && 'parentUuid' in record) return record;
    if (text.trim() && !(record && FORMAT.isKnown(record))) strange++;
    if (strange > MOST_STRANGE_LINES || number >= HEAD_LINES) break;
  }
  return undefined;
}

function clientOf(entrypoint: string): SessionMeta['client'] {
  if (entrypoint === OUR_ENTRYPOINT) return 'packedin';
  return entrypoint === 'cli' ? 'terminal' : entrypoint.startsWith('sdk') ? 'exec' : 'app';
}
