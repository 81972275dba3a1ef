import { asString } from '../../../support/json';
import { cleanAction, readToolCall, type WrittenAction } from './actions';
import { describeWritten, withEffects, withNotices } from './effects';
import { TextCleaner } from '../../../core/history/clean-text';
import type { Action, ActionResult, CallEvent, LateExit, OutputEvent, Place } from '../../../core/history/events';
import { readToolOutput, type OutputPiece } from './outputs';
import { readingOf, withShownFailure, type ScriptReading } from './printed-results';
import type { Payload } from '../rollouts/records';
import { computedActions, readExecution, resultsOfScript, type Execution, type PlacedPiece } from './results';
import { CONTEXT_TOOL, isRestoreText, RESTORE_TOOLS } from '../../shared/tags';

/** Codex puts a header on whatever these print. An output without one is a hook's. */
const TOOLS_WITH_HEADER = ['exec_command', 'shell_command', 'write_stdin'];

export interface ToolState {
  openCalls: Map<string, { event: CallEvent; written: WrittenAction[]; reading: ScriptReading; isRewritten?: boolean }>;
  ownCalls: Set<string>;
  executions: Execution[];
  leftRunning: Set<string>;
  ended: LateExit[];
}

export function startToolState(): ToolState {
  return { openCalls: new Map(), ownCalls: new Set(), executions: [], leftRunning: new Set(), ended: [] };
}

/** Turns tool calls and their outputs into events, pairing each output with its call. */
export class ToolEvents {
  /** For text that is also part of an event's own, whose secrets would otherwise be counted twice. */
  private readonly uncounted: TextCleaner;

  constructor(
    private readonly state: ToolState,
    private readonly cleaner: TextCleaner,
  ) {
    this.uncounted = new TextCleaner(cleaner.secrets);
  }

  call(item: Payload, place: Place, cwd: string | undefined): CallEvent | undefined {
    const callId = asString(item.call_id ?? item.id) ?? '';
    const { tool, actions: raw, script } = readToolCall(item);
    if (raw.length > 0 && raw.every(isOwnAction)) {
      this.state.ownCalls.add(callId);
      return undefined;
    }
    const cleaner = script === undefined ? this.cleaner : this.uncounted;
    const written = raw.map((action) => cleanAction(action, (text) => cleaner.message(text)));
    const text =
      script === undefined
        ? written.map((action) => describeWritten(action, cwd)).join('\n')
        : this.cleaner.message(script);
    const actions = written.map((action) => withEffects(action, text));
    const event: CallEvent = { ...place, kind: 'call', callId, tool: this.uncounted.message(tool), actions, text };
    this.state.openCalls.set(callId, { event, written, reading: readingOf(item.input) });
    this.state.executions = [];
    return event;
  }

  /** Notes a command or patch that Codex reports between a script and its output. */
  observe(name: string, body: Payload): void {
    const execution = readExecution(name, body);
    if (!execution) return;
    const action = cleanAction(execution.action, (text) => this.uncounted.message(text));
    const { exitCode } = execution.result;
    const call = this.state.openCalls.get(asString(body.call_id ?? body.id) ?? '');
    const [asked] = call?.written ?? [];
    if (call && asked?.type === 'command' && action.type === 'command')
      call.isRewritten = !action.command.endsWith(asked.command);
    if (action.type === 'command' && exitCode !== undefined && this.state.leftRunning.delete(action.command))
      this.state.ended.push({ command: action.command, exitCode });
    this.state.executions.push({
      ...execution,
      action,
      output: this.uncounted.output(execution.output, commandsOf([action])),
    });
  }

  output(item: Payload, place: Place): OutputEvent | undefined {
    const callId = asString(item.call_id) ?? '';
    if (this.state.ownCalls.has(callId)) return undefined;
    const call = this.state.openCalls.get(callId);
    this.state.openCalls.delete(callId);
    const isScript = call?.event.tool === 'exec' || call?.event.tool === 'wait';
    const [action] = call?.written ?? [];
    const { pieces: raw, result } = readToolOutput(item, !isScript && action !== undefined && action.type !== 'tool');
    const { text, pieces } = this.join(isScript ? raw.map(withoutRestore) : raw, commandsOf(call?.written ?? []));
    const isReplaced = result?.status !== 'running' && result?.exitCode === undefined;
    const hasHeader = TOOLS_WITH_HEADER.includes(call?.event.tool ?? '');
    const altered = hasHeader && isReplaced ? 'output' : call?.isRewritten ? 'command' : undefined;
    let results: ActionResult[] = [
      { ...(result ?? resultWithoutHeader(action)), span: [0, text.length], ...(altered && { altered }) },
    ];
    if (call && isScript) {
      const { event, written, reading } = call;
      const computed = computedActions(written, this.state.executions, `${event.text}\n${text}`);
      event.actions = [...event.actions, ...computed.map((extra) => withEffects(extra, event.text))];
      results = resultsOfScript([...written, ...computed], { text, pieces, result, reading }, this.state.executions);
    }
    const actions = call?.event.actions ?? [];
    this.noteRunning(actions, results);
    results = results.map((each, index) => withNotices(withShownFailure(each, actions[index], text), text));
    const ended = this.state.ended.splice(0);
    return { ...place, kind: 'output', callId, text, results, ...(ended.length > 0 && { ended }) };
  }

  private noteRunning(actions: Action[], results: ActionResult[]): void {
    for (const [index, action] of actions.entries())
      if (action.type === 'command' && results[index]?.status === 'running') this.state.leftRunning.add(action.command);
  }

  private join(raw: OutputPiece[], command: string): { text: string; pieces: PlacedPiece[] } {
    let text = '';
    const pieces = raw.map((piece): PlacedPiece => {
      const cleaned = this.cleaner.output(piece.text, command).trimEnd();
      if (cleaned && text) text += '\n';
      text += cleaned;
      return { ...piece, span: [text.length - cleaned.length, text.length] };
    });
    return { text, pieces };
  }
}

/** What PackedIn put in a thread is no part of its history, or each pack would hold the one before. */
function isOwnAction(action: WrittenAction): boolean {
  return action.type === 'tool' && [CONTEXT_TOOL, ...RESTORE_TOOLS].includes(action.name);
}

function commandsOf(actions: WrittenAction[]): string {
  return actions.flatMap((action) => (action.type === 'command' ? action.command : [])).join('\n');
}

/** A script may do other work beside a restore, or yield and deliver it to a later `wait`. */
function withoutRestore(piece: OutputPiece): OutputPiece {
  return isRestoreText(piece.text) ? { ...piece, text: '' } : piece;
}

function resultWithoutHeader(action: WrittenAction | undefined): ActionResult {
  return { status: !action || action.type === 'command' || action.type === 'poll' ? 'unknown' : 'ok' };
}
