import { watch, type FSWatcher } from 'chokidar';
import { listCheckpoints } from '../../core/checkpoint/store';
import type { HandoffRecord } from '../handoff/model';
import { listHandoffs } from '../handoff/records';
import type { Manifest } from '../../core/pack/manifest';
import { listPacks } from '../../core/pack/store';
import type { FollowedSession } from '../../agents/shared/sessions/follow';
import { storePath } from '../../support/locations';
import { relativeInside } from '../../support/paths';
import { listRestores } from '../restore/records';
import { connectionFiles } from './outlook';
import type { PackSummary, StoredFacts } from './overview';
import { readPhase } from '../restore/round';
import { isRestoring } from '../restore/last-restore';

/** Each area of the store that a view shows, with how deep its changes lie. A pack never changes once it is there. */
const WATCHED_DEPTH: Record<string, number> = {
  packs: 1,
  handoffs: 1,
  checkpoints: 2,
  pins: 2,
  restores: 2,
  'restore.json': 0,
  compactions: 2,
};

/** What the store holds on some threads, by thread id. */
export type StoreView = Map<string, StoredFacts & { isUnfinished: boolean }>;

/** Hooks, the MCP server, the command line and other windows all write to the store. The agents' own set-up is watched with it. */
export function watchStore(onChange: () => void, onError: (error: unknown) => void): FSWatcher {
  const connections = connectionFiles();
  const ignored = (file: string) => {
    if (connections.includes(file)) return false;
    const [area = '', ...below] = relativeInside(storePath(), file)?.split('/') ?? [];
    // Of what a round keeps, only its record is shown. The rest changes at every turn.
    if (area === 'compactions' && below.length === 2) return below[1] !== 'round.json';
    return area !== '' && (below.length > (WATCHED_DEPTH[area] ?? -1) || /^\.|\.tmp$/.test(below.at(-1) ?? ''));
  };
  return watch([storePath(), ...connections], { ignored, ignoreInitial: true })
    .on('all', onChange)
    .on('error', onError);
}

export async function readStoreView(sessions: FollowedSession[]): Promise<StoreView> {
  const view: StoreView = new Map();
  if (sessions.length === 0) return view;
  const [handoffs, packs] = await Promise.all([listHandoffs(), listPacks()]);
  const manifests = packs.map(({ manifest }) => manifest);
  for (const { threadId } of sessions) {
    const { checkpoints } = await listCheckpoints(threadId);
    view.set(threadId, {
      isUnfinished: handoffs.some(
        ({ status, openThreadIds }) => status === 'running' && openThreadIds.includes(threadId),
      ),
      restores: await listRestores(threadId),
      isRestoring: isRestoring(await readPhase(threadId).catch(() => undefined)),
      successor: successorIn(handoffs, threadId),
      packs: manifests.filter((manifest) => manifest.threadId === threadId).map(summarizePack),
      checkpoints: checkpoints.map(({ id, createdAt, author, reason, next }) => ({
        id,
        createdAt,
        author,
        reason,
        next,
      })),
    });
  }
  return view;
}

function successorIn(handoffs: HandoffRecord[], threadId: string): StoredFacts['successor'] {
  const record = handoffs.find(({ status, source }) => status === 'done' && source.threadId === threadId);
  if (!record?.thread) return undefined;
  const source = { bytes: record.source.bytes, usedTokens: record.context?.before ?? null };
  return { threadId: record.thread.id, path: record.thread.path, packId: record.packId, source };
}

function summarizePack({ id, createdAt, draft, budget, tokens, context, pages }: Manifest): PackSummary {
  return { id, createdAt, draft, budget, tokens, context, pages: pages.length };
}
