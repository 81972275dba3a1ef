// Claude Code in print mode, which takes and gives one JSON message a line.
import { randomUUID } from 'node:crypto';
import { EventEmitter, on } from 'node:events';
import { TransientError } from '../../../support/errors';
import { asNumber, asRecord, asString, parseJson } from '../../../support/json';
import type { AgentProgram } from '../../shared/program';
import { quotable } from '../../shared/quotable';
import { type Answer, modelTimeoutMs, type Question } from '../../shared/threads/answer';
import { type Cause, causeOf, ModelError, type Wording } from '../../shared/threads/model-error';
import type { DriverOptions } from '../../shared/threads/threads';
import { spawnAgent, type Transport } from '../../shared/threads/transport';
import { blocksOf, type Fields, textsOf } from '../logs/records';

const REQUEST_TIMEOUT_MS = 120_000;
/** About 15 seconds of them. Claude Code would go on for minutes. */
const RETRIES = '5';

const STREAMS = ['--print', '--input-format=stream-json', '--output-format=stream-json', '--verbose'];
/** Nobody is there to approve anything, so nothing can act. */
const ONLY_TALK = ['--tools', '', '--strict-mcp-config', '--settings', '{"disableAllHooks":true}'];

/** In an agent's shell these say that a session is running already, which a new Claude Code would take for its parent. */
const OF_A_PARENT = ['CLAUDECODE', 'CLAUDE_CODE_SESSION_ID', 'CLAUDE_CODE_CHILD_SESSION', 'CLAUDE_CODE_ENTRYPOINT'];

export const CLAUDE: Wording = {
  name: 'Claude Code',
  signIn: 'Run "claude auth login", or check the API key.',
  refusedModel: 'Choose another model, with /model in Claude Code.',
};

const CAUSE_BY_NAME: Partial<Record<string, Cause>> = {
  authentication_failed: 'signIn',
  billing_error: 'quota',
  rate_limit: 'limit',
  model_not_found: 'model',
};

export interface PrintOptions extends Pick<DriverOptions, 'signal' | 'onRetry'> {
  cwd: string;
  args: string[];
  env?: Record<string, string>;
}

/** Runs `work` with a Claude Code of its own, which has exited and written its log by the time that this ends. */
export async function inPrintMode<Result>(
  claude: AgentProgram,
  options: PrintOptions,
  work: (session: PrintSession) => Promise<Result>,
): Promise<Result> {
  options.signal?.throwIfAborted();
  const session = new PrintSession(claude, options);
  try {
    return await work(session);
  } catch (error) {
    session.interrupt();
    throw error;
  } finally {
    await session.close();
  }
}

export class PrintSession {
  private readonly transport: Transport;
  private readonly life = new AbortController();
  private readonly printed = new EventEmitter();

  constructor(
    claude: AgentProgram,
    private readonly options: PrintOptions,
  ) {
    const unset = Object.fromEntries(OF_A_PARENT.map((name) => [name, undefined]));
    const env = { ...unset, CLAUDE_CODE_MAX_RETRIES: process.env.CLAUDE_CODE_MAX_RETRIES ?? RETRIES, ...options.env };
    const launch = { name: CLAUDE.name, args: [...STREAMS, ...ONLY_TALK, ...options.args], cwd: options.cwd, env };
    this.transport = spawnAgent(claude, launch, {
      onMessage: (line) => this.printed.emit('message', asRecord(parseJson(line))),
      onEnd: (failure) => this.life.abort(failure),
    });
  }

  /** `effective` is the settings files merged, and `applied` the model and effort that come of all sources. */
  async readSettings(): Promise<{ effective: Fields; applied: Fields }> {
    const request = controlRequest('get_settings');
    const isReply = ({ response }: Fields) => asRecord(response).request_id === request.request_id;
    const reply = await this.exchange(request, 'report its settings', REQUEST_TIMEOUT_MS, isReply);
    const { effective, applied } = asRecord(asRecord(reply.response).response);
    return { effective: asRecord(effective), applied: asRecord(applied) };
  }

  /** Adds a message in the user's role and calls no model. It must be taken in before a later call is, hence the wait. */
  async add(content: Fields[]): Promise<void> {
    const message = { type: 'user', message: { role: 'user', content }, shouldQuery: false };
    await this.exchange(message, 'take a message', REQUEST_TIMEOUT_MS, ({ type }) => type === 'result');
  }

