// What a failed turn means for the user. Codex names some causes itself, and passes on the provider's words for the rest.
import { PackedInError } from '../../../support/errors';
import { asArray, asNumber, asRecord, asString, asStrings, parseJson } from '../../../support/json';
import { type AppServer, CLIENT_NAME } from './client';
import type { TurnError } from './protocol';
import { quotable } from './quotable';

const CAUSES = {
  network: {
    lead: "Codex could not reach the model's provider",
    remedy: 'Check the network, then try again.',
    canRetry: true,
  },
  server: { lead: "The model's provider failed", remedy: 'Wait a little, then try again.', canRetry: true },
  limit: { lead: 'A rate or usage limit was reached', remedy: 'Wait until it resets, then try again.', canRetry: true },
  quota: {
    lead: 'The account has no credit left',
    remedy: 'Add credit or raise its spending limit. Waiting will not help.',
    canRetry: false,
  },
  signIn: {
    lead: 'The provider did not accept the sign-in',
    remedy: 'Run "codex login", or check the API key.',
    canRetry: false,
  },
  size: { lead: 'The request was too large', remedy: 'Choose a smaller budget.', canRetry: false },
  model: {
    lead: 'The provider refused the model',
    remedy:
      `A thread that PackedIn starts identifies itself as "${CLIENT_NAME}", ` +
      `and some models are served only to Codex's own clients. Choose another model.`,
    canRetry: false,
  },
  form: {
    lead: 'The provider refused the form of the pack',
    remedy: 'Use another provider or model.',
    canRetry: false,
  },
  refused: {
    lead: 'The provider refused the request',
    remedy: 'Check that Codex answers in a terminal.',
    canRetry: false,
  },
  unknown: {
    lead: 'The request to the model failed',
    remedy: 'Check that Codex answers in a terminal, then try again.',
    canRetry: true,
  },
};

type Cause = keyof typeof CAUSES;

const CAUSE_BY_CODEX_NAME: Partial<Record<string, Cause>> = {
  apiKeySpendLimitExceeded: 'quota',
  projectSpendLimitExceeded: 'quota',
  organizationSpendLimitExceeded: 'quota',
  usageLimitExceeded: 'limit',
  rateLimitExceeded: 'limit',
  unauthorized: 'signIn',
  contextWindowExceeded: 'size',
  modelNotFound: 'model',
  internalServerError: 'server',
  serverOverloaded: 'server',
};
const CAUSE_BY_STATUS: Partial<Record<number, Cause>> = { 401: 'signIn', 402: 'quota', 413: 'size', 429: 'limit' };

const QUOTA_WORDS = ['insufficient_quota', 'quota exceeded'];
const SIZE_WORDS = ['context_length_exceeded', 'context window'];
const NETWORK_WORDS = ['connection failed', 'error sending request', 'waiting for network'];
/** The parts of a request that a pack adds, as providers name them. */
const FORM_WORDS = ['image', 'tool', 'function call', 'function_call', 'call_id', 'input[', 'input.'];
const DENIAL_WORDS = [
  'not supported',
  'not available',
  'not found',
  'not exist',
  'access',
  'requires',
  'unsupported model',
  'unknown model',
];

/** A turn failed on the way to the model, or at its provider. */
export class ModelError extends PackedInError {
  readonly canRetry: boolean;

  constructor(
    readonly kind: Cause,
    readonly detail: string,
    httpStatus?: number,
  ) {
    super(`${CAUSES[kind].lead}${httpStatus ? ` (HTTP ${httpStatus})` : ''}: ${detail}.`, CAUSES[kind].remedy);
    this.canRetry = CAUSES[kind].canRetry;
  }
}

/** The provider named the pack's tool calls or images as the fault, so a plainer form may pass. */
export function isRejection(error: unknown): error is ModelError {
  return error instanceof ModelError && error.kind === 'form';
}

/** Every other call to the model would fail in the same way. */
export function blocksEveryCall(error: unknown): boolean {
  return error instanceof ModelError && ['network', 'quota', 'signIn', 'model'].includes(error.kind);
}

/** Codex retries in silence, and without end while the network is down. */
export function reportRetries(server: AppServer, report: (message: string) => void): void {
  server.listen((method, { willRetry, error }) => {
    if (method === 'error' && willRetry) report(`${modelError(error).message} Codex is trying again`);
  });
}

export function modelError(error: TurnError | null | undefined): ModelError {
  // In the notice of a retry, the message only counts the attempts.
  const text =
    (error?.message.startsWith('Reconnecting') && error.additionalDetails) || error?.message || 'no reason was given';
  const [variant] = Object.values(asRecord(error?.codexErrorInfo));
  const stated = asNumber(asRecord(variant).httpStatusCode) ?? Number(/\bstatus:? (\d{3})\b/.exec(text)?.[1]);
  // Codex gives the body of an HTTP 400 alone, with no status.
  const status = stated || (text.startsWith('{') || error?.codexErrorInfo === 'badRequest' ? 400 : undefined);
  const withoutFrame = text
    .replace(/^(?:unexpected status \d+[^:]*|stream disconnected before completion): /, '')
    .replace(/, url: .*$/s, '');
  const cause = causeOf(withoutFrame.toLowerCase(), status, asString(error?.codexErrorInfo) ?? '');
  return new ModelError(cause, quotable(messageInBody(withoutFrame) || withoutFrame), status);
}

function causeOf(text: string, status: number | undefined, codexName: string): Cause {
  const says = (words: string[]) => words.some((word) => text.includes(word));
  // Codex counts an empty account among the usage limits.
  if (says(QUOTA_WORDS)) return 'quota';
  const named = CAUSE_BY_CODEX_NAME[codexName] ?? CAUSE_BY_STATUS[status ?? 0];
  if (named) return named;
  if (status && status >= 500) return 'server';
  if (says(NETWORK_WORDS)) return 'network';
  if (says(SIZE_WORDS)) return 'size';
  if (says(FORM_WORDS)) return 'form';
  if (text.includes('model') && says(DENIAL_WORDS)) return 'model';
  return status ? 'refused' : 'unknown';
}

/** OpenAI's API writes `error.message`. ChatGPT's servers write `detail`, as a sentence or as a list of faults. */
function messageInBody(text: string): string {
  const { error, detail, message } = asRecord(parseJson(text));
  const faults = asArray(detail).map((fault) => asRecord(fault).msg);
  return asStrings([asRecord(error).message, error, asRecord(detail).message, detail, message, ...faults]).join('; ');
}
