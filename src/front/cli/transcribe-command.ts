import type { Command } from 'commander';
import { describeError } from '../../support/errors';
import { DEFAULT_MODEL, DEFAULT_TIMEOUT_SECONDS, resolveSettings } from '../../features/voice/transcription/settings';
import { JSON_FLAG, type JsonOption, printNotice, printResult } from './output';

interface TranscribeOptions extends JsonOption {
  model: string;
  language?: string;
  timeout: number;
  session?: string;
  hints: boolean;
}

export function addTranscribeCommand(program: Command): void {
  program
    .command('transcribe')
    .description('print the words spoken in an audio file (reads OPENAI_API_KEY and OPENAI_BASE_URL)')
    .argument('<file>', 'WAV, MP3, M4A, MP4, FLAC, Ogg or WebM')
    .option('--model <name>', 'the speech model', DEFAULT_MODEL)
    .option('--language <code>', 'the language spoken, such as en (default: detected)')
    .option('--timeout <seconds>', 'the longest wait for each upload', Number, DEFAULT_TIMEOUT_SECONDS)
    .option('--session <session>', "whose file names and identifiers to send as hints (default: this folder's newest)")
    .option('--no-hints', 'send no hints')
    .option(...JSON_FLAG)
    .action(transcribe);
}

async function transcribe(file: string, options: TranscribeOptions): Promise<void> {
  const settings = resolveSettings({
    model: options.model,
    language: options.language,
    timeoutSeconds: options.timeout,
  });
  const hints = options.hints ? await findHints(options.session) : [];
  const { transcribeFile } = await import('../../features/voice/transcription/transcribe');
  const report = (progress: string) => printNotice(`Transcribing ${progress}.`);
  const text = await transcribeFile({ file, settings, hints, report });
  if (!text) printNotice('No words were recognised.');
  printResult(options, { text }, () => text);
}

/** A session that was named must be readable. Otherwise hints are a help that the transcript can do without. */
async function findHints(named: string | undefined): Promise<string[]> {
  const { listSessions, resolveSession } = await import('../../agents/shared/sessions/discover');
  const { readHints } = await import('../../features/voice/transcription/hints');
  if (named !== undefined) return readHints(await resolveSession(named));
  try {
    const [newest] = await listSessions({ folders: [process.cwd()] });
    return newest ? await readHints(newest.path) : [];
  } catch (error) {
    printNotice(`Going on without hints. ${describeError(error)}`);
    return [];
  }
}
