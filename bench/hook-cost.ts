import { spawnSync } from 'node:child_process';
import { median } from './median';

const NODE_STARTS = 21;

/** The usual time of the hook after a tool call, from Codex's reports of its hooks, beside a bare start of Node. */
export function describeHookCost(runs) {
  const ours = median(runs.filter(({ eventName }) => eventName === 'postToolUse').map(({ durationMs }) => durationMs));
  const bare = median(Array.from({ length: NODE_STARTS }, timeNodeStart));
  return `${(ours / bare).toFixed(2)}x \`node -e 0\` (${ours} ms against ${Math.round(bare)} ms)`;
}

function timeNodeStart() {
  const start = performance.now();
  spawnSync(process.execPath, ['-e', '0']);
  return performance.now() - start;
}
