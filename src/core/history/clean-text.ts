import { stripVTControlCharacters } from 'node:util';
import { KnownSecrets } from '../../support/known-secrets';
import { maskSecrets } from '../../support/secrets';
import { ending, formatNumber, opening, withoutControls } from '../../support/text';

/** No agent shows its model this much of an output, or takes it as a prompt. */
const LONGEST_TEXT = 2_000_000;

// Written as `{n}` then `*`, since V8 keeps a stack entry for each repeat of `{n,}` and these runs can be 60 MB.
const DATA_URL = /data:[\w.+-]{1,40}\/[\w.+-]{1,80};base64,[A-Za-z\d+/]{16}[A-Za-z\d+/=]*/g;
const HUGE_BASE64 = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{10000}[A-Za-z\d+/=]*/g;
const BASE64 =
  /(?<![A-Za-z\d+/])[A-Za-z\d+/]{200}[A-Za-z\d+/=]*|^(?:[A-Za-z\d+/]{60,76}\n){3,2000}(?:[A-Za-z\d+/]{0,76}={1,2}$)?/gm;
const STRETCH = 30;
const STRETCH_OF_BASE64 = new RegExp(`[A-Za-z\\d+/]{${STRETCH}}`, 'y');
// eslint-disable-next-line no-control-regex -- Titles and links in terminal output are marked by these very characters.
const TERMINAL_STRING = /\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)/g;

/** Turns text from a log into what a person would have read, and counts the secrets that it masked. */
export class TextCleaner {
  secretsMasked = 0;

  /** A value that is found in one text is added to `secrets`, and so masked in every later one. */
  constructor(readonly secrets = new KnownSecrets()) {}

  /**
   * For terminal output. A carriage return may redraw a line on a screen, but the agent is shown every drawing.
   * `command` printed it, and may name a secret in it.
   */
  output(text: string, command?: string): string {
    return this.message(text.includes('\r') ? text.split('\n').map(withoutOuterReturns).join('\n') : text, command);
  }

  message(text: string, command?: string): string {
    const bounded = shorten(withoutBase64(text.replace(DATA_URL, describeBase64), HUGE_BASE64));
    const plain = stripVTControlCharacters(bounded.replace(TERMINAL_STRING, '')).replace(/\r\n?/g, '\n');
    const masked = maskSecrets(withoutControls(plain.replace(/[^\n\b][\b]/gu, '')), this.secrets, command);
    this.secretsMasked += masked.count;
    return withoutBase64(masked.text, BASE64).replace(/\p{Cs}/gu, '\uFFFD');
  }
}

function withoutOuterReturns(line: string): string {
  const drawings = line.split('\r');
  const isDrawn = (drawing: string) => stripVTControlCharacters(drawing) !== '';
  return drawings.slice(Math.max(0, drawings.findIndex(isDrawn)), drawings.findLastIndex(isDrawn) + 1).join('\n');
}

function shorten(text: string): string {
  if (text.length <= LONGEST_TEXT) return text;
  const note = `[… ${formatNumber(text.length - LONGEST_TEXT)} characters are only in the log]`;
  return `${opening(text, LONGEST_TEXT / 2)}\n${note}\n${ending(text, LONGEST_TEXT / 2)}`;
}

/** Any run of 60 fills one of the text's stretches of 30, and trying only those is far quicker than searching for runs. */
function withoutBase64(text: string, runs: RegExp): string {
  for (let start = 0; start < text.length; start += STRETCH) {
    STRETCH_OF_BASE64.lastIndex = start;
    if (STRETCH_OF_BASE64.test(text)) return text.replace(runs, replaceBase64);
  }
  return text;
}

/** Hashes, long numbers and paths use the same letters, but only base64 is so full of capitals. */
function replaceBase64(run: string): string {
  const sample = run.slice(0, 1000);
  const isBase64 = sample.replace(/[^A-Z]/g, '').length > sample.length / 4 && !/^[A-F\d\n]*\d[A-F\d\n]*$/.test(sample);
  return isBase64 ? describeBase64(run) + (run.endsWith('\n') ? '\n' : '') : run;
}

function describeBase64(run: string): string {
  return `[base64, ${formatNumber(run.length)} characters]`;
}
