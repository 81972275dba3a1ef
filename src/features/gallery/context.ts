import { agentOf } from '../../agents/list';
import { addressOrder } from '../../core/history/address';
import { worthOfPack } from '../follow-up/worth';
import { listHandoffs } from '../handoff/records';
import { describeRestore, listRestores, type Restore } from '../restore/records';
import type { Manifest, Pack } from '../../core/pack/manifest';
import { readPackEvents } from '../../agents/shared/history/pack-events';
import { findPack, openPack } from '../../core/pack/store';
import { findThread } from '../../agents/shared/sessions/discover';
import { relocateLog } from '../../agents/shared/sessions/log';
import type { SessionEvent } from '../../core/history/events';
import type { UsageSample } from '../../core/history/model';
import { openHistory } from '../../agents/shared/history/open';
import { readSession } from '../../agents/shared/history/read';
import { billedTokens } from '../../support/tokens';
import type { ContextView, Filling, ShareKind } from './views';

type Timeline = Pick<ContextView, 'samples' | 'marks' | 'restores'>;

const SHARE_OF_KIND: Partial<Record<SessionEvent['kind'], ShareKind>> = {
  user: 'user',
  assistant: 'agent',
  reasoning: 'agent',
  subagent: 'agent',
  call: 'calls',
  output: 'output',
};
/** The chart is a few hundred pixels wide. */
const MOST_SAMPLES = 1000;

/** Context use along a pack's chain, and what fills the context before and after the pack. */
export async function describeContext(input: { packId: string }): Promise<ContextView> {
  const pack = await openPack(input.packId);
  const { context, tokens } = pack.manifest;
  const handoff = (await listHandoffs()).find(({ packId, status }) => packId === pack.id && status === 'done');
  const lastPath = handoff?.thread?.path ?? pack.manifest.sessionPath;
  const timeline = await readTimeline(await relocateLog(lastPath), new Set());
  return {
    window: context.window,
    ...thinned(timeline),
    worth: await worthOfPack(pack.manifest),
    before: await fillingBefore(pack.manifest, await readPackEvents(pack)),
    after: {
      ...filling({ briefing: tokens.text, pages: tokens.pages }, handoff?.context?.after ?? context.after),
      measured: handoff?.context !== undefined,
    },
  };
}

/** The chart starts where the logs of the chain are gone. */
async function readTimeline(path: string | undefined, seen: Set<string>, lastLine?: number): Promise<Timeline> {
  if (!path || seen.has(path)) return { samples: [], marks: [], restores: [] };
  const { meta, events, usage } = await (lastLine === undefined
    ? openHistory(path).session()
    : readSession(path, { lastLine }));
  const origin = events.find((event) => event.kind === 'handoff');
  const sourcePath = origin && (await findSource(origin.packId, origin.sourceThreadId));
  const earlier = await readTimeline(sourcePath, seen.add(path), origin?.sourceLines);

  const samples = usage.map(({ address, eventCount, usedTokens }) => ({
    address: events[eventCount - 1]?.address ?? address,
    usedTokens,
  }));
  const recorded = await listRestores(meta.threadId);
  const restores: Restore[] = [];
  const marks = events.flatMap(({ kind, address }, position): Timeline['marks'] => {
    if (kind !== 'compaction' && kind !== 'handoff') return [];
    const index = earlier.samples.length + usage.filter(({ eventCount }) => eventCount <= position).length;
    const restore = recorded.findLast(({ compactionAddress }) => compactionAddress === address);
    if (restore) restores.push(restore);
    return [{ kind, index }, ...(restore?.packId ? [{ kind: 'restore' as const, index }] : [])];
  });
  return {
    samples: [...earlier.samples, ...samples],
    marks: [...earlier.marks, ...marks],
    restores: [...earlier.restores, ...(await Promise.all(restores.map(viewOfRestore)))],
  };
}

async function viewOfRestore(restore: Restore): Promise<Timeline['restores'][number]> {
  return { time: restore.time, description: describeRestore(restore), packId: (await soundPack(restore.packId))?.id };
}

async function soundPack(id: string | undefined): Promise<Pack | undefined> {
  return id === undefined ? undefined : findPack(id).catch(() => undefined);
}

