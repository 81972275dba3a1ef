import { asArray, asRecord, asString, asStrings } from '../../../support/json';
import type { ThreadSettings } from '../../../core/history/model';
import { eventOf, type Payload, type RolloutRecord } from './records';

/** In the rollout's own terms. */
export interface CodexSettings extends ThreadSettings {
  serviceTier?: string;
  /** A name such as `on-request`, or an object for a granular policy. */
  approvalPolicy?: unknown;
  approvalsReviewer?: string;
  sandbox?: {
    /** `read-only`, `workspace-write`, `danger-full-access` or `external-sandbox`. */
    mode: string;
    writableRoots: string[];
    networkAccess: boolean;
    excludeTmpdir: boolean;
    excludeSlashTmp: boolean;
    /** The permission profile has rules that no sandbox mode expresses, such as paths that may not be read. */
    hasFinerRules: boolean;
  };
  /** The name of the user's own permission profile, if one is in use. */
  permissionProfile?: string;
  /** `default` or `plan`. */
  collaborationMode?: string;
}

export type Sandbox = NonNullable<CodexSettings['sandbox']>;

/** Codex itself keeps these read-only inside every writable root. */
const ALWAYS_PROTECTED = /[\\/]\.(?:git|agents|codex|aws)(?:[\\/]|$)/;

/** The settings after a record. Most records change nothing. */
export function updateSettings(settings: CodexSettings, record: RolloutRecord): CodexSettings {
  const { name, body } = eventOf(record);
  if (record.type !== 'turn_context' && name !== 'thread_settings_applied') return settings;
  const fields = record.type === 'turn_context' ? record.payload : asRecord(body.thread_settings);
  const mode = asRecord(fields.collaboration_mode);
  const profile = asString(asRecord(fields.active_permission_profile).id);
  const cwd = asString(fields.cwd) ?? settings.cwd;
  return {
    cwd,
    provider: asString(fields.model_provider_id) ?? settings.provider,
    model: asString(fields.model) ?? settings.model,
    effort: asString(fields.effort ?? fields.reasoning_effort ?? asRecord(mode.settings).reasoning_effort),
    // A turn's context does not repeat it.
    serviceTier: record.type === 'turn_context' ? settings.serviceTier : asString(fields.service_tier),
    approvalPolicy: fields.approval_policy ?? settings.approvalPolicy,
    approvalsReviewer: asString(fields.approvals_reviewer) ?? settings.approvalsReviewer,
    sandbox: sandboxOf(fields, cwd) ?? settings.sandbox,
    // The ids of Codex's built-in profiles start with a colon.
    permissionProfile: profile?.startsWith(':') ? undefined : profile,
    // Newer versions leave the mode out when it is the default.
    collaborationMode: asString(mode.mode) ?? 'default',
  };
}

function sandboxOf(fields: Payload, cwd: string | undefined): Sandbox | undefined {
  const fromProfile = sandboxOfProfile(asRecord(fields.permission_profile), cwd);
  const policy = asRecord(fields.sandbox_policy);
  const mode = asString(policy.type ?? policy.mode ?? fields.sandbox_policy);
  if (!mode) return fromProfile;
  return {
    mode,
    writableRoots: asStrings(policy.writable_roots),
    networkAccess:
      mode === 'danger-full-access' || policy.network_access === true || policy.network_access === 'enabled',
    excludeTmpdir: policy.exclude_tmpdir_env_var === true,
    excludeSlashTmp: policy.exclude_slash_tmp === true,
    hasFinerRules: fromProfile?.hasFinerRules ?? false,
  };
}

/** A change of settings between turns is recorded only as a permission profile. */
function sandboxOfProfile(profile: Payload, cwd: string | undefined): Sandbox | undefined {
  if (!asString(profile.type)) return undefined;
  const fileSystem = asRecord(profile.file_system);
  const networkAccess = profile.type === 'disabled' || profile.network === 'enabled';
  const open = { writableRoots: [], networkAccess, excludeTmpdir: false, excludeSlashTmp: false, hasFinerRules: false };
  if (profile.type === 'external') return { ...open, mode: 'external-sandbox' };
  if (profile.type === 'disabled') return { ...open, mode: 'danger-full-access' };

  const entries = asArray(fileSystem.entries).map(entryOf);
  const writable = entries.filter(({ access }) => access === 'write').map(({ target }) => target);
  const writesWorkspace = writable.some((target) =>
    [cwd, ':project_roots', ':current_working_directory'].includes(target),
  );
  const isOrdinary = ({ access, target }: { access: unknown; target: string }) =>
    access === 'write' ? writesWorkspace : access === 'read' && (target === ':root' || ALWAYS_PROTECTED.test(target));
  return {
    mode: writesWorkspace ? 'workspace-write' : 'read-only',
    writableRoots: writesWorkspace
      ? [...new Set(writable.filter((root) => root !== cwd && !root.startsWith(':')))]
      : [],
    networkAccess,
    excludeTmpdir: writesWorkspace && !writable.includes(':tmpdir'),
    excludeSlashTmp: writesWorkspace && !writable.includes(':slash_tmp'),
    hasFinerRules: !entries.some(({ target }) => target === ':root') || !entries.every(isOrdinary),
  };
}

/** A special place is named with a colon, such as `:tmpdir` or `:project_roots/.git`. */
function entryOf(entry: unknown): { access: unknown; target: string } {
  const { access, path } = asRecord(entry);
  const { path: literal, value } = asRecord(path);
  const special = asStrings([asRecord(value).kind, asRecord(value).subpath]).join('/');
  return { access, target: asString(literal) ?? `:${special}` };
}
