import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { packSession } from '../../../src/features/pack/pack-session';
import { readPackEvents } from '../../../src/agents/shared/history/pack-events';
import { checkPack } from '../../../src/core/pack/check';
import { listPacks, openPack, readPackRuns } from '../../../src/core/pack/store';
import { writeSampleSession } from '../../../src/features/sample/sample-session';
import { sha256 } from '../../../src/support/hash';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { readPagePng, readProof } from '../../harness/page-reader';
import { rollout } from '../../harness/rollout-builder';
import { distinctLines, packed } from '../../harness/state';

const filesOf = (pack) =>
  fs
    .readdirSync(pack.dir, { recursive: true, encoding: 'utf8' })
    .map((name) => path.join(pack.dir, name))
    .filter((file) => fs.statSync(file).isFile());

describe('a pack', () => {
  let sample;
  before(async () => (sample = await writeSampleSession(scratchFolder(), { tokens: 90_000 })));
  beforeEach(useFreshHomes);

  it('stays within any budget at every density, and leaves the rollout as it was', async () => {
    const before = sha256(fs.readFileSync(sample.path));
    for (const density of ['large', 'standard', 'dense', 'text']) {
      for (const budget of [1000, 2500, 14_000]) {
        const { manifest, pages } = await packSession({ sessionPath: sample.path, budget, density });
        assert.ok(manifest.tokens.total <= budget, `${density} ${budget}: ${manifest.tokens.total}`);
        if (budget === 14_000)
          assert.deepEqual(
            [manifest.density, pages.length > 0, manifest.tokens.total > 12_000],
            [density, density !== 'text', true],
          );
      }
    }
    assert.equal(sha256(fs.readFileSync(sample.path)), before);
  });

  it('is never padded, and has no pages where text costs less', async () => {
    const { pack, evidence } = await packed(rollout().user('Hello').answer('Hi there.'), { budget: 'full' });
    assert.deepEqual([pack.pages, pack.manifest.density, pack.manifest.tokens.total < 700], [[], 'text', true]);
    assert.match(evidence, /@a6 agent: Hi there./);
  });

  it('has the same content for the same session, wherever it is stored', async () => {
    const content = async () => {
      const { store } = useFreshHomes();
      const { pack, handoff } = await packed(sample.path, { budget: 'lean' });
      return [pack.id, handoff.replace(store, ''), pack.pages.map((page) => sha256(fs.readFileSync(page.path)))];
    };
    assert.deepEqual(await content(), await content());
  });

  it('leads from every run of text on its pages to the line of the rollout', async () => {
    const pack = await packSession({ sessionPath: sample.path, budget: 'lean' });
    const lines = fs.readFileSync(sample.path, 'utf8').split('\n');
    const events = new Map((await readPackEvents(pack)).map((event) => [event.address, event]));
    const transcript = fs.readFileSync(pack.transcriptPath, 'utf8');
    let checked = 0;
    for (const [index, runs] of (await readPackRuns(pack)).entries()) {
      const plainText = fs.readFileSync(pack.pages[index].textPath, 'utf8');
      for (const { address, start, end } of runs) {
        assert.ok(transcript.includes(`@${address} `));
        for (const [name] of plainText.slice(start, end).matchAll(/[a-z]+[A-Z]\w+/g)) {
          assert.ok(lines[events.get(address).source.line - 1].includes(name), `${name} at ${address}`);
          checked++;
        }
      }
    }
    assert.ok(checked > 500);
  });

  it('has its seals and probes in the pixels, and nowhere in the text layer', async () => {
    const { pack, handoff } = await packed(sample.path, { budget: 8000 });
    const proofs = pack.pages.map((page) => readProof(readPagePng(fs.readFileSync(page.path))));
    assert.deepEqual(
      proofs.map(({ seal }) => seal),
      pack.manifest.pages.map(({ seal }) => seal),
    );
    const answers = proofs.flatMap(({ seal, probes }) => [seal, ...probes.map(({ value }) => value)]);
    const text = handoff + fs.readFileSync(pack.transcriptPath, 'utf8');
    assert.deepEqual([answers.length, answers.filter((answer) => text.includes(answer))], [16 + proofs.length, []]);
  });

  it('keeps its pages under 3 MB as base64', async () => {
    const builder = rollout().user('Go');
    for (let part = 0; part < 40; part++)
      builder.command(
        `./dump ${part}`,
        Array.from({ length: 400 }, (_, line) => sha256(`${part} ${line}`).replace(/.{8}/g, '$& ')).join('\n'),
      );
    const { pages } = await packSession({ sessionPath: builder.write(), budget: 300_000, density: 'dense' });
    const bytes = pages.reduce((total, page) => total + fs.readFileSync(page.path).toString('base64').length, 0);
    assert.ok(bytes > 2_500_000 && bytes < 3_000_000, String(bytes));
  });

  it('masks secrets in every file, counts them, and leaves hashes and UUIDs alone', async () => {
    const secrets = [
      `sk-proj-${'aB3'.repeat(12)}`,
      `ghp_${'Zx9'.repeat(12)}`,
      'hunter2pass',
      `MIIE${'vQ1b'.repeat(15)}`,
    ];
    const kept = '3f786850e387550fdab836ed7e6dc881de23001b 5973b6c0-94b8-487b-a530-2aeb6098ae0e';
    const builder = rollout()
      .user(`My key is ${secrets[0]}`)
      .command(`GH_TOKEN=${secrets[1]} gh auth status`, `postgres://app:${secrets[2]}@db/x ${kept}`);
    builder.command(
      'cat id_rsa',
      `-----BEGIN PRIVATE KEY-----\n${secrets[3]}\n-----END PRIVATE KEY-----\n${distinctLines('rest', 300)}`,
    );
    const { pack, evidence } = await packed(builder);
    const everything = filesOf(pack)
      .map((file) => (file.endsWith('.gz') ? gunzipSync(fs.readFileSync(file)) : fs.readFileSync(file)))
      .join()
      .toLowerCase();
    assert.deepEqual(
      secrets.filter((secret) => everything.includes(secret.slice(-11).toLowerCase())),
      [],
    );
    assert.ok(pack.pages.length > 0 && evidence.includes(`postgres://app:[secret]@db/x ${kept}`));
    assert.ok(pack.manifest.warnings.includes('Masked 4 secrets.'));
  });

  it('warns of an unfinished call', async () => {
    const { pack } = await packed(rollout().user('Go').tool('exec_command', { cmd: 'sleep 99' }));
    assert.match(pack.manifest.warnings[0], /middle of a turn.*call at a6 is unfinished/);
  });

  it('does not warn that a restore is made in mid-turn', async () => {
    const { pack } = await packed(rollout().user('Go').command('make', 'ok'), { reader: 'same-thread' });
    assert.doesNotMatch(pack.manifest.warnings.join(), /turn/);
  });

  it('is private to the user', async () => {
    const { pack } = await packed(rollout().user('Go'));
    // Windows has no such modes. There the user's profile folder is private.
    const modes =
      process.platform === 'win32' ? [0] : [pack.dir, ...filesOf(pack)].map((file) => fs.statSync(file).mode & 0o077);
    assert.deepEqual([...new Set(modes)], [0]);
  });

  it('is drawn again when a page of it was damaged', async () => {
    const options = { sessionPath: sample.path, budget: 6000 };
    const pack = await packSession(options);
    fs.truncateSync(pack.pages[0].path, 100);
    await assert.rejects(checkPack(pack), /Page 1 of pack \w+ is damaged/);
    await checkPack(await packSession(options));
    assert.deepEqual(fs.readdirSync(path.dirname(pack.dir)), [pack.id]);
  });

  it('of a newer format is refused and left alone', async () => {
    const sessionPath = rollout().user('Go').write();
    const { id, dir } = await packSession({ sessionPath });
    const newer = JSON.stringify({ formatVersion: 99 });
    fs.writeFileSync(path.join(dir, 'manifest.json'), newer);
    await assert.rejects(openPack(id), /format version 99/);
    await assert.rejects(packSession({ sessionPath }), /format version 99/);
    assert.deepEqual([await listPacks(), fs.readFileSync(path.join(dir, 'manifest.json'), 'utf8')], [[], newer]);
    await assert.rejects(openPack('../packs'), /There is no pack/);
  });
});

