import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { openSideThread } from '../../../../src/agents/codex/app-server/side-thread';
import { ask, runTurn } from '../../../../src/agents/codex/app-server/turn';
import { CODEX_PROGRAMS, startCodex } from '../../../harness/codex';
import { eventually } from '../../../harness/eventually';
import { changeConfig } from '../../../features/handoff/scene';

const PATCH = '*** Begin Patch\n*** Add File: note.txt\n+kept\n*** End Patch\n';

for (const version of Object.keys(CODEX_PROGRAMS)) {
  describe(`the app-server client, with the ${version} Codex`, () => {
    let codex;
    before(async () => (codex = await startCodex({ version, remoteCompaction: version === 'new' })));
    beforeEach(() => codex.standIn.reset());
    after(() => codex.stop());

    for (const model of ['gpt-5.6-sol', 'gpt-5.5']) {
      it(`grows a session with real tools and a compaction on ${model}`, async () => {
        fs.rmSync(path.join(codex.project, 'note.txt'), { force: true });
        const thread = await codex.startThread({ model });
        await thread.turn('Write a note.', [{ patch: PATCH }, { command: 'rev note.txt' }, { usedTokens: 123_456 }]);
        assert.match(codex.standIn.requests.at(-1).toolOutputs.at(-1), /tpek/);
        assert.match(fs.readFileSync(thread.path, 'utf8'), /"total_tokens":123456/);
        await thread.compact();
        assert.equal(codex.standIn.requests.at(-1).kind, version === 'new' ? 'remote-compaction' : 'local-compaction');
      });
    }

    it('gives a side thread no shell and no MCP server', async () => {
      const started = path.join(codex.project, 'mcp-started');
      changeConfig(codex, { mcp_servers: { marker: { command: 'touch', args: [started] } } });
      const source = await codex.startThread();
      await source.turn('Hello.');
      await eventually(() => fs.accessSync(started));
      await source.close();
      fs.rmSync(started);
      const server = await codex.connect();
      const threadId = await openSideThread(server, { forkOf: source.id, cwd: codex.project });
      codex.standIn.script({ command: 'rev /etc/hostname' });
      assert.equal((await ask(server, { threadId, prompt: 'Look.' })).usedTool, true);
      assert.match(codex.standIn.requests.at(-1).toolOutputs.at(-1), /exec_command is not a function/);
      assert.equal(fs.existsSync(started), false);
    });

    it('lets a side thread start no subagent, even at the effort that asks for them', async () => {
      const server = await codex.connect();
      const threadId = await openSideThread(server, { model: 'gpt-5.6-sol', effort: 'ultra', cwd: codex.project });
      const spawn = { type: 'function_call', call_id: 'call_1', namespace: 'collaboration', name: 'spawn_agent' };
      codex.standIn.script({
        items: [{ ...spawn, arguments: JSON.stringify({ task_name: 'help', message: 'Help me.' }) }],
      });
      await runTurn(server, 'turn/start', { threadId, input: [{ type: 'text', text: 'Look.' }] });
      assert.match(codex.standIn.requests.at(-1).toolOutputs.at(-1), /unsupported call|limit reached/);
      assert.deepEqual((await server.request('thread/loaded/list', {})).data, [threadId]);
    });

    it('reads a reply that holds U+2028, with its usage', async () => {
      const thread = await codex.startThread();
      codex.standIn.script({ text: 'one\u2028two', usage: { input: 900, cached: 300, output: 7 } });
      const answer = await ask(thread.server, { threadId: thread.id, prompt: 'Say\u2028it.' });
      assert.equal(answer.text, 'one\u2028two');
      assert.deepEqual(answer.usage, { input: 900, cached: 300, output: 7 });
    });
  });
}
