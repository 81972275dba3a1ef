// The log holds no window, and one model can have either of two. Some hooks are told it, so it is kept in the store.
import * as z from 'zod';
import { storePath } from '../../../support/locations';
import { readStored, undefinedIfDamaged, writeStored, type StoredFormat } from '../../../support/stored';
import type { HookInput } from '../../shared/hooks/input';

/** Claude Code compacts this far below the window that it works in, which is no larger than this unless it is set. */
const RESERVED_TOKENS = 33_000;
const LARGEST_WORKING_WINDOW = 400_000;

const windowSchema = z.object({ model: z.string(), tokens: z.number(), compactionTokens: z.number() });

type Window = z.infer<typeof windowSchema>;

const FORMAT: StoredFormat<Window> = { name: "record of a session's window", version: 1, schema: windowSchema };

function windowFile(threadId: string): string {
  return storePath('compactions', threadId, 'window.json');
}

export async function noteWindow({ threadId, window }: HookInput): Promise<void> {
  if (!threadId || !window) return;
  const noted = { ...window, compactionTokens: compactionTokens(window.tokens) };
  const before = await readStored(windowFile(threadId), FORMAT).catch(undefinedIfDamaged);
  if (JSON.stringify(before) !== JSON.stringify(noted)) await writeStored(windowFile(threadId), noted, FORMAT);
}

/** Undefined until a hook has given the window of the model that wrote the thread's latest reply. */
export async function readWindow(threadId: string, model: string | undefined): Promise<Window | undefined> {
  const window = await readStored(windowFile(threadId), FORMAT).catch(() => undefined);
  // A hook gives the name that was asked for, such as `claude-sonnet-4-6[1m]`, and a reply may add a date to it.
  const plain = (name = '') => name.replace(/\[.*\]$/, '').replace(/-\d{8}$/, '');
  return window && plain(window.model) === plain(model) ? window : undefined;
}

/** An estimate, for a process that Claude Code started and that so has its variables. */
export function compactionTokens(windowTokens: number): number {
  const chosen = Number(process.env.CLAUDE_CODE_AUTO_COMPACT_WINDOW) || LARGEST_WORKING_WINDOW;
  return Math.min(windowTokens, chosen) - RESERVED_TOKENS;
}
