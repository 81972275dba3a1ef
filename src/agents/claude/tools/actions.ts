// What a call of one of Claude Code's tools does, as the core's actions.
import { diffArrays } from 'diff';
import type { Action, CommandPart, FilePatch, Hunk, PlanStep } from '../../../core/history/events';
import { describeAction } from '../../../core/history/steps';
import { readCommand } from '../../../core/shell/commands';
import { asArray, asNumber, asRecord } from '../../../support/json';
import { relativeInside } from '../../../support/paths';
import { ourTool } from '../hooks/tools';
import type { Fields } from '../logs/records';

/** Read shows no more than this unless it is asked to. */
const USUAL_READ_LINES = 2000;
export const SUBAGENT_TOOLS = ['Agent', 'Task'];
const READING_SUBAGENTS = ['Explore', 'Plan'];
const SIGNS = { kept: ' ', added: '+', removed: '-' };

export interface CallContext {
  /** The session's folder. */
  cwd: string | undefined;
  /** Where the agent's shell stands, which a `cd` in an earlier command changes. */
  directory: string | undefined;
  /** For a file's text, give its path: that may name a secret. */
  clean: (text: unknown, file?: unknown) => string;
}

/** An action with the text that shows it. */
export interface ShownAction {
  action: Action;
  text: string;
}

type ActionReader = (input: Fields, context: CallContext, tool: string) => Action | ShownAction | undefined;

const READERS = new Map<string, ActionReader>(
  Object.entries({
    Bash: readShellCommand,
    PowerShell: readShellCommand,
    Read: readFileRead,
    Edit: (input, context) => readEdits([input], input, context),
    MultiEdit: (input, context) => readEdits(asArray(input.edits).map(asRecord), input, context),
    Write: readWrite,
    NotebookEdit: (input, context, tool) =>
      otherAction(tool, input, context, { purpose: 'edit', written: [{ path: context.clean(input.notebook_path) }] }),
    Grep: readSearch,
    Glob: readSearch,
    Agent: readDelegation,
    Task: readDelegation,
    TodoWrite: (input, { clean }) => planOf(asArray(input.todos).map(asRecord), 'content', clean),
    TaskOutput: (input) => pollOf(input.task_id, ''),
    BashOutput: (input) => pollOf(input.bash_id, ''),
    TaskStop: (input) => pollOf(input.task_id ?? input.shell_id, '^C'),
    KillShell: (input) => pollOf(input.shell_id, '^C'),
  } satisfies Record<string, ActionReader>),
);

export function readAction(tool: string, input: Fields, context: CallContext): ShownAction {
  const found = READERS.get(tool)?.(input, context, tool) ?? otherAction(tool, input, context);
  if ('action' in found) return found;
  return { action: found, text: found.type === 'patch' ? '' : describeAction(found, context.cwd) };
}

export function processIdOf(taskId: string): string {
  return `task ${taskId}`;
}

export function planOf(items: Fields[], field: string, clean: CallContext['clean']): Action {
  const steps = items.map((item): PlanStep => ({ step: clean(item[field]), status: clean(item.status) }));
  return { type: 'plan', steps };
}

function readShellCommand(input: Fields, { directory, clean }: CallContext): Action | undefined {
  if (typeof input.command !== 'string') return undefined;
  const command = clean(input.command);
  const escalated = input.dangerouslyDisableSandbox === true;
  return { type: 'command', command, directory, ...(escalated && { escalated }), parts: readCommand(command) };
}

function readFileRead(input: Fields, { cwd, clean }: CallContext, name: string): Action | undefined {
  if (typeof input.file_path !== 'string') return undefined;
  const path = clean(input.file_path);
  const [from, count] = [Math.max(1, asNumber(input.offset) ?? 1), asNumber(input.limit)];
  const range = count ? ` lines ${from}-${from + count - 1}` : from > 1 ? ` from line ${from}` : '';
  const reads = [{ path, from, to: from + (count ?? USUAL_READ_LINES) - 1, numbered: true }];
  return { type: 'tool', name, input: shortPath(path, cwd) + range, parts: [partOf({ purpose: 'read', reads })] };
}

