import type { Address } from '../../core/history/events';
import type { Session, UsageSample } from '../../core/history/model';
import { deriveSteps, type Step } from '../../core/history/steps';
import { oneLine } from '../../support/text';
import { sum } from './sum';
import { isSince, mergeHotSpots, REREADING_STEPS, type HotSpot, type ThreadUsage } from './usage';

const MOST_HOT_SPOTS = 100;
const LONGEST_COMMAND = 100;

interface CostedStep {
  step: Step;
  tokens: number;
  /** A step that read several files is shared equally among them. */
  reads: { path: string; tokens: number }[];
}

/** What the agent's commands added to the context, and how much of that it had read before. */
export function measureReading(
  session: Session,
  requests: UsageSample[],
  { sinceMs, nameOf }: { sinceMs: number; nameOf: (file: string) => string },
): Pick<ThreadUsage, 'hotSpots' | 'compactions' | 'filesRead' | 'handoff'> {
  const { events, usage, meta } = session;
  const steps = costSteps(deriveSteps(events, meta.cwd), outputCosts(session, requests), nameOf);
  const earlier = events.findLastIndex(({ time }) => !isSince(time, sinceMs)) + 1;
  const ownFrom = Math.max(earlier, usage.findLast(({ inherited }) => inherited)?.eventCount ?? 0);
  const firstReads = (position: number) => {
    const next = events.findIndex(({ kind }, index) => kind === 'compaction' && index > position);
    const following = steps.filter(({ step }) => step.position > position && (next < 0 || step.position < next));
    return following.slice(0, REREADING_STEPS).flatMap(({ reads }) => reads);
  };
  const readBefore = (position: number) =>
    new Set(steps.flatMap(({ step, reads }) => (step.position < position ? reads.map(({ path }) => path) : [])));
  // Where no step follows, nothing was measured, and a zero would lower the mean.
  const isMeasured = (position: number) => position >= ownFrom && position < (steps.at(-1)?.step.position ?? 0);
  const compactions = events.flatMap(({ kind }, position) => {
    if (kind !== 'compaction' || !isMeasured(position)) return [];
    const known = readBefore(position);
    return [sum(firstReads(position).map(({ path, tokens }) => (known.has(path) ? tokens : 0)))];
  });
  const [handoff] = events.flatMap((event, position) =>
    event.kind === 'handoff' && isMeasured(position)
      ? [{ sourceThreadId: event.sourceThreadId, reads: firstReads(position) }]
      : [],
  );
  const hotSpots = mergeHotSpots(steps.filter(({ step }) => step.position >= ownFrom).flatMap(spotsOf), MOST_HOT_SPOTS);
  return { hotSpots, compactions, filesRead: [...readBefore(Infinity)], handoff };
}

/**
 * An agent counts requests, not outputs. What a request's input has beyond the one before and its answer is what came in
 * between, so that growth is shared among those outputs and messages by their length.
 */
function outputCosts({ events }: Session, requests: UsageSample[]): Map<Address, number> {
  const outputs = new Map(events.flatMap((event) => (event.kind === 'output' ? [[event.callId, event] as const] : [])));
  const costs = new Map<Address, number>();
  for (const [index, request] of requests.entries()) {
    const next = requests[index + 1];
    if (!next) break;
    // Some versions write a count before its calls' outputs and some after, so outputs are found through the calls.
    const calls = events.slice(requests[index - 1]?.eventCount ?? 0, request.eventCount);
    const answers = calls.flatMap((event) => (event.kind === 'call' ? (outputs.get(event.callId) ?? []) : []));
    const messages = events.slice(request.eventCount, next.eventCount).filter(({ kind }) => kind === 'user');
    const growth = Math.max(0, contextSent(next) - contextSent(request) - request.outputTokens);
    const length = sum([...answers, ...messages].map(({ text }) => text.length + 1));
    for (const { address, text } of answers) costs.set(address, (growth * (text.length + 1)) / length);
  }
  return costs;
}

/** A request that took several passes was billed for its context more than once. */
function contextSent({ inputTokens, usedTokens, outputTokens }: UsageSample): number {
  return Math.min(inputTokens, usedTokens - outputTokens);
}

/** The commands of one script share its output by what each printed, or equally where that cannot be told. */
function costSteps(steps: Step[], costs: Map<Address, number>, nameOf: (file: string) => string): CostedStep[] {
  const weightOf = ({ output = '' }: Step) => output.length + 1;
  const weights = new Map<Address, number>();
  for (const step of steps) {
    for (const address of step.outputAddresses) weights.set(address, (weights.get(address) ?? 0) + weightOf(step));
  }
  return steps.map((step) => {
    const share = (address: Address) => ((costs.get(address) ?? 0) * weightOf(step)) / (weights.get(address) ?? 1);
    const tokens = sum(step.outputAddresses.map(share));
    const paths = [...new Set(step.reads.map(({ path }) => nameOf(path)))];
    return { step, tokens, reads: paths.map((path) => ({ path, tokens: tokens / paths.length })) };
  });
}

function spotsOf({ step, tokens, reads }: CostedStep): HotSpot[] {
  if (reads.length > 0) return reads.map((read) => ({ type: 'file', name: read.path, uses: 1, tokens: read.tokens }));
  if (step.action.type === 'patch' || step.action.type === 'plan') return [];
  return [{ type: 'command', name: oneLine(step.text, LONGEST_COMMAND), uses: 1, tokens }];
}
