import { type AppServer, RefusedError } from './client';
import { PackedInError } from '../../../support/errors';
import type { StartedThread, ThreadParams } from './protocol';
import { type CarriedSettings, configOverrides, sandboxMode } from './thread-settings';

const SANDBOX_WIDTHS: Record<string, number> = {
  'read-only': 0,
  readOnly: 0,
  'workspace-write': 1,
  workspaceWrite: 1,
};
const UNLIMITED = 2;
const BY_HAND = 'Run "packedin pack", start Codex with the permissions that you want, and give it the handoff.md.';

export interface CodexThread {
  id: string;
  path: string;
  /** What the thread really has. */
  settings: CarriedSettings & { provider: string; model: string };
}

/** Starts a thread and checks what Codex made of the settings. Nothing is on disk until the first injection. */
export async function startThread(server: AppServer, wanted: CarriedSettings): Promise<CodexThread> {
  if (wanted.sandbox.hasFinerRules && !wanted.profile)
    return startThread(server, await withDefaultProfile(server, wanted));
  let started: StartedThread;
  try {
    // Without raw events, a code-mode script would run unseen.
    started = await server.request('thread/start', { ...startParams(wanted), experimentalRawEvents: true });
  } catch (error) {
    if (!wanted.provider || !(error instanceof RefusedError) || !/provider .* not found/.test(error.message))
      throw error;
    const loss = `The provider "${wanted.provider}" is not in Codex's configuration, so the session goes to the default one.`;
    return startThread(server, { ...wanted, provider: undefined, losses: [...wanted.losses, loss] });
  }
  assertNotWider(started, wanted);
  const { thread, modelProvider: provider, model } = started;
  if (wanted.planMode) {
    const settings = { model, reasoning_effort: wanted.effort ?? null, developer_instructions: null };
    await server.request('thread/settings/update', {
      threadId: thread.id,
      collaborationMode: { mode: 'plan', settings },
    });
  }
  const losses = [...new Set([...wanted.losses, ...differences(started, wanted)])];
  return { id: thread.id, path: thread.path ?? '', settings: { ...wanted, provider, model, losses } };
}

/** The directory is the server's own. Given one here, Codex 0.144 would mark it as trusted in config.toml. */
function startParams(settings: CarriedSettings): ThreadParams {
  return {
    modelProvider: settings.provider,
    model: settings.model,
    serviceTier: settings.serviceTier,
    developerInstructions: settings.developerInstructions,
    sandbox: sandboxMode(settings),
    approvalPolicy: settings.approvalPolicy,
    approvalsReviewer: settings.approvalsReviewer,
    config: { ...configOverrides(settings), notify: [] },
  };
}

/** Rules such as a path that may not be read can be carried only by a profile's name, which older rollouts lack. */
async function withDefaultProfile(server: AppServer, wanted: CarriedSettings): Promise<CarriedSettings> {
  const profile = (await server.readConfig(wanted.cwd)).default_permissions;
  if (!profile || profile.startsWith(':')) {
    const cause = 'The session runs under permission rules that Codex cannot give to a new thread';
    throw new PackedInError(`${cause}, and leaving them out would widen what the agent may do.`, BY_HAND);
  }
  const loss = `The session does not name its permission profile, so the new thread has your default, "${profile}".`;
  return { ...wanted, profile, losses: [...wanted.losses, loss] };
}

function assertNotWider(started: StartedThread, { sandbox, approvalPolicy, cwd }: CarriedSettings): void {
  const given = started.sandbox;
  const allowedWidth = SANDBOX_WIDTHS[sandbox.mode] ?? UNLIMITED;
  const allowedRoots = [cwd, ...sandbox.writableRoots];
  const excess = {
    'a wider sandbox': (SANDBOX_WIDTHS[given.type] ?? UNLIMITED) > allowedWidth,
    'network access': given.networkAccess === true && !sandbox.networkAccess,
    'more writable folders':
      allowedWidth < UNLIMITED && given.writableRoots?.some((root) => !allowedRoots.includes(root)),
    'another approval policy': typeof approvalPolicy === 'string' && started.approvalPolicy !== approvalPolicy,
  };
  const found = Object.entries(excess).flatMap(([what, applies]) => (applies ? what : []));
  if (found.length) throw new PackedInError(`Codex would give the new thread ${found.join(' and ')}.`, BY_HAND);
}

function differences(started: StartedThread, { model, effort, serviceTier, sandbox }: CarriedSettings): string[] {
  const pairs = {
    model: [model, started.model],
    effort: [effort, started.reasoningEffort],
    'service tier': [serviceTier, started.serviceTier ?? 'default'],
  };
  const changes = Object.entries(pairs)
    .filter(([, [wanted, given]]) => wanted !== undefined && wanted !== given)
    .map(
      ([name, [wanted, given]]) => `The ${name} changes from ${JSON.stringify(wanted)} to ${JSON.stringify(given)}.`,
    );
  const networkLost = sandbox.networkAccess && started.sandbox.networkAccess === false;
  return networkLost ? [...changes, 'Network access cannot be carried in this sandbox.'] : changes;
}
