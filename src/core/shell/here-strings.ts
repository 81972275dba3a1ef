import type { Span } from '../history/events';
import type { SimpleCommand } from './parse';

const HERE_STRING = /@(['"])\r?\n([^]*?)\r?\n\1@/g;
/** Characters for private use stand for the here-strings, one for each. */
const FIRST_STAND_IN = 0xe000;
const MOST_HERE_STRINGS = 100;

/** PowerShell's `@'…'@` holds anything, so each is swapped for a quoted word of its length before a script is read as Bash. */
export class HereStrings {
  readonly script: string;
  /** By the word or the variable that stands for one. Undefined where PowerShell would expand its text. */
  private readonly spans = new Map<string, Span | undefined>();

  constructor(written: string) {
    const isPossible = /\n['"]@/.test(written);
    this.script = isPossible ? written.replace(HERE_STRING, this.standIn.bind(this)) : written;
  }

  /** The command with a here-string among its words as its input. One that stands alone is printed, as by `cat`. */
  resolve(command: SimpleCommand): SimpleCommand {
    const { program, args } = command;
    if (this.spans.size === 0) return command;
    if (program.startsWith('$') && args[0] === '=') {
      this.spans.set(program, args.length === 2 ? this.spans.get(args[1] ?? '') : undefined);
      return command;
    }
    if (this.spans.has(program)) return { ...command, program: 'cat', input: this.spans.get(program) };
    const word = args.map((arg) => arg.toLowerCase()).find((arg) => this.spans.has(arg));
    return word === undefined ? command : { ...command, input: this.spans.get(word) };
  }

  private standIn(whole: string, quote: string, text: string, offset: number): string {
    if (this.spans.size >= MOST_HERE_STRINGS) return whole;
    const word = String.fromCharCode(FIRST_STAND_IN + this.spans.size).padEnd(whole.length - 2, '_');
    const start = offset + whole.indexOf('\n') + 1;
    this.spans.set(word, quote === '"' && /[$`]/.test(text) ? undefined : [start, start + text.length]);
    return `'${word}'`;
  }
}
