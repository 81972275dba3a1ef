import fs from 'node:fs/promises';
import * as z from 'zod';
import { PackedInError, undefinedIfMissing } from './errors';
import { writeFileAtomically } from './files';
import { isRecord, parseJson } from './json';

/** One kind of JSON file that PackedIn keeps. Every such file carries its `formatVersion`. */
export interface StoredFormat<Value> {
  /** What a person would call the file, such as "checkpoint". */
  name: string;
  version: number;
  schema: z.ZodType<Value>;
}

/** The file comes from a later release. It must be neither read nor replaced. */
export class NewerFormatError extends PackedInError {}

export class DamagedFileError extends PackedInError {}

/** Reads a stored file, or gives undefined if there is none. */
export async function readStored<Value>(file: string, format: StoredFormat<Value>): Promise<Value | undefined> {
  const text = await fs.readFile(file, 'utf8').catch(undefinedIfMissing);
  return text === undefined ? undefined : parseStored(text, file, format);
}

/** For a `catch` around a file that can be made again: a damaged one counts as absent, and a newer one still throws. */
export function undefinedIfDamaged(error: unknown): undefined {
  if (error instanceof DamagedFileError) return undefined;
  throw error;
}

export function parseStored<Value>(text: string, file: string, format: StoredFormat<Value>): Value {
  const damaged = (reason: string) =>
    new DamagedFileError(`The ${format.name} ${file} is damaged: ${reason}.`, 'Mend or delete the file.');
  const value = parseJson(text.replace(/^\uFEFF/, ''));
  if (value === undefined) throw damaged('it is not valid JSON');
  if (!isRecord(value)) throw damaged('it is not a JSON object');
  const { formatVersion, ...content } = value;
  if (typeof formatVersion !== 'number') throw damaged('it has no formatVersion');
  if (formatVersion > format.version) {
    throw new NewerFormatError(
      `The ${format.name} ${file} has format version ${formatVersion}, and this PackedIn reads up to ${format.version}.`,
      'It was left as it is. Update PackedIn to open it.',
    );
  }
  const parsed = format.schema.safeParse(content);
  if (!parsed.success) throw damaged(z.prettifyError(parsed.error).replace(/\s+/g, ' '));
  return parsed.data;
}

export function serializeStored<Value extends object>(value: Value, format: StoredFormat<Value>, indent = 2): string {
  return `${JSON.stringify({ formatVersion: format.version, ...value }, null, indent)}\n`;
}

export async function writeStored<Value extends object>(
  file: string,
  value: Value,
  format: StoredFormat<Value>,
): Promise<void> {
  await writeFileAtomically(file, serializeStored(value, format));
}
