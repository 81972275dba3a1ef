// How a call ended, and which part of its result the tool printed. The text is always what the model was shown: the
// record's `toolUseResult` can hold more, and serves only for facts about the call.
import type { Action, ActionResult, Span } from '../../../core/history/events';
import { asNumber, asRecord, asString, isRecord, parseJson } from '../../../support/json';
import { inTag, type Fields } from '../logs/records';
import { processIdOf, SUBAGENT_TOOLS } from './actions';

const EXIT_CODE = /^Exit code (\d+)\n?/;
const CUT_NOTICE = /\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\./g;
const SAVED_OUTPUT = /^<persisted-output>\n(.*)\n+Preview .*\n([^]*?)(?:\n\.\.\.)?\n<\/persisted-output>/;
const NO_OUTPUT = /^\(\w+ completed with no output\)$/;
const FOLDER_NOTICE = /\n?Shell cwd was reset to .*$/;
/**
 * Claude Code's words for a call that the user, a rule, a hook or another call's failure kept from running. Older
 * versions record no other sign of it.
 */
const NOT_RUN = [
  /^The user doesn't want/,
  /^Permission (?:for|to) /,
  /^Claude requested permissions/,
  /^PreToolUse:/,
  /^Hook PreToolUse/,
  /^\[Request interrupted/,
  /^Sibling tool call errored/,
  /^Cancelled: /,
  /^Blocked: /,
  /^File is in a directory that is denied/,
];
/** A subagent needs no approval, so these words mean that the user stopped it at work. */
const INTERRUPTED = /^(?:The user doesn't want|\[Request interrupted)/;
/** The exit code is then that of the signal, and says nothing about the work. */
const STOPPED = /^Exit code 1\d\d\n(?:\[Request interrupted|Command timed out)/;

export interface RawResult {
  /** Cleaned, and without reminders. */
  text: string;
  isError: boolean;
  /** The record says that the call was denied. */
  isDenied: boolean;
  details: Fields;
}

export function readResult(action: Action, raw: RawResult): { text: string; result: ActionResult } {
  const text = raw.isError ? (inTag('tool_use_error', raw.text) ?? raw.text) : raw.text;
  if (raw.isError && action.type === 'tool' && SUBAGENT_TOOLS.includes(action.name) && INTERRUPTED.test(text))
    return withPrinted('The user stopped the subagent.', { status: 'failed', stopped: true });
  // A command that ran and failed always gives its exit code.
  const isRefused =
    raw.isError && (action.type === 'command' ? !EXIT_CODE.test(text) : NOT_RUN.some((words) => words.test(text)));
  if (raw.isDenied || isRefused)
    return { text, result: { status: 'failed', stopped: true, refused: true, span: [0, text.length] } };
  if (action.type === 'command') return withPrinted(text.replace(EXIT_CODE, ''), endOfCommand(raw));
  if (raw.isError) return withPrinted(text, { status: 'failed' });
  if (action.type === 'poll') return withPrinted(inTag('output', text)?.trim() ?? text, endOfTask(action, raw));
  return withPrinted(text, { status: 'ok' });
}

/** A hook gave a call this input in place of its own or, without `input`, replaced its output. */
export interface Alteration {
  callId: string;
  input?: Fields;
}

/** The log keeps the call as the model wrote it, and what each hook printed. */
export function readAlteration({ type, stdout, toolUseID }: Fields): Alteration | undefined {
  if (type !== 'hook_success' || typeof stdout !== 'string' || !stdout.includes('"updated')) return undefined;
  const { updatedInput, updatedToolOutput, updatedMCPToolOutput } = asRecord(
    asRecord(parseJson(stdout)).hookSpecificOutput,
  );
  const callId = String(toolUseID);
  if (isRecord(updatedInput)) return { callId, input: updatedInput };
  return (updatedToolOutput ?? updatedMCPToolOutput) === undefined ? undefined : { callId };
}

function endOfCommand({ text, isError, details }: RawResult): ActionResult {
  const taskId = asString(details.backgroundTaskId);
  if (taskId) return { status: 'running', processId: processIdOf(taskId), span: [0, 0] };
  if (details.interrupted === true || (isError && STOPPED.test(text))) return { status: 'failed', stopped: true };
  if (isError) return resultOfExit(Number(EXIT_CODE.exec(text)?.[1]));
  // The line ends in `grep` or the like, and the model is not shown a status that may only mean "no match".
  return details.returnCodeInterpretation ? { status: 'unknown' } : resultOfExit(0);
}

function endOfTask({ processId, input }: Extract<Action, { type: 'poll' }>, { details }: RawResult): ActionResult {
  if (input !== '') return { status: 'failed', stopped: true, span: [0, 0] };
  const task = { ...details, ...asRecord(details.task) };
  const exitCode = asNumber(task.exitCode);
  if (exitCode !== undefined) return resultOfExit(exitCode);
  return task.status === 'running' ? { status: 'running', processId } : { status: 'unknown' };
}

function resultOfExit(exitCode: number): ActionResult {
  return { status: exitCode === 0 ? 'ok' : 'failed', exitCode };
}

/** An output that is too large is saved to a file, and the model sees only its opening. */
function withPrinted(shown: string, result: ActionResult): { text: string; result: ActionResult } {
  const [, notice, preview] = SAVED_OUTPUT.exec(shown) ?? [];
  const text = notice ? `${preview ?? ''}\n[${notice}]` : shown.replace(FOLDER_NOTICE, '').replace(NO_OUTPUT, '');
  const cuts: Span[] = notice
    ? [[text.length - notice.length - 2, text.length]]
    : [...text.matchAll(CUT_NOTICE)].map(({ index, 0: found }) => [index, index + found.length]);
  return { text, result: { span: [0, text.length], ...result, ...(cuts.length > 0 && { cuts, cutShort: true }) } };
}
