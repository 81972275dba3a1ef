import { counted } from '../../../support/text';
import type { CurrentFiles } from '../current-files';
import { mostUsedFiles, type Footprint } from '../footprints';
import type { RecordKind } from '../kinds';
import { isInstruction } from '../record';
import { heldSince } from '../standing';
import type { Source } from './plan';
import type { Relevant } from './relevance';
import { flatten, recordWording, staleWording } from './wording';

/** A record that scores less than this share of the best match is related only by accident. */
const WEAKEST_SCORE = 0.2;

/** Bounds the files that are hashed and the items that are explained, however large the memory is. */
const MOST_RECORDS = 300;
const MOST_FILES = 40;

const SOURCE_OF_KIND: Record<RecordKind, Source> = {
  rule: 'rules',
  preference: 'rules',
  decision: 'decisions',
  'dead-end': 'decisions',
  failure: 'failures',
  'task-note': 'tasks',
  'file-pair': 'tasks',
  command: 'checks',
};

/** Something that could go into the packet. */
export interface Candidate {
  source: Source;
  /** The record's id, the file's path, or where a passage comes from. */
  id: string;
  text: string;
  /** For a rule, the user's last word for it. */
  time?: string;
  /** Why it was considered. */
  why: string;
  /** Why it is not in the packet. */
  dropped?: string;
}

interface Surroundings {
  footprints: Footprint[];
  currentFiles: CurrentFiles;
  authority: boolean;
}

/** What memory offers for a task, best first within each source, and checked against the work tree as it is now. */
export async function gatherCandidates(relevant: Relevant[], surroundings: Surroundings): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const found of relevant.slice(0, MOST_RECORDS)) candidates.push(await recordCandidate(found, surroundings));
  for (const { path, threads } of mostUsedFiles(surroundings.footprints).slice(0, MOST_FILES)) {
    const dropped = (await surroundings.currentFiles.state({ path })) === 'missing' ? 'it is gone' : undefined;
    candidates.push({
      source: 'files',
      id: path,
      text: flatten(path),
      why: `was used in ${counted(threads, 'thread')}`,
      dropped,
    });
  }
  return candidates;
}

async function recordCandidate({ record, score, why }: Relevant, surroundings: Surroundings): Promise<Candidate> {
  const text = recordWording(record, surroundings);
  const source = SOURCE_OF_KIND[record.kind];
  const time = source === 'rules' ? heldSince(record).time : undefined;
  const candidate = { source, id: record.id, text: text ?? flatten(record.text), why, ...(time && { time }) };
  if (record.suggestion) return { ...candidate, dropped: 'it is a suggestion that you have not confirmed' };
  if (text === undefined) {
    return { ...candidate, dropped: surroundings.authority ? 'a hook may not send it' : 'no fix for it is proven' };
  }
  const binding = isInstruction(record.kind) || record.always === true;
  if (score < WEAKEST_SCORE && !binding) return { ...candidate, dropped: 'it is too loosely related' };
  const { stale, allGone } = await surroundings.currentFiles.check(record);
  if (allGone && !binding) return { ...candidate, dropped: 'the files that it is about are gone' };
  // That two files change together holds whatever they contain.
  return record.kind === 'file-pair' ? candidate : { ...candidate, text: text + staleWording(stale) };
}
