// What a failed turn means for the user. Codex names some causes itself, and passes on the provider's words for the rest.
import { asArray, asNumber, asRecord, asString, asStrings, parseJson } from '../../../support/json';
import { type Cause, causeOf, ModelError, type Wording } from '../../shared/threads/model-error';
import { type AppServer, CLIENT_NAME } from './client';
import type { TurnError } from './protocol';
import { quotable } from '../../shared/quotable';

const CODEX: Wording = {
  name: 'Codex',
  signIn: 'Run "codex login", or check the API key.',
  refusedModel:
    `A thread that PackedIn starts identifies itself as "${CLIENT_NAME}", ` +
    `and some models are served only to Codex's own clients. Choose another model.`,
};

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
  const cause = causeOf(withoutFrame, status, CAUSE_BY_CODEX_NAME[asString(error?.codexErrorInfo) ?? '']);
  return new ModelError(CODEX, cause, quotable(messageInBody(withoutFrame) || withoutFrame), status);
}

/** OpenAI's API writes `error.message`. ChatGPT's servers write `detail`, as a sentence or as a list of faults. */
function messageInBody(text: string): string {
  const { error, detail, message } = asRecord(parseJson(text));
  const faults = asArray(detail).map((fault) => asRecord(fault).msg);
  return asStrings([asRecord(error).message, error, asRecord(detail).message, detail, message, ...faults]).join('; ');
}
