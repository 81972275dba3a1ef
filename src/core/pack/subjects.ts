import path from 'node:path';
import * as z from 'zod';

/**
 * `current` is what the session's reads and edits add up to, `work-tree` is text from the file on disk, which differs
 * from that, and `uncertain` is the last known text of a file that something else may have changed.
 */
export const FILE_FORMS = ['current', 'work-tree', 'uncertain'] as const;

export type FileForm = (typeof FILE_FORMS)[number];

export const subjectSchema = z.object({
  /** `results` are tests, errors and subagents' reports, and `other` is the rest of what tools printed. */
  kind: z.enum(['conversation', 'file', 'results', 'other']),
  /** Of a file, from the session's folder if it is inside it. */
  path: z.string().optional(),
  /** Of an output, the command or tool that printed it. Older packs lack it. */
  title: z.string().optional(),
  /** The first and last of a file's lines on this page, where their numbers are known. */
  lines: z.tuple([z.number(), z.number()]).optional(),
  /** Some lines between those two are not on the page. */
  hasGaps: z.boolean().optional(),
  form: z.enum(FILE_FORMS).optional(),
  /** The first and last event of a conversation, or the first of anything else. */
  addresses: z.array(z.string()),
  /** Where it starts on the page: in pixels, and in the page's plain text. */
  x: z.number(),
  y: z.number(),
  offset: z.number(),
});

/** One thing that a page shows. A subject that runs over several pages is listed on each. */
export type Subject = z.infer<typeof subjectSchema>;

const TOPICS_A_PAGE = 4;

interface DescribedPage {
  subjects: Subject[];
  topics: string[];
  firstAddress?: string;
  lastAddress?: string;
}

const FORM_WORDS: Record<FileForm, string> = {
  current: 'current',
  'work-tree': 'from the work tree',
  uncertain: 'uncertain',
};

/**
 * What a page shows, as one line: `conversation a5-a412; src/parser.go 1-435, current`. Beyond `most` subjects the rest
 * are counted. A page of format 1 has no subjects, and is named by its addresses and files.
 */
export function describeSubjects(page: DescribedPage, most = Infinity): string {
  const { subjects, topics, firstAddress, lastAddress } = page;
  if (subjects.length === 0) return [range([firstAddress, lastAddress]), ...topics].join(', ');
  const rest = subjects.length > most ? [`${subjects.length - most} more`] : [];
  return [...subjects.slice(0, most).map(describeSubject), ...rest].join('; ');
}

export function describeSubject(
  subject: Pick<Subject, 'kind' | 'title' | 'path' | 'lines' | 'hasGaps' | 'form' | 'addresses'>,
): string {
  const { kind, title, lines, hasGaps, form, addresses } = subject;
  if (kind === 'conversation') return `${kind} ${range(addresses)}`;
  if (kind !== 'file') return title ? `${range(addresses)} \`${title}\`` : `output from ${range(addresses)} on`;
  return (
    [subject.path, hasGaps && 'parts of', lines ? range(lines) : 'excerpt'].filter(Boolean).join(' ') +
    (form ? `, ${FORM_WORDS[form]}` : '')
  );
}

/** The names of the files that take up the most of a page whose plain text is this long. */
export function topicsOf(subjects: Subject[], length: number): string[] {
  const sized = subjects.map((subject, index) => ({
    ...subject,
    size: (subjects[index + 1]?.offset ?? length) - subject.offset,
  }));
  const names = sized.sort((one, other) => other.size - one.size).flatMap((subject) => subject.path ?? []);
  return [...new Set(names.map((name) => path.win32.basename(name)))].slice(0, TOPICS_A_PAGE);
}

function range(ends: (string | number | undefined)[]): string {
  return [...new Set(ends)].join('-');
}
