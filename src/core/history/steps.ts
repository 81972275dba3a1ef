import type { Action, ActionResult, Address, CallEvent, LateExit, OutputEvent, SessionEvent } from './events';
import type { CommandPart, FilePatch, FileRead, Purpose } from './events';
import { pathRulesFor, relativeInside } from '../../support/paths';

/** A line of several commands is for the first of these that any of them is for. */
const PURPOSE_ORDER: Purpose[] = ['test', 'build', 'edit', 'other', 'read', 'search'];

const MOST_UNSETTLED = 20;

/** The commands of one call that showed no exit status, and so may still be running. */
interface Unsettled {
  steps: Step[];
  printed: string;
}

/** Makes a path from an action absolute or relative to the session's folder, given the folders entered before it. */
type PathResolver = (...parts: string[]) => string;

/** One thing that the agent did, joined with how it ended. Paths are relative to the session's folder if inside it. */
export interface Step extends Pick<
  ActionResult,
  'exitCode' | 'processId' | 'cutShort' | 'stopped' | 'refused' | 'toldByOutput'
> {
  address: Address;
  /** The call's position among the events. */
  position: number;
  action: Action;
  /** The command or patch as it is shown. */
  text: string;
  /** `unanswered` is a call whose output was never recorded. */
  status: ActionResult['status'] | 'unanswered';
  /** What it printed, with what later polls printed. Undefined where code mode does not tell. */
  output?: string;
  /** The events that hold the output. */
  outputAddresses: Address[];
  /** The last of them in which it printed something. */
  printedAt?: Address;
  /** When its last output was recorded. */
  time?: string;
  purpose: Purpose;
  /** Where its last program ran. */
  folder: string;
  patches: FilePatch[];
  /** A command's pipelines in order. `reads` and `searched` are those of them all. */
  parts: CommandPart[];
  reads: FileRead[];
  searched: string[];
  /** The files that it asked for and was not shown as they are, since it was refused or altered. */
  withheld: string[];
  /** The output comes from one pipeline alone. */
  isSingle: boolean;
  /** What the agent last said in the turn before this step. */
  reason?: { address: Address; text: string };
}

/** The steps of a history in order. A poll is no step: what it brings goes to the step that it waited for. */
export function deriveSteps(events: SessionEvent[], cwd: string | undefined): Step[] {
  const steps: Step[] = [];
  const calls = new Map<string, Step[]>();
  const running = new Map<string, Step[]>();
  let unsettled: Unsettled[] = [];
  let reason: Step['reason'];
  for (const [position, event] of events.entries()) {
    if (event.kind === 'assistant' || event.kind === 'reasoning') reason = { address: event.address, text: event.text };
    else if (event.kind === 'user') reason = undefined;
    else if (event.kind === 'handoff') endProcesses(running);
    else if (event.kind === 'output') {
      const started = calls.get(event.callId) ?? [];
      for (const { action } of started) if (action.type === 'poll') adopt(action.processId, unsettled, running);
      settleCall(started, event, running);
      const open = started.filter(({ action, status }) => action.type === 'command' && status === 'unknown');
      if (open.length > 0) unsettled = [...unsettled.slice(1 - MOST_UNSETTLED), { steps: open, printed: event.text }];
      for (const exit of event.ended ?? []) settleLate(steps, exit);
    } else if (event.kind === 'call') {
      const started = event.actions.map((action) => ({ ...startStep(event, action, cwd), position, reason }));
      calls.set(event.callId, started);
      for (const step of started) if (step.action.type !== 'poll') steps.push(step);
    }
  }
  return steps;
}

