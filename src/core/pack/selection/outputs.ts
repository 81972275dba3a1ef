// What tools printed, other than the text of files.
import { isFetch, lastResults } from '../../briefing/at-hand';
import type { OutputEvent, SessionEvent } from '../../history/events';
import { changedPaths } from '../../history/changes';
import { splitListing, type ListedLine } from '../../history/listing';
import { isErrorLine } from '../../history/outcomes';
import { readable } from '../../history/readable';
import { verdictOf } from '../../history/test-runs';
import type { Step } from '../../history/steps';
import { intoBlocks } from './blocks';
import { describeStep, shortened } from './conversation';
import { isBulkPath } from './files';
import type { Entry, Kind, Line } from './model';

const LONGEST_LINE = 1500;
/** A paragraph of a review is one line. */
const LONGEST_FETCHED_LINE = 6000;
const LONGEST_TITLE = 240;
const BOT_COMMENT = /\w\[bot\]|auto-generated comment/;
const DIFF_HEADER = /^diff --git a\/\S+ b\/(.+)/;

/** `linesTaken` has the lines of each output that are shown as part of a file. */
export function outputEntries(
  { events, steps, cwd }: { events: SessionEvent[]; steps: Step[]; cwd: string | undefined },
  linesTaken: Map<string, Set<number>>,
): Entry[] {
  const stepsAt = new Map<string, Step[]>();
  for (const step of steps) {
    for (const address of step.outputAddresses) stepsAt.set(address, [...(stepsAt.get(address) ?? []), step]);
  }
  const replaced = replacedSteps(steps);
  const last = new Set(lastResults({ events }));
  return joinPolls(events, stepsAt).flatMap((outputs) => {
    const [{ event }] = outputs;
    const { address } = event;
    const { position } = outputs.at(-1) ?? outputs[0];
    const own = stepsAt.get(address) ?? [];
    const isAcknowledged = ({ action, status }: Step) => status === 'ok' && ['patch', 'plan'].includes(action.type);
    if (own.length > 0 && own.every(isAcknowledged) && !last.has(event)) return [];
    const lines = outputs
      .filter((output) => output.event.text !== '')
      .flatMap((output) => readLines(output.event, output.position, own, cwd))
      .filter(({ source }) => !linesTaken.get(source.address)?.has(source.line ?? 0));
    if (lines.every(({ text }) => text === '')) return [];
    const isReplaced = own.length > 0 && own.every((step) => replaced.has(step));
    const kind = isReplaced ? 'replaced' : BOT_COMMENT.test(event.text) ? 'bulk' : kindOf(own);
    const title = own.map((step) => nameOf(step, Math.max(60, LONGEST_TITLE / own.length))).join('; ');
    const part = kind === 'result' ? 'results' : 'other output';
    const entry: Entry = { part, address, label: 'out', title, position, event, blocks: [] };
    const blocks = intoBlocks(lines);
    let diffed = '';
    entry.blocks = blocks.map((block, index) => {
      diffed = DIFF_HEADER.exec(block[0]?.text ?? '')?.[1] ?? diffed;
      // A log's end and its errors are its result.
      const isLog = kind === 'result' && index < blocks.length - 1 && !block.some(({ text }) => isErrorLine(text));
      const isBulk = isLog || (!isReplaced && isBulkPath(block[0]?.path ?? diffed));
      return { entry, kind: isBulk ? 'bulk' : kind, lines: block };
    });
    return entry;
  });
}

interface PlacedOutput {
  event: OutputEvent;
  position: number;
}

/** Each output, with what later polls of the same command brought. */
function joinPolls(events: SessionEvent[], stepsAt: Map<string, Step[]>): [PlacedOutput, ...PlacedOutput[]][] {
  const joined = new Map<Step | OutputEvent, [PlacedOutput, ...PlacedOutput[]]>();
  for (const [position, event] of events.entries()) {
    if (event.kind !== 'output') continue;
    const [step, another] = stepsAt.get(event.address) ?? [];
    const key = step && !another ? step : event;
    const earlier = joined.get(key);
    if (earlier) earlier.push({ event, position });
    else joined.set(key, [{ event, position }]);
  }
  return [...joined.values()];
}

/** A plan's text would bring its finished steps back. */
function nameOf(step: Step, length: number): string {
  return step.action.type === 'plan' ? 'the plan' : describeStep(step, length);
}

function kindOf(steps: Step[]): Kind {
  const has = (...purposes: Step['purpose'][]) => steps.some(({ purpose }) => purposes.includes(purpose));
  if (has('test') || steps.some((step) => step.status === 'failed' && !['read', 'search'].includes(step.purpose)))
    return 'result';
  if (has('build')) return steps.every(({ status }) => status === 'ok') ? 'bulk' : 'result';
  const shows = steps.some(({ parts }) => parts.some(({ purpose, reads }) => purpose === 'read' && reads.length === 0));
  return shows ? 'view' : has('search', 'read') ? 'search' : 'output';
}

/** A step is replaced when the same was run again, a check when a later one passed after an edit, and a failed edit by the next. */
function replacedSteps(steps: Step[]): Set<Step> {
  const replaced = new Set<Step>();
  const later = { texts: new Set<string>(), edited: new Set<string>(), passed: false, passedAfterEdit: false };
  for (const step of steps.toReversed()) {
    const { text, purpose, patches, status } = step;
    const isCheck = purpose === 'test' || purpose === 'build';
    const isRetried = patches.length > 0 && patches.every(({ path }) => later.edited.has(path));
    const stillFails = status === 'failed' || (purpose === 'test' && verdictOf(step) === 'failed');
    if (later.texts.has(text) || (isCheck && later.passedAfterEdit) || isRetried) replaced.add(step);
    // A step that did not run replaces nothing.
    if (step.refused) continue;
    if (step.output !== '' || status === 'ok') later.texts.add(text);
    const changed = changedPaths(step);
    for (const path of changed) later.edited.add(path);
    later.passed ||= purpose === 'test' && !stillFails && (status === 'ok' || status === 'unknown');
    later.passedAfterEdit ||= later.passed && changed.length > 0;
  }
  return replaced;
}

function readLines({ address, text }: OutputEvent, seenAt: number, steps: Step[], cwd: string | undefined): Line[] {
  const whole = cwd && cwd.length > 1 ? text.replaceAll(`${cwd}/`, '') : text;
  const fetched = steps.some(isFetch);
  const showsFiles = steps.some(({ purpose, reads }) => purpose === 'read' || purpose === 'search' || reads.length > 0);
  const unpacked =
    fetched || !showsFiles ? readable(whole, { fetched }).lines : whole.split('\n').map((line) => [line]);
  const origins = unpacked.flatMap((lines, index) => lines.map(() => index + 1));
  const raw = unpacked.flat().map((line) => shortened(line.trimEnd(), fetched ? LONGEST_FETCHED_LINE : LONGEST_LINE));
  const isListing = steps.some(
    ({ purpose, reads, searched }) => purpose === 'search' || reads.length + searched.length > 0,
  );
  const listed: ListedLine[] = isListing ? splitListing(raw) : raw.map((line) => ({ text: line }));
  // Field by field, because spreading each line of a long history is slow.
  return listed.map(({ text, number, path }, index) => ({
    text,
    number,
    path,
    source: { address, line: origins[index] },
    seenAt,
  }));
}
