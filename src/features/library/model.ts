import * as z from 'zod';

const passageSchema = z.object({
  /** The headings above the passage, outermost first. */
  headings: z.array(z.string()),
  text: z.string(),
  /** Counted from 1, in the source if that is plain text, and otherwise in its Markdown copy. */
  line: z.number(),
  page: z.number().optional(),
});
export type Passage = z.infer<typeof passageSchema>;

/** Raise this when a file would now be read otherwise, and every source is extracted again. */
export const EXTRACTION_VERSION = 3;

/** What one file's content comes to. A failure is kept too, so that a bad file is not tried again until it changes. */
export const extractionSchema = z.union([
  z.object({ failure: z.string() }),
  z.object({
    markdown: z.string(),
    passages: z.array(passageSchema),
    topics: z.array(z.string()),
    notes: z.string(),
    summary: z.string(),
    /** Why the text may be wrong. */
    warning: z.string().optional(),
  }),
]);
export type Extraction = z.infer<typeof extractionSchema>;

const sourceSchema = z.object({
  /** As it is cited: a path from the project's root, an absolute path or a URL. */
  source: z.string(),
  /** The comment above the source in references.md. */
  label: z.string().optional(),
  /** The file that the passages' line numbers refer to. */
  file: z.string(),
  /** Size and times: while they stay the same, the file is not read. */
  fingerprint: z.string(),
  /** A hash of the content, its format and the extraction's version, which names the stored extraction. */
  contentId: z.string(),
  passageCount: z.number(),
  topics: z.array(z.string()),
  failure: z.string().optional(),
  warning: z.string().optional(),
});
export type Source = z.infer<typeof sourceSchema>;

const problemSchema = z.object({
  source: z.string(),
  message: z.string(),
  /** Set when all that is missing is the user's consent: the real path, glob or URL to allow. */
  needsConsent: z.string().optional(),
  /** Set when a URL now gives something else altogether, which the user may take in place of the old copy. */
  changed: z.boolean().optional(),
});
export type Problem = z.infer<typeof problemSchema>;

export const modSchema = z.object({
  name: z.string(),
  /** Its title and other names in registry.json. */
  aliases: z.array(z.string()),
  sources: z.array(sourceSchema),
  problems: z.array(problemSchema),
  /** The files and folders from references.md in which a change calls for an update. */
  watched: z.array(z.string()),
});
export type Mod = z.infer<typeof modSchema>;

export interface Progress {
  signal?: AbortSignal;
  report?: (message: string) => void;
}
