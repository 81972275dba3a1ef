import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { listCheckpoints } from '../../../src/core/checkpoint/store';
import { packSession } from '../../../src/features/pack/pack-session';
import { handoffTag } from '../../../src/agents/shared/tags';
import { countTokens } from '../../../src/support/tokens';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { readPagePng } from '../../harness/page-reader';
import { rollout } from '../../harness/rollout-builder';
import { repository, startServer, writeFiles } from '../../harness/agent';

const LONG = Array.from({ length: 3000 }, (_, index) => `row ${index} 😀 of the long listing`).join('\n');

describe('packedin mcp', () => {
  let cwd, server, mine, other;
  before(async () => {
    useFreshHomes();
    cwd = repository({ 'a.ts': 'a\n' });
    const first = rollout({ cwd }).user('Mine').command('cat a.ts', 'a').command('list', LONG);
    for (let step = 0; step < 9; step++) first.command(`echo ${step}`, `badger ${step}`);
    first.count(200_000).writeToHome();
    const second = rollout({ cwd }).user('Theirs is about a pelican');
    second.writeToHome();
    [mine, other] = [first.threadId, second.threadId];
    server = await startServer(cwd);
  });
  after(() => server.close());

  it('costs under 1,500 tokens in all, and teaches the habit in the part that Codex always shows', async () => {
    const { tools } = await server.client.listTools();
    const instructions = server.client.getInstructions();
    const names = [
      'checkpoint',
      'confirm',
      'context_status',
      'library',
      'memory',
      'recall',
      'remember',
      'restore',
      'verify',
    ];
    assert.deepEqual(tools.map(({ name }) => name).sort(), names);
    const tokens = countTokens(JSON.stringify(tools) + instructions);
    assert.ok(tokens < 1500, `${tokens} tokens`);
    assert.match(instructions.split('\n')[0].slice(0, 247), /context_status.*checkpoint with a reason.*verify.*recall/);
  });

  it('gives back the image that the user attached to a message', async () => {
    const content = [
      { type: 'input_text', text: 'Like this' },
      { type: 'input_image', image_url: 'data:image/jpeg;base64,AQID' },
    ];
    const writer = rollout({ cwd: scratchFolder() }).item({ type: 'message', role: 'user', content });
    writer.writeToHome();
    const call = { name: 'recall', arguments: { address: 'a2' }, _meta: { threadId: writer.threadId } };
    const [text, image] = (await server.client.callTool(call)).content;
    assert.match(text.text, /^@a2 user:\nLike this/);
    assert.deepEqual([image.mimeType, image.data], ['image/jpeg', 'AQID']);
  });

  it('gives a file by its path, in portions that say where to go on', async () => {
    const lines = Array.from({ length: 900 }, (_, index) => `export const rate${index + 1} = 1;`);
    const writer = rollout({ cwd: scratchFolder() }).user('Go').command('cat src/rates.ts', lines.join('\n'));
    writer.writeToHome();
    const first = await server.text(writer.threadId, 'recall', { path: 'src/rates.ts', query: '' });
    assert.equal(await server.text(writer.threadId, 'recall', { query: 'rates.ts' }), first);
    const rest = await server.text(writer.threadId, 'recall', { path: /\[More: path (.*)\]$/.exec(first)[1] });
    assert.deepEqual(
      `${first}\n${rest}`.match(/^\d+\t.*/gm),
      lines.map((line, index) => `${index + 1}\t${line}`),
    );
  });

  it('lists a few short hits, and more on request', async () => {
    const first = await server.text(mine, 'recall', { query: 'badger', address: '', page: 0 });
    assert.match(first, /More hits: the same query with offset 6/);
    const rest = await server.text(mine, 'recall', { query: 'badger', offset: 6 });
    assert.equal(new Set((first + rest).match(/badger \d/g)).size, 9);
  });

  it('gives long text exactly, in bounded portions', async () => {
    const [, address, start] = /@(\w+) output, from offset (\d+)/.exec(
      await server.text(mine, 'recall', { query: 'row 2500 ' }),
    );
    assert.match((await server.text(mine, 'recall', { address, offset: Number(start) })).slice(0, 300), /row 2500 /);
    let joined = '';
    for (let offset = 0; !Number.isNaN(offset);) {
      const portion = await server.text(mine, 'recall', { address, offset });
      assert.ok(portion.length < 10_100 && portion.isWellFormed());
      joined += portion.replace(/^@.*\n/, '').replace(/\n\[More: .*\]$/, '');
      offset = Number(/with offset (\d+)\]$/.exec(portion)?.[1]);
    }
    assert.equal(joined, LONG);
  });

  it('draws a long range on a full page at original detail, and says where to go on', async () => {
    const [caption, image] = (await server.call(mine, 'recall', { address: 'a1-99', image: true })).content;
    assert.deepEqual(image._meta, { 'codex/imageDetail': 'original' });
    const lastRow = Math.max(
      ...Array.from(readPagePng(Buffer.from(image.data, 'base64')).matchAll(/row (\d+) /g), ([, row]) => Number(row)),
    );
    assert.ok(lastRow > 800, `The page ends at row ${lastRow}.`);
    const [, address, offset] = /address (\S+) with offset (\d+)/.exec(caption.text);
    const next = await server.text(mine, 'recall', { address, offset: Number(offset) });
    assert.match(next.slice(0, 120), new RegExp(`row ${lastRow + 2} `));
  });

  it('says what is wrong with a call', async () => {
    assert.match(await server.refusal(mine, 'recall', {}), /Give a query/);
    assert.match(await server.refusal(mine, 'recall', { address: '../x' }), /not an address/);
    assert.match(await server.refusal(mine, 'recall', { address: 'b9' }), /runs from a\d+ to a\d+/);
    assert.match(await server.refusal(mine, 'recall', { page: 1 }), /no page 1/);
    assert.match(await server.refusal(mine, 'checkpoint', { next: 'Go on' }), /reason/);
    assert.match(await server.refusal(mine, 'checkpoint', { reason: 'Full', next: ' ' }), /no next step/);
    assert.deepEqual((await listCheckpoints(mine)).checkpoints, []);
  });

  it('says what is left before compaction, and whether a phase fits', async () => {
    const status = (phase_tokens) => server.text(mine, 'context_status', { phase_tokens });
    assert.match(await status(44_000), /about 44,800\..*fits, with about 800/);
    assert.match(await status(45_000), /does not fit/);
    fs.writeFileSync(path.join(process.env.CODEX_HOME, 'config.toml'), 'model_auto_compact_token_limit = 210000');
    assert.match(await status(44_000), /about 10,000\..*does not fit/);
    assert.match(await server.text(other, 'context_status'), /^Unknown/);
  });

  it('saves a checkpoint and verifies against it', async () => {
    const input = { reason: 'Phase one is over', next: 'Phase two', rejected_ideas: 'A cache', handoff: true };
    assert.match(await server.text(mine, 'checkpoint', input), /hashes of 1 file\. End your turn/);
    writeFiles(cwd, { 'a.ts': 'A\n' });
    assert.match(
      await server.text(mine, 'verify'),
      /Rejected ideas: A cache[^]*not moved: main[^]*Changed \(1\): a\.ts/,
    );
  });

  it('reaches the history and the checkpoint from before a handoff', async () => {
    const source = rollout({ cwd }).user('Start').command('git log', 'commit 41c07aa9e1f2').answer('Read.');
    const sessionPath = source.writeToHome();
    await server.text(source.threadId, 'checkpoint', { reason: 'Full', next: 'Revert the commit' });
    const { id: packId } = await packSession({ sessionPath });
    const origin = { packId, sourceThreadId: source.threadId, sourceLines: source.lines.length, earlierFiles: 1 };
    const next = rollout({ cwd, clock: Date.now })
      .inject(handoffTag(origin))
      .user('Go on')
      .command('git revert', 'reverted 41c07aa');
    next.writeToHome();
    const hits = await server.text(next.threadId, 'recall', { query: '41c07aa' });
    assert.match(hits, /@b\d+ output:\n +reverted[^]*@a\d+ output:\n +commit/);
    assert.match(await server.text(next.threadId, 'recall', { address: 'a1-b99' }), /Start[^]*Go on/);
    assert.match(await server.text(next.threadId, 'verify'), /Next: Revert the commit/);
  });

  it('keeps two sessions of one folder apart, and does not guess between them', async () => {
    await server.text(mine, 'checkpoint', { reason: 'Mine', next: 'Mine' });
    assert.match(await server.refusal(other, 'verify'), /no checkpoint/);
    const ask = (thread) => server.text(thread, 'recall', { query: 'pelican' });
    const [fromMine, fromOther] = await Promise.all([ask(mine), ask(other)]);
    assert.match(fromMine, /Nothing/);
    assert.match(fromOther, /pelican/);
    assert.match(await server.refusal(undefined, 'recall', { query: 'pelican' }), /names no thread.*\d Codex sessions/);
    assert.match(await server.refusal('unknown', 'recall', { query: 'pelican' }), /no log/);
  });
});
