// What the agent had in hand when it was stopped: its last results, and what the present request gave it to work from.
import type { OutputEvent } from '../history/events';
import { isStampedLog } from '../history/readable';
import { ran, type Step } from '../history/steps';
import type { WorkingState } from './derive';
import type { Focus } from './focus';

const LAST_RESULTS = 3;
const FETCHING_COMMAND = /^(?:(?:gh|glab) (?:api|(?:pr|mr|issue|run|ci) (?:view|checks|diff|trace))|curl|wget|jira)\b/;
const SENDS = /(?:-X|--method|--request) *(?:POST|PUT|PATCH|DELETE)|\bmutation\b|\/replies\b|--watch(?!=false)/;
const FETCHING_TOOL =
  /fetch|(?:get|read|list|view)\w*(?:issue|pull|_pr|review|comment|ticket|log)|(?:issue|request)_read/i;
const HOLDS_COMMENTS = /"body": ?"/;

/** A file that the agent's program attaches is a call and its output in one record, and nothing that was waited for. */
export function lastResults({ events }: Pick<WorkingState, 'events'>): OutputEvent[] {
  return events
    .filter((event): event is OutputEvent => event.kind === 'output' && event.callId !== event.address)
    .slice(-LAST_RESULTS);
}

/** Whether a step brought a review, an issue or a log from elsewhere. A script that does so is known by what it prints. */
export function isFetch(step: Step): boolean {
  const { action, parts, purpose, reads, text, output = '' } = step;
  if (action.type === 'tool' && action.own) return false;
  if (action.type === 'tool' && FETCHING_TOOL.test(action.name)) return true;
  if (ran(step, FETCHING_COMMAND)) return !SENDS.test(text);
  const showsFiles = reads.length > 0 || parts.some(({ words }) => words?.[0] === 'git');
  return purpose === 'other' && !showsFiles && (HOLDS_COMMENTS.test(output) || isStampedLog(output));
}

/** What was fetched for the present request, in order, without what was fetched again. */
export function fetchedFor({ start }: Focus, steps: Step[]): Step[] {
  const fetches = steps.filter(
    (step) => step.position >= start && step.output?.trim() && isFetch(step) && !isRefusal(step),
  );
  return fetches.filter((step) => fetches.findLast(({ text }) => text === step.text) === step);
}

/** `gh pr checks` also fails when it has a failed check to report, but then it has more to say, and it is no usage text. */
function isRefusal({ status, output = '' }: Step): boolean {
  const isShort = output.trim().split('\n').length < 3 && output.length < 400;
  return status === 'failed' && (isShort || /^\s*(?:unknown|invalid|usage)\b/i.test(output));
}
