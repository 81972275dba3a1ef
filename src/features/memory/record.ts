import * as z from 'zod';
import type { SessionEvent } from '../../core/history/events';
import { UsageError } from '../../support/errors';
import { sha256 } from '../../support/hash';
import type { StoredFormat } from '../../support/stored';
import { RECORD_KINDS, TASK_KINDS, type RecordKind } from './kinds';

/** One thing that a project has learned. Its id is the name of its file. */
export type MemoryRecord = RecordContent & { id: string };

const sourceSchema = z.object({ threadId: z.string(), path: z.string(), line: z.number(), address: z.string() });

/** When the user said something and, if it was in a thread, where. */
const momentSchema = z.object({ time: z.string(), source: sourceSchema.optional() });

const laterWordSchema = momentSchema.extend({
  effect: z.enum(['reverses', 'questions']),
  text: z.string(),
  /** How surely it is about the rule. */
  weight: z.number(),
});

const fileSchema = z.object({
  /** From the root of the work tree, with forward slashes. */
  path: z.string(),
  /** Of the content that the record is about. Absent where that content was gone before the record was made. */
  hash: z.string().optional(),
  edited: z.boolean().optional(),
});

/** Only records of format version 1 have it. */
const taskSchema = z.object({
  kind: z.enum(TASK_KINDS),
  /** The test and build commands that passed. */
  checks: z.array(z.string()),
  /** The opening of the agent's last answer. */
  outcome: z.string(),
  /** How far the log had come, which tells whether the task has gone on since. */
  lastLine: z.number(),
});

const fixSchema = z.object({
  source: sourceSchema,
  time: z.string(),
  /**
   * `corrected`: the command passed in another form. `prepared`: it passed after commands that answer its error.
   * `repeated`: it passed with nothing changed. A fix of format version 1 has no evidence, and is never given as advice.
   */
  evidence: z.enum(['corrected', 'prepared', 'repeated']).optional(),
  /** In format version 1, the first lines that were edited before the pass. */
  lines: z.array(z.string()),
  commands: z.array(z.string()),
});

const failureSchema = z.object({
  command: z.string(),
  /** How often each thread met it. Counted by thread, so that learning a thread again adds nothing. */
  occurrences: z.record(z.string(), z.number()),
  fix: fixSchema.optional(),
});

const contentSchema = z
  .object({
    kind: z.enum(RECORD_KINDS),
    origin: z.enum(['user', 'observed', 'agent']),
    text: z.string().min(1),
    time: z.string(),
    /** Absent where the user wrote the record outside any thread. */
    source: sourceSchema.optional(),
    files: z.array(fileSchema),
    /** In format version 1, the note of the task during which it was learned. */
    taskId: z.string().optional(),
    /** The user wants it in every packet. */
    always: z.boolean().optional(),
    /** A rule or preference that is not known to be lasting. It waits for the user, and is never sent. */
    suggestion: z.boolean().optional(),
    /** For a suggestion, a hash of the rest of its message. */
    saidWith: z.string().optional(),
    /** For a rule, the user's last word for it, where that is not its first. */
    held: momentSchema.optional(),
    /** What they have said since that may bear on it, oldest first. */
    later: z.array(laterWordSchema).optional(),
    /** The threads that were learned before it have been searched for such words. */
    weighed: z.boolean().optional(),
    /** When they retired it by hand. */
    retiredAt: z.string().optional(),
    /** The user rewrote the text, which is then all that the agent gets of the record. */
    edited: z.boolean().optional(),
    /** For a command, the first threads in which it passed. */
    threads: z.array(z.string()).optional(),
    task: taskSchema.optional(),
    failure: failureSchema.optional(),
  })
  .refine(({ kind, origin }) => origin === 'user' || !isInstruction(kind), {
    error: 'only the user can be the origin of a rule or a preference',
  });

export type RecordContent = z.infer<typeof contentSchema>;
export type RecordSource = z.infer<typeof sourceSchema>;
export type Moment = z.infer<typeof momentSchema>;
export type LaterWord = z.infer<typeof laterWordSchema>;
export type Evidence = NonNullable<z.infer<typeof fixSchema>['evidence']>;
export type RecordFile = z.infer<typeof fileSchema>;

export const RECORD_FORMAT: StoredFormat<RecordContent> = { name: 'memory record', version: 3, schema: contentSchema };

/** Fills in what a file of format version 1, or one that was edited by hand, does not say. */
export function completeRecord(id: string, content: RecordContent): MemoryRecord {
  const { kind, origin, text, source, failure, always } = content;
  const record = { id, ...content };
  // An id comes from a statement's first wording.
  const isReworded = () => statementId(text) !== id;
  if (failure ? !text.endsWith(failureTitle('', failure.command)) : origin === 'agent' && isReworded())
    record.edited = true;
  if (content.suggestion !== undefined || !isInstruction(kind)) return record;
  // Version 1 took rules from wording alone.
  return { ...record, suggestion: source !== undefined && !always && !isReworded() };
}

export function failureTitle(error: string, command: string): string {
  return `${error}, from \`${command}\``;
}

/** The kinds that tell the agent what to do, and so carry the user's authority. */
export function isInstruction(kind: RecordKind): boolean {
  return kind === 'rule' || kind === 'preference';
}

/** Ids come from content, so whatever is learned again lands on the same record, or on the mark that it was forgotten. */
export function recordId(...identity: string[]): string {
  return sha256(identity.join('\0')).slice(0, 12);
}

/** The same sentence has the same id, whoever says it and however it is spaced or capitalised. */
export function statementId(text: string): string {
  const words = text.normalize('NFKC').toLowerCase().trim().split(/\s+/);
  return recordId('statement', words.join(' ').replace(/[.!。]$/, ''));
}

export function sourceOf(
  threadId: string,
  { address, source }: Pick<SessionEvent, 'address' | 'source'>,
): RecordSource {
  return { threadId, address, ...source };
}

export function occurrenceCount(record: RecordContent): number {
  return Object.values(record.failure?.occurrences ?? {}).reduce((total, count) => total + count, 0);
}

export function parseKind(name: string): RecordKind {
  const letters = name.toLowerCase().replace(/[\s_-]/g, '');
  const wanted = letters === 'note' || letters === 'task' ? 'tasknote' : letters;
  const kind = RECORD_KINDS.find((candidate) => candidate.replace('-', '') === wanted);
  if (!kind) throw new UsageError(`"${name}" is not a kind of record.`, `Use one of ${RECORD_KINDS.join(', ')}.`);
  return kind;
}
