import type { SessionEvent } from '../history/events';
import { deriveFailures, type Failure } from '../history/failures';
import { deriveFiles, type WorkingFile } from '../history/files';
import type { Subagent } from '../history/model';
import { deriveRequests, type Request } from '../history/requests';
import { deriveSteps, type Step } from '../history/steps';
import { isTestRun } from '../history/test-runs';
import { deriveSeries, type Series } from './series';

/** What an agent appends to a message for its own interface, which hides it from the user. */
const CLOSING_MARKUP = /(?:^|\n)<([a-z-]*citations?)>[^]*<\/\1>\s*$/;

/** Everything that code can tell about where the work stands. */
export interface WorkingState {
  events: SessionEvent[];
  cwd: string | undefined;
  steps: Step[];
  requests: Request[];
  subagents: Subagent[];
  /** The lists from here on have the latest first. */
  files: WorkingFile[];
  failures: Failure[];
  /** The runs of each test command, in order. */
  testRuns: Step[][];
  series: Series[];
}

export function deriveState(all: SessionEvent[], cwd: string | undefined, subagents: Subagent[] = []): WorkingState {
  const events = all.map(withoutMarkup);
  const steps = deriveSteps(events, cwd);
  return {
    events,
    cwd,
    steps,
    requests: deriveRequests(events),
    subagents,
    files: deriveFiles(steps),
    failures: deriveFailures(steps),
    testRuns: groupRuns(steps.filter(isTestRun)),
    series: deriveSeries(events, steps, cwd),
  };
}

function withoutMarkup(event: SessionEvent): SessionEvent {
  if (event.kind !== 'assistant' || !CLOSING_MARKUP.test(event.text)) return event;
  return { ...event, text: event.text.replace(CLOSING_MARKUP, '').trimEnd() };
}

function groupRuns(steps: Step[]): Step[][] {
  const runs = new Map<string, Step[]>();
  for (const step of steps.toReversed()) runs.set(step.text, [step, ...(runs.get(step.text) ?? [])]);
  return [...runs.values()];
}
