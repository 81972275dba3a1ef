// Our hooks among the user's. They have the same shape in hooks.json and in config.toml.
import { asArray, asRecord, asString, isRecord } from '../../../support/json';
import { brokenFile, valueAt, type SettingsFile } from '../../shared/setup/config-file';

/** Changing an entry makes Codex ask every user to trust it again. The hook gives up well before these limits. */
export const HOOK_EVENTS = {
  PreCompact: { timeout: 90, statusMessage: 'PackedIn is saving the working set' },
  SessionStart: { timeout: 30 },
  UserPromptSubmit: { timeout: 30 },
  PostToolUse: { timeout: 30 },
  Stop: { timeout: 30 },
};

export const OUR_COMMAND = /[\\/]bin[\\/]packedin(\.cmd)?['"]? hook$/;

export interface HookEntry {
  file: string;
  event: string;
  group: number;
  position: number;
  command: string;
  isOurs: boolean;
}

export function listHooks({ path: file, data }: SettingsFile): HookEntry[] {
  return Object.entries(asRecord(data.hooks)).flatMap(([event, groups]) =>
    asArray(groups).flatMap((content, group) =>
      asArray(asRecord(content).hooks).map((handler, position) => {
        const command = asString(asRecord(handler).command) ?? '';
        return { file, event, group, position, command, isOurs: OUR_COMMAND.test(command) };
      }),
    ),
  );
}

export function checkHookShape({ path: file, data }: SettingsFile): void {
  if (data.hooks !== undefined && !isRecord(data.hooks)) throw brokenFile(file, '"hooks" does not hold named events');
  for (const event of Object.keys(HOOK_EVENTS)) {
    const groups = valueAt(data, ['hooks', event]);
    if (groups !== undefined && !Array.isArray(groups)) throw brokenFile(file, `"${event}" is not a list`);
  }
}

/** Whether Codex counts this file as one that declares hooks, which an empty group is enough for. */
export function declaresHooks({ data }: SettingsFile): boolean {
  return Object.values(asRecord(data.hooks)).some((groups) => asArray(groups).length > 0);
}

/** `except` is an event whose hook stands elsewhere, and so must not be in this file too. */
export function addHooks(file: SettingsFile, command: string, except?: string): void {
  if (except) removeHooks(file, except);
  for (const [event, options] of Object.entries(HOOK_EVENTS)) {
    if (event === except) continue;
    const ours = listHooks(file).filter((entry) => entry.isOurs && entry.event === event);
    if (ours.length === 0) file.append(['hooks', event], { hooks: [{ type: 'command', command, ...options }] });
    for (const { group, position } of ours.filter((entry) => entry.command !== command)) {
      file.set(['hooks', event, group, 'hooks', position, 'command'], command);
    }
  }
}

export function removeHooks(file: SettingsFile, onlyEvent?: string): void {
  const ours = listHooks(file).filter(({ isOurs, event }) => isOurs && event === (onlyEvent ?? event));
  for (const { event, group, position } of ours.toReversed()) {
    const handlers = ['hooks', event, group, 'hooks'];
    if (asArray(valueAt(file.data, handlers)).length > 1) file.remove([...handlers, position]);
    else removeGroup(file, event, group);
  }
}

export function removeEmptyGroups(file: SettingsFile, event: string): void {
  for (const [group, content] of [...asArray(valueAt(file.data, ['hooks', event])).entries()].toReversed()) {
    if (JSON.stringify(content) === '{"hooks":[]}') removeGroup(file, event, group);
  }
}

function removeGroup(file: SettingsFile, event: string, group: number): void {
  const isAlone = asArray(valueAt(file.data, ['hooks', event])).length === 1;
  file.remove(isAlone ? ['hooks', event] : ['hooks', event, group]);
}
