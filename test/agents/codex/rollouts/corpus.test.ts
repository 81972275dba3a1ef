import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { readActiveContext } from '../../../harness/active-context';
import { readMeta, readStatus } from '../../../../src/agents/shared/sessions/log';
import { readSession } from '../../../../src/agents/shared/history/read';
import { corpusRollouts, describeWithCorpus, SHARED } from '../../../harness/corpus';

/** The file of the thread that made the case's last request: the last to be named, or the parent of a subagent. */
async function rolloutOf(version, name) {
  const files = corpusRollouts(path.join('codex', version, name));
  if (name !== 'subagent') return files.at(-1);
  const request = fs.readFileSync(path.join(path.dirname(files[0]), 'last-request-input.json'), 'utf8');
  return request.includes('NEW_TASK') ? files[1] : files[0];
}

/** What identifies an item. Codex adds ids and bookkeeping that the rollout and the request do not share. */
function essence(item) {
  const parts = (value) => (Array.isArray(value) ? value.map((part) => part.text ?? part.type) : value);
  const { type, role, name, call_id: callId, input, content, output } = item;
  return {
    type,
    role,
    name,
    callId,
    input: item.arguments ?? input,
    content: parts(content ?? undefined),
    output: parts(output),
  };
}

const texts = (session, kind) => session.events.filter((event) => event.kind === kind).map(({ text }) => text);

describeWithCorpus('rollouts that real Codex wrote', () => {
  for (const version of ['0.144.6', '0.177.3']) {
    const folder = path.join(SHARED, 'corpus/codex', version);
    const read = async (name) => readSession(await rolloutOf(version, name));

    for (const name of fs
      .readdirSync(folder)
      .filter((one) => fs.existsSync(path.join(folder, one, 'last-request-input.json')))) {
      it(`${version} ${name}: the active context is what Codex sent`, async () => {
        const sent = JSON.parse(fs.readFileSync(path.join(folder, name, 'last-request-input.json'), 'utf8'));
        const context = (await readActiveContext(await rolloutOf(version, name))).filter(
          ({ type }) => type !== 'additional_tools',
        );
        // The rollout goes on with the answer to that request.
        if (context.at(-1).role === 'assistant') context.pop();

        // For some models Codex sends the base instructions in a field of their own, outside the recorded input.
        if (sent[0].content[0].text !== context[0].content[0].text)
          assert.equal(context.shift().content[0].text, 'You are a coding agent.');
        assert.deepEqual(context.map(essence), sent.map(essence));
      });
    }

    it(`${version}: undone turns are not history, and a fork has its parent's`, async () => {
      assert.deepEqual(texts(await read('rollback'), 'user'), ['Keep', 'After rollback']);
      const fork = await read('fork');
      assert.deepEqual(texts(fork, 'user'), ['Keep', 'After rollback', 'In the fork']);
      assert.deepEqual(fork.usage.filter(({ inherited }) => !inherited).length, 1);
    });

    it(`${version}: history from before a compaction stays, and the summary is not the assistant's`, async () => {
      const session = await read('compaction-local');
      assert.deepEqual(texts(session, 'user'), ['Before one', 'Before two', 'After compaction']);
      assert.deepEqual(texts(session, 'compaction'), ['SUMMARY TEXT']);
      assert.ok(!texts(session, 'assistant').includes('SUMMARY TEXT'));
    });

    it(`${version}: code mode gives an exit status only where Codex or the script shows one`, async () => {
      const { events } = await read('tools-code-mode');
      const calls = events.filter(({ kind }) => kind === 'call');
      assert.deepEqual(
        calls.map(({ actions }) => actions.map(({ type }) => type)),
        [
          ['plan', 'patch'],
          ['command', 'command'],
        ],
      );
      const { results, text } = events.findLast(({ kind }) => kind === 'output');
      assert.equal(text, 'hello\nboom');
      assert.deepEqual(
        results.map(({ exitCode }) => exitCode),
        version === '0.177.3' ? [0, 3] : [undefined, undefined],
      );
    });

    it(`${version}: a turn in flight is told from a finished one`, async () => {
      assert.equal((await readStatus(await rolloutOf(version, 'in-flight'))).turnInFlight, true);
      assert.equal((await readStatus(await rolloutOf(version, 'interrupted-and-failed'))).turnInFlight, false);
    });

    it(`${version}: injected items are not the user's words, and an image is only a mark`, async () => {
      assert.ok(!texts(await read('packed-replacement'), 'user').some((text) => /PAGE1|STATE LAYER/.test(text)));
      assert.deepEqual(texts(await read('image'), 'user'), ['See\n[image]']);
    });
  }

  it('gives every file a status that agrees with reading it whole', async () => {
    for (const file of corpusRollouts()) {
      const [status, session] = [await readStatus(file), await readSession(file)];
      assert.equal(status.usedTokens, session.usage.at(-1)?.usedTokens ?? null, file);
      assert.equal(status.turnInFlight, session.turnInFlight, file);
      assert.ok(status.percentLeft === null || (status.percentLeft >= 0 && status.percentLeft <= 100), file);
      assert.equal(session.problems.length, file.includes('torn-line') ? 1 : 0, file);
    }
  });

  it("keeps a subagent's own id although it replays its parent", async () => {
    const [fork, parent] = await Promise.all(
      corpusRollouts('public')
        .filter((file) => file.includes('-subagent-'))
        .map(readMeta),
    );
    assert.equal(fork.client, 'subagent');
    assert.equal(fork.parentThreadId, parent.threadId);
    assert.notEqual(fork.threadId, parent.threadId);
  });
});
