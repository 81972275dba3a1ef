// What sets the task without being the user's own words, for a thread whose compaction has dropped its messages.
import { quotedParts } from '../../history/user-text';
import type { Facts, Part } from '../part';
import { APPROVED_PLAN } from './conversation';

export function hasLostMessages({ reader, hasUserMessages }: Facts): boolean {
  return reader === 'same-thread' && !hasUserMessages;
}

/** A subagent has no user. Its parent's first message is its task, and later ones may change that. */
export const ASSIGNMENT: Part = {
  id: 'assignment',
  title: 'Your task, from the agent that started you',
  origin: 'agent',
  write(sheet, { events, requests }) {
    const given = requests.length > 0 ? [] : events.filter((event) => event.kind === 'subagent' && !event.isResult);
    sheet.quote(given.map(({ address, text }) => ({ label: `@${address} agent: `, text, address })));
  },
};

/** A remark in the middle of a plan starts a new request, and the plan goes on. */
export const WHOLE_PLAN: Part = {
  ...APPROVED_PLAN,
  write(sheet, { requests, focus }) {
    const approval = requests.findLast(({ event }) => event.quoted?.some(({ from }) => from === 'plan'));
    if (!approval) return;
    const { event, address } = approval;
    if (!focus.requests.includes(approval)) sheet.add('Later messages may have finished or replaced it.');
    const plans = quotedParts(event).filter(({ from }) => from === 'plan');
    sheet.quote(plans.map(({ text }) => ({ label: `@${address} the plan that the user approved: `, text, address })));
  },
};
