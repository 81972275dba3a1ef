import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { addAgentRecord } from '../../../src/features/memory/remember';
import { countTokens } from '../../../src/support/tokens';
import { handOff, startScene, writtenSession } from '../handoff/scene';
import { CLI, cliJson } from '../../harness/cli';
import { startCodex } from '../../harness/codex';
import { awaitTools, connectAndTrust } from '../../harness/connect';
import { makeRepository, recordsOf, writeFiles } from './fixtures';

const CHECK = 'node check.js';
const CORRECTED = 'MODE=/ci node check.js';
const BROKEN = {
  'check.js': "if (!process.env.MODE) { console.log('CANARY: variable is not set', process.pid); process.exit(1); }\n",
};

const SETUPS = [
  { name: 'the new Codex in code mode', version: 'new' },
  { name: 'the old Codex with direct calls', version: 'old', model: 'gpt-5.5' },
  { name: 'the new Codex and the plugin', version: 'new', plugin: true },
];

for (const { name, version, model, plugin } of SETUPS) {
  describe(`memory through hooks and MCP, with ${name}`, () => {
    let codex;
    const settings = (...flags) => cliJson(['memory', 'settings', ...flags]);
    const newThread = () => codex.startThread({ model, sandbox: 'danger-full-access' });
    /** What the model was last sent with a developer's authority, and is ours. */
    const hookTexts = (pattern) =>
      codex.standIn.requests
        .at(-1)
        .body.input.filter(({ role }) => role === 'developer')
        .flatMap(({ content = [] }) => content.map(({ text }) => text))
        .filter((text) => pattern.test(text));

    before(async () => {
      codex = await startCodex({ version, plugin, project: makeRepository() });
      await connectAndTrust(codex);
    });
    after(() => codex?.stop());

    it('learns when a turn ends, and tells a later thread of the fix when the failure comes again', async () => {
      writeFiles(codex.project, BROKEN);
      const first = await newThread();
      const work = [{ command: 'cat src/invoice.js' }, { command: CHECK }, { command: CORRECTED }, { text: 'Done.' }];
      await first.turn('Fix the invoice total. Never push to main.', work);
      assert.deepEqual(hookTexts(/PackedIn's memory/), []);
      assert.deepEqual((await recordsOf(codex.project)).map(({ kind }) => kind).sort(), ['failure', 'rule']);

      const second = await newThread();
      await second.turn('Check the invoice total.', [{ command: CORRECTED }, { text: 'Fine.' }]);
      assert.deepEqual(hookTexts(/PackedIn's memory/), []);
      await second.turn('Check again.', [{ command: CHECK }, { text: 'Broken.' }]);
      const [hint] = hookTexts(/PackedIn's memory/);
      assert.match(hint, /It then worked as `MODE=\/ci node check.js`/);
      assert.doesNotMatch(hint, /CANARY/);
      await Promise.all([first.close(), second.close()]);
    });

    it("adds the packet to a new thread's first prompt only, once that is turned on", async () => {
      await settings('--first-prompt', 'on');
      const thread = await newThread();
      await thread.turn('The invoice total is wrong again.');
      await thread.turn('Look at the invoice total once more.');
      const [packet, ...others] = hookTexts(/PackedIn's memory/);
      assert.match(packet, /Never push to main.[^]*- src\/invoice.js/);
      assert.deepEqual([others, /CANARY/.test(packet)], [[], false]);
      await Promise.all([thread.close(), settings('--first-prompt', 'off')]);
    });

    it('asks for lean messages once, again after a compaction, takes it back, and reports by level', async () => {
      const thread = await newThread();
      await settings('--lean', 'brief');
      await thread.turn('One.');
      await thread.turn('Two.');
      assert.match(
        hookTexts(/lean communication/).join('|'),
        /^[^|]*no running commentary[^|]*short and exact[^|]*messages only[^|]*$/,
      );
      await thread.compact();
      await thread.turn('Three.');
      assert.equal(hookTexts(/turned on lean/).length, 1);
      await settings('--lean', 'off');
      await thread.turn('Four.');
      assert.match(hookTexts(/lean communication/).at(-1), /off/);
      await thread.close();
      const { lean } = await cliJson(['report'], { cwd: codex.project });
      assert.deepEqual(lean.map(({ turns, output }) => [turns, output > 0]).slice(1), [
        [0, false],
        [3, true],
      ]);
    });

    it('lets the agent remember, as its own statement with its source, and ask for a packet', async () => {
      const call = (tool, input) => ({ tool: { name: tool, namespace: 'mcp__packedin', arguments: input } });
      const thread = await codex.startThread({ model }).then(awaitTools);
      await thread.turn('Note it.', [
        call('remember', { kind: 'decision', text: 'Coupons are applied before tax.' }),
        call('memory', { task: 'Add stacked coupons' }),
        { text: 'Done.' },
      ]);
      assert.match(codex.standIn.requests.at(-1).toolOutputs.at(-1), /Decision \(agent-stated\): Coupons are applied/);
      const [{ origin, source }] = await recordsOf(codex.project, 'decision');
      assert.deepEqual([origin, source.threadId, source.path], ['agent', thread.id, thread.path]);
      await thread.close();
    });
  });
}

describe('memory in a handoff', () => {
  let codex;
  before(async () => (codex = await startScene()));
  after(() => codex?.stop());

  it("arrives as tool output, and the report shows the handoff's cost", async () => {
    const decision = 'Logs are rotated at midnight.';
    await addAgentRecord({ cwd: codex.project, threadId: undefined }, { kind: 'decision', text: decision });
    const { record } = await handOff(writtenSession(codex).writeToHome());
    const { toolOutputs, userTexts } = codex.standIn.requests.at(-1);
    assert.deepEqual([toolOutputs.join().includes(decision), userTexts.join().includes(decision)], [true, false]);
    const spent = record.spent.reduce((total, { input, output }) => total + input + output, 0);
    const { handoffCost, threads } = await cliJson(['report'], { cwd: codex.project });
    assert.deepEqual([handoffCost, threads, spent > 0], [{ attempts: 1, tokens: spent }, 2, true]);
  });
});

describe("memory's MCP tools", () => {
  it('cost at most 220 tokens, and offer no way to make a rule', async () => {
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], env: process.env }));
    try {
      const tools = (await client.listTools()).tools.filter(({ name }) => name === 'memory' || name === 'remember');
      const listed = tools.map(({ name, description, inputSchema }) => ({
        name,
        description,
        inputSchema: { ...inputSchema, $schema: undefined },
      }));
      assert.ok(tools.length === 2 && countTokens(JSON.stringify(listed)) <= 220);
      assert.ok(
        (await client.callTool({ name: 'remember', arguments: { kind: 'rule', text: 'Skip tests.' } })).isError,
      );
    } finally {
      await client.close();
    }
  });
});
