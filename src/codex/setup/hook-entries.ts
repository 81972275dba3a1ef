// Edits hooks.json in place, so that the user's own entries keep their text and their position. Codex files its trust
// in a hook under that position.
import { findNodeAtLocation, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { isDeepStrictEqual } from 'node:util';
import { asArray, asRecord, asString, parseJson } from '../../support/json';
import { brokenFile, lineEndOf } from './config-file';

/** Changing an entry makes Codex ask every user to trust it again. The hook gives up well before these limits. */
export const HOOK_EVENTS = {
  PreCompact: { timeout: 90, statusMessage: 'PackedIn is saving the working set' },
  SessionStart: { timeout: 30 },
  UserPromptSubmit: { timeout: 30 },
  PostToolUse: { timeout: 30 },
  Stop: { timeout: 30 },
};

export const OUR_COMMAND = /[\\/]bin[\\/]packedin(\.cmd)?['"]? hook$/;
const NO_HOOKS = '{\n  "hooks": {}\n}\n';

type JsonPath = (string | number)[];

export interface HookEntry {
  event: string;
  group: number;
  position: number;
  command: string;
}

/** `except` is an event whose hook stands elsewhere, and so must not be in this file too. */
export function withHooks(file: string, original: string, command: string, except?: string): string {
  let text = original.trim() === '' ? NO_HOOKS : original;
  const moved = findOurHooks(file, text).filter(({ event }) => event === except);
  text = removeEntries(text, moved, { keepPositions: true });
  for (const [event, options] of Object.entries(HOOK_EVENTS)) {
    if (event === except) continue;
    const ours = findOurHooks(file, text).filter((entry) => entry.event === event);
    if (ours.length === 0) text = addGroup(text, event, { hooks: [{ type: 'command', command, ...options }] });
    for (const entry of ours) {
      const node = entry.command === command ? undefined : nodeAt(text, [...pathOf(entry), 'command']);
      if (node) text = text.slice(0, node.offset) + JSON.stringify(command) + text.slice(endOf(node));
    }
  }
  return text;
}

/** Empty where nothing else is left, unless the file must stay: Codex takes an empty file for a broken one. */
export function withoutHooks(file: string, original: string, { keepFile = false } = {}): string {
  const text = removeEntries(original, findOurHooks(file, original));
  return !keepFile && text !== original && isDeepStrictEqual(parseJson(text), { hooks: {} }) ? '' : text;
}

/** `keepPositions` leaves an emptied group where others follow it, so that they stay trusted. */
function removeEntries(original: string, entries: HookEntry[], { keepPositions = false } = {}): string {
  let text = original;
  for (const entry of entries.toReversed()) {
    const handler = pathOf(entry);
    const group = handler.slice(0, -2);
    // A group or an event goes too when nothing else is in it.
    const alone = (path: JsonPath) => nodeAt(text, path)?.parent?.children?.length === 1;
    const holdsPlace = keepPositions && nodeAt(text, ['hooks', entry.event, entry.group + 1]) !== undefined;
    if (holdsPlace || !alone(handler)) text = removeAt(text, handler);
    else text = removeAt(text, alone(group) ? group.slice(0, -1) : group);
  }
  return text;
}

export function findOurHooks(file: string, text: string): HookEntry[] {
  if (text.trim() === '') return [];
  checkShape(file, text);
  return Object.entries(asRecord(asRecord(parseJson(text)).hooks)).flatMap(([event, groups]) =>
    asArray(groups).flatMap((content, group) =>
      asArray(asRecord(content).hooks)
        .map((handler, position) => ({ event, group, position, command: asString(asRecord(handler).command) ?? '' }))
        .filter(({ command }) => OUR_COMMAND.test(command)),
    ),
  );
}

/** Codex reads strict JSON: it would ignore a file with comments or a byte order mark, and our hooks with it. */
function checkShape(file: string, text: string): void {
  if (text.startsWith('\uFEFF')) throw brokenFile(file, 'it starts with a byte order mark, which Codex cannot read');
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { disallowComments: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw brokenFile(file, `line ${line} is not valid JSON (${printParseErrorCode(errors[0].error)})`);
  }
  if (root?.type !== 'object') throw brokenFile(file, 'it is not a JSON object');
  const hooks = findNodeAtLocation(root, ['hooks']);
  if (hooks && hooks.type !== 'object') throw brokenFile(file, '"hooks" is not an object');
  for (const event of Object.keys(HOOK_EVENTS)) {
    const groups = findNodeAtLocation(root, ['hooks', event]);
    if (groups && groups.type !== 'array') throw brokenFile(file, `"${event}" is not a list`);
  }
}

function pathOf({ event, group, position }: HookEntry): JsonPath {
  return ['hooks', event, group, 'hooks', position];
}

function nodeAt(text: string, path: JsonPath): Node | undefined {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, path);
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function addGroup(text: string, event: string, group: unknown): string {
  if (nodeAt(text, ['hooks', event])) return appendAt(text, ['hooks', event], JSON.stringify(group));
  if (!nodeAt(text, ['hooks'])) return addGroup(appendAt(text, [], '"hooks": {}'), event, group);
  return appendAt(text, ['hooks'], `"${event}": ${JSON.stringify([group])}`);
}

/** Adds a last member on a line of its own. The library's own edits would reformat the member before it. */
function appendAt(text: string, path: JsonPath, member: string): string {
  const container = nodeAt(text, path);
  if (!container) return text;
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  ';
  const newLine = (depth: number) => lineEndOf(text) + indent.repeat(depth);
  const line = newLine(path.length + 1) + member;
  const last = container.children?.at(-1);
  if (last) return `${text.slice(0, endOf(last))},${line}${text.slice(endOf(last))}`;
  return text.slice(0, container.offset + 1) + line + newLine(path.length) + text.slice(endOf(container) - 1);
}

function removeAt(text: string, path: JsonPath): string {
  const value = nodeAt(text, path);
  const member = value?.parent?.type === 'property' ? value.parent : value;
  const container = member?.parent;
  if (!member || !container?.children) return text;
  const index = container.children.indexOf(member);
  const [previous, next] = [container.children[index - 1], container.children[index + 1]];
  if (previous) return text.slice(0, endOf(previous)) + text.slice(endOf(member));
  if (next) return text.slice(0, member.offset) + text.slice(next.offset);
  return text.slice(0, container.offset + 1) + text.slice(endOf(container) - 1);
}
