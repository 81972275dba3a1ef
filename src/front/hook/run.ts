import { text as readAll } from 'node:stream/consumers';
import { parseHookInput } from '../../agents/codex/hooks/input';
import { formatHookReply, LONGEST_ANSWER_MS } from '../../agents/codex/hooks/output';
import { logFailure } from '../../support/hook-log';
import { respondTo } from './respond';

const LONGEST_INPUT_MS = 5000;

/** Answers one hook event. Whatever goes wrong, it logs why and exits with 0, so that Codex goes on. */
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
    const input = parseHookInput(await readAll(process.stdin));
    clearTimeout(waiting);
    if (!input) return;
    event = input.event;
    limit(LONGEST_ANSWER_MS);
    process.stdout.write(formatHookReply(event, await respondTo(input)));
  } catch (error) {
    giveUp(error);
  }
}
