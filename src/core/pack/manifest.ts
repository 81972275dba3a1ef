import * as z from 'zod';
import { AGENT_IDS } from '../history/model';
import { DENSITIES } from '../pages/model';
import { ORIGINS } from '../briefing/section';
import type { StoredFormat } from '../../support/stored';
import { subjectSchema } from './subjects';

const probesSchema = z.array(z.object({ label: z.string(), value: z.string() }));

const pageSchema = z.object({
  width: z.number(),
  height: z.number(),
  tokens: z.number(),
  bytes: z.number(),
  sha256: z.string(),
  /** The page's check words and its probes. They are nowhere in the text layer. */
  seal: z.string(),
  probes: probesSchema,
  /** Strings in the next denser type, at the foot of the last page. */
  trial: z.object({ density: z.enum(DENSITIES), probes: probesSchema }).optional(),
  firstAddress: z.string().optional(),
  lastAddress: z.string().optional(),
  /** The names of the files that take up the most of the page. */
  topics: z.array(z.string()),
  /** What the page shows, in order. Empty in a pack of format 1. */
  subjects: z.array(subjectSchema).default([]),
});

const manifestSchema = z.object({
  id: z.string(),
  createdAt: z.string(),
  /** Made in the background, and replaced by the thread's next draft. */
  draft: z.boolean(),
  /** Whose session it is. Packs that name none are from before there was a second agent. */
  agent: z.enum(AGENT_IDS).default('codex'),
  /** Where it was drawn and priced for a model of another agent. */
  drawnFor: z.enum(AGENT_IDS).optional(),
  threadId: z.string(),
  sessionPath: z.string(),
  cwd: z.string().optional(),
  /** The folder from which the briefing names files, where the session last worked. Older packs lack it. */
  root: z.string().optional(),
  /** The opening of the latest request. */
  title: z.string(),
  /** The logs of the whole chain, oldest first. */
  files: z.array(z.object({ letter: z.string(), path: z.string(), threadId: z.string(), lines: z.number() })),
  /** The packs through which the chain came, oldest first. */
  earlierPackIds: z.array(z.string()),
  /** `text` also where pages were asked for and would have cost more than the same text. */
  density: z.enum(DENSITIES),
  budget: z.number(),
  /** At the prices of the model that it was drawn for. */
  tokens: z.object({ pages: z.number(), text: z.number(), total: z.number() }),
  /** The source's context when it was packed, and an estimate of the new thread's, instructions included. */
  context: z.object({ before: z.number().nullable(), after: z.number(), window: z.number().nullable() }),
  pages: z.array(pageSchema),
  /** Images that the user attached. They are sent after the pages, and counted among their tokens. */
  images: z.array(z.object({ address: z.string(), sha256: z.string() })).optional(),
  /** What the check asks about: the latest request, and one value in the briefing. Stored packs fix these names. */
  latestRequestAddress: z.string().optional(),
  cardCheck: z.object({ question: z.string(), answer: z.string() }),
  /** The last request was left unanswered, so the new thread should carry on by itself. */
  cutOff: z.boolean(),
  secretsMasked: z.number(),
  /** Which secrets were recognised when it was made. Absent is fewer than any version. */
  maskingVersion: z.number().optional(),
  /** Parts of the chain's history that were already lost when this pack was made. */
  gaps: z.array(z.string()).optional(),
  warnings: z.array(z.string()),
});

export type Manifest = z.infer<typeof manifestSchema>;

export const MANIFEST_FORMAT: StoredFormat<Manifest> = { name: 'pack manifest', version: 2, schema: manifestSchema };

const contentsSchema = z.object({
  /** handoff.md in parts, each with who wrote it. */
  sections: z.array(z.object({ id: z.string(), title: z.string(), origin: z.enum(ORIGINS), body: z.string() })),
  /** For each event with text: how many of its characters are shown, repeat text shown elsewhere, or are left out. */
  coverage: z.array(
    z.object({
      address: z.string(),
      kind: z.string(),
      inState: z.boolean(),
      kept: z.number(),
      repeated: z.number(),
      omitted: z.number(),
    }),
  ),
});

export type PackContents = z.infer<typeof contentsSchema>;

export const CONTENTS_FORMAT: StoredFormat<PackContents> = {
  name: 'pack contents',
  version: 1,
  schema: contentsSchema,
};

export interface Pack {
  id: string;
  dir: string;
  handoffPath: string;
  transcriptPath: string;
  pages: { path: string; textPath: string }[];
  imagePaths: string[];
  manifest: Manifest;
}
