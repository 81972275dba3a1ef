import { asArray, asRecord, asString, asStrings, parseJson } from '../../../support/json';
import { findToolCalls } from './code-mode';
import type { Action } from '../../../core/history/events';
import type { Payload } from '../rollouts/records';

const PATCH_START = '*** Begin Patch';
const PATCH_END = '*** End Patch';
const COMMAND_TOOLS = ['exec_command', 'shell_command', 'shell', 'container.exec', 'local_shell'];
const SHELL_PROGRAM = /(?:^|[\\/])(?:(?:ba|z|da)?sh|pwsh|powershell|cmd)(?:\.exe)?$/i;

export const SAME_PROCESS = 'the same process';

/** An action as Codex was given it, before its effects are worked out. */
export type WrittenAction =
  | { type: 'command'; command: string; directory?: string; escalated?: boolean }
  | { type: 'patch'; patch: string; directory?: string }
  | Exclude<Action, { type: 'command' | 'patch' }>;

export interface ToolCall {
  tool: string;
  actions: WrittenAction[];
  /** A code-mode script that says more than its actions do, since part of it is computed. */
  script?: string;
}

/** What a `*_call` item does, whichever of Codex's tools it went through. */
export function readToolCall(item: Payload): ToolCall {
  const name = asString(item.name) ?? (asString(item.type) ?? '').replace(/_call$/, '');
  if (name === 'exec' && typeof item.input === 'string') return readScript(item.input);
  const raw = item.arguments ?? item.input ?? item.action ?? item.revised_prompt;
  const argument = typeof item.arguments === 'string' ? (parseJson(item.arguments) ?? raw) : raw;
  const namespace = asString(item.namespace);
  const tool = namespace?.startsWith('mcp') ? `${namespace.replace(/_+$/, '')}__${name}` : name;
  return { tool, actions: [readAction(tool, argument) ?? otherAction(tool, argument)] };
}

/** The same action with each of its strings passed through `clean`. */
export function cleanAction(action: WrittenAction, clean: (text: string) => string): WrittenAction {
  switch (action.type) {
    case 'command':
      return { ...action, command: clean(action.command), directory: action.directory && clean(action.directory) };
    case 'patch':
      return { ...action, patch: clean(action.patch), directory: action.directory && clean(action.directory) };
    case 'plan':
      return {
        ...action,
        steps: action.steps.map(({ step, status }) => ({ step: clean(step), status: clean(status) })),
      };
    case 'poll':
      return { ...action, input: clean(action.input.replace('\x03', '^C')) };
    case 'tool':
      return { ...action, name: clean(action.name), input: clean(action.input) };
  }
}

/** A command as it would be typed: the script of `bash -lc SCRIPT`, or the arguments with quotes where needed. */
export function commandLine(command: unknown): string | undefined {
  if (typeof command === 'string') return command;
  const words = asStrings(command);
  if (words.length === 0 || words.length < asArray(command).length) return undefined;
  const runsScript = SHELL_PROGRAM.test(words[0] ?? '') && /^(?:-l?c|-command|\/c)$/i.test(words.at(-2) ?? '');
  if (runsScript) return words.at(-1);
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

function readScript(script: string): ToolCall {
  const calls = findToolCalls(script);
  const actions = calls.map(({ name, argument }) => readAction(name, argument));
  const isPlain = actions.length > 0 && actions.every(Boolean);
  // A poll whose id is computed waits for what the script started or polled just before.
  for (const [index, { name }] of calls.entries())
    if (name === 'write_stdin' && ['command', 'poll'].includes(actions[index - 1]?.type ?? ''))
      actions[index] ??= { type: 'poll', processId: SAME_PROCESS, input: '' };
  return {
    tool: 'exec',
    actions: calls.map(
      ({ name, argument, computed }, index) =>
        actions[index] ?? otherAction(name, computed ? `[computed by a script] ${computed}` : argument),
    ),
    script: isPlain ? undefined : script,
  };
}

function readAction(tool: string, argument: unknown): WrittenAction | undefined {
  const fields = asRecord(argument);
  if (COMMAND_TOOLS.includes(tool)) return readCommand(fields);
  if (tool === 'apply_patch') {
    const patch = asString(argument) ?? asString(fields.input ?? fields.patch);
    return patch === undefined ? undefined : { type: 'patch', patch };
  }
  if (tool === 'update_plan' && Array.isArray(fields.plan)) {
    const steps = fields.plan.map(asRecord);
    return {
      type: 'plan',
      steps: steps.map(({ step, status }) => ({ step: asString(step) ?? '', status: asString(status) ?? 'unknown' })),
    };
  }
  const id = tool === 'wait' ? fields.cell_id : tool === 'write_stdin' ? fields.session_id : undefined;
  if (typeof id !== 'string' && typeof id !== 'number') return undefined;
  return {
    type: 'poll',
    processId: `${tool === 'wait' ? 'cell' : 'process'} ${id}`,
    input: asString(fields.chars) ?? '',
  };
}

function readCommand(fields: Payload): WrittenAction | undefined {
  const given = fields.cmd ?? fields.command;
  const words = asStrings(given);
  const command = /^apply_?patch$/.test(words[0] ?? '') ? words.join(' ') : commandLine(given);
  if (command === undefined) return undefined;
  const directory = asString(fields.workdir ?? fields.working_directory);
  // Old versions of Codex had no patch tool, and models still send patches through the shell.
  const start = command.indexOf(PATCH_START);
  const end = command.lastIndexOf(PATCH_END);
  const isPatch = start >= 0 && end > start && /(?:^|&& )apply_?patch\b/.test(command.slice(0, start).trim());
  const escalated = fields.sandbox_permissions === 'require_escalated' || fields.with_escalated_permissions === true;
  return isPatch
    ? { type: 'patch', patch: command.slice(start, end + PATCH_END.length), directory }
    : { type: 'command', command, directory, ...(escalated && { escalated }) };
}

function otherAction(name: string, argument: unknown): WrittenAction {
  return { type: 'tool', name, input: asString(argument) ?? stringify(argument) };
}

function stringify(value: unknown): string {
  try {
    return value === undefined ? '' : JSON.stringify(value);
  } catch {
    return '[nested too deeply to show]';
  }
}
