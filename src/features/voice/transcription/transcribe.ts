import type { APIError as Refusal, ClientOptions } from 'openai';
import type { TranscriptionCreateParamsNonStreaming } from 'openai/resources/audio/transcriptions';
import { asRecord, asString, parseJson } from '../../../support/json';
import { dispatcherFor } from '../../../support/proxy';
import { readUploads, type Upload } from '../audio/uploads';
import { cleanTranscript } from '../delivery/transcript';
import {
  malformedKeyFailure,
  missingKeyFailure,
  networkFailure,
  refusalFailure,
  timeoutFailure,
  unreadableAnswerFailure,
} from './failures';
import { lacksRequiredKey, type TranscriptionSettings } from './settings';

/** Whisper reads only 224 tokens of a prompt, and code words take about one token for every three characters. */
const LONGEST_PROMPT = 600;

export interface TranscriptionJob {
  file: string;
  settings: TranscriptionSettings;
  /** Words that are likely to be spoken and hard to spell, most likely first. */
  hints: string[];
  signal?: AbortSignal;
  /** Told which part is being sent, for a file that takes several uploads. */
  report?: (progress: string) => void;
}

type ModelFields = Omit<TranscriptionCreateParamsNonStreaming<'json'>, 'file' | 'model'>;

/** The words in an audio file, as one line without control characters. The file is only read. */
export async function transcribeFile(job: TranscriptionJob): Promise<string> {
  const uploads = await readUploads(job.file);
  if (lacksRequiredKey(job.settings)) throw missingKeyFailure(job.settings);
  if (/[^!-~]/.test(job.settings.apiKey ?? '')) throw malformedKeyFailure();
  const texts: string[] = [];
  for (const [index, upload] of uploads.entries()) {
    if (uploads.length > 1) job.report?.(`part ${index + 1} of ${uploads.length}`);
    const text = asString(asRecord(parseJson(await send(upload, job))).text);
    if (text === undefined) throw unreadableAnswerFailure(job.settings);
    texts.push(text);
  }
  return cleanTranscript(texts.join(' '));
}

/** The body of the server's answer. */
async function send(upload: Upload, { settings, hints, signal }: TranscriptionJob): Promise<string> {
  const { OpenAI, APIError, toFile } = await import('openai');
  const dispatcher = await dispatcherFor(new URL(settings.baseUrl));
  const client = new OpenAI({
    baseURL: settings.baseUrl,
    // The library insists on a key. Where there is none, the header that would carry this one is removed.
    apiKey: settings.apiKey ?? 'none',
    defaultHeaders: settings.apiKey ? {} : { Authorization: null },
    // Someone is waiting, and would rather hear why than sit through silent retries.
    maxRetries: 0,
    logLevel: 'off',
    // Node's types describe the older copy of the same library that it has built in.
    fetchOptions: { dispatcher } as ClientOptions['fetchOptions'],
  });
  const file = await toFile(upload.bytes, upload.name, { type: upload.mediaType });
  // The library's own time-out ends with the headers, and this one covers the body too.
  const deadline = AbortSignal.timeout(Math.round(settings.timeoutSeconds * 1000));
  try {
    const form = { file, model: settings.model, ...fieldsForModel(settings, hints) };
    const options = { signal: signal ? AbortSignal.any([signal, deadline]) : deadline };
    return await (await client.audio.transcriptions.create(form, options).asResponse()).text();
  } catch (error) {
    signal?.throwIfAborted();
    if (deadline.aborted) throw timeoutFailure(settings);
    if (error instanceof APIError && error.status) throw refusalFailure(error as Refusal, settings);
    throw networkFailure(error, settings);
  } finally {
    await dispatcher.destroy();
  }
}

/** A model refuses fields that it does not know. One that we do not know gets Whisper's, which other servers copy. */
function fieldsForModel({ model, language }: TranscriptionSettings, hints: string[]): ModelFields {
  const fields: ModelFields = { response_format: 'json' };
  if (/(?:^|\/)gpt-transcribe/.test(model)) {
    return { ...fields, ...(hints.length > 0 && { keywords: hints }), ...(language && { languages: [language] }) };
  }
  if (language) fields.language = language;
  if (model.includes('diarize')) return { ...fields, chunking_strategy: 'auto' };
  return { ...fields, ...(hints.length > 0 && { prompt: asPrompt(hints) }) };
}

function asPrompt(hints: string[]): string {
  const list = `${hints.join(', ')}, `;
  return list.slice(0, list.lastIndexOf(', ', LONGEST_PROMPT));
}
