import { counted, oneLine } from '../../../support/text';
import { changedPaths } from '../../history/changes';
import { isCheck } from '../../history/failures';
import type { Part } from '../part';
import { nameStep } from './describe-step';
import { hasLostMessages } from './task';

const MOST_PROCESSES = 4;

/** Agents seldom keep a plan up to date, so once work has gone on, its open steps are not called pending. */
export const PLAN: Part = {
  id: 'plan',
  title: 'In flight: the plan',
  origin: 'agent',
  write(sheet, facts) {
    const { steps, events, focus } = facts;
    const index = steps.findLastIndex(({ action, status }) => action.type === 'plan' && status !== 'failed');
    const plan = steps[index];
    if (plan?.action.type !== 'plan' || plan.action.steps.every(({ status }) => status === 'completed')) return;
    const between = events.slice(plan.position, focus.start);
    if (between.some((event) => event.kind === 'assistant' && event.final)) return;
    const later = steps.slice(index + 1);
    const edits = later.filter((step) => changedPaths(step).length > 0).length;
    const since = edits > 0 ? counted(edits, 'edit') : 'steps';
    const heading =
      later.length === 0
        ? `As set at ${plan.address}:`
        : `Set at ${plan.address} and not updated in the ${since} since, so unmarked items may be done too:`;
    const lines = plan.action.steps.map(({ step, status }) => {
      const mark = status === 'completed' || later.length === 0 ? `[${oneLine(status, 20)}] ` : '';
      return `- ${mark}${oneLine(step, hasLostMessages(facts) ? step.length : 200)}`;
    });
    sheet.list(heading, lines);
  },
};

export const PROCESSES: Part = {
  id: 'processes',
  title: 'In flight: processes',
  origin: 'observed',
  write(sheet, facts) {
    const { steps, focus, reader } = facts;
    const latest = new Map(steps.filter(({ refused }) => !refused).map((step) => [step.text, step]));
    const lastEdit = steps.findLast((step) => changedPaths(step).length > 0)?.position ?? -1;
    const running = steps.filter((step) => {
      if (step.status !== 'running' || latest.get(step.text) !== step) return false;
      // A test or a build from before an edit is of no more use, whether it ended or not.
      if (isCheck(step)) return step.position >= Math.max(lastEdit, focus.start);
      // Of an earlier request's processes, only a server or a watcher is likely to be alive.
      const mayLast = step.purpose === 'other' && step.parts.some(({ runs, words }) => runs && words?.[0] !== 'git');
      return step.position >= focus.start || mayLast;
    });
    const canPoll = reader === 'same-thread';
    sheet.list(
      `Running when last seen, and perhaps ended since. ${canPoll ? 'Poll one before you start it again' : 'This thread cannot poll them'}:`,
      running
        .reverse()
        .map((step) => `- ${nameStep(step, facts)}${canPoll && step.processId ? `: ${step.processId}` : ''}`),
      { most: MOST_PROCESSES },
    );
  },
};
