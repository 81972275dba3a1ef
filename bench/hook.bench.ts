// What a tool call costs for which PackedIn has nothing to say, as the real Codex times it.
import { startCodex } from '../test/harness/codex';
import { connectAndTrust } from '../test/harness/connect';
import { describeHookCost } from './hook-cost';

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
  return rows;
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
