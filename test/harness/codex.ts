// The real Codex, in a home of its own that can reach nothing but the stand-in.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'smol-toml';
import { AppServer } from '../../src/agents/codex/app-server/client';
import { connectToDaemon } from '../../src/agents/codex/daemon';
import { locateCodex } from '../../src/agents/codex/locate';
import { PLUGIN_ID } from '../../src/agents/codex/setup/plugin';
import { runTurn } from '../../src/agents/codex/app-server/turn';
import { eventually } from './eventually';
import { scratchFolder, useFreshHomes } from './isolate';
import { type StandIn, startStandIn } from './stand-in';
import type { Reply } from './stand-in-reply';

const MODULES = path.resolve(__dirname, '../../node_modules');
const TERMINAL_CLIENT = 'codex-tui';

/** The launcher of each version under test. */
export const CODEX_PROGRAMS = {
  new: path.join(MODULES, '@openai/codex/bin/codex.js'),
  old: path.join(MODULES, 'codex-old/bin/codex.js'),
};

/** Each of these would reach another host, or leave a process behind. */
const FEATURES_OFF = [
  // They fetch lists of models, connectors and plugins.
  'api_key_model_discovery',
  'apps',
  'plugins',
  'remote_plugin',
  'tool_suggest',
  // They look for a newer Codex.
  'daemon_updates',
  'in_app_updates',
  // It copies 400 MB into the home, and starts an updater. `daemon` runs the same server without that.
  'daemon_auto_start',
];

/** Not needed to stay offline, and so left out `asUsersHaveIt`. */
const FOR_TESTS_ONLY = {
  // These make a request shorter and easier to read.
  web_search: 'disabled',
  skills: { bundled: { enabled: false } },
  features: {
    enable_request_compression: false,
    // It starts a login shell for each thread.
    shell_snapshot: false,
    // A test of a failure would never end.
    unbounded_connection_retries: false,
  },
};
/** Likewise: a scripted error is meant to reach PackedIn. */
const NO_RETRIES = { request_max_retries: 0, stream_max_retries: 0 };

const WITH_PLUGIN = { features: { plugins: true }, plugins: { [PLUGIN_ID]: { enabled: true } } };

/**
 * Starts a stand-in and points CODEX_HOME, PACKEDIN_HOME and PACKEDIN_CODEX of this process at a fresh offline Codex.
 * `config` is merged into config.toml, one table deep. Call `stop` when done.
 * With `daemon`, threads and terminals run in Codex's daemon, and go on when their client leaves. Only `new` has one.
 * With `plugin`, Connect installs PackedIn's plugin, as it does on Windows.
 * With `asUsersHaveIt`, the only settings that users lack are those that keep Codex offline.
 */
export async function startCodex({
  version = 'new',
  program = CODEX_PROGRAMS[version],
  remoteCompaction = false,
  config = {},
  project = '',
  daemon = false,
  plugin = false,
  asUsersHaveIt = false,
} = {}) {
  const standIn = await startStandIn();
  const { store, codexHome } = useFreshHomes();
  const cwd = project || scratchFolder('project');
  const settings: object = offlineConfig(standIn.url, remoteCompaction, cwd);
  if (!asUsersHaveIt) Object.assign(settings['model_providers']['stand-in'], NO_RETRIES);
  const layers = [asUsersHaveIt ? {} : FOR_TESTS_ONLY, plugin ? WITH_PLUGIN : {}, config];
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer))) {
    settings[key] = settings[key]?.constructor === Object ? { ...settings[key], ...(value as object) } : value;
  }
  fs.writeFileSync(path.join(codexHome, 'config.toml'), stringify(settings));
  const env = { CODEX_HOME: codexHome, PACKEDIN_HOME: store, PACKEDIN_CODEX: program };
  Object.assign(process.env, env);
  const endDetour = settings['features'].plugins ? detourTo(standIn.url) : undefined;

  const running = daemon ? await startDaemon(env) : undefined;
  const servers: AppServer[] = [];
  async function connect(clientName = TERMINAL_CLIENT) {
    // Codex's extension and app run servers of their own. The daemon would name their threads after its first client.
    const isInDaemon = daemon && clientName === TERMINAL_CLIENT;
    const server = isInDaemon
      ? (await connectToDaemon({ clientName, shared: false }))!
      : await AppServer.start(await locateCodex(env.PACKEDIN_CODEX), { clientName, env });
    servers.push(server);
    return server;
  }
  async function openThread(method, params, clientName?) {
    const server = await connect(clientName);
    return driveThread(server, standIn, await server.request(method, params));
  }

  return {
    standIn,
    env,
    home: codexHome,
    store,
    project: cwd,
    /** The id of the daemon's process, which leads a session of its own. */
    daemonId: running?.id,
    program: env.PACKEDIN_CODEX as string,
    /** An app-server of its own, or a connection to the daemon, for any request. */
    connect,
    /** Takes the parameters of `thread/start`, such as `model`, `sandbox` and `config`. */
    startThread: (params = {}, clientName?) =>
      openThread('thread/start', { cwd, sandbox: 'workspace-write', approvalPolicy: 'never', ...params }, clientName),
    resumeThread: (threadId, params = {}) => openThread('thread/resume', { threadId, ...params }),
    async stop() {
      await standIn.stop();
      await Promise.all(servers.map((server) => server.close()));
      await running?.stop();
      endDetour?.();
    },
  };
}

