import { join } from 'shlex';
import type { AgentProgram } from '../program';

/** Opens a thread in an agent's terminal interface. */
export interface ResumeCommand {
  program: string;
  args: string[];
  /** Variables to add to the environment. */
  env: Record<string, string>;
  cwd: string;
  /** The same, quoted for a person to paste into a shell. */
  command: string;
}

/** `name` is what a person types for a program that is on PATH. */
export function commandFor(name: string, found: AgentProgram, args: string[], cwd: string): ResumeCommand {
  const shownProgram = found.foundIn === 'PATH' ? [name] : [found.program, ...found.args];
  const command = forShell([...shownProgram, ...args]);
  return { program: found.program, args: [...found.args, ...args], env: found.env, cwd, command };
}

/** For a POSIX shell, or on Windows for PowerShell, which shlex does not write and which also ends strings at ‘ and ’. */
export function forShell(words: string[], platform = process.platform): string {
  if (platform !== 'win32') return join(words);
  const line = words
    .map((word) => (/^[\w./:=-]+$/.test(word) ? word : `'${word.replace(/['‘-‛]/g, '$&$&')}'`))
    .join(' ');
  return line.startsWith("'") ? `& ${line}` : line;
}
