import * as vscode from 'vscode';
import { counted, oneLine } from '../../../support/text';
import { formatClock, meterShare } from '../../../features/voice/recording/protocol';
import type { RecordingProgress } from '../../../features/voice/recording/recording';

const METER_CELLS = 6;
const NOTICE_MS = 8000;
const QUOTED_CHARACTERS = 200;

type MicrophoneState = 'starting' | RecordingProgress | undefined;
type TranscriptionState = { progress: string } | { kept: number };

interface Appearance {
  icon: string;
  label: string;
  /** What keeps changing. A screen reader is not given it: read aloud, it would end up in the recording. */
  detail?: string;
  hint: string;
  command: string;
}

/** The status bar's word on dictation. An open microphone outranks all else, and with nothing to say it is hidden. */
export class DictationStatus implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('dictation', vscode.StatusBarAlignment.Left);
  private readonly lastWords = vscode.window.createStatusBarItem('lastDictation', vscode.StatusBarAlignment.Left);
  private microphone: MicrophoneState;
  private transcription: TranscriptionState = { kept: 0 };

  constructor() {
    this.item.name = 'PackedIn Dictation';
    this.lastWords.name = 'PackedIn Last Dictation';
    this.lastWords.text = '$(copy) Last dictation';
    this.lastWords.command = 'packedin.copyTranscript';
    this.lastWords.accessibilityInformation = { label: 'Copy the last dictation', role: 'button' };
  }

  showMicrophone(state: MicrophoneState): void {
    // This key gives Escape its meaning.
    if (!state !== !this.microphone) void vscode.commands.executeCommand('setContext', 'packedin.dictating', !!state);
    this.microphone = state;
    this.draw();
  }

  showTranscription(state: TranscriptionState): void {
    this.transcription = state;
    this.draw();
  }

  /** A menu on the agent's screen swallows a paste, and nothing tells us so. The words therefore stay one click away. */
  offerTranscript(transcript: string | undefined): void {
    if (transcript === undefined) {
      this.lastWords.hide();
      return;
    }
    this.lastWords.tooltip = `Click to copy, if the agent did not take it: ${oneLine(transcript, QUOTED_CHARACTERS)}`;
    this.lastWords.show();
  }

  dispose(): void {
    this.lastWords.dispose();
    this.item.dispose();
  }

  private draw(): void {
    const shown = this.microphone ? ofMicrophone(this.microphone) : ofTranscription(this.transcription);
    if (!shown) {
      this.item.hide();
      return;
    }
    this.item.text = `$(${shown.icon}) ${shown.label} ${shown.detail ?? ''}`.trim();
    this.item.tooltip = shown.hint;
    this.item.command = shown.command;
    this.item.accessibilityInformation = { label: `${shown.label}. ${shown.hint}`, role: 'button' };
    this.item.backgroundColor = this.microphone && new vscode.ThemeColor('statusBarItem.warningBackground');
    this.item.show();
  }
}

/** For an outcome that needs no answer. */
export function showBriefly(message: string): void {
  vscode.window.setStatusBarMessage(message, NOTICE_MS);
}

function ofMicrophone(state: 'starting' | RecordingProgress): Appearance {
  if (state === 'starting') {
    return {
      icon: 'loading~spin',
      label: 'Waiting for the microphone',
      hint: 'Click or press Escape to give up.',
      command: 'packedin.discardDictation',
    };
  }
  const meter = '▮'.repeat(Math.round(meterShare(state.level) * METER_CELLS)).padEnd(METER_CELLS, '▯');
  return {
    icon: 'mic-filled',
    label: 'Recording',
    detail: `${formatClock(state.seconds)} ${meter}`,
    hint: 'Click to stop and transcribe. Escape discards.',
    command: 'packedin.dictate',
  };
}

function ofTranscription(state: TranscriptionState): Appearance | undefined {
  if ('progress' in state) {
    return {
      icon: 'loading~spin',
      label: 'Transcribing',
      detail: state.progress,
      hint: 'Click to cancel. The audio is kept.',
      command: 'packedin.cancelTranscription',
    };
  }
  if (state.kept === 0) return undefined;
  return {
    icon: 'mic',
    label: `${counted(state.kept, 'recording')} kept`,
    hint: 'Not transcribed yet. Click to retry or discard.',
    command: 'packedin.retryDictation',
  };
}
