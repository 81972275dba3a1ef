import { agentOf } from '../../agents/list';
import { littleGainWarning } from '../../core/pack/gain';
import type { Manifest } from '../../core/pack/manifest';
import { PackedInError } from '../../support/errors';
import { counted, formatNumber } from '../../support/text';
import type { Concern } from './model';
import { handedOffTo } from './records';
import type { Source } from './source';

/** As a share of the window. An agent compacts not far above it. */
const FULLEST_START = 0.8;

/** What the user should hear before any token is spent. */
export async function findConcerns(source: Source, manifest: Manifest, losses: string[]): Promise<Concern[]> {
  const successor = await handedOffTo(source.session.meta.threadId);
  const { runningSubagents } = source.session;
  const leftBehind = runningSubagents
    ? [`${counted(runningSubagents, 'running subagent')} will not move, and may go on working.`]
    : [];
  const messages: Partial<Record<Concern['kind'], string | false>> = {
    'turn-in-flight':
      source.status.turnInFlight &&
      'The last turn has not ended and has gone quiet. It may have been killed, ' +
        'or it may be waiting for an approval or a long command. If it still runs, it is interrupted where that is possible.',
    superseded: successor && `This session was already handed off, to thread ${successor.threadId}.`,
    'not-carried': [...losses, ...leftBehind].join(' '),
    // A move to another agent is not made to free room.
    'little-gain': !manifest.drawnFor && !wasCompacted(source) && littleGainWarning(manifest),
  };
  return Object.entries(messages).flatMap(([kind, message]) =>
    message ? { kind: kind as Concern['kind'], message } : [],
  );
}

/** After the agent has compacted, a handoff is meant to bring back what was dropped, so growth is no concern. */
export function describeRestoration(source: Source, manifest: Manifest): string | undefined {
  if (!littleGainWarning(manifest) || !wasCompacted(source)) return undefined;
  return `${agentOf(source.session.meta).name} has compacted this thread, and the handoff restores what it dropped: ${sizes(manifest.context)}.`;
}

/** A thread that starts nearly full would be compacted at once, and lose the pack. */
export function assertRoomToWork(context: Manifest['context']): void {
  const { after, window } = context;
  if (window === null || after <= window * FULLEST_START) return;
  throw new PackedInError(`The new thread would have too little room: ${sizes(context)}.`, 'Choose a smaller budget.');
}

function wasCompacted({ session }: Source): boolean {
  return session.events.some(({ kind }) => kind === 'compaction');
}

function sizes({ before, after, window }: Manifest['context']): string {
  const from = before === null ? '' : ` from ${formatNumber(before)}`;
  const of = window === null ? '' : `, in a window of ${formatNumber(window)}`;
  return `the context would go${from} to an estimated ${formatNumber(after)} tokens${of}`;
}