/** An action as it is shown. A patch brings its own text. */
export function describeAction(
  action: Exclude<Action, { type: 'command' | 'patch' }> | { type: 'command'; command: string; directory?: string },
  cwd: string | undefined,
): string {
  switch (action.type) {
    case 'command':
      return action.directory && action.directory !== cwd
        ? `(in ${action.directory}) ${action.command}`
        : action.command;
    case 'plan':
      return action.steps.map(({ step, status }) => `[${status}] ${step}`).join('\n');
    case 'poll':
      return action.input
        ? `send ${JSON.stringify(action.input)} to ${action.processId}`
        : `wait for ${action.processId}`;
    case 'tool':
      return `${action.name} ${action.input}`;
  }
}

export function patchText({ text }: Extract<Action, { type: 'patch' }>, call: CallEvent): string {
  return typeof text === 'string' ? text : call.text.slice(...text);
}

export function ran({ parts }: Step, command: RegExp): boolean {
  return parts.some(({ words = [] }) => command.test(words.join(' ')));
}

/** Where a reader finds what a step printed last. */
export function resultAddress({ printedAt, outputAddresses, address }: Step): Address {
  return printedAt ?? outputAddresses.at(-1) ?? address;
}

/** How a step ended, in a few words. */
export function describeOutcome({ status, exitCode, processId, refused }: Step): string {
  if (refused) return 'did not run';
  if (exitCode !== undefined) return `exit ${exitCode}`;
  const words = { ok: 'ok', failed: 'failed', unknown: 'no exit status shown', unanswered: 'no result recorded' };
  return status === 'running' ? `last seen running as ${processId ?? 'a process'}` : words[status];
}

/** Turns a path that a step used into the one by which its file is known. */
export function pathResolver(cwd: string | undefined, action: Action): PathResolver {
  const directory = 'directory' in action ? action.directory : undefined;
  const rules = pathRulesFor(cwd ?? directory ?? '');
  return (...parts) => {
    // `resolve` would fall back on the folder in which this process runs.
    const join = (base: string, part: string) =>
      rules.isAbsolute(part) || part.startsWith('~') ? rules.normalize(part) : rules.join(base, part);
    const full = [directory ?? '.', ...parts].reduce(join, cwd ?? '.');
    const relative = cwd === undefined ? undefined : relativeInside(cwd, full);
    return relative === '' ? '.' : (relative ?? full);
  };
}

function startStep(call: CallEvent, action: Action, cwd: string | undefined): Omit<Step, 'position'> {
  const resolve = pathResolver(cwd, action);
  const patches = (action.type === 'patch' ? action.files : []).map((patch) => ({
    ...patch,
    path: resolve(patch.path),
    movedTo: patch.movedTo && resolve(patch.movedTo),
  }));
  const parts = ('parts' in action ? (action.parts ?? []) : []).map((part) => resolvePart(part, resolve));
  const purpose = PURPOSE_ORDER.find((candidate) => parts.some((part) => part.purpose === candidate)) ?? 'other';
  return {
    address: call.address,
    time: call.time,
    action,
    text: action.type === 'patch' ? patchText(action, call) : describeAction(action, cwd),
    status: 'unanswered',
    outputAddresses: [],
    purpose: action.type === 'patch' ? 'edit' : purpose,
    folder: resolve(...(parts.findLast(({ runs }) => runs)?.entered ?? [])),
    patches,
    parts,
    reads: parts.flatMap(({ reads }) => reads),
    searched: parts.flatMap(({ searched }) => searched),
    withheld: [],
    isSingle: parts.length <= 1,
  };
}

function resolvePart(part: CommandPart, resolve: PathResolver): CommandPart {
  const locate = (path: string) => resolve(...part.entered, path);
  return {
    ...part,
    reads: part.reads.map((read) => ({ ...read, path: locate(read.path) })),
    searched: part.searched.map(locate),
    viewed: part.viewed.map(locate),
    written: part.written.map((write) => ({ ...write, path: locate(write.path) })),
    ...(part.rewrites && { rewrites: part.rewrites.map(locate) }),
    restored: part.restored.map((path) => (path === '*' ? path : locate(path))),
  };
}

