// The part of the app-server's protocol that PackedIn uses. `codex app-server generate-ts` prints the whole of it.

export interface Requests {
  initialize: Call<{
    clientInfo: Record<'name' | 'title' | 'version', string>;
    capabilities: { experimentalApi: boolean };
  }>;
  'account/read': Call<{ refreshToken: boolean }, { account: { type: string } | null; requiresOpenaiAuth: boolean }>;
  'config/read': Call<{ cwd?: string }, { config: Config }>;
  'hooks/list': Call<{ cwds: string[] }, { data: { hooks: ListedHook[]; warnings: string[] }[] }>;
  'thread/start': Call<ThreadParams & { experimentalRawEvents: boolean }, StartedThread>;
  'thread/fork': Call<ThreadParams & OfThread & { excludeTurns: boolean }, StartedThread>;
  'thread/archive': Call<OfThread>;
  'thread/backgroundTerminals/clean': Call<OfThread>;
  'thread/compact/start': Call<OfThread>;
  'thread/goal/get': Call<OfThread, { goal: Goal | null }>;
  'thread/goal/set': Call<OfThread & { objective?: string; status: string; tokenBudget?: number | null }>;
  'thread/loaded/list': Call<object, { data: string[] }>;
  'thread/read': Call<OfThread, { thread: LoadedThread }>;
  'thread/turns/list': Call<
    OfThread & { limit: number; itemsView: 'notLoaded' },
    { data: { id: string; status: string }[] }
  >;
  'thread/inject_items': Call<OfThread & { items: InjectedItem[] }>;
  'thread/name/set': Call<OfThread & { name: string }>;
  'thread/settings/update': Call<OfThread & { collaborationMode: CollaborationMode }>;
  'turn/start': Call<OfThread & { input: { type: 'text'; text: string }[]; outputSchema?: object }>;
  'turn/interrupt': Call<OfThread & { turnId?: string }>;
}

export interface ListedHook {
  eventName: string;
  command?: string | null;
  pluginId?: string | null;
  enabled: boolean;
  /** `trusted`, `managed`, `untrusted`, or `modified` for one that was edited since it was trusted. */
  trustStatus: string;
}

interface Call<Params, Result = unknown> {
  params: Params;
  result: Result;
}

interface OfThread {
  threadId: string;
}

export interface Goal {
  objective: string;
  /** `active`, `paused`, `blocked`, `complete`, or a limit that stopped it. */
  status: string;
  tokenBudget: number | null;
  tokensUsed: number;
}

export interface LoadedThread {
  id: string;
  /** For a subagent, the thread that started it. */
  parentThreadId?: string | null;
  ephemeral?: boolean;
  /** The opening of its first prompt. */
  preview?: string;
  /** In seconds since 1970. */
  createdAt?: number;
  status: { type: 'notLoaded' | 'idle' | 'systemError' | 'active' };
}

/** Codex's configuration as it applies in one directory. */
export interface Config {
  approval_policy?: unknown;
  approvals_reviewer?: string | null;
  default_permissions?: string | null;
  developer_instructions?: string | null;
  mcp_servers?: Record<string, unknown> | null;
  model_auto_compact_token_limit?: number | null;
  model_context_window?: number | null;
  model_provider?: string | null;
  model_providers?: Partial<Record<string, { env_key?: string | null }>> | null;
  sandbox_workspace_write?: Record<string, unknown> | null;
  tool_output_token_limit?: number | null;
}

export interface ThreadParams {
  cwd?: string;
  model?: string;
  modelProvider?: string;
  serviceTier?: string;
  developerInstructions?: string;
  ephemeral?: boolean;
  sandbox?: string;
  /** A name, or a table of finer rules that is passed on as the rollout gave it. */
  approvalPolicy: unknown;
  approvalsReviewer?: string;
  /** Overrides of config.toml, by dotted key. */
  config: Record<string, unknown>;
}

export interface StartedThread {
  /** An ephemeral thread has no path. */
  thread: { id: string; path: string | null };
  model: string;
  modelProvider: string;
  reasoningEffort: string | null;
  serviceTier?: string | null;
  approvalPolicy: unknown;
  sandbox: { type: string; networkAccess?: boolean | string; writableRoots?: string[] };
}

interface CollaborationMode {
  mode: 'plan';
  settings: { model: string; reasoning_effort: string | null; developer_instructions: null };
}

export type Content =
  { type: 'input_text'; text: string } | { type: 'input_image'; image_url: string; detail: 'original' };

export type InjectedItem =
  | { type: 'message'; role: 'user'; content: Content[] }
  | { type: 'function_call'; call_id: string; name: string; arguments: string }
  | { type: 'function_call_output'; call_id: string; output: string | Content[] };

/** The fields that are read from notifications. Each kind has only some. */
export interface Notification {
  threadId?: string;
  turnId?: string;
  item?: { type: string; text?: string };
  tokenUsage?: TokenCounts;
  error?: TurnError;
  willRetry?: boolean;
  turn?: { status: string; error: TurnError | null };
}

export type TokenCounts = Record<
  'total' | 'last',
  Record<'inputTokens' | 'cachedInputTokens' | 'outputTokens', number>
>;

export interface TurnError {
  message: string;
  additionalDetails?: string | null;
  /** A name, or a table with the name as its one key. */
  codexErrorInfo: string | Record<string, { httpStatusCode?: number | null }> | null;
}
