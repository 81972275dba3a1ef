import { AGENT_IDS, type AgentId } from '../../core/history/model';
import { addUpFollowUps, hasWork, type Totals } from '../follow-up/model';
import { LEAN_LEVELS, PHASES, type LeanLevel, type Phase } from '../memory/kinds';
import { locateProject } from '../memory/project';
import { sum } from './sum';
import { collectUsage, storedUsage, type UsageFilter } from './collect';
import {
  isSince,
  mergeHotSpots,
  noTokensByPhase,
  REREADING_STEPS,
  type HotSpot,
  type RestoreUsage,
  type TaskUsage,
  type ThreadUsage,
} from './usage';

const MOST_HOT_SPOTS = 10;
const DAY_MS = 24 * 60 * 60 * 1000;

/** The part of a handoff's record that tells what it cost. Failed handoffs cost something too. */
interface HandoffCost {
  source: { threadId: string };
  startedAt: string;
  spent: { input: number; output: number }[];
}

export interface ReportRequest extends Pick<UsageFilter, 'signal' | 'onProgress'> {
  /** Without it, the report is across projects. */
  cwd?: string;
  days?: number;
  handoffs: HandoffCost[];
}

export interface Spending {
  /** Input and output together. */
  tokens: number;
  requests: number;
  input: number;
  cached: number;
  output: number;
  phases: Record<Phase, number>;
}

export interface Report {
  /** Null across projects. */
  project: string | null;
  days: number | null;
  threads: number;
  totals: Spending;
  /** Of the input, from 0 to 1. */
  cachedShare: number;
  projects: (Spending & { name: string; home: string; threads: number })[];
  tasks: (TaskUsage & Spending & { project: string; path: string })[];
  hotSpots: (HotSpot & { project: string })[];
  rereading: {
    steps: number;
    compactions: { count: number; tokens: number };
    handoffs: { count: number; tokens: number };
  };
  /** An estimate of the input that restored packs made up. It is part of the totals. */
  restores: RestoreUsage;
  /** For each agent that compacted: what followed its restores, and its compactions that had none. */
  followUps: { agent: AgentId; restored: Totals; without: Totals }[];
  /** What the handoffs themselves spent: summary, checks and first turn. */
  handoffCost: { attempts: number; tokens: number };
  lean: { level: LeanLevel; turns: number; output: number }[];
  problems: string[];
}

/** Where the tokens went, by the agents' own counts. Every list stands costliest first. */
export async function buildReport({ cwd, days, handoffs, ...controls }: ReportRequest): Promise<Report> {
  const project = cwd === undefined ? undefined : await locateProject(cwd);
  const sinceMs = days === undefined ? undefined : Date.now() - days * DAY_MS;
  const { threads, problems } = await collectUsage({ project, sinceMs, ...controls });
  const tasks = threads.flatMap(({ tasks, project, path }) =>
    tasks.map((task) => ({ ...task, ...addUp([task]), project: project.name, path })),
  );
  const totals = addUp(tasks);
  const projects = byProject(threads);
  return {
    project: project?.name ?? null,
    days: days ?? null,
    threads: threads.length,
    totals,
    cachedShare: totals.input > 0 ? totals.cached / totals.input : 0,
    projects: costliestFirst(projects.map(({ name, home, own }) => ({ name, home, ...spendingOf(own) }))),
    tasks: costliestFirst(tasks),
    hotSpots: costliestFirst(projects.flatMap(({ name, own }) => hotSpotsOf(name, own))).slice(0, MOST_HOT_SPOTS),
    rereading: await rereading(threads),
    restores: addUpRestores(threads),
    followUps: compareFollowUps(threads),
    handoffCost: costOfHandoffs(
      handoffs.filter(({ startedAt }) => isSince(startedAt, sinceMs ?? -Infinity)),
      threads,
    ),
    lean: byLeanLevel(threads),
    problems,
  };
}

function addUp(tasks: TaskUsage[]): Spending {
  const total = (field: 'requests' | 'input' | 'cached' | 'output') => sum(tasks.map((task) => task[field]));
  const phases = noTokensByPhase();
  for (const phase of PHASES) phases[phase] = sum(tasks.map((task) => task.phases[phase]));
  const [input, output] = [total('input'), total('output')];
  return { tokens: input + output, requests: total('requests'), input, cached: total('cached'), output, phases };
}

