import { parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { asNumber, isRecord } from '../../support/json';
import { DamagedFileError, NewerFormatError } from '../../support/stored';
import { citedPath } from './layout';
import { readLibraryFile, writeSharedFile } from './library-files';

/** The version that codex_context_engine gives registry.json and remote_sources/manifest.json. */
const LIST_VERSION = 1;

/**
 * Reads a JSON file that people edit and other tools share, so comments and trailing commas are accepted and unknown
 * fields are kept. A missing or blank file is empty, and a bare array stands for the field `listField`.
 */
export async function readList(root: string, file: string, listField: string): Promise<Record<string, unknown>> {
  const errors: ParseError[] = [];
  const text = (await readLibraryFile(root, file))?.trimEnd() || '{}';
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const list = Array.isArray(value) ? { [listField]: value } : value;
  const [error] = errors;
  if (error || !isRecord(list)) {
    const line = text.slice(0, error?.offset).split('\n').length;
    const reason = error ? `${printParseErrorCode(error.error)} on line ${line}` : 'it is not a JSON object';
    throw new DamagedFileError(`${citedPath(root, file)} is damaged: ${reason}.`, 'Mend or delete the file.');
  }
  const version = asNumber(list.version) ?? LIST_VERSION;
  if (version > LIST_VERSION) {
    throw new NewerFormatError(
      `${citedPath(root, file)} has version ${version}, and this PackedIn reads up to ${LIST_VERSION}.`,
      'It was left as it is. Update PackedIn to open it.',
    );
  }
  return list;
}

export async function writeList(root: string, file: string, list: Record<string, unknown>): Promise<void> {
  await writeSharedFile(root, file, `${JSON.stringify({ version: LIST_VERSION, ...list }, null, 2)}\n`);
}
