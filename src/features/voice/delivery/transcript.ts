import { withoutControls } from '../../../support/text';

/** These reorder text on screen, so that what is read differs from what is sent. */
const DIRECTION_CONTROLS = /[\u202A-\u202E\u2066-\u2069]/g;

const SPOKEN_COMMANDS = new Map([
  ['pack and continue', 'packedin.packAndContinue'],
  ['checkpoint', 'packedin.checkpoint'],
  ['show pages', 'packedin.showPages'],
]);

export interface SelectedLines {
  path: string;
  /** Counted from 1. */
  first: number;
  last: number;
}

/** One line of printable text. With no line end and no escape in it, it cannot press Enter or end a paste. */
export function cleanTranscript(text: string): string {
  return withoutControls(text.replace(/[\s\u0085]/g, ' '))
    .replace(DIRECTION_CONTROLS, '')
    .replace(/ {2,}/g, ' ')
    .trim();
}

/** The editor command that the whole transcript names. Case and punctuation are the model's choice, so they are ignored. */
export function spokenCommand(transcript: string): string | undefined {
  const words =
    transcript
      .toLowerCase()
      .replace('&', ' and ')
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return SPOKEN_COMMANDS.get(words.join(' '));
}

export function withSelection(transcript: string, selection: SelectedLines | undefined): string {
  if (!selection) return transcript;
  const lines = selection.first === selection.last ? selection.first : `${selection.first}-${selection.last}`;
  return `${transcript} (${selection.path}:${lines})`;
}

/** Agents run a prompt that starts with "!" in a shell. The text is cleaned again, since a file's name is part of it. */
export function asPrompt(text: string): string {
  return cleanTranscript(text).replace(/^[! ]+/, '');
}

/** Marked as a paste, so that a question on the agent's screen cannot take the letters for answers such as "y". */
export function asTerminalPaste(text: string): string {
  return `\u001B[200~${asPrompt(text)} \u001B[201~`;
}
