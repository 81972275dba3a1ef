// Codex's terminals run their threads in one shared background server, where a turn outlives its terminal.
import { once } from 'node:events';
import fs from 'node:fs/promises';
import net from 'node:net';
import WebSocket from 'ws';
import { PackedInError } from '../../support/errors';
import type { StopOutcome, ThreadActivity } from '../shared/threads/threads';
import { codexPath } from './home';
import { AppServer, type AppServerOptions, RefusedError } from './app-server/client';
import type { LoadedThread } from './app-server/protocol';
import { pauseGoal } from './app-server/threads';
import type { OpenTransport } from '../shared/threads/transport';

const LOOK_TIMEOUT_MS = 5000;
const STOP_TIMEOUT_MS = 20_000;
/**
 * The daemon takes a client's name as its own, and gives it to the provider for every thread of the user's. Codex keeps
 * this name for clients that only look in, and leaves it out of that.
 */
const ONLOOKER = 'codex_app_server_daemon';

/** The threads that the daemon holds, by id. It is empty where no daemon answers. */
export async function listDaemonThreads(): Promise<Map<string, ThreadActivity>> {
  const threads = (await withDaemon(LOOK_TIMEOUT_MS, loadedThreads)) ?? [];
  return new Map(threads.map(({ id, status }) => [id, status.type === 'active' ? 'running' : 'open']));
}

/** Undefined says only that the daemon does not hold the thread. Another process still may. */
export async function threadActivity(threadId: string): Promise<ThreadActivity | undefined> {
  return (await listDaemonThreads()).get(threadId);
}

/** Until its first prompt, a thread from `/new` has no rollout and runs no hook. Only the daemon knows of it. */
export async function isStillShown(threadId: string, sinceMs: number): Promise<boolean> {
  const threads = (await withDaemon(LOOK_TIMEOUT_MS, loadedThreads)) ?? [];
  const isNewAndEmpty = ({ id, ephemeral, parentThreadId, preview, createdAt = Infinity }: LoadedThread) =>
    id !== threadId && !ephemeral && !parentThreadId && !preview && createdAt >= Math.floor(sinceMs / 1000);
  return threads.some(({ id }) => id === threadId) && !threads.some(isNewAndEmpty);
}

/**
 * Stops all work of a thread and its subagents: goals are paused, turns interrupted and running commands ended.
 * It cannot reach a terminal without the daemon, Codex's editor extension or its app.
 */
export async function stopThread(threadId: string): Promise<StopOutcome> {
  const outcome = await withDaemon(STOP_TIMEOUT_MS, async (daemon): Promise<StopOutcome> => {
    const family = familyOf(threadId, await loadedThreads(daemon));
    if (family.length === 0) return 'unreachable';
    for (const { id } of family) await stopWork(daemon, id);
    return family.some(({ status }) => status.type === 'active') ? 'interrupted' : 'idle';
  });
  return outcome ?? 'unreachable';
}

/** False where the daemon does not hold the thread. */
export async function pauseGoalInDaemon(threadId: string): Promise<boolean> {
  const paused = await withDaemon(STOP_TIMEOUT_MS, async (daemon) => {
    if (!(await daemon.request('thread/loaded/list', {})).data.includes(threadId)) return false;
    await pauseGoal(daemon, threadId);
    return true;
  });
  return paused ?? false;
}

async function stopWork(daemon: AppServer, threadId: string): Promise<void> {
  await pauseGoal(daemon, threadId);
  const turnId = await turnInFlight(daemon, threadId);
  // Codex answers once the turn has ended, and refuses where it has just ended by itself.
  if (turnId)
    await daemon.request('turn/interrupt', { threadId, turnId }).catch(async (error: unknown) => {
      if (await turnInFlight(daemon, threadId)) throw error;
    });
  await daemon.request('thread/backgroundTerminals/clean', { threadId });
}

async function turnInFlight(daemon: AppServer, threadId: string): Promise<string | undefined> {
  const { thread } = await daemon.request('thread/read', { threadId });
  if (thread.status.type !== 'active') return undefined;
  const { data } = await daemon.request('thread/turns/list', { threadId, limit: 1, itemsView: 'notLoaded' });
  return data[0]?.id;
}

/** A parent comes before its subagents, so that it cannot start more of them. */
function familyOf(threadId: string, threads: LoadedThread[]): LoadedThread[] {
  const children = threads.filter(({ parentThreadId }) => parentThreadId === threadId);
  return [...threads.filter(({ id }) => id === threadId), ...children.flatMap(({ id }) => familyOf(id, threads))];
}

async function loadedThreads(daemon: AppServer): Promise<LoadedThread[]> {
  const { data } = await daemon.request('thread/loaded/list', {});
  const read = (threadId: string) =>
    daemon.request('thread/read', { threadId }).then(
      ({ thread }) => [thread],
      (error: unknown) => {
        // It was unloaded meanwhile.
        if (error instanceof RefusedError) return [];
        throw error;
      },
    );
  return (await Promise.all(data.map(read))).flat();
}

/** Undefined where there is no daemon, or it fails or does not finish in time. */
async function withDaemon<Result>(
  timeoutMs: number,
  work: (daemon: AppServer) => Promise<Result>,
): Promise<Result | undefined> {
  const daemon = await connectToDaemon({ signal: AbortSignal.timeout(timeoutMs) });
  try {
    return daemon && (await work(daemon));
  } catch {
    return undefined;
  } finally {
    await daemon?.close();
  }
}

/** Undefined where no daemon answers. None is ever started. */
export async function connectToDaemon(options: AppServerOptions = {}): Promise<AppServer | undefined> {
  try {
    // A socket's path holds about 100 bytes, so the one in Codex's home is a link to a short one.
    const socketPath = await fs.realpath(codexPath('app-server-control', 'app-server-control.sock'));
    const socket = new WebSocket('ws://localhost', {
      createConnection: () => net.connect(socketPath),
      handshakeTimeout: LOOK_TIMEOUT_MS,
      perMessageDeflate: false,
    });
    await once(socket, 'open');
    return await AppServer.connect(over(socket), { clientName: ONLOOKER, shared: true, ...options });
  } catch {
    return undefined;
  }
}

function over(socket: WebSocket): OpenTransport {
  return ({ onMessage, onEnd }) => {
    const lost = () => onEnd(new PackedInError("Codex's daemon closed the connection.", 'Try again.'));
    socket.on('message', (message: Buffer) => onMessage(message.toString()));
    socket.on('error', lost).on('close', lost);
    return {
      send: (message) => socket.send(message),
      close() {
        socket.terminate();
        return Promise.resolve();
      },
    };
  };
}
