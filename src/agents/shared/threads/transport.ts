import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';
import split from 'split2';
import { PackedInError, TransientError } from '../../../support/errors';
import { ending } from '../../../support/text';
import { type AgentProgram, describeProgram } from '../program';
import { quotable } from '../quotable';

const EXIT_GRACE_MS = 10_000;
const KEPT_ERROR_OUTPUT = 2000;

/** What carries messages to an agent. */
export interface Transport {
  send: (message: string) => void;
  close: () => Promise<void>;
}

export interface TransportEvents {
  onMessage: (message: string) => void;
  /** No more will come. `failure` is the error for whoever still waits. */
  onEnd: (failure: Error) => void;
}

export type OpenTransport = (events: TransportEvents) => Transport;

interface Launch {
  /** The agent's. */
  name: string;
  args: string[];
  cwd?: string;
  env?: NodeJS.ProcessEnv;
}

/** An agent's process that takes and gives one message a line. */
export function spawnAgent(
  found: AgentProgram,
  { name, args, cwd, env }: Launch,
  { onMessage, onEnd }: TransportEvents,
): Transport {
  const child = spawn(found.program, [...found.args, ...args], {
    cwd,
    env: { ...process.env, ...found.env, ...env },
    // In a process group of its own, it can be ended together with the MCP servers that it starts.
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  let errorOutput = '';
  // A write to a dead process fails, and the exit that follows is what gets reported.
  child.stdin.on('error', () => undefined);
  // `readline` is no use here: it also breaks lines at U+2028, which JSON strings may hold.
  child.stdout.pipe(split()).on('data', onMessage);
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    errorOutput = ending(errorOutput + text, KEPT_ERROR_OUTPUT);
  });
  const exited = new Promise<void>((resolve) => {
    child.on('exit', () => killGroup(child));
    child.on('error', (error) => onEnd(startFailure(name, found, error)));
    child.on('close', (code, signal) => {
      onEnd(exitFailure(name, found, signal ?? `exit code ${code ?? 'unknown'}`, errorOutput));
      resolve();
    });
  });
  return {
    send: (message) => void child.stdin.write(`${message}\n`),
    async close() {
      child.stdin.end();
      const timer = setTimeout(() => kill(child), EXIT_GRACE_MS);
      await exited;
      clearTimeout(timer);
    },
  };
}

function kill(child: ChildProcessWithoutNullStreams): void {
  if (process.platform !== 'win32') killGroup(child);
  else execFile('taskkill', ['/pid', String(child.pid), '/t', '/f'], { windowsHide: true }, () => undefined);
  // A grandchild that left the group could hold the pipes open for ever.
  child.stdout.destroy();
  child.stderr.destroy();
}

function killGroup(child: ChildProcessWithoutNullStreams): void {
  if (process.platform === 'win32' || child.pid === undefined) return;
  try {
    process.kill(-child.pid, 'SIGKILL');
  } catch {
    // The group is already empty.
  }
}

function startFailure(name: string, found: AgentProgram, cause: Error): PackedInError {
  const remedy = `Check that ${describeProgram(found)} is ${name} and may be executed.`;
  return new PackedInError(`${name} could not be started from ${found.path}: ${cause.message}.`, remedy, { cause });
}

function exitFailure(name: string, found: AgentProgram, how: string, errorOutput: string): PackedInError {
  const lastLines = quotable(errorOutput.trim().split('\n').slice(-4).join(' '));
  return new TransientError(
    `${name} stopped unexpectedly (${how})${lastLines ? `: ${lastLines}` : ''}.`,
    `Check that ${describeProgram(found)} is ${name} and starts in a terminal, then try again.`,
  );
}
