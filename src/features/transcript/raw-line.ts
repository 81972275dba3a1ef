import { relocateLog } from '../../agents/shared/sessions/log';
import type { Source } from '../../core/history/events';
import { readRawLine } from '../../agents/shared/lines';
import { PackedInError } from '../../support/errors';
import { parseJson } from '../../support/json';
import { formatNumber, opening } from '../../support/text';

const LONGEST_SHOWN = 1_000_000;
const IN_ARCHIVE = "The transcript still has its text, from the pack's archive.";

/** A log's record as indented JSON, under a comment that says where the file is now. */
export async function showRawLine({ path, line }: Source): Promise<string> {
  const file = await relocateLog(path);
  if (!file) throw new PackedInError(`The log ${path} is gone.`, IN_ARCHIVE);
  const raw = await readRawLine(file, line);
  if (raw === undefined) throw new PackedInError(`Line ${line} of ${file} is missing or too large.`, IN_ARCHIVE);

  const heading = `// Line ${line} of ${JSON.stringify(file)}\n// As the agent wrote it, so secrets are not masked.`;
  if (raw.length > LONGEST_SHOWN) {
    return `${heading}\n// Only the first ${formatNumber(LONGEST_SHOWN)} characters.\n${opening(raw, LONGEST_SHOWN)}\n`;
  }
  const record = parseJson(raw);
  return `${heading}\n${record === undefined ? raw : JSON.stringify(record, null, 2)}\n`;
}