/** With plugins on, Codex fetches their catalogue, and no setting stops that. As its proxy, the stand-in refuses it. */
function detourTo(url) {
  const proxy = { https_proxy: url, HTTPS_PROXY: url, no_proxy: '127.0.0.1', NO_PROXY: '127.0.0.1' };
  const settings = { ...proxy, GIT_ALLOW_PROTOCOL: 'file' };
  const before = Object.entries(process.env).filter(([name]) => name in settings);
  Object.assign(process.env, settings);
  return () => {
    for (const name of Object.keys(settings)) delete process.env[name];
    Object.assign(process.env, Object.fromEntries(before));
  };
}

/**
 * Runs the server that `codex app-server daemon start` runs, on the same socket, where terminals find it by themselves.
 * That command would also copy 400 MB into the home and leave an updater behind.
 */
async function startDaemon(env) {
  const args = [env.PACKEDIN_CODEX, 'app-server', '--listen', 'unix://'];
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env }, detached: true, stdio: 'ignore' });
  const exited = once(child, 'exit');
  // Codex keeps the socket under a short path outside the home, and links to it.
  const socket = await eventually(() =>
    fs.realpathSync(path.join(env.CODEX_HOME, 'app-server-control/app-server-control.sock')),
  );
  // A run that a signal ends would otherwise skip its exit handlers.
  const exit = () => process.exit(1);
  const end = () => {
    process.off('exit', end).off('SIGINT', exit).off('SIGTERM', exit);
    process.kill(-child.pid!, 'SIGKILL');
    for (const file of [socket, `${socket}.lock`]) fs.rmSync(file, { force: true });
  };
  process.on('exit', end).on('SIGINT', exit).on('SIGTERM', exit);
  const stop = async () => {
    if (child.signalCode === null && child.exitCode === null) end();
    await exited;
  };
  return { id: child.pid, stop };
}

function driveThread(server: AppServer, standIn: StandIn, opened) {
  const threadId: string = opened.thread.id;
  return {
    id: threadId,
    /** The rollout, which exists once a turn has run. */
    path: opened.thread.path as string,
    /** Codex's reply to the start or the resume: model, sandbox and so on. */
    settings: opened,
    server,
    /** Runs a whole turn with one reply for each request. `overrides` are parameters of `turn/start`. */
    async turn(prompt: string, replies: Reply[] = [], overrides = {}) {
      standIn.script(...replies);
      await runTurn(server, 'turn/start', { threadId, input: [{ type: 'text', text: prompt }], ...overrides });
    },
    compact: () => runTurn(server, 'thread/compact/start', { threadId }),
    /** Ends the process, which lets another one resume the thread. In the daemon it is like closing the terminal. */
    close: () => server.close(),
  };
}

function offlineConfig(url, remoteCompaction, project) {
  const provider = {
    // Codex compacts on the server only for a provider of this name.
    name: remoteCompaction ? 'OpenAI' : 'Stand-in',
    base_url: `${url}/v1`,
    wire_api: 'responses',
  };
  return {
    // The built-in provider needs a sign-in, and tries a WebSocket first.
    model_provider: 'stand-in',
    model_providers: { 'stand-in': provider },
    openai_base_url: `${url}/v1`,
    chatgpt_base_url: `${url}/backend-api/`,
    check_for_update_on_startup: false,
    // The system's keyring is outside the throwaway home.
    cli_auth_credentials_store: 'file',
    mcp_oauth_credentials_store: 'file',
    features: Object.fromEntries(FEATURES_OFF.map((feature) => [feature, false])),
    // These three send reports to OpenAI.
    otel: { exporter: 'none', metrics_exporter: 'none', trace_exporter: 'none' },
    analytics: { enabled: false },
    feedback: { enabled: false },
    // Codex writes this when a user answers its first question.
    projects: { [project]: { trust_level: 'trusted' } },
  };
}
