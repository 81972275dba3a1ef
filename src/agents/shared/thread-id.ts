import path from 'node:path';

/** The id names files in our store and is passed to the agent, so it is held to letters, digits and dashes. */
export function asThreadId(recorded: string | undefined, file: string): string {
  const id = recorded ?? path.basename(file).replace(/\.jsonl.*$/, '');
  return id.replace(/[^\w-]|^-/g, '_').slice(0, 100) || 'unknown';
}
