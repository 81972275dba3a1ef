import { DamagedFileError, readStored, type StoredFormat } from '../support/stored';

/** Reads a file that can be made again from a rollout, so a damaged one counts as absent. A newer one still throws. */
export function readRebuildable<Value>(file: string, format: StoredFormat<Value>): Promise<Value | undefined> {
  return readStored(file, format).catch((error: unknown) => {
    if (error instanceof DamagedFileError) return undefined;
    throw error;
  });
}
