import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { mock } from 'node:test';
import { resolveSession } from '../../../src/agents/shared/sessions/discover';
import { checkPack } from '../../../src/core/pack/check';
import { packSession } from '../../../src/features/pack/pack-session';
import { recall } from '../../../src/features/recall/recall';
import { codexPath } from '../../../src/agents/codex/home';
import { TextIndex } from '../../../src/support/text-index';
import { useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { asZstd } from '../../harness/zstd';

const session = () => rollout().user('Fix the cart.').command('cat cart.js', 'let total = 0;').answer('Fixed.');

describe('a damaged pack', () => {
  beforeEach(useFreshHomes);

  it('is reported and built again, whichever file is cut short or gone', async () => {
    const sessionPath = session().write();
    const pack = await packSession({ sessionPath });
    const files = fs.readdirSync(pack.dir).map((name) => path.join(pack.dir, name));
    for (const file of files.filter((each) => fs.statSync(each).isFile())) {
      for (const damage of [() => fs.truncateSync(file, 20), () => fs.rmSync(file)]) {
        const { size } = fs.statSync(file);
        damage();
        if (!file.endsWith('manifest.json')) await assert.rejects(checkPack(pack), { message: /missing or damaged/ });
        await packSession({ sessionPath });
        assert.equal(fs.statSync(file).size, size);
      }
    }
  });

  it('names a damaged index, and is searched once it is packed again', async () => {
    const sessionPath = session().write();
    const { id, dir } = await packSession({ sessionPath });
    const index = path.join(dir, 'index.sqlite');
    fs.truncateSync(index, 5000);
    await assert.rejects(recall({ packId: id }, 'total', 1), { message: /search index of pack \w+ is damaged/ });
    await assert.rejects(TextIndex.open(fs.readFileSync(index)), { message: /search index is damaged/ });
    await packSession({ sessionPath });
    assert.match((await recall({ packId: id }, 'total', 1))[0].text, /total/);
  });
});

describe('packing a thread that Codex moves meanwhile', () => {
  afterEach(() => mock.restoreAll());
  const archive = (file) => {
    const target = codexPath('archived_sessions', path.basename(file));
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.renameSync(file, target);
  };
  const compress = (file) => {
    fs.writeFileSync(`${file}.zst`, asZstd(fs.readFileSync(file)));
    fs.rmSync(file);
  };

  /** Runs `move` just before the nth use of Codex's home. Gives a function that says whether it came to that. */
  function moveBeforeUse(nth, move) {
    let uses = 0;
    const watch = (module, name) => {
      const original = module[name];
      mock.method(module, name, (target, ...rest) => {
        if (String(target).startsWith(codexPath()) && ++uses === nth) move();
        return original(target, ...rest);
      });
    };
    for (const name of ['stat', 'open', 'readdir']) watch(fs.promises, name);
    watch(fs, 'createReadStream');
    return () => uses >= nth;
  }

  for (const [name, move] of Object.entries({ archived: archive, compressed: compress })) {
    for (const moved of ['it', 'the thread that it forks']) {
      it(`gives the whole history at whatever moment ${moved} is ${name}`, async () => {
        for (let nth = 1, wasMoved = () => true; wasMoved(); nth++) {
          mock.restoreAll();
          useFreshHomes();
          const parent = session();
          const file = parent.writeToHome();
          const meta = { forked_from_id: parent.threadId, history_base: { thread_id: parent.threadId } };
          const thread = moved === 'it' ? parent : rollout({ meta }).user('Go on.');
          thread.writeToHome();
          wasMoved = moveBeforeUse(nth, () => move(file));
          const pack = await packSession({ sessionPath: await resolveSession(thread.threadId), density: 'text' });
          assert.match(fs.readFileSync(pack.transcriptPath, 'utf8'), /Fix the cart.*Fixed/s, `before use ${nth}`);
        }
      });
    }
  }
});
