import type { ThreadProgram } from '../../agents/shared/threads/threads';
import { readMeta } from '../../agents/shared/sessions/log';
import { readSessionName } from '../../agents/shared/sessions/name';
import { canRetry, describeError, PackedInError, UsageError } from '../../support/errors';
import { counted } from '../../support/text';
import { isSample } from '../sample/is-sample';
import { destinationOf, locateProgram } from './destination';
import { HandoffError } from './failure';
import { Journal } from './journal';
import { withThreadLock } from './lock';
import type { HandoffHooks, HandoffOutcome, HandoffRequest } from './model';
import { retireOldAgent } from './old-agent';
import { listHandoffs } from './records';
import { archiveAbandoned, archiveOpenThreads } from './recover';
import { Transfer } from './transfer';

/**
 * Moves a session to a new, verified thread, or stops with a question for the user. However it ends, the agent that
 * we started has exited, and no thread but the one handed over is left unarchived. The source changes only after a success, when a
 * turn that still runs is interrupted and its goal paused.
 */
export async function continueSession(request: HandoffRequest, hooks: HandoffHooks = {}): Promise<HandoffOutcome> {
  hooks.signal?.throwIfAborted();
  const source = await readMeta(request.sessionPath);
  if (isSample(source))
    throw new PackedInError('The sample is made up, so it is not handed off.', 'Choose a session of your own.');
  const destination = destinationOf(source, request);
  const program = await locateProgram(destination, request, source);
  const journal = new Journal(source, await readSessionName(request.sessionPath), hooks, destination);
  return withThreadLock(journal, async () => {
    const transfer = new Transfer(program, request, journal);
    const outcome = await runToRecord(program, transfer, journal);
    if (outcome.outcome === 'done') {
      await retireOldAgent(source, request, transfer.settle, journal);
      // The handoff is on record already, and only these last warnings would be missing there.
      await journal.save().catch(() => undefined);
    }
    return outcome;
  });
}

async function runToRecord(program: ThreadProgram, transfer: Transfer, journal: Journal): Promise<HandoffOutcome> {
  try {
    await tidyUp(program, journal);
    const outcome = await transfer.run();
    await (outcome.outcome === 'done' ? journal.succeed() : journal.end('cancelled'));
    return outcome;
  } catch (error) {
    await abandon(program, journal, journal.signal?.aborted ? undefined : describeError(error));
    journal.signal?.throwIfAborted();
    throw withAftermath(error, journal);
  }
}

/** What earlier handoffs left must not stand in the way of this one, so trouble here only warns. */
async function tidyUp(program: ThreadProgram, journal: Journal): Promise<void> {
  const warn = (problem: unknown) => journal.warn(describeError(problem));
  try {
    await listHandoffs(warn);
    const { length } = await archiveAbandoned(program, journal.record);
    if (length) journal.warn(`Archived ${counted(length, 'thread')} that an interrupted handoff left.`);
  } catch (error) {
    warn(error);
  }
}

/** Neither step may hide the failure that led here. If one fails, the record stays open and the next run finishes it. */
async function abandon(program: ThreadProgram, journal: Journal, failure: string | undefined): Promise<void> {
  await archiveOpenThreads(program, journal.record).catch(() => undefined);
  await journal.end(failure === undefined ? 'cancelled' : 'failed', failure).catch(() => undefined);
}

function withAftermath(error: unknown, { record }: Journal): unknown {
  if (error instanceof UsageError) return error;
  const aftermath = [
    'Your thread is unchanged.',
    record.openThreadIds.length > 0 && 'The new thread could not be archived yet; the next handoff will do that.',
  ];
  return new HandoffError(describeError(error).replace(/\.?$/, '.'), aftermath.filter(Boolean).join(' '), {
    cause: error,
    canRetry: canRetry(error),
  });
}
