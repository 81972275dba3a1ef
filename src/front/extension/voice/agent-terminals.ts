import { setTimeout as sleep } from 'node:timers/promises';
import type * as vscode from 'vscode';
import type { Agent } from '../../../agents/agent';
import { terminalsRunningAgent } from '../../../features/voice/delivery/agent-terminal';

/** A terminal that an extension draws by itself may never give a process id. */
const PROCESS_ID_WAIT_MS = 2000;

/** Those of the terminals in which one of the agents is reading the keyboard at this moment. */
export async function agentTerminals(
  terminals: readonly vscode.Terminal[],
  agents?: Agent[],
): Promise<vscode.Terminal[]> {
  const tooLate = sleep(PROCESS_ID_WAIT_MS, undefined);
  const ids = await Promise.all(terminals.map((terminal) => Promise.race([terminal.processId, tooLate])));
  const running = await terminalsRunningAgent(
    ids.filter((id) => id !== undefined),
    agents,
  );
  return terminals.filter((_, index) => running.some((id) => id === ids[index]));
}
