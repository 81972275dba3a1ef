import { JSONRPCClient, JSONRPCErrorCode, JSONRPCErrorException, type JSONRPCResponse } from 'json-rpc-2.0';
import { version } from '../../../../package.json';
import { PackedInError, TransientError } from '../../../support/errors';
import { asRecord, parseJson } from '../../../support/json';
import type { CodexProgram } from '../locate';
import type { Config, Notification, Requests } from './protocol';
import { quotable } from '../../shared/quotable';
import { type OpenTransport, spawnAgent, type Transport } from '../../shared/threads/transport';

const REQUEST_TIMEOUT_MS = 120_000;

/** A thread that we start tells its provider this name for life. */
export const CLIENT_NAME = 'packedin';

/** Nobody is there to approve anything in a thread that PackedIn drives. */
const REFUSALS: Record<string, unknown> = {
  'item/commandExecution/requestApproval': { decision: 'decline' },
  'item/fileChange/requestApproval': { decision: 'decline' },
  'item/permissions/requestApproval': { permissions: {}, scope: 'turn' },
  'item/tool/requestUserInput': { answers: {} },
  'mcpServer/elicitation/request': { action: 'decline', content: null },
};

export type Listener = (method: string, params: Notification) => void;

export interface AppServerOptions {
  /** Stops every wait, except in `close`. */
  signal?: AbortSignal;
  /** Rollouts record it as their originator. */
  clientName?: string;
  env?: Record<string, string>;
  /** The directory of every thread that is started without one. */
  cwd?: string;
  /** Other clients use this Codex too, so its requests for approval are theirs to answer. */
  shared?: boolean;
}

/** Codex understood a request and would not carry it out. */
export class RefusedError extends PackedInError {}

/** A conversation with Codex in JSON-RPC: with a process of our own, or with the daemon. Always `close` it. */
export class AppServer {
  private readonly transport: Transport;
  private readonly life = new AbortController();
  private readonly rpc = new JSONRPCClient((message: object) => this.send(message));
  private readonly listeners = new Set<Listener>();

  /** Starts a `codex app-server` process. */
  static start(codex: CodexProgram, options: AppServerOptions = {}): Promise<AppServer> {
    const launch = { name: 'Codex', args: ['app-server'], cwd: options.cwd, env: options.env };
    return AppServer.connect((events) => spawnAgent(codex, launch, events), options);
  }

  static async connect(open: OpenTransport, options: AppServerOptions): Promise<AppServer> {
    options.signal?.throwIfAborted();
    const server = new AppServer(open, options);
    try {
      const clientInfo = { name: options.clientName ?? CLIENT_NAME, title: 'PackedIn', version };
      await server.request('initialize', { clientInfo, capabilities: { experimentalApi: true } });
      server.send({ method: 'initialized' });
      return server;
    } catch (error) {
      await server.close();
      throw error;
    }
  }

  private constructor(
    open: OpenTransport,
    private readonly options: AppServerOptions,
  ) {
    this.transport = open({
      onMessage: (text) => this.receive(asRecord(parseJson(text))),
      onEnd: (failure) => this.life.abort(failure),
    });
  }

  async request<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method]['params'],
  ): Promise<Requests[Method]['result']> {
    try {
      return await this.waitFor<Requests[Method]['result']>(`answer ${method}`, REQUEST_TIMEOUT_MS, () =>
        this.rpc.request(method, params),
      );
    } catch (error) {
      if (!(error instanceof JSONRPCErrorException)) throw error;
      throw new RefusedError(
        `Codex refused ${method}: ${quotable(error.message || 'no reason was given')}.`,
        'Check that Codex is up to date and that it starts in a terminal.',
      );
    }
  }

  async readConfig(cwd?: string): Promise<Config> {
    return (await this.request('config/read', { cwd })).config;
  }

  /** Reports every notification, and every request that was declined. Returns the function that stops it. */
  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Waits for what `begin` starts. It fails when time runs out, Codex dies or the work is cancelled. */
  async waitFor<Value>(what: string, timeoutMs: number, begin: () => PromiseLike<Value>): Promise<Value> {
    const stop = AbortSignal.any([this.options.signal ?? this.life.signal, this.life.signal]);
    stop.throwIfAborted();
    const finished = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    try {
      return await new Promise<Value>((resolve, reject) => {
        timer = setTimeout(() => reject(timeoutFailure(what, timeoutMs)), timeoutMs);
        stop.addEventListener('abort', () => reject(stop.reason as Error), { signal: finished.signal });
        begin().then(resolve, reject);
      });
    } finally {
      clearTimeout(timer);
      finished.abort();
    }
  }

  /** Resolves once a process of our own is gone, which is when its threads are unlocked. */
  close(): Promise<void> {
    return this.transport.close();
  }

  private send(message: object): void {
    this.transport.send(JSON.stringify(message));
  }

  /** Codex leaves out the `jsonrpc` field, so the library's own sorting of messages would refuse them all. */
  private receive(message: Record<string, unknown>): void {
    const { id, method } = message;
    if (typeof method !== 'string') {
      this.rpc.receive(message as unknown as JSONRPCResponse);
      return;
    }
    if (id !== undefined && !this.options.shared) {
      const unsupported = {
        error: { code: JSONRPCErrorCode.MethodNotFound, message: 'PackedIn does not answer this request.' },
      };
      this.send({ id, ...(method in REFUSALS ? { result: REFUSALS[method] } : unsupported) });
    }
    for (const listener of this.listeners) listener(method, asRecord(message.params));
  }
}

function timeoutFailure(what: string, timeoutMs: number): PackedInError {
  return new TransientError(
    `Codex did not ${what} within ${timeoutMs / 1000} seconds.`,
    'Check the network and that Codex answers in a terminal, then try again.',
  );
}
