import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { boundStore, prunePacks, replaceDrafts } from '../../../src/features/storage/prune';
import { folderBytes, measureStore } from '../../../src/features/storage/size';
import { saveRestore } from '../../../src/features/restore/records';
import { addPin, removePin } from '../../../src/core/pack/pins';
import { handoffsPath, saveRecord } from '../../../src/features/handoff/records';
import { packSession } from '../../../src/features/pack/pack-session';
import { listPacks } from '../../../src/core/pack/store';
import { handoffTag } from '../../../src/agents/shared/tags';
import { storePath } from '../../../src/support/locations';
import { codexPath } from '../../../src/agents/codex/home';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';

const DAY = 24 * 60 * 60 * 1000;
const LATER = Date.now() + 2 * DAY;

describe("the store's bound", () => {
  beforeEach(() => void useFreshHomes());

  const pack = (writer = rollout(), draft = false) =>
    packSession({ sessionPath: writer.user('Work.').answer('Done.').writeToHome(), draft });
  const kept = async () => (await listPacks()).map(({ id }) => id).sort();

  /** The record and the new thread that a handoff of this pack leaves. */
  async function handOff({ id, manifest }, fields = {}) {
    const origin = { packId: id, sourceThreadId: manifest.threadId, earlierFiles: manifest.files.length };
    const writer = rollout().inject(handoffTag({ ...origin, sourceLines: manifest.files.at(-1).lines }));
    const thread = { id: writer.threadId, path: writer.writeToHome(), name: 'Continued' };
    const source = { threadId: manifest.threadId, path: manifest.sessionPath, bytes: 0 };
    const lists = { openThreadIds: [], acks: [], earlierAcks: [], spent: [], warnings: [] };
    await saveRecord({
      id,
      startedAt: '',
      status: 'done',
      agent: 'codex',
      home: codexPath(),
      packId: id,
      source,
      thread,
      ...lists,
      ...fields,
    });
    return { writer, path: thread.path };
  }

  it('deletes drafts and then the oldest, no more than it must, and nothing that was just made', async () => {
    const [oldest, newer, draft] = [await pack(), await pack(), await pack(rollout(), true)];
    const total = (await measureStore()).boundedBytes;
    assert.deepEqual(await prunePacks(0), []);
    assert.deepEqual(await prunePacks(total, LATER), []);
    assert.deepEqual(await prunePacks(await folderBytes(newer.dir), LATER), [draft.id, oldest.id]);
  });

  it('keeps the whole chain of a thread that survives, even archived, and frees it once the thread is gone', async () => {
    const first = await pack();
    const middle = await handOff(first);
    const second = await pack(middle.writer);
    const last = await handOff(second);
    await pack();
    fs.rmSync(middle.path);
    const archived = codexPath('archived_sessions', path.basename(last.path));
    fs.mkdirSync(path.dirname(archived));
    fs.renameSync(last.path, archived);
    await prunePacks(0, LATER);
    assert.deepEqual(await kept(), [first.id, second.id].sort());
    fs.rmSync(archived);
    await prunePacks(0, LATER);
    assert.deepEqual(await kept(), []);
  });

  it('keeps what a fork, a running handoff or another Codex home may need', async () => {
    const parent = await handOff(await pack());
    rollout({ meta: { forked_from_id: parent.writer.threadId } }).writeToHome();
    const running = await handOff(await pack(), { status: 'running', thread: undefined });
    const elsewhere = await handOff(await pack(), { home: scratchFolder() });
    for (const thread of [parent, running, elsewhere]) fs.rmSync(thread.path);
    assert.deepEqual(await prunePacks(0, LATER), []);
  });

  const restore = ({ id, manifest }, time) =>
    saveRestore({ threadId: manifest.threadId, time, outcome: 'verified', packId: id, tokens: 1, pages: 0 });
  const keepPage = (threadId) => {
    fs.mkdirSync(storePath('compactions', threadId), { recursive: true });
    fs.writeFileSync(storePath('compactions', threadId, '1.png'), 'page');
  };

  it("keeps a live thread's latest restore and its pages, until it has been idle for two weeks", async () => {
    const writer = rollout();
    const [earlier, latest] = [await pack(writer, true), await pack(writer, true)];
    await restore(earlier, '2026-01-01');
    await restore(latest, '2026-01-02');
    for (const threadId of [writer.threadId, 'deleted-thread']) keepPage(threadId);
    await replaceDrafts(await pack(writer, true));
    await prunePacks(0, LATER);
    assert.deepEqual(await kept(), [latest.id]);
    assert.deepEqual(fs.readdirSync(storePath('compactions')), [writer.threadId]);
    await boundStore(Date.now() + 15 * DAY);
    assert.equal((await measureStore()).boundedBytes, 0);
  });

  it('keeps the newest pack of a thread with a pin, even once the thread is deleted', async () => {
    const writer = rollout();
    const [, newest] = [await pack(writer), await pack(writer)];
    const pin = await addPin(writer.threadId, 'Keep the old API.');
    fs.rmSync(newest.manifest.sessionPath);
    await prunePacks(0, LATER);
    assert.deepEqual(await kept(), [newest.id]);
    await removePin(pin);
    assert.deepEqual(await boundStore(LATER), [newest.id]);
  });

  it('gives up an idle cache before any pack, and never one in use', async () => {
    const { dir } = await pack();
    await prunePacks(0);
    assert.equal(fs.readdirSync(storePath('histories')).length, 1);
    assert.deepEqual(await prunePacks(await folderBytes(dir), LATER), []);
    assert.deepEqual(fs.readdirSync(storePath('histories')), []);
  });

  it('deletes only drafts while a record of a newer PackedIn is there', async () => {
    const [, draft] = [await pack(), await pack(rollout(), true)];
    fs.mkdirSync(handoffsPath());
    fs.writeFileSync(handoffsPath('later.json'), '{"formatVersion": 99}');
    assert.deepEqual(await prunePacks(0, LATER), [draft.id]);
  });
});
