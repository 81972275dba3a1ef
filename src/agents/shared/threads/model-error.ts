// What a failed turn means for the user, whichever agent took it.
import { PackedInError } from '../../../support/errors';

/** An agent's name, and the remedies that are particular to it. */
export type Wording = Record<'name' | 'signIn' | 'refusedModel', string>;

const causes = ({ name, signIn, refusedModel }: Wording) => ({
  network: {
    lead: `${name} could not reach the model's provider`,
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
    remedy: signIn,
    canRetry: false,
  },
  size: { lead: 'The request was too large', remedy: 'Choose a smaller budget.', canRetry: false },
  model: {
    lead: 'The provider refused the model',
    remedy: refusedModel,
    canRetry: false,
  },
  form: {
    lead: 'The provider refused the form of the pack',
    remedy: 'Use another provider or model.',
    canRetry: false,
  },
  refused: {
    lead: 'The provider refused the request',
    remedy: `Check that ${name} answers in a terminal.`,
    canRetry: false,
  },
  unknown: {
    lead: 'The request to the model failed',
    remedy: `Check that ${name} answers in a terminal, then try again.`,
    canRetry: true,
  },
});

export type Cause = keyof ReturnType<typeof causes>;

const CAUSE_BY_STATUS: Partial<Record<number, Cause>> = { 401: 'signIn', 402: 'quota', 413: 'size', 429: 'limit' };

const QUOTA_WORDS = ['insufficient_quota', 'quota exceeded', 'credit balance'];
const SIZE_WORDS = ['context_length_exceeded', 'context window', 'prompt is too long'];
const NETWORK_WORDS = ['connection failed', 'error sending request', 'waiting for network', 'unable to connect'];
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
    agent: Wording,
    readonly kind: Cause,
    readonly detail: string,
    httpStatus?: number,
  ) {
    const { lead, remedy, canRetry } = causes(agent)[kind];
    super(`${lead}${httpStatus ? ` (HTTP ${httpStatus})` : ''}: ${detail}.`, remedy);
    this.canRetry = canRetry;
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

/** `agentsCause` is the one that the agent itself named. */
export function causeOf(message: string, status: number | undefined, agentsCause?: Cause): Cause {
  const text = message.toLowerCase();
  const says = (words: string[]) => words.some((word) => text.includes(word));
  // An agent may count an empty account among the usage limits.
  if (says(QUOTA_WORDS)) return 'quota';
  const named = agentsCause ?? CAUSE_BY_STATUS[status ?? 0];
  if (named) return named;
  if (status && status >= 500) return 'server';
  if (says(NETWORK_WORDS)) return 'network';
  if (says(SIZE_WORDS)) return 'size';
  if (says(FORM_WORDS)) return 'form';
  if (text.includes('model') && says(DENIAL_WORDS)) return 'model';
  return status ? 'refused' : 'unknown';
}
