import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { refreshConnections } from '../../src/agents/shared/setup/connections';
import { listRestores } from '../../src/features/restore/records';
import { repository } from '../harness/agent';
import { cliJson } from '../harness/cli';
import { startCodex } from '../harness/codex';
import { awaitTools, trustHooks } from '../harness/connect';
import { restoringAgent } from '../harness/restoring-agent';

describe('a connection that 0.2.0 made', () => {
  let codex;
  afterEach(() => codex.stop());

  function asReleased(name) {
    const text = fs.readFileSync(path.join(__dirname, '0.2.0/machine', name), 'utf8');
    return text.replaceAll('{{root}}/store', codex.store).replaceAll('{{root}}/codex', codex.home);
  }

  it('goes on restoring after an update, and is renewed in one step with no new trust', async () => {
    codex = await startCodex({ remoteCompaction: true, project: repository({ 'a.ts': 'export const a = 1;\n' }) });
    fs.appendFileSync(path.join(codex.home, 'config.toml'), `\n${asReleased('codex/config.toml')}`);
    fs.writeFileSync(path.join(codex.home, 'hooks.json'), asReleased('codex/hooks.json'));
    fs.writeFileSync(path.join(codex.store, 'runtime.json'), asReleased('store/runtime.json'));
    await trustHooks(codex);
    await refreshConnections();

    codex.standIn.handle(restoringAgent());
    const thread = await awaitTools(await codex.startThread());
    const read = { tool: { name: 'exec_command', arguments: { cmd: 'cat a.ts', login: false } } };
    await thread.turn('Read a.ts.', [read, { ...read, usedTokens: 250_000 }, read]);
    assert.deepEqual(
      (await listRestores(thread.id)).map(({ outcome }) => outcome),
      ['verified'],
    );
    assert.equal((await cliJson(['setup'], { env: codex.env })).state, 'connected');
  });
});
