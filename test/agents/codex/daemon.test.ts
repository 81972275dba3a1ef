import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isStillShown, listDaemonThreads, stopThread, threadActivity } from '../../../src/agents/codex/daemon';
import { readMeta, readStatus } from '../../../src/agents/shared/sessions/log';
import { startCodex } from '../../harness/codex';
import { eventually } from '../../harness/eventually';
import { useFreshHomes } from '../../harness/isolate';
import { runInTerminal } from '../../harness/terminal';

describe("Codex's daemon", () => {
  it('holds no thread where it does not run', async () => {
    useFreshHomes();
    assert.equal((await listDaemonThreads()).size, 0);
    assert.equal(await stopThread('any'), 'unreachable');
  });

  describe('while it runs', () => {
    let codex;
    before(async () => (codex = await startCodex({ daemon: true })));
    after(() => codex.stop());

    it('tells an open thread from one that it does not hold, and lends our name to none', async () => {
      assert.equal(await threadActivity('another'), undefined);
      const thread = await codex.startThread();
      await thread.turn('Hello.');
      assert.equal(await threadActivity(thread.id), 'open');
      assert.equal(await stopThread(thread.id), 'idle');
      assert.equal(await stopThread('another'), 'unreachable');
      assert.equal((await readMeta(thread.path)).client, 'terminal');
    });

    it('knows of /new in a terminal before the new thread has a prompt', async () => {
      const [thread, sinceMs] = [await codex.startThread(), Date.now()];
      await thread.turn('Hello.', [{ text: 'Greetings.' }]);
      await thread.close();
      const args = [codex.program, 'resume', thread.id];
      const terminal = runInTerminal({ program: process.execPath, args, cwd: codex.project });
      try {
        await terminal.waitForText(/Greetings/);
        await sleep(1000);
        assert.equal(await isStillShown(thread.id, sinceMs), true);
        terminal.type('/new');
        // Codex takes an Enter that follows typing at once for part of a paste.
        await sleep(1000);
        terminal.type('\r');
        await eventually(async () => assert.equal(await isStillShown(thread.id, sinceMs), false));
      } finally {
        await terminal.stop();
      }
    });

    it('stops a turn that outlived its terminal, with its command and its goal, and no other thread', async () => {
      const [thread, other] = [await codex.startThread({ sandbox: 'danger-full-access' }), await codex.startThread()];
      other.turn('Think.', [{ hang: true }]).catch(() => undefined);
      await codex.standIn.waitForRequest(({ prompt }) => prompt === 'Think.');
      const written = path.join(codex.project, 'written');
      const command = 'for n in $(seq 600); do echo x >> written; sleep 0.05; done';
      thread.turn('Write.', [{ command }, { hang: true }]).catch(() => undefined);
      await eventually(() => fs.statSync(written));
      await thread.server.request('thread/goal/set', { threadId: thread.id, objective: 'Keep writing' });
      await thread.close();
      assert.equal(await threadActivity(thread.id), 'running');

      assert.equal(await stopThread(thread.id), 'interrupted');
      await eventually(async () => {
        const { size } = fs.statSync(written);
        await sleep(500);
        assert.equal(fs.statSync(written).size, size);
      });
      assert.ok(fs.statSync(written).size < 1200, 'the command ran to its end');
      assert.equal(await threadActivity(thread.id), 'open');
      assert.equal((await readStatus(thread.path)).turnInFlight, false);
      assert.equal((await other.server.request('thread/goal/get', { threadId: thread.id })).goal.status, 'paused');
      assert.equal(await threadActivity(other.id), 'running');
    });
  });
});
