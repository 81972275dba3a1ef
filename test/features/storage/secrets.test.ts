import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { readPackEvents } from '../../../src/agents/shared/history/pack-events';
import { addPin } from '../../../src/core/pack/pins';
import { listPacks, unlistedFolder } from '../../../src/core/pack/store';
import { writePack } from '../../../src/core/pack/write';
import { checkSecrets } from '../../../src/features/doctor/secrets-check';
import { addToLibrary } from '../../../src/features/library/add';
import { addAgentRecord, addUserRecord } from '../../../src/features/memory/remember';
import { packSession } from '../../../src/features/pack/pack-session';
import { boundStore } from '../../../src/features/storage/prune';
import { storePath } from '../../../src/support/locations';
import { cliJson, runCli } from '../../harness/cli';
import { useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { projectWith } from '../../harness/state';

const VALUE = ['Maple', 'Harbor', '42'].join('');
const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile());
const filesWith = (value, folder = storePath()) =>
  filesIn(folder).filter((file) => fs.readFileSync(file).includes(value));

/** A pack as a release would have made it that did not know what `printenv` prints. */
async function earlierPack(output) {
  const pack = await packSession({
    sessionPath: rollout().user('Go.').command('printenv DB_PASSWORD', output).write(),
  });
  const [events, manifest] = ['events.jsonl.gz', 'manifest.json'].map((name) => path.join(pack.dir, name));
  fs.writeFileSync(events, gzipSync(gunzipSync(fs.readFileSync(events)).toString().replace('[secret]', output)));
  fs.writeFileSync(manifest, fs.readFileSync(manifest, 'utf8').replace('"maskingVersion"', '"unknown"'));
  return (await listPacks()).find(({ id }) => id === pack.id);
}

describe('what is kept of a secret', () => {
  beforeEach(useFreshHomes);

  it('is nothing, where a command named it: in a pack, a note, a checkpoint or memory', async () => {
    const cwd = projectWith({ 'secrets/db_password': 'swordfish\n' });
    const writer = rollout({ cwd }).user('Go.').command('cat secrets/db_password', 'swordfish\n');
    writer.script('text((await tools.exec_command({cmd: "echo $DB_PASSWORD"})).output)', [VALUE]);
    const sessionPath = writer.answer(`It is ${VALUE}.`).writeToHome();
    const [pin] = await cliJson(['pin', '--session', sessionPath, '--note', `Sign in with ${VALUE}`]);
    assert.equal(pin.text, 'Sign in with [secret]');
    const { next } = await cliJson(['checkpoint', sessionPath, '--reason', VALUE, '--next', `Try ${VALUE}`]);
    assert.equal(next, 'Try [secret]');
    await addAgentRecord({ cwd, threadId: writer.threadId }, { kind: 'decision', text: `We use ${VALUE}` });
    await addUserRecord(cwd, { kind: 'decision', text: `I use ${VALUE}` });
    await packSession({ sessionPath });
    assert.deepEqual([...filesWith(VALUE), ...filesWith('swordfish')], []);
  });

  it('is named by Doctor where an earlier pack shows it, and goes with that pack', async () => {
    const [exposed, clean] = [await earlierPack(VALUE), await earlierPack('')];
    assert.ok(!JSON.stringify(await readPackEvents(exposed)).includes(VALUE));
    await addPin(exposed.manifest.threadId, 'Keep the old API.');
    const { status, packIds, remedy } = await checkSecrets();
    assert.deepEqual([status, packIds], ['warning', [exposed.id]]);
    assert.match(remedy, new RegExp(`packs --remove ${exposed.id}.*the pins of thread`));

    const refused = await runCli(['packs', '--remove', exposed.id, '../packs']);
    assert.deepEqual([refused.status, (await listPacks()).length], [1, 2]);
    const unasked = await runCli(['packs', '--remove', clean.id, exposed.id]);
    assert.deepEqual([unasked.status, (await listPacks()).length], [1, 2]);
    assert.match(unasked.stderr, /the pins of thread [^]*Nothing was removed[^]*--yes/);
    const { stdout, stderr } = await runCli(['packs', '--remove', exposed.id, '--yes']);
    assert.match(stderr + stdout, /the pins of thread .*\nRemoved 1 pack\./);
    assert.deepEqual(fs.readdirSync(storePath('packs')), [clean.id]);
    assert.equal((await checkSecrets()).status, 'ok');
  });

  it("is for the user alone in the library's copies, also in those that were open", async function () {
    if (process.platform === 'win32') this.skip();
    const cwd = projectWith({ 'pay.md': '# Quillfeather\n\nQuillfeather earns more than Quillfeather did.\n' });
    fs.chmodSync(path.join(cwd, 'pay.md'), 0o600);
    for (let round = 0; round < 2; round++) {
      const { report } = await addToLibrary({ cwd, mod: 'staff', targets: ['pay.md'], namedBy: 'user' });
      const copies = filesWith('uillfeather', report.folder);
      assert.ok(copies.length >= 3);
      for (const copy of copies) {
        assert.equal(fs.statSync(copy).mode & 0o777, 0o600, copy);
        fs.chmodSync(copy, 0o644);
      }
    }
  });

  it('is in no folder of a pack that failed, or whose worker was ended', async () => {
    const { manifest, id } = await packSession({ sessionPath: rollout().user('Go.').write() });
    const events = [{ kind: 'user', address: 'a1', text: 'Go.', unwritable: 1n }];
    const parts = { contents: { sections: [], coverage: [] }, pages: [], images: [], events, knownSecrets: [] };
    await assert.rejects(writePack({ ...parts, manifest: { ...manifest, id: 'other' } }), /could not be written/);
    const [abandoned, inUse] = [unlistedFolder(), unlistedFolder()];
    for (const folder of [abandoned, inUse]) fs.mkdirSync(folder);
    fs.utimesSync(abandoned, 0, 0);
    await boundStore();
    assert.deepEqual(fs.readdirSync(storePath('packs')).sort(), [path.basename(inUse), id]);
  });
});
