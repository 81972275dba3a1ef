import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { PackedInError } from '../../support/errors';
import { asRecord, asString } from '../../support/json';
import { oneLine } from '../../support/text';
import { locateCodex, type CodexProgram } from './locate';

const CODEX_TIMEOUT_MS = 60_000;
const LONGEST_QUOTE = 200;

/** Sends a message to a thread, which takes it when its turn in flight ends. False if this Codex has no `queue`. */
export async function queueMessage(threadId: string, text: string, program?: string): Promise<boolean> {
  const codex = await locateCodex(program);
  // A Codex without the command would take the word for a prompt, so its help is read first.
  if (!/^ +queue /m.test(await runCodex(codex, ['--help']))) return false;
  // With "=", a message that starts with a dash is still a message.
  await runCodex(codex, ['queue', `--thread=${threadId}`, `--message=${text}`]);
  return true;
}

async function runCodex({ program, args, env }: CodexProgram, call: string[]): Promise<string> {
  const options = { env: { ...process.env, ...env }, timeout: CODEX_TIMEOUT_MS, windowsHide: true };
  try {
    return (await promisify(execFile)(program, [...args, ...call], options)).stdout;
  } catch (error) {
    // The error's own message repeats the command line, and with it the user's words, which stay out of logs.
    const output = asString(asRecord(error).stderr) ?? '';
    const reason = oneLine(/^error: (.*)/im.exec(output)?.[1] ?? output, LONGEST_QUOTE) || 'it did not answer';
    throw new PackedInError(`Codex did not take the message (${reason}).`, 'Check that the thread is still there.');
  }
}
