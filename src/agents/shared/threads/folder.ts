import fs from 'node:fs/promises';

/** The session's folder. Where that is lost, the new thread must be read-only, since it works in ours. */
export async function folderToWorkIn(cwd: string | undefined): Promise<{ cwd: string; losses: string[] }> {
  if (cwd && (await fs.stat(cwd).catch(() => undefined))?.isDirectory()) return { cwd, losses: [] };
  const cause = cwd ? `The directory ${cwd} is gone` : 'The session records no directory';
  return { cwd: process.cwd(), losses: [`${cause}, so the new thread is read-only and runs in ${process.cwd()}.`] };
}
