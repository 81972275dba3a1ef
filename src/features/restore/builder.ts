// The pack is built in a process of its own, so that no hook holds the agent up.
import { spawn } from 'node:child_process';
import * as z from 'zod';
import { shippedPath } from '../../support/locations';

/** A builder ends itself after this long, and is given up for dead. */
export const LONGEST_BUILD_MS = 180_000;

export const builderSchema = z.object({ processId: z.number(), startedAt: z.number() });

type Builder = z.infer<typeof builderSchema>;

export function startBuilder(threadId: string): Builder | undefined {
  // An agent waits for a hook's pipes to close, and may end its process group.
  const options = { detached: true, stdio: 'ignore', windowsHide: true } as const;
  const child = spawn(process.execPath, [shippedPath('dist', 'restore.child.js'), threadId], options);
  child.on('error', () => undefined).unref();
  return child.pid === undefined ? undefined : { processId: child.pid, startedAt: Date.now() };
}

export function isAtWork(builder: Builder | undefined): boolean {
  if (!builder || Date.now() - builder.startedAt > LONGEST_BUILD_MS) return false;
  try {
    return process.kill(builder.processId, 0);
  } catch {
    return false;
  }
}
