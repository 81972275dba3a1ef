import type { Session, UsageSample } from '../../core/history/model';
import type { Step } from '../../core/history/steps';
import { oneLine } from '../../support/text';
import type { Phase } from '../memory/kinds';
import { leanLevelAt, type LeanChanges } from '../memory/lean';
import { projectPathsFrom, type Project } from '../memory/project';
import { splitIntoTasks, type Task } from './tasks';
import type { Restore } from '../restore/records';
import { measureReading } from './reading';
import { measureRestores } from './restores';
import { isSince, noTokensByPhase, type TaskUsage, type ThreadUsage } from './usage';

const LONGEST_TITLE = 100;

interface Surroundings {
  project: Project;
  leanChanges: LeanChanges;
  restores: Restore[];
  /** Earlier requests are left out. */
  sinceMs: number;
}

/** Shares out a thread's own requests among its tasks, phases and turns. Each request is counted exactly once. */
export async function measureThread(
  session: Session,
  { project, leanChanges, restores, sinceMs }: Surroundings,
): Promise<Omit<ThreadUsage, 'stamp' | 'threadId' | 'agent' | 'path' | 'project' | 'followUps'>> {
  // The count that follows a compaction has no input: it is the agent's estimate, and no request.
  const requests = session.usage.filter(({ inherited, inputTokens }) => !inherited && inputTokens > 0);
  const tasks = splitIntoTasks(session);
  const toProjectPath = await projectPathsFrom(project, session.meta.cwd ?? project.root);
  const isCounted = ({ time }: UsageSample) => isSince(time, sinceMs);
  return {
    firstRequestAt: requests[0]?.time,
    tasks: measureTasks(tasks, requests, isCounted).filter((task) => task.requests > 0),
    turns: measureTurns(session, requests.filter(isCounted), leanChanges),
    restores: measureRestores(session, requests, restores, isCounted),
    ...measureReading(session, requests, { sinceMs, nameOf: (file) => toProjectPath(file) ?? file }),
  };
}

function measureTasks(
  tasks: Task[],
  requests: UsageSample[],
  isCounted: (request: UsageSample) => boolean,
): TaskUsage[] {
  const requestsOf = new Map<Task | undefined, UsageSample[]>();
  for (const request of requests) {
    // There is no task at all where the user undid every turn, and those turns were paid for too.
    const task = tasks.findLast(({ start }) => start < request.eventCount) ?? tasks[0];
    const own = requestsOf.get(task) ?? [];
    own.push(request);
    requestsOf.set(task, own);
  }
  return [...requestsOf].map(([task, own]) => measureTask(task, own, isCounted));
}

function measureTask(
  task: Task | undefined,
  requests: UsageSample[],
  isCounted: (request: UsageSample) => boolean,
): TaskUsage {
  const { address = '', time } = task?.events[0] ?? requests[0] ?? {};
  const counts = { requests: 0, input: 0, cached: 0, output: 0, phases: noTokensByPhase() };
  let from = 0;
  let hasEdited = false;
  for (const request of requests) {
    const { eventCount, inputTokens, cachedTokens, outputTokens } = request;
    const steps = task?.steps.filter(({ position }) => position >= from && position < eventCount) ?? [];
    const phase = phaseOf(steps, hasEdited);
    hasEdited ||= phase === 'editing';
    from = eventCount;
    if (!isCounted(request)) continue;
    counts.requests++;
    counts.input += inputTokens;
    counts.cached += cachedTokens;
    counts.output += outputTokens;
    counts.phases[phase] += inputTokens + outputTokens;
  }
  return { title: titleOf(task), time, address, ...counts };
}

/** What is neither reading, editing nor checking, such as a commit or the answer, is follow-up once there was an edit. */
function phaseOf(steps: Step[], hasEdited: boolean): Phase {
  const purposes = new Set(steps.map(({ purpose }) => purpose));
  if (purposes.has('edit')) return 'editing';
  if (purposes.has('test') || purposes.has('build')) return 'testing';
  return purposes.has('read') || purposes.has('search') || !hasEdited ? 'exploring' : 'follow-up';
}

function titleOf(task: Task | undefined): string {
  if (!task) return 'Turns that were undone';
  if (task.request) return oneLine(task.request, LONGEST_TITLE);
  return task.events.some(({ kind }) => kind === 'handoff')
    ? 'Work carried on after a handoff'
    : 'Work for another agent';
}

/** Only turns that the user started: PackedIn's own prompts, compactions and a subagent's work would blur the comparison. */
function measureTurns({ events }: Session, requests: UsageSample[], leanChanges: LeanChanges): ThreadUsage['turns'] {
  const starts = events.flatMap(({ kind }, position) =>
    kind === 'user' || kind === 'prompt' ? [{ kind, position }] : [],
  );
  const compactions = new Set(events.flatMap(({ kind, address }) => (kind === 'compaction' ? address : [])));
  const turns = new Map<number, ThreadUsage['turns'][number]>();
  for (const { address, eventCount, outputTokens, time } of requests) {
    const start = starts.findLast(({ position }) => position < eventCount);
    if (start?.kind !== 'user' || compactions.has(address)) continue;
    const { lean = leanLevelAt(leanChanges, time), output = 0 } = turns.get(start.position) ?? {};
    turns.set(start.position, { lean, output: output + outputTokens });
  }
  return [...turns.values()];
}
