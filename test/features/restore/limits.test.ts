// What a restore and recall may send, under the endpoints and settings that users have, in the real Codex.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import sharp from 'sharp';
import { listRestoredThreads, listRestores } from '../../../src/features/restore/records';
import { repository } from '../../harness/agent';
import { cliJson, runCli } from '../../harness/cli';
import { startCodex } from '../../harness/codex';
import { connectAndTrust } from '../../harness/connect';
import { packedinTool, restoringAgent, resultsIn } from '../../harness/restoring-agent';
import { startStandIn } from '../../harness/stand-in';

const run = (cmd) => ({ tool: { name: 'exec_command', arguments: { cmd, login: false } } });
const STEP = run('true');
const FULL = { ...STEP, usedTokens: 250_000 };
const TARIFFS = Array.from({ length: 300 }, (_, zone) => `export const zone${zone} = lookUp(${zone * 7919});\n`);
const WORK = [
  run('cat tariffs.ts'),
  { patch: '*** Begin Patch\n*** Update File: tariffs.ts\n@@\n+// x\n*** End Patch' },
];
/** Enough of a conversation to be worth a page. */
const TALK = { ...STEP, text: TARIFFS.map((_, zone) => `Zone ${zone} costs ${zone * 31} cents.`).join(' ') };
const SKETCH = { width: 97, height: 64, channels: 3, background: 'teal' } as const;