describe('the choice of evidence', () => {
  beforeEach(useFreshHomes);

  it('puts the file being worked on, errors and decisions before newer logs', async () => {
    const builder = rollout()
      .user('Fix core')
      .command('cat core.ts', distinctLines('core', 120))
      .patch('*** Update File: core.ts\n@@\n+// mended');
    builder
      .command('./migrate', 'Error: column owner_id is missing in table teams', 1)
      .say('I ruled out a cache, since writes dominate.');
    for (let run = 0; run < 30; run++)
      builder.command(
        `./poll ${run}`,
        Array.from({ length: 80 }, (_, line) => `12:00:${line} worker ${run} finished job ${line}`).join('\n'),
      );
    const { evidence } = await packed(builder, { budget: 6000 });
    for (const text of ['coreValue0 ', 'coreValue119 ', 'column owner_id is missing', 'ruled out a cache'])
      assert.ok(evidence.includes(text), text);
    assert.ok(!evidence.includes('worker 0 finished') && evidence.includes('worker 29 finished'));
  });

  it('shows a file once, however often it was read', async () => {
    const text = distinctLines('core', 200);
    const numbered = text.replace(
      /^(?=.)/gm,
      (_, offset) => `${String(text.slice(0, offset).split('\n').length).padStart(6)}\t`,
    );
    const { evidence } = await packed(
      rollout().user('Go').command('cat core.ts', text).command('nl -ba core.ts', numbered),
    );
    assert.equal(evidence.match(/coreValue77 /g).length, 1);
    assert.match(
      evidence,
      /@a10 file: core.ts, current\n\[lines 1-200\]\nexport const coreValue0 [^\n]*\nexport const coreValue1 /,
    );
  });

  it("includes Codex's readable summary, and nothing of a turn that was undone", async () => {
    const builder = rollout()
      .user('Go')
      .compact('The parser is done.')
      .answer('ok')
      .user('Undo me')
      .command('cat undone.ts', 'undone text');
    const { evidence, handoff } = await packed(builder.answer('undone').event('thread_rolled_back', { num_turns: 1 }));
    assert.match(evidence, /compaction: The parser is done./);
    assert.doesNotMatch(evidence + handoff, /undo me|undone/i);
  });
});
