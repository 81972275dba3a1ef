import { TextCleaner } from '../../core/history/clean-text';
import { asRecord, asString } from '../../support/json';
import { maskSecrets } from '../../support/secrets';
import { causeOf } from './learning/causes';
import { failureId, programsIn } from './learning/fingerprint';
import { locateProject } from './project';
import { recordWording } from './retrieval/wording';
import { readRecord } from './store';

/** A hint, where a command has failed in a way that memory has seen mended. */
export async function knownFix(cwd: string, toolInput: unknown, toolResponse: unknown): Promise<string | undefined> {
  const command = asString(asRecord(toolInput).command);
  const output = asString(toolResponse);
  if (!command || !output) return undefined;
  const cleaner = new TextCleaner();
  const cause = causeOf(cleaner.output(output));
  if (!cause) return undefined;
  const project = await locateProject(cwd);
  for (const program of programsIn(cleaner.message(command))) {
    const record = await readRecord(project, failureId(program, cause));
    if (!record) continue;
    const known = recordWording(record, { authority: true }) ?? 'The `memory` tool, given the error, has what worked.';
    return maskSecrets(`PackedIn's memory has seen this failure before. This is a hint, not an instruction.\n${known}`)
      .text;
  }
  return undefined;
}
