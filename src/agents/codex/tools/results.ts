// Works out which part of an output belongs to which action, and how each ended. For a direct call that is plain.
// A code-mode script prints what it likes, so there it takes Codex's side records or a printed result object.
import { asNumber, asRecord, asString } from '../../../support/json';
import { commandLine, SAME_PROCESS, type WrittenAction } from './actions';
import type { ActionResult, Span } from '../../../core/history/events';
import { resultOfExit, type OutputPiece } from './outputs';
import { lastPrintedResult, printedResults, type ScriptReading } from './printed-results';
import type { Payload } from '../rollouts/records';
import { asFarAsKnown, REFUSED, refusedIn } from './withheld';

/** A command or patch that Codex reported while a script ran. */
export interface Execution {
  action: WrittenAction;
  result: ActionResult;
  output: string;
}

export interface PlacedPiece extends OutputPiece {
  span: Span;
}

export interface ScriptOutput {
  text: string;
  pieces: PlacedPiece[];
  result: ActionResult | undefined;
  reading: ScriptReading;
}

export function readExecution(name: string, body: Payload): Execution | undefined {
  if (name === 'patch_apply_end' || name === 'FileChange') {
    const failed = body.success === false || (body.status !== undefined && body.status !== 'completed');
    const patch = Object.entries(asRecord(body.changes)).map(([file, change]) => patchOf(file, asRecord(change)));
    return {
      action: { type: 'patch', patch: patch.join('\n') },
      result: { status: failed ? 'failed' : 'ok' },
      output: '',
    };
  }
  const command = name === 'CommandExecution' || name === 'exec_command_end' ? commandLine(body.command) : undefined;
  const exitCode = asNumber(body.exit_code);
  if (command === undefined || exitCode === undefined) return undefined;
  return {
    action: { type: 'command', command },
    result: resultOfExit(exitCode),
    output: asString(body.aggregated_output) ?? '',
  };
}

/** The actions that a script computed at run time, from what Codex reported. `known` is the script and its output. */
export function computedActions(actions: WrittenAction[], executions: Execution[], known: string): WrittenAction[] {
  const computed = (tool: string) => actions.some((action) => action.type === 'tool' && action.name === tool);
  return executions
    .map((execution) => execution.action)
    .filter((action) =>
      action.type === 'patch'
        ? computed('apply_patch') && !actions.some(({ type }) => type === 'patch')
        : computed('exec_command') && !actions.some((written) => sameCommand(written, action)),
    )
    .flatMap((action) => asFarAsKnown(action, known));
}

export function resultsOfScript(
  actions: WrittenAction[],
  output: ScriptOutput,
  executions: Execution[],
): ActionResult[] {
  const runs = actions.filter(runsProcess);
  const polled = polledProcess(runs);
  const printed = polled ? [lastPrintedResult(output)] : printedResults(output, runs.length);
  const unclaimed = [...executions];
  const claim = (matches: (execution: Execution) => boolean) => {
    const index = unclaimed.findIndex(matches);
    return index < 0 ? undefined : unclaimed.splice(index, 1)[0];
  };
  const prints = output.pieces.filter(({ result }) => !result).map(({ span }) => output.text.slice(...span));
  const refused = refusedIn(actions, prints);
  const isRewritten = executions.some(
    ({ action }) => action.type === 'command' && !actions.some((written) => sameCommand(written, action)),
  );
  // A hook's text in place of an output is thrown, and so ends the script.
  const hasThrown = output.result?.status === 'failed';
  const whole: Span | undefined = actions.length === 1 ? [0, output.text.length] : undefined;
  return actions.map((action): ActionResult => {
    const reported = claim((execution) =>
      action.type === 'patch' ? execution.action.type === 'patch' : sameCommand(execution.action, action),
    );
    const own = polled ? (action === polled ? printed[0] : undefined) : printed[runs.indexOf(action)];
    if (!reported && (own?.status ?? 'unknown') === 'unknown' && refused.includes(action))
      return { ...REFUSED, span: whole };
    if (action.type === 'patch') return reported?.result ?? unreportedPatch(output);
    if (reported) {
      const span = spanOf(reported.output, output.text) ?? (polled && !hasThrown ? own?.span : undefined);
      return span || !hasThrown ? { ...reported.result, span } : { status: 'unknown', altered: 'output', span: whole };
    }
    if (own && !(hasThrown && own.status === 'unknown')) return isRewritten ? { ...own, altered: 'command' } : own;
    const span: ActionResult['span'] =
      actions.length === 1 || (runs.length === 1 && runs[0] === action) ? [0, output.text.length] : undefined;
    if (action.type === 'plan') return { status: output.result?.status === 'failed' ? 'unknown' : 'ok' };
    // A script that throws says nothing of which command failed, or whether any did.
    if (output.result?.status === 'running') return { ...output.result, span };
    const altered = hasThrown ? 'output' : isRewritten ? 'command' : undefined;
    return { status: 'unknown', span, ...(altered && { altered }) };
  });
}

/** Where a script only follows one process with polls, the action that stands for it. */
function polledProcess(runs: WrittenAction[]): WrittenAction | undefined {
  const [first, ...rest] = runs;
  const ids = [SAME_PROCESS, first?.type === 'poll' && first.processId];
  if (!rest.every((action) => action.type === 'poll' && ids.includes(action.processId))) return undefined;
  if (first?.type !== 'poll') return rest.length > 0 ? first : undefined;
  return runs.findLast((action) => action.type === 'poll' && action.processId === first.processId);
}

function runsProcess(action: WrittenAction): boolean {
  return (
    action.type === 'command' ||
    action.type === 'poll' ||
    (action.type === 'tool' && /^(?:exec_command|write_stdin)$/.test(action.name))
  );
}

/** A patch that fails verification leaves no record but the script's error. */
function unreportedPatch({ text, result }: ScriptOutput): ActionResult {
  if (/apply_patch|patch rejected/.test(text) && /failed|rejected/.test(text))
    return { status: 'failed', span: [0, text.length] };
  return result?.status === 'failed' ? { status: 'unknown' } : (result ?? { status: 'ok' });
}

function sameCommand(one: WrittenAction, other: WrittenAction): boolean {
  return one.type === 'command' && other.type === 'command' && one.command === other.command;
}

export function spanOf(part: string, text: string): ActionResult['span'] {
  const wanted = part.trimEnd();
  const start = text.indexOf(wanted);
  return start < 0 ? undefined : [start, start + wanted.length];
}

function patchOf(file: string, change: Payload): string {
  if (change.type === 'delete') return `*** Delete File: ${file}`;
  if (change.type !== 'add') return `*** Update File: ${file}\n${asString(change.unified_diff) ?? ''}`;
  return `*** Add File: ${file}\n${(asString(change.content) ?? '').replace(/\n$/, '').replace(/^/gm, '+')}`;
}
