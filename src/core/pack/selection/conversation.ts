import type { WorkingState } from '../../briefing/derive';
import type { CallEvent, SessionEvent } from '../../history/events';
import { linesOf } from '../../history/patches';
import { describeOutcome, type Step } from '../../history/steps';
import { oneLine, opening } from '../../../support/text';
import { labelOf, outcomeOf } from '../transcript';
import { intoBlocks } from './blocks';
import type { Entry, Kind, Line } from './model';

const LONGEST_STEP = 110;
const LONGEST_LINE = 20_000;
/** In characters. What a message has beyond this is a pasted log or document, and competes with other output. */
const LONGEST_MESSAGE = 20_000;
const GIVEN_OPENING = 100;
export const GIVEN_MARK = '[given whole as text]';
const SPOKEN = new Set<SessionEvent['kind']>([
  'user',
  'assistant',
  'compaction',
  'subagent',
  'automatic',
  'goalEnd',
  'undone',
  'turnEnd',
]);

/** Messages and steps in time order. Of a message that the reader is `given` as text, only the opening is repeated. */
export function conversationEntries({ events, steps, subagents }: WorkingState, given: Set<string>): Entry[] {
  const stepsAt = new Map<number, Step[]>();
  for (const step of steps) stepsAt.set(step.position, [...(stepsAt.get(step.position) ?? []), step]);
  // A goal is sent again with each turn, and a request may be.
  const givenRequests = new Set(
    events.flatMap(({ kind, address, text }) => (kind === 'user' && given.has(address) ? text : [])),
  );
  const firstAnswer = events.findIndex(({ kind }) => kind === 'assistant');
  return events.flatMap((event, position) => {
    const { address, kind, text } = event;
    const part = kind === 'subagent' ? 'results' : 'conversation';
    const entry: Entry = { part, address, label: labelOf(event), position, event, blocks: [] };
    const add = (blockKind: Kind, lines: Line[]) =>
      lines.length > 0 && entry.blocks.push({ entry, kind: blockKind, lines });
    const own = (words: string): Line => ({ text: words, source: { address }, seenAt: position });
    if (event.kind === 'call') add('step', describeSteps(event, stepsAt.get(position) ?? []).map(own));
    else if (text.trim() === '') return [];
    else if (kind === 'reasoning') add('thought', messageLines(event, position));
    else if (!SPOKEN.has(kind)) return [];
    else if (given.has(address) || (kind === 'user' && givenRequests.has(text))) {
      entry.isGivenRequest = kind === 'user';
      add('message', placeholder(event)?.map(own) ?? messageLines(event, position));
    } else if (event.kind === 'subagent') {
      entry.title = subagents.find(({ id }) => id === event.agent)?.name;
      for (const block of intoBlocks(messageLines(event, position))) add('report', block);
    } else if (kind === 'compaction' && firstAnswer >= 0 && firstAnswer < position) {
      // It only retells what is here in the original.
      add('thought', messageLines(event, position));
    } else {
      const lines = messageLines(event, position);
      let size = 0;
      const whole = lines.filter((line, index) => (size += line.text.length + 1) <= LONGEST_MESSAGE || index === 0);
      add('message', whole);
      for (const block of intoBlocks(lines.slice(whole.length))) add('output', block);
      entry.title = outcomeOf(event);
    }
    return entry.blocks.length > 0 ? entry : [];
  });
}

/** Undefined for a message that is no longer than this would be. */
function placeholder(event: SessionEvent): string[] | undefined {
  if (event.kind === 'user' && event.via === 'goal') return [GIVEN_MARK];
  return event.text.length > GIVEN_OPENING ? [`${oneLine(event.text, GIVEN_OPENING)} ${GIVEN_MARK}`] : undefined;
}

function messageLines({ address, text }: SessionEvent, seenAt: number): Line[] {
  return text
    .trimEnd()
    .split('\n')
    .map((line, index) => ({ text: shortened(line, LONGEST_LINE), source: { address, line: index + 1 }, seenAt }));
}

export function shortened(line: string, most: number): string {
  return line.length > most ? `${opening(line, most)} [… the rest of the line]` : line;
}

/** A poll has no step, and an old plan would bring finished steps back. */
function describeSteps(call: CallEvent, steps: Step[]): string[] {
  if (call.actions.length === 0) return [oneLine(call.text, LONGEST_STEP)].filter(Boolean);
  return steps.filter(({ action }) => action.type !== 'plan').map((step) => describeStep(step, LONGEST_STEP));
}

/** One line, with how the step ended unless that was well or is not known. */
export function describeStep(step: Step, length: number): string {
  const { action, patches, status } = step;
  const patched = patches.map(({ path, kind, movedTo, hunks }) => {
    const counts = `+${linesOf(hunks, 'added').length} -${linesOf(hunks, 'removed').length}`;
    return `${path}${movedTo ? ` moved to ${movedTo}` : ''} ${kind === 'delete' ? 'deleted' : counts}`;
  });
  const what = action.type === 'command' ? action.command : patched.join(', ') || step.text;
  return oneLine(what, length) + (status === 'ok' || status === 'unknown' ? '' : ` [${describeOutcome(step)}]`);
}
