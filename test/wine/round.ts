// Runs under a Windows Node, started by scripts/wine.mjs. The real Codex does a task there, through a compaction.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describeHookCost } from '../../bench/hook-cost';
import { listRestores } from '../../src/features/restore/records';
import { writeSampleSession } from '../../src/features/sample/sample-session';
import { startCodex } from '../harness/codex';
import { awaitTools, trustHooks } from '../harness/connect';
import { readPagePng } from '../harness/page-reader';
import { restoringAgent } from '../harness/restoring-agent';

const home = process.argv[2];
process.env.USERPROFILE = home;
const QUIET_CALLS = 9;
const run = (cmd) => ({ tool: { name: 'exec_command', arguments: { cmd } } });

function packedin(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [path.join(__dirname, 'cli.js'), ...args, '--json']);
  assert.equal(status, 0, String(stderr));
  return JSON.parse(String(stdout));
}

async function step(title, work) {
  const result = await work();
  console.log(`passed  ${title}`);
  return result;
}

async function packAndRecall() {
  const session = await writeSampleSession(path.join(home, 'My projects'), { tokens: 120_000 });
  await step('pack draws pages, and finds the work tree', () => {
    const { pages, handoffPath, warnings } = packedin('pack', session.path);
    assert.ok(pages.length > 0 && pages.every((page) => page.path.startsWith(home) && fs.existsSync(page.path)));
    assert.ok(fs.readFileSync(handoffPath, 'utf8').includes(session.facts.rule));
    assert.doesNotMatch(warnings.join(), /gone or out of reach/);
  });
  await step('recall works on the command line', () => {
    assert.match(packedin('recall', 'migrations', '--session', session.path)[0].text, /under migrations/);
  });
}

/** Gives Codex's report of each hook that it ran. */
async function workThroughCompaction(codex) {
  const lines = Array.from({ length: 300 }, (_, zone) => `export const zone${zone} = lookUp('rate_${zone * 7919}');`);
  fs.writeFileSync(path.join(codex.project, 'tariffs.ts'), lines.join('\r\n'));
  codex.standIn.handle(restoringAgent());
  // The host of code mode crashes under Wine, and this model calls its tools directly.
  const thread = await codex.startThread({ model: 'gpt-5.5', sandbox: 'danger-full-access' }).then(awaitTools);
  const runs = [];
  thread.server.listen((method, params) => method === 'hook/completed' && runs.push(params.run));
  const steps = Array(QUIET_CALLS).fill(run('cd'));
  await thread.turn('Study the tariffs.', [run('type tariffs.ts'), ...steps, { ...run('cd'), usedTokens: 250_000 }]);
  await thread.close();
  const [restore] = await listRestores(thread.id);
  assert.equal(restore?.outcome, 'verified', JSON.stringify(runs));
  assert.ok(codex.standIn.requests[1].text.includes(lines[150]), 'The file was never read.');
  const { images } = codex.standIn.requests.at(-1);
  assert.ok(images.some((png) => readPagePng(png).includes(lines[150])));
  return runs;
}

async function connectAndRestore(codex) {
  await step('setup registers the launcher and the plugin, and Doctor hears that they are trusted', async () => {
    assert.equal(packedin('setup', '--yes').changes.length, 4);
    await trustHooks(codex);
    assert.equal(packedin('setup', '--yes').state, 'connected');
  });
  const runs = await step('a compaction is followed by a verified restore', () => workThroughCompaction(codex));
  await step('no hook fails, none after a tool call starts a process, and one tells the user', () => {
    assert.deepEqual([...new Set(runs.map(({ status }) => status))], ['completed']);
    const afterCalls = runs.filter(({ eventName }) => eventName === 'postToolUse');
    assert.ok(afterCalls.length > QUIET_CALLS);
    assert.deepEqual([...new Set(afterCalls.map(({ handlerType }) => handlerType))], ['mcpTool']);
    assert.match(JSON.stringify(afterCalls.at(-1).entries), /restored .* verified/);
  });
  console.log(describeHookCost(runs));
  await step('setup --remove takes it all out again', () => {
    packedin('setup', '--remove', '--yes');
    for (const name of ['hooks.json', 'plugins/cache/packedin']) assert.ok(!fs.existsSync(path.join(codex.home, name)));
  });
}

async function main() {
  const program = path.join(__dirname, '..', 'codex', 'bin', 'codex.exe');
  const codex = await startCodex({ program, remoteCompaction: true, config: { features: { plugins: true } } });
  try {
    assert.ok(codex.store.startsWith(home), `${codex.store} has no awkward name to try.`);
    await packAndRecall();
    await connectAndRestore(codex);
  } finally {
    await codex.stop();
  }
}

main().catch((error) => {
  console.error('FAILED ', error);
  process.exit(1);
});