/** A script may print the id of its process in any way. The poll that uses the id shows what it was. */
function adopt(processId: string, unsettled: Unsettled[], running: Map<string, Step[]>): void {
  const id = /^process (\d{3,})$/.exec(processId)?.[1];
  if (!id || running.has(processId)) return;
  const starter = unsettled.findLast(({ printed }) => new RegExp(`(?<![\\w.])${id}(?![\\w.])`).test(printed));
  if (starter?.steps.length === 1) running.set(processId, starter.steps);
}

function settleCall(started: Step[], event: OutputEvent, running: Map<string, Step[]>): void {
  for (const [index, step] of started.entries()) {
    const result = event.results[index] ?? { status: 'unknown' };
    const polled = step.action.type === 'poll' ? step.action.processId : undefined;
    const waiting = polled === undefined ? [step] : (running.get(polled) ?? []);
    if (polled !== undefined && (result.inputRefused || result.refused)) continue;
    // A poll that shows no status may not be the last, and one that yields goes on under a second id.
    if (polled !== undefined && (result.status === 'ok' || result.status === 'failed')) running.delete(polled);
    const isLost =
      polled !== undefined && result.status === 'failed' && result.exitCode === undefined && !result.toldByOutput;
    for (const target of waiting) {
      // One result cannot be shared out among the commands of a script.
      const isShared = waiting.length > 1 && result.status !== 'running';
      settle(target, isShared || isLost ? { status: 'unknown' } : result, event);
      // An id is given out again once it is free, so it belongs only to the steps that were last seen under it.
      const holders = running.get(target.processId ?? '') ?? [];
      const others = holders.filter((other) => other !== target && other.outputAddresses.at(-1) === event.address);
      if (target.processId) running.set(target.processId, [...others, target]);
    }
  }
}

function settle(step: Step, result: ActionResult, event: OutputEvent): void {
  const { status, exitCode, processId, span, stopped, toldByOutput } = result;
  if (step.exitCode === undefined) Object.assign(step, { status, exitCode, processId, stopped, toldByOutput });
  step.time = event.time ?? step.time;
  step.cutShort ||= result.cutShort;
  const printed = span && event.text.slice(...span);
  if (printed !== undefined)
    step.output = step.output && printed ? `${step.output}\n${printed}` : printed || (step.output ?? '');
  step.outputAddresses.push(event.address);
  if (printed?.trim()) step.printedAt = event.address;
  if (result.refused || result.altered) withhold(step, result);
}

/** A refused step is no read, edit or test, and what a hook said in place of an output is no file's text. */
function withhold(step: Step, { refused, altered }: ActionResult): void {
  step.withheld.push(...step.reads.map(({ path }) => path), ...step.searched);
  if (altered === 'command') step.withheld.push(...step.patches.map(({ path }) => path));
  if (refused) Object.assign(step, { refused, purpose: 'other', parts: [], patches: [], reads: [], searched: [] });
  else if (altered === 'output')
    Object.assign(step, { reads: [], parts: step.parts.map((part) => ({ ...part, reads: [] })) });
}

function settleLate(steps: Step[], { command, processId, exitCode }: LateExit): void {
  const isRun = ({ action, status }: Step) =>
    action.type === 'command' && action.command === command && status !== 'unanswered';
  const step = steps.findLast((one) => processId && one.processId === processId) ?? steps.findLast(isRun);
  const status = exitCode === undefined ? 'unknown' : exitCode === 0 ? 'ok' : 'failed';
  if (step && step.exitCode === undefined) Object.assign(step, { status, exitCode, processId: undefined });
}

/** A process belongs to the agent that started it, so a new thread cannot reach it. */
function endProcesses(running: Map<string, Step[]>): void {
  for (const step of [...running.values()].flat().filter(({ status }) => status === 'running'))
    Object.assign(step, { status: 'unknown', processId: undefined });
  running.clear();
}
