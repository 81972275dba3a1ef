import { type AppServer, RefusedError } from './client';
import type { StartedThread } from './protocol';

/** No setting removes every tool. These leave none that acts outside the read-only sandbox. */
const FEATURES_OFF = [
  'shell_tool',
  'hooks',
  'apps',
  'plugins',
  'multi_agent',
  'goals',
  'view_image',
  'image_generation',
  'browser_use',
  'computer_use',
];

/**
 * A model's catalogue entry turns subagents on whatever the features say. Codex 0.177 has a switch for them. 0.144
 * refuses that key, and is left with room for no agent but the thread's own.
 */
const NO_SUBAGENTS = { 'agents.enabled': false, 'features.multi_agent_v2': false };
const NO_ROOM_FOR_SUBAGENTS = { 'features.multi_agent_v2.max_concurrent_threads_per_session': 1 };

/** Whatever is left out comes from Codex's configuration, on a fork too. */
export interface ModelChoice {
  provider?: string;
  model?: string;
  effort?: string;
  serviceTier?: string;
}

export interface SideThreadOptions extends ModelChoice {
  cwd?: string;
  /** The thread whose history it starts with. That thread is not changed. */
  forkOf?: string;
  /** Overrides of config.toml. */
  config?: Record<string, unknown>;
}

/** Opens a thread for questions: never written to disk, read-only, with the shell, hooks, subagents and MCP servers off. */
export async function openSideThread(server: AppServer, options: SideThreadOptions = {}): Promise<string> {
  return (await open(server, options)).thread.id;
}

/** The provider and the model that Codex would use for a choice. No model is called. */
export async function resolveModel(
  server: AppServer,
  choice: ModelChoice,
): Promise<{ provider: string; model: string }> {
  const { modelProvider, model } = await open(server, choice);
  return { provider: modelProvider, model };
}

async function open(server: AppServer, options: SideThreadOptions): Promise<StartedThread> {
  try {
    return await openWith(server, options, NO_SUBAGENTS);
  } catch (error) {
    if (!(error instanceof RefusedError && error.message.includes('`agents`'))) throw error;
    return openWith(server, options, NO_ROOM_FOR_SUBAGENTS);
  }
}

async function openWith(server: AppServer, options: SideThreadOptions, subagentConfig: object): Promise<StartedThread> {
  const { provider, model, effort, serviceTier, cwd, forkOf } = options;
  const mcpServers = Object.keys((await server.readConfig(cwd)).mcp_servers ?? {});
  const params = {
    cwd,
    model,
    modelProvider: provider,
    serviceTier,
    ephemeral: true,
    sandbox: 'read-only',
    approvalPolicy: 'never',
    config: {
      ...options.config,
      ...Object.fromEntries(FEATURES_OFF.map((feature) => [`features.${feature}`, false])),
      ...subagentConfig,
      mcp_servers: Object.fromEntries(mcpServers.map((name) => [name, { enabled: false }])),
      model_reasoning_effort: effort,
      web_search: 'disabled',
      notify: [],
    },
  };
  return forkOf
    ? server.request('thread/fork', { ...params, threadId: forkOf, excludeTurns: true })
    : server.request('thread/start', { ...params, experimentalRawEvents: true });
}
