import { text as readAll } from 'node:stream/consumers';
import { agentInArguments } from '../../agents/shared/hooks/agent-of';
import { parseHookFields } from '../../agents/shared/hooks/input';
import { formatHookReply, LONGEST_ANSWER_MS } from '../../agents/shared/hooks/output';
import { attempt, logFailure } from '../../support/hook-log';
import { respondTo } from './respond';

const LONGEST_INPUT_MS = 5000;

/** Answers one hook event. Whatever goes wrong, it logs why and exits with 0, so that the agent goes on. */
export async function runHook(): Promise<void> {
  let event = 'input';
  const giveUp = (error: unknown) => {
    logFailure(event, error);
    process.exit(0);
  };
  const limit = (ms: number) => setTimeout(() => giveUp(new Error(`It gave up after ${ms / 1000} s.`)), ms).unref();
  process.on('uncaughtException', giveUp);
  try {
    const waiting = limit(LONGEST_INPUT_MS);
    const { hooks } = agentInArguments();
    const fields = parseHookFields(await readAll(process.stdin));
    const input = hooks.read(fields);
    clearTimeout(waiting);
    if (!input) return;
    event = input.event;
    limit(LONGEST_ANSWER_MS);
    await attempt('note', async () => hooks.takeNote?.(input));
    if (event === 'PreToolUse') process.stdout.write((await hooks.admitCall?.(fields)) ?? '');
    else process.stdout.write(formatHookReply(input.ownEvent ?? event, await respondTo(input)));
  } catch (error) {
    giveUp(error);
  }
}
