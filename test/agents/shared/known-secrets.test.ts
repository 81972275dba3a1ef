import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { FollowedHistory } from '../../../src/agents/shared/history/followed-history';
import { readPackEvents } from '../../../src/agents/shared/history/pack-events';
import { readSession } from '../../../src/agents/shared/history/read';
import { handoffTag } from '../../../src/agents/shared/tags';
import { listCheckpoints, storeCheckpoint } from '../../../src/core/checkpoint/store';
import { recordWorkTree } from '../../../src/core/work-tree/record';
import { addPin, listPins } from '../../../src/core/pack/pins';
import { readWorkTree } from '../../../src/core/work-tree/read';
import { packSession } from '../../../src/features/pack/pack-session';
import { storePath } from '../../../src/support/locations';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';

const VALUE = ['Maple', 'Harbor', '42'].join('');
const plain = (value) => JSON.parse(JSON.stringify(value));
const use = (writer) => writer.command(`./login me ${VALUE}`, `Signed in with ${VALUE}.`);
const reveal = (writer) => writer.command('cat .env', `DB_PASSWORD=${VALUE}`);
const work = (writer, steps = 200) => {
  for (let step = 0; step < steps; step++) writer.command(`cat f${step}`, `text ${step}`);
  return writer;
};

function filesWithValue(folder = storePath()) {
  return fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => {
    const file = path.join(folder, name);
    if (!fs.statSync(file).isFile()) return false;
    const bytes = name.endsWith('.gz') ? gunzipSync(fs.readFileSync(file)) : fs.readFileSync(file);
    return bytes.includes(VALUE) || bytes.includes(VALUE, 0, 'utf16le');
  });
}

describe('a value that is known to be a secret', () => {
  beforeEach(useFreshHomes);

  it('is masked before and after the place that gives it away, and is nowhere in the store', async () => {
    const writer = use(reveal(use(rollout().user(`Sign in with ${VALUE}`))));
    writer.answer(`<proposed_plan>Use ${VALUE}</proposed_plan>`);
    const { transcriptPath } = await packSession({ sessionPath: writer.write() });
    assert.equal(fs.readFileSync(transcriptPath, 'utf8').match(/login me \[secret\]/g).length, 2);
    assert.deepEqual(filesWithValue(), []);
  });

  for (const [name, pieces] of Object.entries({
    'in one piece': [work, (writer) => reveal(use(writer))],
    'in the piece before': [work, use, reveal, use],
    'in a block that was put away': [use, work, reveal, work, use],
  })) {
    it(`is followed as it is read whole, where it first stood ${name}`, async () => {
      const writer = rollout().user('Sign in.');
      for (const piece of pieces) {
        const file = piece(writer).writeToHome();
        assert.deepEqual(plain(await new FollowedHistory(file).session()), plain(await readSession(file)));
      }
      assert.deepEqual(filesWithValue(), []);
    });
  }

  it('does not make the end of a turn read the whole thread again', async () => {
    const writer = work(rollout().user('Sign in.'), 300);
    await new FollowedHistory(writer.writeToHome()).session();
    // A change that only a whole reading could see.
    writer.lines = writer.lines.map((line) => line.replace('text 150', 'TEXT 150'));
    const history = new FollowedHistory(reveal(use(writer)).writeToHome());
    assert.equal((await history.session(-4)).events[0].text, './login me [secret]');
    assert.ok((await history.session()).events.some(({ text }) => text === 'text 150'));
  });

  for (const [name, first, second] of [
    ['the thread before a handoff', reveal, use],
    ['the thread after it', use, reveal],
  ]) {
    it(`is masked in both threads, where ${name} gives it away`, async () => {
      const { id, manifest } = await packSession({ sessionPath: first(rollout().user('Sign in.')).writeToHome() });
      const origin = {
        packId: id,
        sourceThreadId: manifest.threadId,
        earlierFiles: 1,
        sourceLines: manifest.files[0].lines,
      };
      const pack = await packSession({ sessionPath: second(rollout().inject(handoffTag(origin))).writeToHome() });
      assert.deepEqual(filesWithValue(pack.dir), []);
      const { text, results } = (await readPackEvents(pack)).find((event) => event.text.startsWith('Signed in'));
      assert.deepEqual([text, results[0].span], ['Signed in with [secret].', [0, text.length]]);
    });
  }

  it('is masked in a file of the work tree, and in a pin', async () => {
    const cwd = scratchFolder();
    fs.writeFileSync(path.join(cwd, 'login.sh'), `login me ${VALUE}`);
    const writer = reveal(rollout().user('Sign in.'));
    const { knownSecrets } = await writer.read();
    const tree = await readWorkTree({ cwd, files: [{ path: 'login.sh', reads: [], edits: [] }] }, knownSecrets);
    assert.equal(tree.files.get('login.sh').text, 'login me [secret]');
    await addPin(writer.threadId, `Sign in with ${VALUE}`);
    assert.deepEqual(filesWithValue((await packSession({ sessionPath: writer.write() })).dir), []);
  });
});

describe('a secret that an earlier release stored', () => {
  beforeEach(useFreshHomes);

  it("is masked as a pack's events are read", async () => {
    const dir = scratchFolder();
    const text = `REDIS_PASS=${VALUE}\nok`;
    const events = [
      { kind: 'call', text: `$ login ${VALUE}`, actions: [{ type: 'command', command: `login ${VALUE}` }] },
      { kind: 'output', text, results: [{ status: 'ok', span: [text.length - 2, text.length] }] },
    ];
    fs.writeFileSync(
      path.join(dir, 'events.jsonl.gz'),
      gzipSync(events.map((event) => `${JSON.stringify(event)}\n`).join('')),
    );
    const [call, output] = await readPackEvents({ id: 'old', dir });
    assert.deepEqual([call.text, call.actions[0].command], ['$ login [secret]', 'login [secret]']);
    assert.deepEqual([output.text, output.text.slice(...output.results[0].span)], ['REDIS_PASS=[secret]\nok', 'ok']);
  });

  it('is masked as a checkpoint is read', async () => {
    const workTree = await recordWorkTree(scratchFolder(), []);
    const next = `Set REDIS_PASS=${VALUE}`;
    await storeCheckpoint({ threadId: 'thread', author: 'agent', reason: 'Tired.', next, handoff: false, workTree });
    assert.equal((await listCheckpoints('thread')).checkpoints[0].next, 'Set REDIS_PASS=[secret]');
  });

  it('is masked as a pin is read', async () => {
    await addPin('thread', { kind: 'output', address: 'a1', text: `REDIS_PASS=${VALUE}`, results: [] });
    assert.equal((await listPins(['thread'])).pins[0].text, 'REDIS_PASS=[secret]');
  });
});