function readSearch(input: Fields, { cwd, directory, clean }: CallContext, name: string): Action {
  const path = clean(input.path) || (directory ?? '.');
  const place = [shortPath(path, cwd), clean(input.glob)].filter(Boolean).join(' ');
  const parts = [partOf({ purpose: 'search', searched: [path] })];
  return { type: 'tool', name, input: `${clean(input.pattern)} in ${place}`, parts };
}

/** A subagent's own steps are in another log, so one that is able to edit may have changed any file. */
function readDelegation(input: Fields, { clean }: CallContext, name: string): Action {
  const mayEdit = !READING_SUBAGENTS.includes(clean(input.subagent_type));
  const task = [input.description, input.prompt].map(clean).filter(Boolean).join(': ');
  return { type: 'tool', name, input: task, ...(mayEdit && { parts: [partOf({ rewrites: ['.'] })] }) };
}

/** The result also has the lines around an edit, but the model is not shown those, so they are left alone. */
function readEdits(edits: Fields[], input: Fields, context: CallContext): ShownAction | undefined {
  const [first] = edits;
  if (edits.length === 1 && first?.old_string === '')
    return readWrite({ ...input, content: first.new_string }, context);
  const linesOf = (text: unknown) => context.clean(text, input.file_path).split('\n');
  const hunks = edits.map(({ old_string: before, new_string: after, replace_all: isEverywhere }): Hunk => {
    const changes = diffArrays(linesOf(before), linesOf(after));
    return {
      heading: '',
      inText: isEverywhere === true ? 'everywhere' : 'once',
      runs: changes.map(({ added, removed, value }) => ({
        change: added ? 'added' : removed ? 'removed' : 'kept',
        lines: value,
      })),
    };
  });
  return patchOf('Edit', input, context, { kind: 'update', hunks });
}

function readWrite(input: Fields, context: CallContext): ShownAction | undefined {
  const lines = context.clean(input.content, input.file_path).replace(/\n$/, '').split('\n');
  return patchOf('Write', input, context, {
    kind: 'add',
    hunks: [{ heading: '', runs: [{ change: 'added', lines }] }],
  });
}

function patchOf(verb: string, input: Fields, context: CallContext, change: Pick<FilePatch, 'kind' | 'hunks'>) {
  if (typeof input.file_path !== 'string') return undefined;
  const path = context.clean(input.file_path);
  const header = `${verb} ${shortPath(path, context.cwd)}`;
  const shown = change.hunks.flatMap(({ runs }) =>
    runs.flatMap(({ change: kind, lines }) => lines.map((line) => SIGNS[kind] + line)),
  );
  const text = [header, ...shown].join('\n');
  const action: Action = {
    type: 'patch',
    text: [0, text.length],
    directory: context.directory,
    files: [{ ...change, path, header }],
  };
  return { action, text };
}

function pollOf(taskId: unknown, input: string): Action | undefined {
  return typeof taskId === 'string' ? { type: 'poll', processId: processIdOf(taskId), input } : undefined;
}

function otherAction(name: string, input: Fields, { clean }: CallContext, effects?: Partial<CommandPart>): Action {
  const ours = ourTool(name);
  return {
    type: 'tool',
    name,
    input: clean(JSON.stringify(input)),
    ...(ours && { own: ours === 'recall' ? 'recall' : 'other' }),
    ...(effects && { parts: [partOf(effects)] }),
  };
}

export function partOf(effects: Partial<CommandPart>): CommandPart {
  return {
    entered: [],
    reads: [],
    searched: [],
    viewed: [],
    written: [],
    restored: [],
    runs: false,
    commits: false,
    ...effects,
  };
}

export function shortPath(path: string, cwd: string | undefined): string {
  return (cwd === undefined ? undefined : relativeInside(cwd, path))?.replace(/^$/, '.') ?? path;
}
