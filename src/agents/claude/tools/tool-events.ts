// Turns calls and their results into events. Results arrive in any order, and work in the background ends much later.
import { TextCleaner } from '../../../core/history/clean-text';
import type {
  Action,
  ActionResult,
  Address,
  CallEvent,
  Place,
  SessionEvent,
  AssistantEvent,
} from '../../../core/history/events';
import type { Subagent } from '../../../core/history/model';
import { joinParts } from '../../../core/history/user-text';
import { asRecord, asString } from '../../../support/json';
import { oneLine } from '../../../support/text';
import { ourTool } from '../hooks/tools';
import { withoutReminders } from '../logs/messages';
import { blocksOf, inTag, textsOf, type Fields } from '../logs/records';
import { processIdOf, readAction, SUBAGENT_TOOLS, type CallContext } from './actions';
import { describeRefusal, readReply, spokenText } from './dialogue';
import { readResult, type Alteration } from './results';
import { cleanFileText, withLinesShown } from './file-text';

/** What these return is no part of the history, or each pack would hold the one before. */
const RESTORE_TOOLS = ['restore', 'confirm'];
const LONGEST_TASK = 160;

interface OpenCall {
  id: unknown;
  /** The record that holds the call. */
  uuid: unknown;
  tool: string;
  input: Fields;
  /** Absent for a call that is talk, or PackedIn's own. */
  event?: CallEvent;
  talk?: AssistantEvent;
  /** What a hook did to it. `unchanged` is new input that does the same. */
  altered?: ActionResult['altered'] | 'unchanged';
}

export interface ToolState {
  open: OpenCall[];
  /** Each change to the agent's list of tasks, so that a rewind can take some back. */
  taskChanges: { address: Address; id: string; step?: string; status?: string }[];
  subagents: Map<string, Subagent>;
  /** The commands that run in the background, by their task's id. */
  background: Map<string, string>;
}

export function startToolState(): ToolState {
  return { open: [], taskChanges: [], subagents: new Map(), background: new Map() };
}

export class ToolEvents {
  constructor(
    private readonly state: ToolState,
    private readonly cleaner: TextCleaner,
    private readonly cwd: string | undefined,
  ) {}

  call({ id, name, input: given }: Fields, record: Fields, place: Place): SessionEvent | undefined {
    const [tool, input] = [asString(name) ?? '', asRecord(given)];
    const call: OpenCall = { id, uuid: record.uuid, tool, input: {} };
    this.state.open.push(call);
    if (RESTORE_TOOLS.includes(ourTool(tool) ?? '')) return undefined;
    const spoken = spokenText(tool, input);
    if (spoken !== undefined)
      return (call.talk = { ...place, kind: 'assistant', final: false, text: this.clean(spoken).trim() });
    const context: CallContext = { cwd: this.cwd, directory: asString(record.cwd), clean: cleanWith(this.cleaner) };
    const { action, text } = readAction(tool, input, context);
    // The state is saved, so it keeps only the few fields that a result needs, and those masked.
    const { subject, status, description, name: nickname } = input;
    const uncounted = new TextCleaner(this.cleaner.secrets);
    for (const [key, value] of Object.entries({ subject, status, description, nickname }))
      if (typeof value === 'string') call.input[key] = uncounted.message(value);
    const isTaken = this.state.open.some((other) => other !== call && other.id === id);
    const callId = isTaken ? place.address : (asString(id) ?? place.address);
    return (call.event = { ...place, kind: 'call', callId, tool: this.clean(tool), actions: [action], text });
  }

  result(block: Fields, record: Fields, place: Place): SessionEvent[] {
    const call = this.takeCall(block.tool_use_id, record.sourceToolAssistantUUID);
    if (!call) return [];
    const shown = withoutReminders(textsOf(blocksOf(block.content)).join('\n'));
    const reply = readReply(call.tool, shown, block, record);
    const parts = reply?.parts.map((part) => ({ ...part, text: this.clean(part.text) })) ?? [];
    const said: SessionEvent[] = reply ? [{ ...place, kind: 'user', ...joinParts(parts), via: reply.via }] : [];
    if (call.talk && block.is_error === true) call.talk.text = `${describeRefusal(call.tool)}\n${call.talk.text}`;
    const [action] = call.event?.actions ?? [];
    if (!call.event || !action) return said;
    const details = asRecord(record.toolUseResult);
    const { text, result } = readResult(action, {
      text: reply ? 'The user refused this call.' : this.cleanShown(shown, action),
      isError: block.is_error === true,
      isDenied: reply !== undefined || isDenied(record),
      details,
    });
    const altered = alterationOf(call, record);
    if (altered) result.altered = altered;
    const output = { ...place, kind: 'output' as const, callId: call.event.callId, text, results: [result] };
    if (result.status === 'failed') return [output, ...said];
    call.event.actions = [
      call.tool === 'Read' && action.type === 'tool'
        ? withLinesShown(action, details, text)
        : this.complete(action, call, details, place),
    ];
    if (!SUBAGENT_TOOLS.includes(call.tool)) return [output];
    return [{ ...output, text: '', results: [{ status: 'ok' }] }, ...this.startSubagent(call, details, text, place)];
  }

