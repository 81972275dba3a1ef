import assert from 'node:assert/strict';
import fs from 'node:fs';
import { readBriefing } from '../../../src/features/gallery/briefing';
import { checkBudget, describeBudget, sizeRestoresAlike } from '../../../src/features/gallery/budget';
import { describeContext } from '../../../src/features/gallery/context';
import { findPackToShow } from '../../../src/features/gallery/current-pack';
import { readPage, readThumbnails } from '../../../src/features/gallery/pages';
import { reviewEvents, reviewPins } from '../../../src/features/gallery/review';
import { findWholeHistory, searchPack } from '../../../src/features/gallery/search';
import { packSession } from '../../../src/features/pack/pack-session';
import { saveRestore } from '../../../src/features/restore/records';
import { writeRestoreSize } from '../../../src/features/restore/settings';
import { pin } from '../../../src/features/transcript/pin-tasks';
import { deletePack } from '../../../src/core/pack/store';
import { writeSampleSession } from '../../../src/features/sample/sample-session';
import { storePath } from '../../../src/support/locations';
import { claudeLog } from '../../harness/claude-log-builder';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';

describe('what the gallery shows', () => {
  let sample, pack, packId;
  before(async () => {
    useFreshHomes();
    sample = await writeSampleSession(scratchFolder(), { tokens: 90_000 });
    pack = await packSession({ sessionPath: sample.path, budget: 'lean' });
    packId = pack.id;
  });

  it("is the thread's pack, or the chosen one while it exists, without the answers to the check", async () => {
    const other = await packSession({ sessionPath: rollout().user('Hello.').answer('Hi.').write() });
    const shown = async (chosenId) => {
      const { view, chosen } = await findPackToShow({ threadId: sample.threadId, chosenId });
      assert.ok(!JSON.stringify(view).includes(pack.manifest.pages[0].seal));
      return [view.id, chosen];
    };
    assert.deepEqual(await shown(undefined), [packId, false]);
    assert.deepEqual(await shown(other.id), [other.id, true]);
    await deletePack(other.id);
    assert.deepEqual(await shown(other.id), [packId, false]);
    assert.equal(await findPackToShow({}), undefined);
  });

  it('takes a query as text, and says when it stops counting', async () => {
    const search = (query) => searchPack({ packId, query });
    assert.deepEqual((await search('.*')).hits, []);
    assert.deepEqual((await search('([\\')).hits, []);
    assert.equal(await search('  '), null);
    const { hits, cut } = await search('E');
    assert.deepEqual([hits.filter(({ tab }) => tab === 'pages').length, cut], [500, true]);
    const inBriefing = (await search('never   EDIT anything')).hits.find(({ tab }) => tab === 'briefing');
    assert.match(inBriefing.excerpt[1], /^never edit anything$/i);
  });

  it('counts as kept only the events that a page or the briefing has', async () => {
    const twins = pack.pages.map(({ textPath }) => fs.readFileSync(textPath, 'utf8')).join('');
    const review = (fate) => reviewEvents({ packId, fate, query: '', limit: 10_000 });
    const [kept, omitted] = [await review('pages'), await review('omitted')];
    assert.ok(kept.matching > 0 && omitted.matching > 0);
    for (const { address } of kept.events) assert.ok(twins.includes(`@${address} `), address);
    for (const { percentKept } of omitted.events) assert.equal(percentKept, 0);
    const rule = await reviewEvents({ packId, query: 'migrations/', limit: 5 });
    assert.deepEqual(
      rule.events.map(({ kind, fate }) => [kind, fate]),
      [['Your message', 'briefing']],
    );
  });

  it('does not call the last steps left out, even at the smallest budget', async () => {
    const log = Array.from({ length: 400 }, (_, line) => `step ${line} of the build passed`).join('\n');
    const session = rollout().user('Build it.').command('make all', log).command('git status -s', ' M app.c');
    const { id } = await packSession({ sessionPath: session.write(), budget: 1000 });
    const { events } = await reviewEvents({ packId: id, query: '', limit: 10 });
    const fates = events.toSorted((one, other) => one.time.localeCompare(other.time)).map(({ fate }) => fate);
    assert.deepEqual(fates.slice(-2), ['pages', 'pages']);
    assert.ok(!fates.includes('omitted'), fates.join());
    await deletePack(id);
  });

  it('has shares that add up to the context, before and after', async () => {
    const { before, after, samples } = await describeContext({ packId });
    assert.deepEqual([before.tokens, before.measured], [samples.at(-1).usedTokens, true]);
    assert.deepEqual([after.tokens, after.measured], [pack.manifest.context.after, false]);
    for (const { tokens, shares } of [before, after]) {
      assert.ok(Math.abs(shares.reduce((sum, share) => sum + share.tokens, 0) - tokens) <= shares.length);
    }
  });

  it('prices a budget that is no preset beside the presets', async () => {
    const { sizes } = await describeBudget({ packId, setting: 30_000 });
    assert.deepEqual(
      sizes.map(({ tokens, isCeiling }) => `${tokens} ${isCeiling}`),
      ['20672 true', '51680 true', '103360 false', '30000 false'],
    );
  });

  it('gives restores the size that is chosen, unless it is a number or they are off', async () => {
    const after = async (budget) => {
      await sizeRestoresAlike(budget);
      return (await describeBudget({ packId, setting: budget })).restoreSize;
    };
    assert.deepEqual([await after('lean'), await after(30_000)], ['lean', 'lean']);
    await writeRestoreSize('off');
    assert.equal(await after('full'), 'off');
  });

  it("links the briefing's addresses, but not the guide's example", async () => {
    const session = rollout().user('Count.');
    while (session.lines.length < 411) session.say('Counting.');
    session.say('Counted.');
    const { id } = await packSession({ sessionPath: session.write() });
    assert.equal((await reviewEvents({ packId: id, query: 'a412', limit: 1 })).matching, 1);
    const [guide, request] = (await readBriefing({ packId: id })).sections;
    assert.deepEqual([guide.body.includes('a412'), guide.addresses, request.addresses], [true, [], ['a4']]);
    await deletePack(id);
  });

  for (const [agent, build] of Object.entries({
    Codex: (long) => rollout().user(long).command('make', long).count(200_000).compact().count(9000),
    'Claude Code': (long) =>
      Object.assign(claudeLog(), { usedTokens: 200_000 }).user(long).command('make', long).compact('So far.'),
  })) {
    it(`counts what ${agent} held before a restore, and the restore only for a later pack`, async () => {
      const session = build('Build the ledger again. '.repeat(200));
      const { address, time } = (await session.read()).events.find(({ kind }) => kind === 'compaction');
      const sent = await packSession({ sessionPath: session.write(), reader: 'same-thread' });
      const restore = { threadId: session.threadId, time, outcome: 'verified', tokens: 1, pages: 0 } as const;
      await saveRestore({ ...restore, compactionAddress: address, packId: sent.id });
      const later = await packSession({ sessionPath: session.say('On.').write() });
      const [first, second] = [await describeContext({ packId: sent.id }), await describeContext({ packId: later.id })];
      const kinds = ({ before }) => before.shares.map(({ kind }) => kind);
      assert.deepEqual([first.before.tokens, kinds(first)], [200_000, ['user', 'calls', 'output', 'other']]);
      assert.deepEqual([kinds(second).includes('briefing'), kinds(second).includes('user')], [true, agent === 'Codex']);
      await Promise.all([sent.id, later.id].map(deletePack));
    });
  }

  it('refuses a budget that the window cannot hold', async () => {
    assert.equal(await checkBudget({ packId, text: '200k' }), 200_000);
    await assert.rejects(checkBudget({ packId, text: '258,000' }), /258,000 tokens do not fit .* window of 258,400/);
  });

  it('searches the session for the whole history, and the pack once the rollout is gone', async () => {
    assert.deepEqual(await findWholeHistory({ packId, sessionPath: sample.path }), { sessionPath: sample.path });
    assert.deepEqual(await findWholeHistory({ packId, sessionPath: `${scratchFolder()}/gone.jsonl` }), { packId });
  });

  it('says which pins a pack lacks', async () => {
    const source = { sessionPath: rollout().user('Hello.').answer('Hi.').write() };
    await pin({ source, subject: { note: 'Ship on Monday' } });
    const { id } = await packSession(source);
    await pin({ source, subject: { note: 'Ship' } });
    await pin({ source, subject: { address: 'a4' } });
    const held = async (shownId) =>
      (await reviewPins({ ...source, packId: shownId })).flatMap(({ text, lack }) => (lack ? [] : text)).sort();
    assert.deepEqual(await held(id), ['Ship on Monday']);
    const again = await packSession(source);
    assert.deepEqual(await held(again.id), ['Hello.', 'Ship', 'Ship on Monday']);
    await Promise.all([id, again.id].map(deletePack));
  });

  it('shows the pack that a restore sent, with its check, and marks the restore on the chart', async () => {
    const session = rollout().user('Go.').count(200_000).compact().count(9000).say('On.').count(210_000).compact();
    const [first, second] = (await session.count(8000).read()).events.filter(({ kind }) => kind === 'compaction');
    const [sessionPath, { threadId }] = [session.write(), session];
    const sent = await packSession({ sessionPath, reader: 'same-thread' });
    const draft = await packSession({ sessionPath, draft: true });
    const restore = { threadId, time: first.time, compactionAddress: first.address, tokens: 900, pages: 0 };
    await saveRestore({ ...restore, outcome: 'failed', reason: 'Misread.', packId: sent.id });
    await saveRestore({ ...restore, time: second.time, compactionAddress: second.address, outcome: 'stood-aside' });

    const { view, chosen } = await findPackToShow({ threadId });
    assert.deepEqual(
      [view.id, chosen, view.restore.check, view.restore.explanation.endsWith('Misread.')],
      [sent.id, false, 'check failed', true],
    );
    const afterPreview = async (restoresSent) =>
      (await findPackToShow({ threadId, chosenId: draft.id, restoresSent })).view.id;
    assert.deepEqual([await afterPreview(1), await afterPreview(0)], [draft.id, sent.id]);
    const { marks, restores } = await describeContext({ packId: sent.id });
    assert.deepEqual(
      marks.map(({ kind }) => kind),
      ['compaction', 'restore', 'compaction'],
    );
    assert.deepEqual(
      restores.map((one) => one.packId),
      [sent.id, undefined],
    );
    await deletePack(sent.id);
    assert.equal((await findPackToShow({ threadId })).view.id, draft.id);
    assert.equal((await describeContext({ packId: draft.id })).restores[0].packId, undefined);
    await deletePack(draft.id);
  });

  it('marks a damaged page, and keeps no thumbnail of a deleted pack', async () => {
    assert.ok((await readThumbnails({ packId })).every((url) => url.startsWith('data:image/png')));
    fs.truncateSync(pack.pages[0].path, 1000);
    assert.equal((await readThumbnails({ packId }))[0], null);
    assert.equal((await readPage({ packId, number: 1 })).image, null);
    assert.equal(fs.readdirSync(storePath('cache', 'thumbnails')).length, pack.pages.length);
    await deletePack(packId);
    await findPackToShow({});
    assert.deepEqual(fs.readdirSync(storePath('cache', 'thumbnails')), []);
  });
});