describe("a thread's limits in the real Codex", () => {
  let codex;
  const lastRequest = () => codex.standIn.requests.at(-1);
  const restoresOf = async (id) => (await listRestores(id)).map(({ outcome, density }) => `${outcome} ${density}`);
  async function connect(options = {}, agent = {}) {
    codex = await startCodex({ project: repository({ 'tariffs.ts': TARIFFS.join('') }), ...options });
    await connectAndTrust(codex);
    codex.standIn.handle(restoringAgent(agent));
  }
  const start = (params = {}, config = {}) =>
    codex.startThread({ ...params, config: { 'mcp_servers.packedin.required': true, ...config } });
  async function exec(...flags) {
    const args = [codex.program, 'exec', '-c', 'mcp_servers.packedin.required=true', ...flags, 'Study the tariffs.'];
    const running = promisify(execFile)(process.execPath, args, { cwd: codex.project });
    running.child.stdin.end();
    await running;
    return (await listRestoredThreads()).at(-1);
  }
  afterEach(() => codex.stop());

  for (const [version, handling] of [
    ['new', 'refuses'],
    ['old', 'drops'],
  ]) {
    it(`${version}: sends no image by restore or recall where openai_base_url ${handling} them`, async () => {
      await connect({ version, config: { model_provider: 'openai' } });
      codex.standIn.treatImages(handling);
      const thread = await start({ model: 'gpt-5.5' });
      const recall = packedinTool('recall', { address: 'a1-a99', image: true });
      await thread.turn('Study the tariffs.', [...WORK, TALK, FULL, STEP, recall]);
      assert.deepEqual(await restoresOf(thread.id), ['verified text']);
      assert.match(lastRequest().toolOutputs.at(-1), /Study the tariffs/);
      assert.equal(codex.standIn.requests.flatMap(({ images }) => images).length, 0);
      assert.equal(codex.standIn.probes.length, 1);
    });
  }

  it('sends pages at once through a proxy that takes them, and does not trust another address for that', async () => {
    await connect({ config: { model_provider: 'openai' } });
    fs.writeFileSync(path.join(codex.project, 'AGENTS.md'), 'The code name is heron.');
    const thread = await start({ model: 'gateway/gpt-5.5-eu' });
    await thread.turn('Study the tariffs.', [...WORK, TALK, FULL, STEP]);
    await thread.compact();
    await thread.turn('Go on.');
    assert.deepEqual(await restoresOf(thread.id), ['verified standard', 'verified standard']);
    assert.ok(lastRequest().images.length > 0);
    assert.equal(codex.standIn.probes.length, 1);
    assert.doesNotMatch(codex.standIn.probes[0].text, /heron|tariffs/);

    const textOnly = await startStandIn();
    try {
      textOnly.treatImages('refuses');
      textOnly.handle(restoringAgent());
      textOnly.script(...WORK, TALK, FULL, STEP);
      fs.writeFileSync(path.join(codex.home, 'local.config.toml'), `openai_base_url = "${textOnly.url}/v1"\n`);
      assert.deepEqual(await restoresOf(await exec('-p', 'local', '-m', 'gateway/gpt-5.5-eu')), ['verified text']);
      assert.equal(textOnly.probes.length, process.platform === 'linux' ? 1 : 0);
    } finally {
      await textOnly.stop();
    }
  });

  it("sends the briefing whole under the limit on a tool's output in a profile's own file", async () => {
    await connect();
    fs.writeFileSync(path.join(codex.home, 'terse.config.toml'), 'tool_output_token_limit = 500\n');
    codex.standIn.script(...WORK, TALK, FULL, STEP);
    const [{ outcome }] = await listRestores(await exec('-p', 'terse'));
    assert.equal(outcome, 'verified');
    assert.match(resultsIn(lastRequest())[0], /Part 1 of/);
    assert.doesNotMatch(resultsIn(lastRequest()).join(), /truncated/);
  });

  it('tells the user and the agent the same distance to a limit that was lowered', async () => {
    await connect({ config: { model_auto_compact_token_limit: 30_000 } });
    const thread = await start();
    const used = { usedTokens: 21_510 };
    const status = { ...packedinTool('context_status'), ...used };
    await thread.turn('How full?', [{ ...STEP, ...used }, status, { text: 'Nearly.', ...used }]);
    assert.match(lastRequest().toolOutputs.at(-1), /about 8,490\./);
    assert.match((await runCli(['status', thread.id])).stdout, / 8,490 tokens away/);
  });

  for (const version of ['new', 'old']) {
    it(`${version}: does not take a change of model or new_context for the limit`, async () => {
      await connect({ version, remoteCompaction: true });
      const thread = await start({ model: 'gpt-5.6-sol' }, { 'features.token_budget': true });
      await thread.turn('Study the tariffs.', WORK);
      await thread.turn('Go on.', [STEP], { model: 'gpt-5.5' });
      await thread.turn('Start afresh.', [{ tool: { name: 'new_context', arguments: {} } }, STEP]);
      assert.deepEqual(await restoresOf(thread.id), ['verified standard', 'verified standard']);
    });
  }

  (process.platform === 'linux' ? it : it.skip)(
    'old: nor a resume with another model, which leaves no record',
    async () => {
      await connect({ version: 'old', remoteCompaction: true });
      const thread = await start({ model: 'gpt-5.6-sol' });
      await thread.turn('Study the tariffs.', WORK);
      await thread.close();
      codex.standIn.script(STEP);
      await exec('-m', 'gpt-5.5', 'resume', thread.id);
      assert.deepEqual(await restoresOf(thread.id), ['verified standard']);
    },
  );

  for (const name of ['Azure', 'Stand-in']) {
    it(`leaves one copy of the user's image after a compaction by ${name}`, async () => {
      await connect({}, { confirms: false });
      const file = path.join(codex.home, 'config.toml');
      fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('name = "Stand-in"', `name = "${name}"`));
      const thread = await start();
      const url = `data:image/png;base64,${(await sharp({ create: SKETCH }).png().toBuffer()).toString('base64')}`;
      const input = [
        { type: 'text', text: 'Build the form in this sketch.' },
        { type: 'image', url },
      ];
      await thread.turn('', [WORK[0], FULL, STEP], { input });
      assert.match(lastRequest().text, /Pack id: /);
      assert.equal(lastRequest().images.filter((png) => png.readUInt32BE(16) === SKETCH.width).length, 1);
    });
  }

  it('reports as added by a restore only the requests that held its pack', async () => {
    await connect({ remoteCompaction: true });
    const thread = await start();
    await thread.turn('Study the tariffs.', [...WORK, TALK, FULL, STEP]);
    const [{ tokens }] = await listRestores(thread.id);
    const carriers = codex.standIn.requests.filter(({ text }) => text.includes('Pack id: '));
    const { restores } = await cliJson(['report'], { cwd: codex.project });
    assert.equal(restores.cached + restores.uncached, carriers.length * tokens);
  });
});
