import type { Agent } from '../../agent';
import { agentOf, AGENTS, DEFAULT_AGENT } from '../../list';
import { readMeta } from '../sessions/log';

/** The agent that started this hook or server, which says so with `--agent`. */
export function agentInArguments(args = process.argv): Agent {
  return AGENTS.find(({ id }) => id === args[args.indexOf('--agent') + 1]) ?? DEFAULT_AGENT;
}

/** A thread's first hooks can run before its log has a line. Its name then tells. */
export function agentOfLog(log: string): Promise<Agent> {
  return readMeta(log).then(agentOf, (error: unknown) => {
    const named = AGENTS.find(({ logs }) => logs.threadIdInName(log));
    if (named) return named;
    throw error;
  });
}