function addUpRestores(threads: ThreadUsage[]): RestoreUsage {
  const total = (field: keyof RestoreUsage) => sum(threads.map(({ restores }) => restores[field]));
  return { count: total('count'), cached: total('cached'), uncached: total('uncached') };
}

function compareFollowUps(threads: ThreadUsage[]): Report['followUps'] {
  return AGENT_IDS.flatMap((agent) => {
    const all = threads.flatMap((thread) => (thread.agent === agent ? thread.followUps : [])).filter(hasWork);
    const restored = addUpFollowUps(all.filter(({ restore }) => restore));
    return all.length > 0 ? { agent, restored, without: addUpFollowUps(all.filter(({ restore }) => !restore)) } : [];
  });
}

function byProject(threads: ThreadUsage[]): { name: string; home: string; own: ThreadUsage[] }[] {
  const projects = new Map(threads.map(({ project }) => [project.home, project]));
  return [...projects.values()].map(({ name, home }) => ({
    name,
    home,
    own: threads.filter(({ project }) => project.home === home),
  }));
}

function spendingOf(threads: ThreadUsage[]): Spending & { threads: number } {
  return { threads: threads.length, ...addUp(threads.flatMap(({ tasks }) => tasks)) };
}

function hotSpotsOf(project: string, threads: ThreadUsage[]): Report['hotSpots'] {
  const spots = threads.flatMap(({ hotSpots }) => hotSpots);
  return mergeHotSpots(spots, MOST_HOT_SPOTS).map((spot) => ({ ...spot, project }));
}

function byLeanLevel(threads: ThreadUsage[]): Report['lean'] {
  return LEAN_LEVELS.map((level) => {
    const turns = threads.flatMap((thread) => thread.turns).filter(({ lean }) => lean === level);
    return { level, turns: turns.length, output: sum(turns.map(({ output }) => output)) };
  });
}

async function rereading(threads: ThreadUsage[]): Promise<Report['rereading']> {
  const afterCompactions = threads.flatMap(({ compactions }) => compactions);
  const afterHandoffs: number[] = [];
  for (const { handoff } of threads) {
    const known = handoff && (await filesReadInChain(handoff.sourceThreadId, threads));
    if (known) afterHandoffs.push(sum(handoff.reads.filter(({ path }) => known.has(path)).map(({ tokens }) => tokens)));
  }
  const summarise = (costs: number[]) => ({ count: costs.length, tokens: Math.round(sum(costs)) });
  return { steps: REREADING_STEPS, compactions: summarise(afterCompactions), handoffs: summarise(afterHandoffs) };
}

/** Undefined where the source is unknown: counting that handoff as free of re-reading would flatter it. */
async function filesReadInChain(sourceThreadId: string, threads: ThreadUsage[]): Promise<Set<string> | undefined> {
  const chain: ThreadUsage[] = [];
  for (let id: string | undefined = sourceThreadId; id !== undefined; id = chain.at(-1)?.handoff?.sourceThreadId) {
    const isWanted = ({ threadId }: ThreadUsage) => threadId === id;
    const thread = threads.find(isWanted) ?? (await storedUsage(id).catch(() => undefined));
    if (!thread || chain.some(isWanted)) break;
    chain.push(thread);
  }
  return chain.length > 0 ? new Set(chain.flatMap(({ filesRead }) => filesRead)) : undefined;
}

function costOfHandoffs(handoffs: HandoffCost[], threads: ThreadUsage[]): Report['handoffCost'] {
  const threadIds = new Set(threads.map(({ threadId }) => threadId));
  const own = handoffs.filter(({ source }) => threadIds.has(source.threadId));
  return {
    attempts: own.length,
    tokens: sum(own.flatMap(({ spent }) => spent).map((call) => call.input + call.output)),
  };
}

function costliestFirst<Item extends { tokens: number }>(items: Item[]): Item[] {
  return items.toSorted((one, other) => other.tokens - one.tokens);
}
