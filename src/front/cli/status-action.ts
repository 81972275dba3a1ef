import { setTimeout as sleep } from 'node:timers/promises';
import { findThread } from '../../agents/shared/sessions/discover';
import { readStatus, isInHome, readMeta } from '../../agents/shared/sessions/log';
import { readSessionName } from '../../agents/shared/sessions/name';
import { viewWorth, worthLines } from '../../features/follow-up/describe';
import { readWorth } from '../../features/follow-up/worth';
import { handedOffTo } from '../../features/handoff/records';
import { chooseSession } from '../../features/handoff/session-state';
import { describeUsageLimit } from '../../features/watch/usage-limit';
import { readLastRestore } from '../../features/restore/last-restore';
import { describeRestore, type Restore, explainRestore } from '../../features/restore/records';
import { formatNumber } from '../../support/text';
import { type JsonOption, printResult } from './output';
import { agentOf } from '../../agents/list';

const WATCH_INTERVAL_MS = 1000;

type Status = Awaited<ReturnType<typeof readNamedStatus>>;

export async function runStatus(session: string | undefined, options: JsonOption & { watch?: boolean }): Promise<void> {
  const file = await chooseSession(session);
  if (options.watch) return watch(file, options);
  const status = await readNamedStatus(file);
  const { restore, agent } = status;
  const worth = typeof restore === 'object' ? await readWorth(restore, agent, file) : undefined;
  const since = worth ? worthLines(viewWorth(worth)) : [];
  const lines = since.map((line, index) => (index === 0 ? 'Since then' : '').padEnd(14) + line);
  printResult(options, { ...asJson(status), worth }, () => [describeStatus(status), ...lines].join('\n'));
}

async function readNamedStatus(file: string) {
  const status = await readStatus(file);
  const successor = await handedOffTo(status.threadId);
  const restore = await readLastRestore({ threadId: status.threadId, rollout: file });
  const { agent } = await readMeta(file);
  return { ...status, agent, name: await readSessionName(file), handedOffTo: successor?.threadId ?? null, restore };
}

/** It stays with one session: through an undone turn, which starts another file, and through a handoff. */
async function watch(firstFile: string, { json }: JsonOption): Promise<void> {
  let [file, shown] = [firstFile, ''];
  // A reader such as `head` closes the pipe when it has had enough.
  let isRead = true as boolean;
  process.stdout.once('error', () => (isRead = false));
  while (isRead) {
    const status = await readNamedStatus(file);
    const line = json ? JSON.stringify(asJson(status)) : describeInOneLine(status);
    if (line !== shown) printResult({}, status, () => line);
    shown = line;
    await sleep(WATCH_INTERVAL_MS);
    if (isInHome(file)) file = (await findThread(status.handedOffTo ?? status.threadId))?.path ?? file;
  }
}

function asJson(status: Status): object {
  const { agent, threadId, usedTokens, windowTokens, percentLeft, turnInFlight, name, handedOffTo } = status;
  const restore = status.restore === 'restoring' ? undefined : status.restore;
  return { agent, threadId, usedTokens, windowTokens, percentLeft, turnInFlight, name, handedOffTo, restore };
}

function describeStatus(status: Status): string {
  const agent = agentOf(status).name;
  return [
    `Session       ${status.name}`,
    `Agent         ${agent}`,
    `Thread        ${status.threadId}${status.turnInFlight ? ' (a turn is in flight)' : ''}`,
    ...(status.handedOffTo ? [`Handed off    to thread ${status.handedOffTo}. Work there, and not in this one.`] : []),
    ...(status.usageLimit
      ? [
          `Stopped       at its ${describeUsageLimit(status.usageLimit)}. "packedin continue --to" moves it to another agent.`,
        ]
      : []),
    `Context left  ${figure(status.percentLeft, `%, as ${agent} counts it`)}`,
    `Tokens used   ${figure(status.usedTokens)} of ${figure(status.windowTokens)}`,
    `Compaction    ${figure(status.tokensBeforeCompaction, ' tokens away (estimate)')}`,
    ...(status.restore ? [`The last one  ${describeLast(status.restore, explainRestore)}`] : []),
  ].join('\n');
}

function describeInOneLine(status: Status): string {
  const state = status.handedOffTo ? ', handed off' : status.turnInFlight ? ', working' : '';
  const tokens = `${figure(status.usedTokens)} of ${figure(status.windowTokens)} tokens`;
  return `${status.name}: ${figure(status.percentLeft, '%')} left, ${tokens}${state}${status.restore ? `, ${describeLast(status.restore)}` : ''}`;
}

function describeLast(restore: Restore | 'restoring', describe = describeRestore): string {
  return restore === 'restoring' ? restore : describe(restore);
}

function figure(value: number | null, unit = ''): string {
  return value === null ? 'unknown' : formatNumber(value) + unit;
}
