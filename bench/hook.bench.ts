// What a tool call costs for which PackedIn has nothing to say, as the real Codex times it, and for either agent's input.
import { execFileSync } from 'node:child_process';
import { keepQuiet } from '../src/agents/shared/hooks/quiet';
import { hookCommand, installLauncher } from '../src/agents/shared/setup/launcher';
import { claudeLog, hookInput } from '../test/harness/claude-log-builder';
import { startCodex } from '../test/harness/codex';
import { connectAndTrust } from '../test/harness/connect';
import { useFreshHomes } from '../test/harness/isolate';
import { rollout } from '../test/harness/rollout-builder';
import { describeHookCost } from './hook-cost';
import { median } from './median';

const CALLS = 41;
const BYTES_A_LINE = 5;

export async function measure() {
  const rows = [];
  for (const [route, plugin] of Object.entries({ 'the launcher': false, 'the plugin': true })) {
    for (const kilobytes of [2, 40]) {
      rows.push({
        measure: `The hook after a call with ${kilobytes} kB of output, through ${route}`,
        result: describeHookCost(await runCalls(plugin, kilobytes)),
        target: 'under 0.25x',
      });
    }
  }
  return [...rows, await compareAgents()];
}

/** Claude Code does not time a hook that says nothing, so each agent's part is played, in turns. */
async function compareAgents() {
  useFreshHomes();
  await installLauncher();
  const call = { tool_name: 'Bash', tool_input: { command: 'ls' }, tool_response: 'line\n'.repeat(400) };
  const agents = [[rollout(), ''] as const, [claudeLog(), ' --agent claude'] as const].map(([session, args]) => {
    const input = hookInput(session.user('Count.').writeToHome(), 'PostToolUse', call);
    return { threadId: session.threadId, command: hookCommand() + args, input, times: [] };
  });
  for (const { threadId } of agents) await keepQuiet(threadId, []);
  for (const { command, input, times } of Array(5 * CALLS)
    .fill(agents)
    .flat()) {
    const start = performance.now();
    execFileSync('/bin/sh', ['-c', command], { input });
    times.push(performance.now() - start);
  }
  const [codex, claude] = agents.map(({ times }) => median(times));
  const result = `${(claude / codex).toFixed(2)}x Codex's (${claude.toFixed(1)} ms against ${codex.toFixed(1)} ms)`;
  return { measure: 'The hook after a call with 2 kB of output, in Claude Code', result, target: 'at most 1x' };
}

async function runCalls(plugin, kilobytes) {
  const codex = await startCodex({ plugin });
  try {
    await connectAndTrust(codex);
    const thread = await codex.startThread();
    const runs = [];
    thread.server.listen((method, { run }) => method === 'hook/completed' && runs.push(run));
    const cmd = `yes line | head -n ${(kilobytes * 1000) / BYTES_A_LINE}`;
    const call = { tool: { name: 'exec_command', arguments: { cmd, login: false } }, usedTokens: 20_000 };
    await thread.turn('Count.', Array(CALLS).fill(call));
    if (runs.some(({ status }) => status !== 'completed')) throw new Error('A hook failed, so its time says nothing.');
    return runs;
  } finally {
    await codex.stop();
  }
}
