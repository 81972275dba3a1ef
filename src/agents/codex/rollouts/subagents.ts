import { TextCleaner } from '../../../core/history/clean-text';
import type { Subagent } from '../../../core/history/model';
import { oneLine } from '../../../support/text';
import { asRecord, asString, isRecord, parseJson } from '../../../support/json';
import { partTexts } from './messages';
import { eventOf, type Payload, type RolloutRecord } from './records';

const LONGEST_TASK = 160;
const AGENT_TOOLS = ['spawn_agent', 'send_input', 'wait_agent', 'close_agent'];

export interface SubagentState {
  known: Map<string, Subagent>;
  openCalls: Map<unknown, { tool: string; input: Payload }>;
  isInherited: boolean;
}

export function startSubagentState(): SubagentState {
  return { known: new Map(), openCalls: new Map(), isInherited: false };
}

/** Follows which subagents are at work, across both generations of Codex's records for them. */
export class SubagentLog {
  constructor(private readonly state: SubagentState) {}

  list(): Subagent[] {
    return [...this.state.known.values()];
  }

  countOwnRunning(): number {
    return this.state.isInherited ? 0 : this.list().filter(({ isRunning }) => isRunning).length;
  }

  observe(record: RolloutRecord, isInherited: boolean): void {
    // A fork keeps the results of its parent's subagents, but hears no more of those that were still at work.
    if (this.state.isInherited && !isInherited) for (const id of this.state.known.keys()) this.set(id, false);
    this.state.isInherited = isInherited;
    const { name, body } = eventOf(record);
    if (name === 'collab_agent_spawn_end') this.start(body.new_thread_id, body.new_agent_nickname, body.prompt);
    else if (name === 'collab_agent_interaction_end')
      this.start(body.receiver_thread_id, body.receiver_agent_nickname, body.prompt);
    else if (name === 'collab_close_end') this.set(body.receiver_thread_id, false);
    else if (name === 'collab_waiting_end') this.setStatuses(body.statuses);
    else if (name === 'sub_agent_activity' || name === 'SubAgentActivity') {
      // `interacted` is also a message to an agent that has finished, so it changes nothing.
      if (body.kind !== 'interacted') this.set(body.agent_path, body.kind === 'started');
    } else if (record.type === 'response_item') this.observeItem(record.payload);
  }

  private observeItem(item: Record<string, unknown>): void {
    const [text = ''] = partTexts(item.content);
    if (item.type === 'agent_message' && text.startsWith('Message Type: FINAL_ANSWER')) this.set(item.author, false);
    if (text.startsWith('<subagent_notification>')) this.set(/"agent_(?:path|id)":"([^"]+)"/.exec(text)?.[1], false);
    if (item.name === 'followup_task') {
      const target = asString(asRecord(parseJson(asString(item.arguments) ?? '')).target);
      this.set(target?.replace(/^(?!\/)/, '/root/'), true);
    }
    this.observeTool(item);
  }

  /** A fork's copy of its parent has no events for subagents, only the calls and what they returned. */
  private observeTool({ name, call_id: callId, arguments: given, output }: Payload): void {
    const fieldsOf = (json: unknown) => asRecord(parseJson(asString(json) ?? ''));
    if (typeof name === 'string' && AGENT_TOOLS.includes(name))
      this.state.openCalls.set(callId, { tool: name, input: fieldsOf(given) });
    const call = output === undefined ? undefined : this.state.openCalls.get(callId);
    if (!call) return;
    this.state.openCalls.delete(callId);
    const { tool, input } = call;
    const { agent_id: id, nickname, status, submission_id: submission } = fieldsOf(output);
    // An agent with a task name is known by its path.
    if (input.task_name !== undefined) return;
    if (tool === 'wait_agent') this.setStatuses(status);
    else if (tool === 'close_agent') this.set(input.target ?? input.id, false);
    else if (submission !== undefined) this.set(input.target ?? input.id, true);
    else if (typeof id === 'string' && !this.state.known.has(id)) this.start(id, nickname, input.message);
  }

  private setStatuses(statuses: unknown): void {
    for (const [id, status] of Object.entries(asRecord(statuses)))
      this.set(id, !isRecord(status) && status !== 'shutdown' && status !== 'not_found');
  }

  private start(id: unknown, nickname: unknown, prompt: unknown): void {
    if (typeof id !== 'string') return;
    const short = (text: unknown) => oneLine(new TextCleaner().message(asString(text) ?? ''), LONGEST_TASK);
    this.state.known.set(id, {
      id,
      name: short(nickname) || short(id),
      task: short(prompt) || undefined,
      isRunning: true,
    });
  }

  private set(id: unknown, isRunning: boolean): void {
    if (typeof id !== 'string') return;
    const known = this.state.known.get(id);
    if (known) this.state.known.set(id, { ...known, isRunning });
    else if (isRunning) this.start(id, id.split('/').at(-1), undefined);
  }
}
