// Which of a thread's settings a replacement gets. Whatever cannot be carried is narrowed, and never widened.
import { folderToWorkIn } from '../../shared/threads/folder';
import { restoresPermissions } from './abilities';
import type { CodexProgram } from '../locate';
import type { DeveloperInstructions } from '../rollouts/developer-instructions';
import type { Config } from './protocol';
import type { ModelChoice } from './side-thread';
import type { CodexSettings, Sandbox } from '../rollouts/settings';
import { isRecord } from '../../../support/json';
import { oneLine } from '../../../support/text';
import { quotable } from '../../shared/quotable';

const SANDBOX_MODES = ['read-only', 'workspace-write', 'danger-full-access'];
const APPROVAL_POLICIES: unknown[] = ['untrusted', 'on-request', 'never'];

const READ_ONLY: Sandbox = {
  mode: 'read-only',
  writableRoots: [],
  networkAccess: false,
  excludeTmpdir: true,
  excludeSlashTmp: true,
  hasFinerRules: false,
};

export interface CarriedSettings extends ModelChoice {
  cwd: string;
  sandbox: Sandbox;
  /** A permission profile in Codex's configuration, which then takes the place of the sandbox. */
  profile?: string;
  approvalPolicy: unknown;
  approvalsReviewer: string;
  planMode: boolean;
  developerInstructions?: string;
  /** A sentence for each thing that could not be carried. */
  losses: string[];
}

export async function carrySettings(codex: CodexProgram, source: CodexSettings): Promise<CarriedSettings> {
  const { cwd, losses } = await folderToWorkIn(source.cwd);
  const isFolderLost = losses.length > 0;
  const planMode = source.collaborationMode === 'plan' && (await restoresPermissions(codex));
  // Plan mode is what kept the agent from editing, so the sandbox has to take its place.
  const planModeLost = source.collaborationMode === 'plan' && !planMode;
  if (planModeLost) {
    losses.push('This Codex does not resume in Plan mode, so the new thread is read-only. /permissions changes that.');
  }
  const readOnly = isFolderLost || planModeLost;
  const sandbox = carrySandbox(source.sandbox, losses);
  return {
    cwd,
    provider: source.provider,
    model: source.model,
    effort: source.effort,
    serviceTier: source.serviceTier,
    sandbox: readOnly ? { ...READ_ONLY, hasFinerRules: sandbox.hasFinerRules } : sandbox,
    profile: source.permissionProfile,
    approvalPolicy: carryApprovalPolicy(source.approvalPolicy, losses),
    approvalsReviewer: source.approvalsReviewer ?? 'user',
    planMode,
    losses,
  };
}

/** Those that come from `config.toml` need no carrying. Text that may be Codex's own is named, and not sent again. */
export function carryDeveloperInstructions(
  settings: CarriedSettings,
  found: DeveloperInstructions | undefined,
  config: Config,
): CarriedSettings {
  if (!found || found.text.trim() === config.developer_instructions?.trim()) return settings;
  if (found.labelled) return { ...settings, developerInstructions: found.text };
  const loss = `The session seems to have developer instructions, which are not carried: "${oneLine(quotable(found.text), 80)}".`;
  return { ...settings, losses: [...settings.losses, loss] };
}

/**
 * The settings that only configuration keys can express. Every key is given, even at its default, because the user's
 * config.toml may be wider than the source was.
 */
export function configOverrides(settings: CarriedSettings): Record<string, unknown> {
  const { effort, profile, sandbox } = settings;
  const workspace = {
    'sandbox_workspace_write.network_access': sandbox.networkAccess,
    'sandbox_workspace_write.writable_roots': sandbox.writableRoots,
    'sandbox_workspace_write.exclude_tmpdir_env_var': sandbox.excludeTmpdir,
    'sandbox_workspace_write.exclude_slash_tmp': sandbox.excludeSlashTmp,
  };
  return {
    model_reasoning_effort: effort,
    default_permissions: profile,
    ...(sandboxMode(settings) === 'workspace-write' ? workspace : {}),
  };
}

/** Undefined where the permissions come from a profile: naming a mode would drop its finer rules. */
export function sandboxMode({ profile, sandbox }: CarriedSettings): string | undefined {
  return profile || sandbox.hasFinerRules ? undefined : sandbox.mode;
}

function carrySandbox(sandbox: Sandbox | undefined, losses: string[]): Sandbox {
  if (sandbox && SANDBOX_MODES.includes(sandbox.mode)) return sandbox;
  const cause = sandbox ? `The sandbox "${sandbox.mode}" cannot be carried` : 'The session records no sandbox';
  losses.push(`${cause}, so the new thread is read-only.`);
  return READ_ONLY;
}

function carryApprovalPolicy(policy: unknown, losses: string[]): unknown {
  if (APPROVAL_POLICIES.includes(policy) || (isRecord(policy) && isRecord(policy.granular))) return policy;
  const cause = policy
    ? `Codex no longer has the approval policy ${JSON.stringify(policy)}`
    : 'The session records no approval policy';
  losses.push(`${cause}, so the new thread uses "on-request".`);
  return 'on-request';
}
