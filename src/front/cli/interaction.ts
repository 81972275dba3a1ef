import { createInterface } from 'node:readline/promises';
import { PackedInError } from '../../support/errors';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export const YES_FLAG = ['-y, --yes', 'go on without asking'] as const;

/** Whether a person is there to answer a question. */
export function isInteractive(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Fails unless the person agrees. */
export async function confirm(question: string): Promise<void> {
  if (!(await agrees(question))) throw cancelled();
}

export async function agrees(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once('close', () => resolve(''));
    terminal.question(`${question} [y/N] `).then(resolve, () => resolve(''));
  });
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** Waits for Enter, or until the time is up. */
export async function pause(message: string, ms: number): Promise<void> {
  // The terminal keeps its line mode, in which Ctrl+C ends the process.
  const lines = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  await lines.question(`${message} `, { signal: AbortSignal.timeout(ms) }).catch(() => undefined);
  lines.close();
}

/** Turns Ctrl+C into a cancellation, so that the work can tidy up. A second one stops the process at once. */
export async function cancellable<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const cancel = () => controller.abort(cancelled());
  for (const name of STOP_SIGNALS) process.once(name, cancel);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, cancel);
  }
}

function cancelled(): PackedInError {
  return new PackedInError('Cancelled.', 'Your threads are as they were.');
}
