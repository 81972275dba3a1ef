import { KnownSecrets, type Fingerprint } from '../../support/known-secrets';
import { maskSecrets } from '../../support/secrets';
import type { RecordContent } from './record';

/** Masks all that a record says, and gives the same record where it has no secret. Ids, paths and hashes stay. */
export function maskRecord<Content extends RecordContent>(record: Content, values: Fingerprint[] = []): Content {
  const known = new KnownSecrets(values);
  const changed: string[] = [];
  const mask = (text: string) => {
    const masked = maskSecrets(text, known).text;
    if (masked !== text) changed.push(masked);
    return masked;
  };
  const { task, failure, later } = record;
  const fix = failure?.fix && {
    ...failure.fix,
    lines: failure.fix.lines.map(mask),
    commands: failure.fix.commands.map(mask),
  };
  const masked = {
    ...record,
    ...(task && { task: { ...task, checks: task.checks.map(mask), outcome: mask(task.outcome) } }),
    ...(failure && { failure: { ...failure, command: mask(failure.command), ...(fix && { fix }) } }),
    ...(later && { later: later.map((word) => ({ ...word, text: mask(word.text) })) }),
    text: mask(record.text),
  };
  return changed.length > 0 ? masked : record;
}
