import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import type { Agent } from '../../../agents/agent';
import { AGENTS } from '../../../agents/list';
import {
  listLinuxProcesses,
  listProcessesWithPs,
  listWindowsProcesses,
  type UnixProcess,
  type WindowsProcess,
} from './processes';

const STTY_TIMEOUT_MS = 10_000;

/**
 * Of the terminals whose first processes have these ids, those in which an agent is reading the keyboard at this moment.
 * A terminal's name or history proves nothing: once the agent exits or is suspended, what is typed goes to a shell.
 */
export async function terminalsRunningAgent(terminalIds: number[], agents = AGENTS): Promise<number[]> {
  if (process.platform === 'win32') return withAgentBelow(terminalIds, await listWindowsProcesses(), agents);
  const list = process.platform === 'linux' ? listLinuxProcesses : listProcessesWithPs;
  return withAgentInForeground(terminalIds, await list(), agents);
}

export async function withAgentInForeground(
  terminalIds: number[],
  processes: UnixProcess[],
  agents: Agent[] = AGENTS,
): Promise<number[]> {
  const found: number[] = [];
  for (const terminalId of terminalIds) {
    const first = processes.find(({ id }) => id === terminalId);
    const hasAgent = processes.some(
      ({ name, group }) =>
        group === first?.foregroundGroup && agents.some(({ prompt }) => prompt.processName.test(name)),
    );
    if (first && hasAgent && (await readsSingleKeys(first.terminal))) found.push(terminalId);
  }
  return found;
}

/** Windows has no foreground group to ask for, so there an agent with a prompt must descend from the terminal. */
export function withAgentBelow(terminalIds: number[], processes: WindowsProcess[], agents: Agent[] = AGENTS): number[] {
  const parents = new Map(processes.map(({ id, parent }) => [id, parent]));
  const ancestors = new Set<number>();
  for (const { id, name, commandLine } of processes) {
    const options = commandLine.replace(/"[^"]*"/g, '""');
    if (!agents.some(({ prompt }) => prompt.processName.test(name) && !prompt.withoutPrompt.test(options))) continue;
    for (let next: number | undefined = id; next && !ancestors.has(next); next = parents.get(next)) ancestors.add(next);
  }
  return terminalIds.filter((id) => ancestors.has(id));
}

/** A prompt turns line editing off. An agent that runs without one leaves what is typed for the shell that follows. */
async function readsSingleKeys(terminal: string): Promise<boolean> {
  const device = await fs.open(terminal, fs.constants.O_RDONLY | fs.constants.O_NOCTTY).catch(() => undefined);
  if (!device) return false;
  try {
    const stty = spawn('stty', ['-a'], { stdio: [device.fd, 'pipe', 'ignore'], timeout: STTY_TIMEOUT_MS });
    await once(stty, 'spawn');
    return stty.stdout !== null && /\s-icanon\b/.test(await text(stty.stdout));
  } finally {
    await device.close();
  }
}
