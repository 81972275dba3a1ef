import { searchTerms } from '../../../support/search-terms';
import { oneLine } from '../../../support/text';
import { TextIndex } from '../../../support/text-index';
import type { GraphNode, MemoryGraph, Reached } from '../graph';
import { programsIn, shapeOf } from '../learning/fingerprint';
import { isInstruction, type MemoryRecord } from '../record';
import type { Plan } from './plan';
import { subjectTerms } from './words';

const MOST_MATCHES = 200;
const MOST_STARTS = 8;
const WORDS_SHOWN = 4;

/** In a task with more subject terms than this, one in common with a record is chance. */
const SHORT_TASK_TERMS = 12;

/** What was observed holds a whole command or request, so one term in common says even less. */
const SHORT_TASK_TERMS_FOR_NOTES = 3;

/** The share of a node's score that passes over a link. */
const LINK_STRENGTH = 0.65;

/** What holds for any work in the project ranks below a good match, and above a chance one. */
const GENERAL_SCORE = 0.5;

/** A record that bears on the task. */
export interface Relevant {
  record: MemoryRecord;
  /** 1 for the best match. */
  score: number;
  why: string;
}

export interface Question {
  task: string;
  plan: Plan;
  /** The known files that the task names. */
  namedFiles: string[];
}

/** The records that share words with the task, those linked to them, and those that hold for any work. Best first. */
export async function findRelevant(
  records: MemoryRecord[],
  graph: MemoryGraph,
  question: Question,
): Promise<Relevant[]> {
  const matches = await matchWords(records, question.task);
  const general = isWork(question) ? generalRecords(records) : [];
  const all = [
    ...matches,
    ...failuresOfNamedCommands(records, question.task),
    ...followLinks(graph, matches, question),
    ...standingRecords(records),
    ...general,
  ];
  const best = new Map<string, Relevant>();
  for (const found of all.sort((one, other) => other.score - one.score)) {
    if (!best.has(found.record.id)) best.set(found.record.id, found);
  }
  return [...best.values()];
}

/** A question that points at nothing, such as a file or a link, needs no tour of the project. */
export function isWork({ task, plan }: Question): boolean {
  return subjectTerms(task).size > 0 && (plan.kind !== 'investigation' || /\w[./_]\w|`/.test(task));
}

function searchableText({ text, files, task }: MemoryRecord): string {
  return [text, ...files.filter((file) => file.edited || !task).map((file) => file.path)].join('\n');
}

async function matchWords(records: MemoryRecord[], task: string): Promise<Relevant[]> {
  const terms = subjectTerms(task);
  if (terms.size === 0 || records.length === 0) return [];
  // The index puts the later of two equal matches first, and that should be the newer.
  const oldestFirst = records.toReversed();
  const index = await TextIndex.build(oldestFirst.map(searchableText));
  const hits = index.search([...new Set(terms.values())].join(' '));
  index.close();
  const matches = hits.flatMap(({ position, score }, rank) => {
    const record = oldestFirst[position];
    if (!record || (rank >= MOST_MATCHES && !isInstruction(record.kind))) return [];
    const shared = new Set(searchTerms(searchableText(record)).filter((term) => terms.has(term)));
    const needed = terms.size > (record.origin === 'observed' ? SHORT_TASK_TERMS_FOR_NOTES : SHORT_TASK_TERMS) ? 2 : 1;
    const words = [...new Set([...shared].map((term) => oneLine(terms.get(term) ?? term, 30)))];
    return shared.size < needed ? [] : [{ record, score, why: `shares "${words.slice(0, WORDS_SHOWN).join('", "')}"` }];
  });
  return matches.map((match) => ({ ...match, score: match.score / (matches[0]?.score ?? 1) }));
}

/** "Run ./check.sh" is made of words that any task has, and names just the command that failed. */
function failuresOfNamedCommands(records: MemoryRecord[], task: string): Relevant[] {
  const words = ` ${(task.toLowerCase().match(/[\w.:-]*\w/g) ?? []).join(' ')} `;
  return records.flatMap((record) => {
    if (!record.failure) return [];
    const names = programsIn(record.failure.command).flatMap((command) => [
      shapeOf(command),
      // As in `bash check.sh`.
      ...(command.args[0]?.toLowerCase().match(/[\w-]+\.\w+$/) ?? []),
    ]);
    // A program's name may be a plain word, as `make` is.
    const name = names.find((one) => words.includes(` ${one} `) && (/\W/.test(one) || subjectTerms(one).size > 0));
    return name ? [{ record, score: 1, why: `is a failure of \`${name}\`, which the task names` }] : [];
  });
}

function followLinks(graph: MemoryGraph, matches: Relevant[], { plan, namedFiles }: Question): Relevant[] {
  const scores = new Map<GraphNode | undefined, number>([
    ...namedFiles.map((file) => [graph.file(file), 1] as const),
    ...matches.slice(0, MOST_STARTS).map(({ record, score }) => [graph.record(record.id), score] as const),
  ]);
  const starts = [...scores.keys()].filter((node) => node !== undefined);
  return graph.walk(starts, plan.branching).flatMap(({ node, from }) => {
    if (!from) return [];
    const score = (scores.get(from.node) ?? 0) * linkStrength(graph, from);
    scores.set(node, score);
    return node.type === 'record' ? [{ record: node.record, score, why: describeLink(from) }] : [];
  });
}

/** A file that many records are about, such as the README, joins records that have nothing else in common. */
function linkStrength(graph: MemoryGraph, { node, steps }: Reached): number {
  const crowding = node.type === 'file' && steps > 0 ? Math.max(1, Math.log(graph.neighbours(node).length)) : 1;
  return LINK_STRENGTH / crowding;
}

function describeLink({ node, from }: Reached): string {
  if (node.type === 'record') return `comes from the same task as ${node.record.id}`;
  return `is about ${node.path}, ${from?.node.type === 'record' ? `as is ${from.node.record.id}` : 'which the task names'}`;
}

/** "Never push to main" shares no word with most tasks and holds for all of them. */
function standingRecords(records: MemoryRecord[]): Relevant[] {
  return records.flatMap((record) => {
    if (record.always) return [{ record, score: 1, why: 'is marked to go with every task' }];
    return isInstruction(record.kind) && !record.suggestion
      ? [{ record, score: LINK_STRENGTH, why: 'is a lasting rule' }]
      : [];
  });
}

/** What a newcomer would ask: how to build and test, what changes together, and what goes wrong again and again. */
function generalRecords(records: MemoryRecord[]): Relevant[] {
  const threadsOf = ({ threads, failure }: MemoryRecord) => (threads ?? Object.keys(failure?.occurrences ?? {})).length;
  const recurs = (record: MemoryRecord) => record.failure?.fix?.evidence !== undefined && threadsOf(record) > 1;
  return records
    .filter((record) => record.kind === 'command' || record.kind === 'file-pair' || recurs(record))
    .sort((one, other) => threadsOf(other) - threadsOf(one))
    .map((record) => ({ record, score: GENERAL_SCORE, why: 'bears on any work in the project' }));
}
