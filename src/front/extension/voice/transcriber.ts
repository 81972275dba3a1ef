import * as vscode from 'vscode';
import { describeError, PackedInError } from '../../../support/errors';
import { pathExists } from '../../../support/files';
import { spokenCommand } from '../../../features/voice/delivery/transcript';
import {
  deleteRecording,
  type KeptRecording,
  listKeptRecordings,
} from '../../../features/voice/recording/recording-files';
import { logError, plainMessage } from '../host/commands';
import { readEditorProxy } from '../host/proxy';
import type { Services } from '../host/services';
import { WorkerClient } from '../../../support/worker-client';
import { copyTranscript, deliver, type Destination } from './delivery';
import { askForApiKey, readTranscriptionSettings, targetFor, voiceSetting } from './settings';
import type { DictationStatus } from './status';
import type { VoiceTasks } from './voice.worker';

const SET_KEY = 'Set API Key';
const DISCARD = 'Discard';

/** A finished recording, with what was known when it was made. */
interface Take {
  file: string;
  hints: Promise<string[]>;
  destination: Destination;
}

/** Turns recordings into delivered text. A recording is deleted only once that has worked, or the user says so. */
export class Transcriber implements vscode.Disposable {
  private readonly worker = new WorkerClient<VoiceTasks>('voice');
  private readonly running = new Map<string, AbortController>();
  /** The recordings of this window that wait for a decision. */
  private readonly kept = new Map<string, Take>();
  /** The user may dictate again before the last words are back, and they must arrive in the order spoken. */
  private queue: Promise<unknown> = Promise.resolve();
  private lastTranscript: string | undefined;
  private disposed = false;

  constructor(
    private readonly services: Services,
    private readonly status: DictationStatus,
  ) {}

  /** Never fails: a transcript can do without hints. */
  async readHints(): Promise<string[]> {
    const session = this.services.session.current;
    if (!session || voiceSetting('hints') === false) return [];
    return this.worker.run('readHints', session.path).catch((error: unknown) => {
      logError(this.services, error);
      return [];
    });
  }

  async transcribe(take: Take): Promise<void> {
    if (this.running.has(take.file)) return;
    let command: string | undefined;
    try {
      command = await this.enqueue(take);
    } catch (error) {
      await this.explain(take, error);
    }
    if (command) await vscode.commands.executeCommand(command);
  }

  /** Keeps a recording and asks what to do with it. Left unanswered, it waits in the status bar. */
  async offer(take: Take, message: string, action: string): Promise<void> {
    // A closing window can ask nothing. The next one finds the file.
    if (this.disposed) return;
    this.kept.set(take.file, take);
    await this.refreshStatus();
    const shown = plainMessage(`${message} The audio is kept.`);
    const choice = await vscode.window.showWarningMessage(shown, action, DISCARD);
    // While the question stood, the recording may have been dealt with from the status bar.
    if (!choice || !(await pathExists(take.file))) return;
    if (choice === DISCARD) await this.discard([take.file]);
    else if (choice !== SET_KEY || (await askForApiKey(this.services.context.secrets))) await this.transcribe(take);
  }

  cancel(): void {
    for (const controller of this.running.values()) controller.abort();
  }

  async chooseKeptRecording(): Promise<void> {
    const recordings = await this.refreshStatus();
    if (recordings.length === 0) throw new PackedInError('No recording is waiting.', 'Run "PackedIn: Dictate".');
    const retries = recordings.map(({ file, startedAt }) => ({
      label: `Retry the recording of ${startedAt.toLocaleString()}`,
      run: () => this.transcribe(this.kept.get(file) ?? this.takeOfEarlierWindow(file)),
    }));
    const discard = {
      label: recordings.length === 1 ? 'Discard it' : 'Discard them all',
      run: () => this.discard(recordings.map(({ file }) => file)),
    };
    await (await vscode.window.showQuickPick([...retries, discard], { title: 'Kept recordings' }))?.run();
  }

  async copyLastTranscript(): Promise<void> {
    if (!this.lastTranscript) throw new PackedInError('This window has no transcript yet.', 'Run "PackedIn: Dictate".');
    await copyTranscript(this.lastTranscript);
    this.status.offerTranscript(undefined);
  }

  /** Brings the status bar up to date, and gives the recordings that wait. */
  async refreshStatus(): Promise<KeptRecording[]> {
    const waiting = (await listKeptRecordings()).filter(({ file }) => !this.running.has(file));
    this.status.showTranscription(this.running.size > 0 ? { progress: '' } : { kept: waiting.length });
    return waiting;
  }

  dispose(): void {
    this.disposed = true;
    this.worker.dispose();
  }

  private async enqueue(take: Take): Promise<string | undefined> {
    const controller = new AbortController();
    this.running.set(take.file, controller);
    this.status.showTranscription({ progress: '' });
    const turn = this.queue.then(() => this.transcribeAndDeliver(take, controller.signal));
    this.queue = turn.catch(() => undefined);
    try {
      return await turn;
    } finally {
      this.running.delete(take.file);
      await this.refreshStatus();
    }
  }

  /** Gives the command that was spoken, if the words were one. */
  private async transcribeAndDeliver(
    { file, hints, destination }: Take,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const settings = await readTranscriptionSettings(this.services.context.secrets);
    const job = { file, settings, hints: voiceSetting('hints') === false ? [] : await hints };
    const report = (progress: string) => this.status.showTranscription({ progress });
    await this.worker.run('useEditorProxy', readEditorProxy());
    const transcript = await this.worker.run('transcribe', job, { signal, report });
    if (!transcript) throw new PackedInError('No words were recognised.', 'Check the setting packedin.voice.language.');
    const command = spokenCommand(transcript);
    if (!command) {
      this.lastTranscript = transcript;
      const goesToAgent = destination.target === 'prompt' || destination.target === 'send';
      this.status.offerTranscript(goesToAgent ? transcript : undefined);
      await deliver(this.services, transcript, destination);
    }
    await this.discard([file]);
    return command;
  }

  /** Only its name tells the kind of an error that has come from the worker. */
  private async explain(take: Take, error: unknown): Promise<void> {
    const kind = error instanceof Error ? error.name : undefined;
    if (kind === 'SilenceError') {
      await this.discard([take.file]);
      void vscode.window.showWarningMessage(describeError(error));
    } else if (kind === 'AbortError') {
      await this.offer(take, 'The transcription is cancelled.', 'Retry');
    } else {
      logError(this.services, error);
      await this.offer(take, describeError(error), kind === 'ApiKeyError' ? SET_KEY : 'Retry');
    }
  }

  private async discard(files: string[]): Promise<void> {
    for (const file of files) {
      await deleteRecording(file);
      this.kept.delete(file);
    }
    await this.refreshStatus();
  }

  /** It may have been meant for another project's thread, so it is never sent unseen. */
  private takeOfEarlierWindow(file: string): Take {
    const target = targetFor(undefined);
    return { file, hints: this.readHints(), destination: { target: target === 'send' ? 'prompt' : target } };
  }
}
