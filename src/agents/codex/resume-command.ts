import { isDeepStrictEqual } from 'node:util';
import { asStrings, isRecord } from '../../support/json';
import { commandFor, type ResumeCommand } from '../shared/threads/resume-command';
import { restoresPermissions, takesUntrustedArgument } from './app-server/abilities';
import { AppServer } from './app-server/client';
import type { Config } from './app-server/protocol';
import { type CarriedSettings, carrySettings, sandboxMode } from './app-server/thread-settings';
import { threadActivity } from './daemon';
import type { CodexProgram } from './locate';
import type { CodexSettings } from './rollouts/settings';

/** Values for `-c`, by dotted key. */
type Overrides = Record<string, unknown>;

/** Opens any thread in Codex's terminal interface with the settings that it last had. */
export async function resumeCommandFor(
  codex: CodexProgram,
  threadId: string,
  settings: CodexSettings,
): Promise<ResumeCommand> {
  const carried = await carrySettings(codex, settings);
  // A thread in the daemon still has its settings, and any `-c` would find it locked.
  if (await threadActivity(threadId))
    return commandFor('codex', codex, ['resume', threadId, '-C', carried.cwd], carried.cwd);
  const server = await AppServer.start(codex, { cwd: carried.cwd });
  const config = await server.readConfig(carried.cwd).finally(() => server.close());
  return buildResumeCommand(codex, threadId, carried, config);
}

/** Codex restores only some of a thread's settings, and takes the rest from `config`. */
export async function buildResumeCommand(
  codex: CodexProgram,
  threadId: string,
  settings: CarriedSettings,
  config: Config,
  prompt?: string,
): Promise<ResumeCommand> {
  const { cwd, approvalPolicy, sandbox } = settings;
  const mode = sandboxMode(settings);
  const omitsPolicy = approvalPolicy === 'untrusted' && !(await takesUntrustedArgument(codex));
  const overrides = {
    ...providerOverrides(settings, config),
    ...workspaceOverrides(settings, config),
    ...((await restoresPermissions(codex)) ? {} : approvalOverrides(settings, config)),
    ...ifDifferent('default_permissions', settings.profile, config.default_permissions),
  };
  const args = [
    ...['resume', threadId, '-C', cwd],
    ...(mode ? ['-s', mode] : []),
    ...(mode === 'workspace-write' ? sandbox.writableRoots.flatMap((root) => ['--add-dir', root]) : []),
    ...(typeof approvalPolicy === 'string' && !omitsPolicy ? ['-a', approvalPolicy] : []),
    ...Object.entries(overrides).flatMap(([key, value]) =>
      value === undefined ? [] : ['-c', `${key}=${toml(value)}`],
    ),
    ...(prompt ? [prompt] : []),
  ];
  return commandFor('codex', codex, args, cwd);
}

/** Any `-c` makes Codex bypass its daemon, with a warning. So one is given only for a value that would be lost. */
function ifDifferent(key: string, wanted: unknown, configured: unknown): Overrides {
  return wanted === undefined || isDeepStrictEqual(wanted, configured) ? {} : { [key]: wanted };
}

/** Given one of these three, Codex restores neither of the others. */
function providerOverrides({ provider, model, effort }: CarriedSettings, config: Config): Overrides {
  if (provider === undefined || provider === (config.model_provider ?? 'openai')) return {};
  return { model_provider: provider, model, model_reasoning_effort: effort };
}

function workspaceOverrides(settings: CarriedSettings, config: Config): Overrides {
  if (sandboxMode(settings) !== 'workspace-write') return {};
  const { networkAccess, excludeTmpdir, excludeSlashTmp, writableRoots } = settings.sandbox;
  const configured = config.sandbox_workspace_write ?? {};
  const flag = (name: string, wanted: boolean) =>
    ifDifferent(`sandbox_workspace_write.${name}`, wanted, configured[name] ?? false);
  const isWider = asStrings(configured.writable_roots).some(
    (root) => root !== settings.cwd && !writableRoots.includes(root),
  );
  return {
    ...flag('network_access', networkAccess),
    ...flag('exclude_tmpdir_env_var', excludeTmpdir),
    ...flag('exclude_slash_tmp', excludeSlashTmp),
    ...(isWider ? { 'sandbox_workspace_write.writable_roots': [] } : {}),
  };
}

function approvalOverrides({ approvalPolicy, approvalsReviewer }: CarriedSettings, config: Config): Overrides {
  return {
    ...ifDifferent('approvals_reviewer', approvalsReviewer, config.approvals_reviewer ?? 'user'),
    ...ifDifferent('approval_policy', isRecord(approvalPolicy) ? approvalPolicy : undefined, config.approval_policy),
  };
}

/**
 * It writes no double quote, because Windows PowerShell 5.1 drops those from a program's arguments. A string with an
 * apostrophe is left bare, which is no TOML, so that Codex takes it as it stands.
 */
function toml(value: unknown): string {
  if (typeof value === 'string') return value.includes("'") ? value : `'${value}'`;
  if (!isRecord(value)) return JSON.stringify(value);
  const fields = Object.entries(value).map(([key, field]) => `${key}=${toml(field)}`);
  return `{${fields.join(',')}}`;
}