async function findSource(packId: string, threadId: string): Promise<string | undefined> {
  const pack = await soundPack(packId);
  return (pack && (await relocateLog(pack.manifest.sessionPath))) ?? (await findThread(threadId))?.path;
}

/** Keeps the highest sample of each stretch, so that no peak is lost. */
function thinned({ samples, marks, restores }: Timeline): Timeline {
  const stretch = Math.max(1, Math.ceil(samples.length / MOST_SAMPLES));
  return {
    samples: Array.from({ length: Math.ceil(samples.length / stretch) }, (_, index) =>
      samples
        .slice(index * stretch, (index + 1) * stretch)
        .reduce((highest, sample) => (sample.usedTokens > highest.usedTokens ? sample : highest)),
    ),
    marks: marks.map(({ kind, index }) => ({ kind, index: Math.round(index / stretch) })),
    restores,
  };
}

/** The agent holds what came after its last compaction and any restore, or after its own pack. */
async function fillingBefore(manifest: Manifest, all: SessionEvent[]): Promise<Filling> {
  const [restores, path] = [await listRestores(manifest.threadId), await relocateLog(manifest.sessionPath)];
  const session = path ? await openHistory(path).session() : undefined;
  const own = ownCompaction(manifest, all, restores);
  const events = own ? all.slice(0, all.indexOf(own)) : all;
  const total = own ? countBefore(own, session?.usage ?? []) : manifest.context.before;

  const cut = events.findLastIndex(({ kind }) => kind === 'compaction' || kind === 'handoff');
  const boundary = events[cut];
  const restore = restores.findLast((one) => boundary && one.compactionAddress === boundary.address);
  const origin = await soundPack(boundary?.kind === 'handoff' ? boundary.packId : restore?.packId);
  const sizes: Sizes = { user: 0, agent: 0, calls: 0, output: 0 };
  if (origin && origin.manifest.createdAt < manifest.createdAt)
    Object.assign(sizes, { briefing: origin.manifest.tokens.text, pages: origin.manifest.tokens.pages });
  const agent = agentOf(manifest);
  const { textPrice } = agent.profileOf(session?.settings.model);
  const userCut = agent.keepsUserMessages ? events.findLastIndex(({ kind }) => kind === 'handoff') : cut;
  for (const [position, { kind, text }] of events.entries()) {
    const share = SHARE_OF_KIND[kind];
    const isHeld = position > (kind === 'user' ? userCut : cut);
    if (share && isHeld) sizes[share] = (sizes[share] ?? 0) + billedTokens(text, textPrice);
  }
  return { ...filling(sizes, total), measured: total !== null };
}

/** A restore's pack may be built once its compaction is in the log. "Before" then means before that. */
function ownCompaction({ id }: Manifest, events: SessionEvent[], restores: Restore[]): SessionEvent | undefined {
  const restore = restores.findLast(({ packId }) => packId === id);
  const last = events.findLast(({ kind }) => kind === 'compaction');
  if (!restore || !last) return undefined;
  const { compactionAddress, time } = restore;
  const isOwn = compactionAddress
    ? compactionAddress === last.address
    : Date.parse(last.time ?? '') >= Date.parse(time);
  return isOwn ? last : undefined;
}

function countBefore(event: SessionEvent, usage: UsageSample[]): number | null {
  const earlier = usage.filter(({ address }) => addressOrder(address) < addressOrder(event.address));
  return earlier.findLast(({ inputTokens }) => inputTokens > 0)?.usedTokens ?? null;
}

type Sizes = Partial<Record<ShareKind, number>>;

/** What the sizes leave of the total is `other`. An agent cuts long outputs, so sizes that exceed it are scaled down. */
function filling(sizes: Sizes, total: number | null): Omit<Filling, 'measured'> {
  const known = Object.values(sizes).reduce((sum, size) => sum + size, 0);
  const tokens = total ?? known;
  const scale = known > tokens ? tokens / known : 1;
  const shares = Object.entries({ ...sizes, other: Math.max(0, tokens - known) })
    .map(([kind, size]) => ({ kind: kind as ShareKind, tokens: Math.round(size * scale) }))
    .filter((share) => share.tokens > 0);
  return { tokens, shares };
}
