import type { APIError } from 'openai';
import { errorCode, PackedInError } from '../../../support/errors';
import { maskSecrets, SECRET_MASK } from '../../../support/secrets';
import { oneLine } from '../../../support/text';
import type { TranscriptionSettings } from './settings';

const LONGEST_QUOTE = 200;
/** A local server is often given a stand-in such as "x", and masking that would garble every word. */
const SHORTEST_KEY = 6;
const SET_KEY = 'Put a valid key in OPENAI_API_KEY, or run "PackedIn: Set Transcription API Key" in the editor.';

/** Another key would help, so the editor offers to take one. */
export class ApiKeyError extends PackedInError {
  override name = 'ApiKeyError';
}

export function missingKeyFailure({ baseUrl }: TranscriptionSettings): PackedInError {
  return new ApiKeyError(`${hostOf(baseUrl)} needs an API key, and none is set.`, SET_KEY);
}

export function malformedKeyFailure(): PackedInError {
  return new ApiKeyError('The API key has a space or another character that no key has.', SET_KEY);
}

export function timeoutFailure({ baseUrl, timeoutSeconds }: TranscriptionSettings): PackedInError {
  return new PackedInError(
    `The transcription timed out: ${hostOf(baseUrl)} did not answer within ${timeoutSeconds} s.`,
    'Try again, or allow a longer time-out.',
  );
}

export function networkFailure(error: unknown, { baseUrl }: TranscriptionSettings): PackedInError {
  const code = deepestCode(error);
  return new PackedInError(
    `Could not reach ${hostOf(baseUrl)}${code ? ` (${code})` : ''}.`,
    'Check your network connection, any proxy and the base URL, then try again.',
  );
}

export function unreadableAnswerFailure({ baseUrl }: TranscriptionSettings): PackedInError {
  return new PackedInError(
    `${hostOf(baseUrl)} answered, but not with a transcript.`,
    "Check that the base URL is that of a server with OpenAI's transcription API.",
  );
}

/** Why the server refused. The original error is never kept as the cause: servers repeat the key in it. */
export function refusalFailure(error: APIError, settings: TranscriptionSettings): PackedInError {
  const { status = 0, code } = error;
  const host = hostOf(settings.baseUrl);
  if (code === 'model_not_found' || ([403, 404].includes(status) && /model/i.test(error.message))) {
    return new PackedInError(
      `You have no access to the model ${settings.model} at ${host}.`,
      "Choose another model, or allow this one for your key's project.",
    );
  }
  if (status === 401) {
    return settings.apiKey ? new ApiKeyError(`${host} rejected the API key.`, SET_KEY) : missingKeyFailure(settings);
  }
  if (code === 'insufficient_quota') {
    return new PackedInError(`Your account at ${host} has no credit left.`, 'Add credit, then try again.');
  }
  if (status === 429) {
    const seconds = Math.ceil(Number(error.headers?.get('retry-after')));
    const wait = seconds > 0 ? `${seconds} s` : 'a minute';
    return new PackedInError(`You have reached the rate limit of ${host}.`, `Wait ${wait}, then try again.`);
  }
  const answer = `${host} answered "${quote(error.message, settings.apiKey)}".`;
  return new PackedInError(answer, remedyForStatus(status));
}

function remedyForStatus(status: number): string {
  if (status === 403) return "Check the key's permissions.";
  if (status === 404) return 'Check the base URL, which usually ends in /v1.';
  return status >= 500
    ? 'The fault is on the server. Try again later.'
    : 'Check the model, the language and the audio.';
}

function quote(message: string, apiKey = ''): string {
  const withoutKey = apiKey.length >= SHORTEST_KEY ? message.replaceAll(apiKey, SECRET_MASK) : message;
  return oneLine(maskSecrets(withoutKey).text, LONGEST_QUOTE);
}

function deepestCode(error: unknown): string | undefined {
  return error instanceof Error ? (deepestCode(error.cause) ?? errorCode(error)) : undefined;
}

function hostOf(baseUrl: string): string {
  return new URL(baseUrl).host;
}
