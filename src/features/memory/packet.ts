import { joinParts, typedText } from '../../core/history/user-text';
import { quotePassage } from '../library/quote';
import { searchLibrary } from '../library/search';
import { describeError } from '../../support/errors';
import { maskSecrets } from '../../support/secrets';
import { counted, formatNumber, oneLine, opening } from '../../support/text';
import { readFootprints } from './footprints';
import { MemoryGraph } from './graph';
import { afterMessages, readWeighedMemory } from './learning/later-words';
import { locateProject } from './project';
import { gatherCandidates, type Candidate } from './retrieval/candidates';
import { fillBudget, type Filled } from './retrieval/optimise';
import { planPacket, type Plan } from './retrieval/plan';
import { findRelevant, isWork } from './retrieval/relevance';
import { isChangedOutside, isRetired } from './standing';
import { pathsMentionedIn, CurrentFiles } from './current-files';

const DEFAULT_BUDGET = 1500;
const LONGEST_TASK = 8000;
const LIBRARY_SHARE = 0.6;

/** Agents cut a hook's text at about 10,000 bytes, and the lean instruction may stand beside the packet. */
const MOST_HOOK_BYTES = 8000;

interface PacketRequest {
  task: string;
  cwd: string;
  /** In tokens. It is never exceeded. */
  budget?: number;
  /** Leaves out what was learned from these threads, for a reader who has their history already. */
  exceptThreads?: string[];
  /** The text will have a developer's authority, so it holds nothing that a tool printed, a document says or the agent said. */
  forHook?: boolean;
}

interface Packet extends Filled {
  budget: number;
  plan: Plan;
  /** How many records had nothing to do with the task. */
  unrelated: number;
  /** What could not be read, each as a sentence. */
  problems: string[];
}

/** What the project knows that bears on a task. The text is empty where nothing does. */
export async function buildPacket(request: PacketRequest): Promise<Packet> {
  const { budget = DEFAULT_BUDGET, exceptThreads = [], forHook = false } = request;
  const task = opening(request.task, LONGEST_TASK);
  const project = await locateProject(request.cwd);
  const memory = await readWeighedMemory(project);
  // A hook's task is the user's own prompt, and so their latest word.
  const prompt = forHook ? [{ time: new Date().toISOString(), typed: typedText(joinParts([{ text: task }])) }] : [];
  const records = afterMessages(memory.records, prompt).filter((record) =>
    record.source && exceptThreads.includes(record.source.threadId)
      ? isChangedOutside(record, exceptThreads)
      : !isRetired(record),
  );
  const graph = new MemoryGraph(records);
  const namedFiles = filesNamedIn(task, graph);
  const plan = planPacket(task, namedFiles.length);
  const question = { task, plan, namedFiles };
  const relevant = await findRelevant(records, graph, question);
  const currentFiles = new CurrentFiles(project.root);
  const problems = memory.problems.map(({ message }) => message);
  const known = isWork(question) ? await readFootprints(project) : [];
  const footprints = known.filter(({ threadId }) => !exceptThreads.includes(threadId));
  const candidates = await gatherCandidates(relevant, { footprints, currentFiles, authority: forHook });
  try {
    if (!forHook) candidates.push(...(await libraryCandidates(request.cwd, task, budget)));
  } catch (error) {
    problems.push(describeError(error));
  }
  const room = { tokens: budget, bytes: forHook ? MOST_HOOK_BYTES : Infinity };
  return {
    ...fillBudget(candidates.map(withoutSecrets), plan, room),
    budget,
    plan,
    unrelated: records.length - relevant.length,
    problems,
  };
}

/** The plan, and why each item was kept or dropped, for a person. */
export function explainPacket({ plan, choices, tokens, budget, unrelated }: Packet): string {
  const lines = choices.flatMap(({ source, id, text, why, dropped }) => [
    `${dropped ? 'dropped' : 'kept   '}  ${source.padEnd(9)}  ${oneLine(text, 90)}`,
    `${' '.repeat(20)}${text.includes(id) ? '' : `${id} `}${why}${dropped ? `, but ${dropped}` : ''}`,
  ]);
  return [
    `Kind of task: ${plan.kind}. Breadth: ${plan.breadth}, so ${counted(plan.branching.length, 'step')} through the graph.`,
    `${formatNumber(tokens)} of ${counted(budget, 'token')} used. ${counted(unrelated, 'record')} left out as unrelated.`,
    ...(lines.length > 0 ? ['', ...lines] : []),
  ].join('\n');
}

/** A task may give a file's name alone, or its whole path on disk. */
function filesNamedIn(task: string, graph: MemoryGraph): string[] {
  const mentions = pathsMentionedIn(task).map((mention) => `/${mention}`);
  return graph
    .paths()
    .filter((path) => mentions.some((mention) => mention.endsWith(`/${path}`) || `/${path}`.endsWith(mention)));
}

async function libraryCandidates(root: string, query: string, budget: number): Promise<Candidate[]> {
  const passages = await searchLibrary({ root, query, budget: Math.floor(budget * LIBRARY_SHARE) });
  return passages.map((passage) => ({
    source: 'library',
    id: passage.source,
    text: quotePassage(passage),
    why: `is among the best passages of the topic ${passage.mod}`,
  }));
}

/** Records are masked when they are written, but anyone can edit their files. */
function withoutSecrets(candidate: Candidate): Candidate {
  return { ...candidate, text: maskSecrets(candidate.text).text };
}
