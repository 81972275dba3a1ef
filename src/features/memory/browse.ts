// Memory as a person looks through it: searched, described, and as the neighbourhood of one record or file.
import { searchTerms } from '../../support/search-terms';
import { counted, oneLine } from '../../support/text';
import { MemoryGraph, nodeKey, type GraphNode } from './graph';
import { KIND_LABELS, ORIGIN_LABELS, STANDING_LABELS, type RecordKind } from './kinds';
import { occurrenceCount, type MemoryRecord } from './record';
import { fixWording, laterWording } from './retrieval/wording';
import { dayOf, heldSince, standingOf } from './standing';

const NEIGHBOURHOOD_BRANCHING = [12, 3];
const LONGEST_LABEL = 120;

export type Focus = { recordId: string } | { file: string };

export interface DrawnNode {
  key: string;
  kind: RecordKind | 'file';
  label: string;
  focus: Focus;
  /** The node through which it was reached. The centre has none. */
  parentKey?: string;
}

export interface Neighbourhood {
  /** The centre first. */
  nodes: DrawnNode[];
  links: [string, string][];
  /** How many of the centre's neighbours did not fit. */
  notDrawn: number;
}

/** The records in which every word of the query starts a word, of the text, a file, the kind or the id. */
export function searchRecords(records: MemoryRecord[], query: string): MemoryRecord[] {
  const wanted = searchTerms(query);
  const literal = query.trim().toLowerCase();
  return records.filter((record) => {
    const files = record.files.map(({ path }) => path);
    const text = [record.id, record.kind, record.text, record.task?.outcome, ...files].join('\n');
    if (text.toLowerCase().includes(literal)) return true;
    const terms = searchTerms(text);
    return wanted.length > 0 && wanted.every((start) => terms.some((term) => term.startsWith(start)));
  });
}

/** "Failure · observed · 3 times · 2026-04-11 · a412". */
export function recordFacts(record: MemoryRecord): string {
  const standing = standingOf(record);
  return [
    standing ? `${STANDING_LABELS[standing]} ${record.kind}` : KIND_LABELS[record.kind],
    ORIGIN_LABELS[record.origin],
    record.edited && 'edited',
    record.always && 'goes with every task',
    record.task?.kind,
    record.failure && counted(occurrenceCount(record), 'time'),
    dayOf(heldSince(record)),
    record.source?.address,
  ]
    .filter(Boolean)
    .join(' · ');
}

/** What a learned record holds beside its text. */
export function recordDetails(record: MemoryRecord): string {
  if (record.failure) return record.edited ? '' : fixWording(record);
  if (record.later) return laterWording(record).join('\n');
  const { outcome, checks = [] } = record.task ?? {};
  return [outcome && `The agent answered: ${outcome}`, ...checks.map((check) => `Passed: ${check}`)]
    .filter(Boolean)
    .join('\n');
}

/** Undefined where memory knows nothing of the record or file. */
export function neighbourhoodOf(records: MemoryRecord[], focus: Focus): Neighbourhood | undefined {
  const graph = new MemoryGraph(records);
  const centre = 'file' in focus ? graph.file(focus.file) : graph.record(focus.recordId);
  if (!centre) return undefined;
  const reached = graph.walk([centre], NEIGHBOURHOOD_BRANCHING);
  const stepsTo = new Map(reached.map(({ node, steps }) => [node, steps]));
  return {
    nodes: reached.map(({ node, from }) => ({ ...draw(node), parentKey: from && nodeKey(from.node) })),
    links: reached.flatMap(({ node, steps }) =>
      graph
        .neighbours(node)
        .filter((other) => stepsTo.get(other) === steps + 1)
        .map((other): [string, string] => [nodeKey(node), nodeKey(other)]),
    ),
    notDrawn: graph.neighbours(centre).filter((node) => !stepsTo.has(node)).length,
  };
}

function draw(node: GraphNode): DrawnNode {
  const key = nodeKey(node);
  if (node.type === 'file') return { key, kind: 'file', label: node.path, focus: { file: node.path } };
  const { id, kind, text } = node.record;
  return { key, kind, label: oneLine(text, LONGEST_LABEL), focus: { recordId: id } };
}