  /** Adds a call that no model made, under the name that Claude Code gives to its own replies, and then its result. */
  addToolResult(call: { id: string; name: string; input: object }, content: Fields[]): Promise<void> {
    const reply = {
      id: randomUUID(),
      type: 'message',
      role: 'assistant',
      model: '<synthetic>',
      stop_reason: 'tool_use',
    };
    const message = {
      ...reply,
      content: [{ type: 'tool_use', ...call }],
      usage: { input_tokens: 0, output_tokens: 0 },
    };
    this.send({ type: 'assistant', uuid: randomUUID(), message });
    return this.add([{ type: 'tool_result', tool_use_id: call.id, content }]);
  }

  /** One turn, which is interrupted at the first sign of a tool call or a compaction. */
  async ask({ prompt, outputSchema }: Question): Promise<Answer> {
    // `--json-schema` works through a tool, and a call to it can cost a second request with the whole pack.
    const form = outputSchema ? `\nReply with JSON alone, in this JSON Schema: ${JSON.stringify(outputSchema)}` : '';
    const answer: Answer = { text: '', usedTool: false, compacted: false, usage: { input: 0, cached: 0, output: 0 } };
    let failureName: string | undefined;
    const question = { type: 'user', message: { role: 'user', content: prompt + form } };
    const result = await this.exchange(question, 'get a reply from the model', modelTimeoutMs(), (message) => {
      if (message.type === 'assistant') failureName = asString(message.error);
      this.observe(message, answer);
      return message.type === 'result';
    });
    if (result.is_error === true && !answer.usedTool && !answer.compacted) throw modelError(result, failureName);
    const count = (name: string) => asNumber(asRecord(result.usage)[`${name}_tokens`]) ?? 0;
    const cached = count('cache_read_input');
    const usage = { input: count('input') + count('cache_creation_input') + cached, cached, output: count('output') };
    // Nothing holds the model to the schema, so it may put a sentence around its JSON.
    const json = outputSchema && /\{[^]*\}/.exec(answer.text)?.[0];
    return { ...answer, text: json ?? answer.text, usage };
  }

  interrupt(): void {
    this.send(controlRequest('interrupt'));
  }

  close(): Promise<void> {
    return this.transport.close();
  }

  private observe(message: Fields, answer: Answer): void {
    if (message.subtype === 'api_retry') {
      const status = asNumber(message.error_status);
      const what = status ? `The model's provider answered with HTTP ${status}` : "The model's provider did not answer";
      this.options.onRetry?.(`${what}. ${CLAUDE.name} is trying again`);
    }
    if (answer.usedTool || answer.compacted) return;
    const blocks = message.type === 'assistant' ? blocksOf(asRecord(message.message).content) : [];
    answer.text += textsOf(blocks).join('');
    answer.usedTool = blocks.some(({ type }) => type === 'tool_use');
    answer.compacted = message.status === 'compacting' || message.subtype === 'compact_boundary';
    if (answer.usedTool || answer.compacted) this.interrupt();
  }

  /** Sends a message, and gives the first that is printed and `isLast`. It fails on a timeout, an exit or a cancellation. */
  private async exchange(sent: object, what: string, timeoutMs: number, isLast: (message: Fields) => boolean) {
    const timeout = AbortSignal.timeout(timeoutMs);
    const signal = AbortSignal.any([this.options.signal ?? this.life.signal, this.life.signal, timeout]);
    try {
      const messages = on(this.printed, 'message', { signal }) as AsyncIterable<[Fields]>;
      this.send(sent);
      for await (const [message] of messages) if (isLast(message)) return message;
    } catch (error) {
      if (!timeout.aborted) throw signal.aborted ? signal.reason : error;
    }
    throw new TransientError(
      `${CLAUDE.name} did not ${what} within ${timeoutMs / 1000} seconds.`,
      `Check the network and that ${CLAUDE.name} answers in a terminal, then try again.`,
    );
  }

  private send(message: object): void {
    this.transport.send(JSON.stringify(message));
  }
}

function controlRequest(subtype: string) {
  return { type: 'control_request', request_id: randomUUID(), request: { subtype } };
}

function modelError(result: Fields, failureName = ''): ModelError {
  const text = (asString(result.result) ?? asString(result.subtype) ?? 'no reason was given').replace(
    /^API Error: /,
    '',
  );
  const status = asNumber(result.api_error_status);
  return new ModelError(CLAUDE, causeOf(text, status, CAUSE_BY_NAME[failureName]), quotable(text), status);
}