  /** False if the call has its result already. */
  alter({ callId, input }: Alteration): boolean {
    const call = this.state.open.find(({ id }) => id === callId);
    if (!call) return false;
    const uncounted = new TextCleaner(this.cleaner.secrets);
    const context = { cwd: this.cwd, directory: this.cwd, clean: cleanWith(uncounted) };
    if (!input) call.altered = 'output';
    else if (readAction(call.tool, input, context).text !== call.event?.text) call.altered = 'command';
    else call.altered ??= 'unchanged';
    return true;
  }

  /** A command or a subagent that ran in the background has ended. */
  notification(text: string, place: Place): SessionEvent[] {
    const id = /<task-id>(.*?)<\/task-id>/.exec(text)?.[1] ?? '';
    const summary = this.clean(/<summary>(.*?)<\/summary>/.exec(text)?.[1]);
    const [subagent, command] = [this.state.subagents.get(id), this.state.background.get(id)];
    if (subagent) this.state.subagents.set(id, { ...subagent, isRunning: false });
    const answer = inTag('result', text);
    if (subagent || answer !== undefined)
      return [{ ...place, kind: 'subagent', text: this.clean(answer).trim() || summary, agent: id, isResult: true }];
    const digits = /exit code (\d+)\)?$/.exec(summary)?.[1];
    const hasEnded = digits !== undefined || /<status>(?:completed|failed|killed|stopped)</.test(text);
    if (hasEnded) this.state.background.delete(id);
    const exit = { processId: processIdOf(id), ...(digits && { exitCode: Number(digits) }) };
    const ended = command !== undefined && hasEnded && { ended: [{ command, ...exit }] };
    return [{ ...place, kind: 'output', callId: '', text: summary, results: [], ...ended }];
  }

  /** Takes back what some discarded events did. */
  forget(discarded: SessionEvent[]): void {
    const gone = new Set(discarded.map(({ address }) => address));
    this.state.taskChanges = this.state.taskChanges.filter(({ address }) => !gone.has(address));
    this.state.open = [];
  }

  /** A log that was scrubbed for sharing can give several calls one id, so the call's own record is tried first. */
  private takeCall(id: unknown, uuid: unknown): OpenCall | undefined {
    const candidates = this.state.open.filter((call) => call.id === id);
    const found = candidates.find((call) => call.uuid === uuid) ?? candidates[0];
    this.state.open = this.state.open.filter((call) => call !== found);
    return found;
  }

  /** Adds to an action what only its result tells. */
  private complete(action: Action, { tool, input }: OpenCall, details: Fields, { address }: Place): Action {
    const taskId = asString(details.backgroundTaskId);
    if (action.type === 'command' && taskId) this.state.background.set(taskId, action.command);
    if (action.type === 'patch' && details.type === 'update')
      return { ...action, files: action.files.map((file) => ({ ...file, overwrites: true })) };
    const id = asString(asRecord(details.task).id ?? details.taskId);
    if ((tool !== 'TaskCreate' && tool !== 'TaskUpdate') || id === undefined) return action;
    this.state.taskChanges.push({ address, id, step: asString(input.subject), status: asString(input.status) });
    return this.listTasks();
  }

  private listTasks(): Action {
    const tasks = new Map<string, { step: string; status: string }>();
    for (const { id, step, status } of this.state.taskChanges) {
      const known = tasks.get(id) ?? { step: `Task ${id}`, status: 'pending' };
      tasks.set(id, { step: step ?? known.step, status: status ?? known.status });
    }
    return { type: 'plan', steps: [...tasks.values()].filter(({ status }) => status !== 'deleted') };
  }

  /** One that runs in the foreground has answered by now. A teammate never ends, and speaks through messages. */
  private startSubagent({ input }: OpenCall, details: Fields, text: string, place: Place): SessionEvent[] {
    const id = asString(details.agentId ?? details.agent_id) ?? place.address;
    const task = oneLine(asString(input.description) ?? '', LONGEST_TASK);
    const isRunning = details.status === 'async_launched';
    this.state.subagents.set(id, { id, name: asString(input.nickname) ?? (task || id), task, isRunning });
    if (isRunning || details.status === 'teammate_spawned') return [];
    return [
      { ...place, kind: 'subagent', text: text.replace(/\nagentId: \w+ \([^]*$/, ''), agent: id, isResult: true },
    ];
  }

  private cleanShown(shown: string, action: Action): string {
    const read = action.type === 'tool' ? action.parts?.[0]?.reads[0] : undefined;
    if (read) return cleanFileText(shown, read.path, this.cleaner);
    return this.cleaner.output(shown, action.type === 'command' ? action.command : undefined).trimEnd();
  }

  private clean(text: unknown): string {
    return this.cleaner.message(asString(text) ?? '');
  }
}

function cleanWith(cleaner: TextCleaner): CallContext['clean'] {
  return (text, file) => cleaner.message(asString(text) ?? '', typeof file === 'string' ? `cat "${file}"` : undefined);
}

/** A rule about a file's path leaves only the second mark. */
function isDenied({ toolDenialKind, permissionDecision }: Fields): boolean {
  return toolDenialKind !== undefined || asRecord(permissionDecision).decision === 'reject';
}

/** Newer versions also mark input that came from a hook which prints nothing, such as one of the SDK's. */
function alterationOf({ altered, tool }: OpenCall, record: Fields): ActionResult['altered'] {
  const kind = altered ?? (record.executedInput === undefined ? undefined : 'command');
  if (kind === 'unchanged') return undefined;
  // What Read then shows may be another file's text.
  return kind && tool === 'Read' ? 'output' : kind;
}
