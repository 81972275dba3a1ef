import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { claudeLog } from '../../harness/claude-log-builder';
import { cliJson, runCli } from '../../harness/cli';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';

const CART = 'export function total(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n';

describe("the command line on Claude Code's sessions", () => {
  let cwd, log;
  const json = (...args) => cliJson(args, { cwd });

  before(() => {
    useFreshHomes();
    process.env.CODEX_HOME = path.join(scratchFolder(), 'not-installed');
    cwd = scratchFolder('project');
    fs.writeFileSync(path.join(cwd, 'cart.js'), CART);
    log = claudeLog({ cwd, startMs: Date.now() - 60_000 })
      .user('Count quantities. From now on, never commit to main.')
      .readFile('cart.js', CART)
      .command('npm test', 'AssertionError: expected 12 heron-crates', 1)
      .answer('The test fails.');
    log.writeToHome();
  });

  it('lists, measures and packs one, with no word of an agent that is not there', async () => {
    const [listed, status, pack] = [await json('sessions'), await json('status'), await json('pack')];
    assert.deepEqual([listed[0].agent, status.agent, pack.agent], ['claude', 'claude', 'claude']);
    assert.deepEqual([status.usedTokens, status.windowTokens, status.percentLeft], [20_000, null, null]);
    const briefing = fs.readFileSync(pack.handoffPath, 'utf8');
    assert.match(briefing, /never commit to main[^]*npm test/);
    assert.doesNotMatch(briefing, /codex|rollout/i);
    for (const command of ['sessions', 'status', 'pack', 'report']) {
      const { status: exit, stdout, stderr } = await runCli([command], { cwd });
      assert.deepEqual([exit, /codex|rollout/i.exec(stdout + stderr)?.input], [0, undefined]);
    }
  });

  it('recalls, pins, checkpoints and verifies', async () => {
    assert.match((await runCli(['recall', 'heron-crates'], { cwd })).stdout, /a5[^]*expected 12 heron-crates/);
    assert.match(JSON.stringify(await json('pin', 'a5', '--session', log.threadId.slice(0, 8))), /"a5"/);
    await json('checkpoint', '--reason', 'A test fails', '--next', 'Mend it');
    fs.appendFileSync(path.join(cwd, 'cart.js'), '// Changed.\n');
    assert.match((await runCli(['verify'], { cwd })).stdout, /changed.*cart\.js|cart\.js.*changed/is);
  });

  it("shares a list and a memory with Codex's sessions", async () => {
    rollout({ cwd }).user('From now on, always use pnpm to install packages.').answer('Understood.').writeToHome();
    assert.match((await runCli(['sessions'], { cwd })).stdout, /AGENT.*\n.*Claude Code.*\n.*Codex/);
    await json('memory', 'learn');
    const records = JSON.stringify(await json('memory', 'list'));
    for (const rule of ['never commit to main', 'always use pnpm']) assert.ok(records.includes(rule), rule);
  });
});
