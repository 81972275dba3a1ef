import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { FollowedHistory } from '../../../src/agents/shared/history/followed-history';
import { readSession } from '../../../src/agents/shared/history/read';
import { eventsInRange } from '../../../src/core/recall/range';
import { storePath } from '../../../src/support/locations';
import { corpusRollouts, describeWithCorpus } from '../../harness/corpus';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { asZstd } from '../../harness/zstd';

const SEED = 20_261_226;
const plain = (value) => JSON.parse(JSON.stringify(value));

/** What can happen in a thread, with all that reaches back into what was already read. */
const MOVES = {
  request: (writer, step) => writer.user(`Look at café ${step}.`),
  commands: (writer, step) => addCommands(writer, 40, step),
  answer: (writer) => writer.answer('Done.'),
  interrupt: (writer) => writer.interrupt(),
  compact: (writer) => writer.say('The summary.').compact('The summary.'),
  undo: (writer, step) => writer.event('thread_rolled_back', { num_turns: 1 + (step % 3) }),
  torn: (writer) => writer.lines.push('{"timestamp":"2026-01-12T09:00:00Z","type":"resp'),
  openScript: (writer) =>
    writer.item({
      type: 'custom_tool_call',
      name: 'exec',
      call_id: 'late',
      input: 'await tools.exec_command({ cmd: choose("make") })',
    }),
  lateOutput: (writer) =>
    writer
      .event('item_completed', { item: { type: 'CommandExecution', command: 'make', exit_code: 2 } })
      .item({ type: 'custom_tool_call_output', call_id: 'late', output: 'boom' }),
};

function addCommands(writer, count, label = 0) {
  for (let step = 0; step < count; step++) writer.command(`cat f${label}-${step}`, `text ${label}-${step}`);
  return writer;
}

/** Writes the file piece by piece. After each, one object that lives on or a new one must agree with a whole reading. */
async function followInPieces(bytes, cuts) {
  useFreshHomes();
  const file = path.join(scratchFolder(), 'rollout.jsonl');
  let written = bytes.indexOf('\n') + 1;
  fs.writeFileSync(file, bytes.subarray(0, written));
  const living = new FollowedHistory(file);
  for (const [share, isNewProcess, atLineEnd] of [...cuts.toSorted(([one], [other]) => one - other), [1, true]]) {
    const wanted = Math.floor(share * bytes.length);
    const end = Math.max(written, atLineEnd ? bytes.indexOf('\n', wanted) : wanted);
    fs.appendFileSync(file, bytes.subarray(written, end));
    written = end;
    const history = isNewProcess ? new FollowedHistory(file) : living;
    assert.deepEqual(plain(await history.session()), plain(await readSession(file)));
  }
}

const share = fc.nat(1000).map((thousandths) => thousandths / 1000);
const cuts = fc.array(fc.tuple(share, fc.boolean(), fc.boolean()), { minLength: 3, maxLength: 8 });

describe('a followed history', () => {
  // One test makes the store unusable, which must not reach the next file.
  after(useFreshHomes);
  beforeEach(useFreshHomes);
  const long = () => addCommands(rollout().user('Read them all.'), 300);
  const textsOf = async (history) => (await history.session()).events.map(({ text }) => text);

  it('equals a whole reading, in whatever pieces the file was written', () => {
    const moves = fc.array(fc.constantFrom(...Object.keys(MOVES), 'commands'), { minLength: 12, maxLength: 20 });
    const property = fc.asyncProperty(moves, cuts, (names, pieces) => {
      const writer = rollout();
      for (const [step, name] of names.entries()) MOVES[name](writer, step);
      return followInPieces(Buffer.from(`${writer.lines.join('\n')}\n`), pieces);
    });
    return fc.assert(property, { seed: SEED, numRuns: 25 });
  });

  it('completes a call whose output comes after it was put away', async () => {
    const writer = addCommands(MOVES.openScript(rollout().user('Build.')), 200);
    const file = writer.writeToHome();
    const history = new FollowedHistory(file);
    await history.session();
    MOVES.lateOutput(writer).writeToHome();
    assert.equal((await history.session()).events[1].actions.at(-1).command, 'make');
  });

  it('starts from the cache, and reads only what is new', async () => {
    const writer = long();
    const file = writer.writeToHome();
    await new FollowedHistory(file).session();
    // A change that only a whole reading could see.
    writer.lines = writer.lines.map((line) => line.replace('text 0-150', 'TEXT 0-150'));
    writer.answer('All read.').writeToHome();
    const texts = await textsOf(new FollowedHistory(file));
    assert.ok(texts.includes('text 0-150') && texts.includes('All read.'));
  });

  it('gives the last events and a range without the rest', async () => {
    const file = long().write();
    const { events } = plain(await readSession(file));
    const history = new FollowedHistory(file);
    assert.deepEqual(plain((await history.session(-3)).events), events.slice(-3));
    assert.deepEqual(plain((await history.session(200)).events), events.slice(200));
    const range = { first: events[120].address, last: events[135].address };
    const around = plain(await history.eventsAround(range));
    assert.deepEqual(eventsInRange(around, `${range.first}-${range.last}`), events.slice(120, 136));
    assert.ok(around.length < events.length - 200);
  });

  const cacheFiles = () => {
    const folder = storePath('histories', fs.readdirSync(storePath('histories'))[0]);
    return fs.readdirSync(folder).map((name) => path.join(folder, name));
  };
  const rewrite = (file, change) => fs.writeFileSync(file, change(fs.readFileSync(file, 'utf8')));
  const moveTo = (file, target, content = fs.readFileSync(file)) => {
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, content);
    fs.rmSync(file);
    return target;
  };
  /** Each gives the rollout's new path, if it has one. */
  const CHANGES = {
    'the cache is deleted': () => fs.rmSync(storePath('histories'), { recursive: true }),
    'the cache is cut short': () => cacheFiles().forEach((file) => fs.truncateSync(file, 100)),
    'one block is damaged': () => fs.writeFileSync(cacheFiles()[0], '[]'),
    'the rollout is rewritten at the same size': (file) => {
      rewrite(file, (text) => text.replace('text 0-150', 'TEXT 0-150'));
      fs.utimesSync(file, new Date(), new Date(Date.now() + 5000));
    },
    'the rollout is rewritten longer': (file) => rewrite(file, (text) => text.replace('text 0-150', 'a longer text')),
    'the rollout is cut back': (file) => rewrite(file, (text) => text.slice(0, text.length / 2)),
    'the rollout is archived': (file) =>
      moveTo(file, path.join(process.env.CODEX_HOME, 'archived_sessions', path.basename(file))),
    'the rollout is compressed': (file) => moveTo(file, `${file}.zst`, asZstd(fs.readFileSync(file))),
  };
  for (const [name, change] of Object.entries(CHANGES)) {
    it(`is right after ${name}`, async () => {
      const file = long().writeToHome();
      const living = new FollowedHistory(file);
      await living.session();
      const expected = plain(await readSession(change(file) ?? file));
      assert.deepEqual(plain(await new FollowedHistory(file).session()), expected);
      assert.deepEqual(plain(await living.session()), expected);
    });
  }

  it('does not take the cache of a thread for the file that reverted it', async () => {
    const writer = long();
    const file = writer.writeToHome();
    await new FollowedHistory(file).session();
    const base = { thread_id: writer.threadId, end_byte_offset: fs.readFileSync(file).indexOf('cat f0-1') };
    const reverted = file.replace('.jsonl', '_019bb160-ffff-7000-8000-000000000000.jsonl');
    fs.writeFileSync(
      reverted,
      `${rollout({ threadId: writer.threadId, meta: { history_base: base } })
        .user('Stop.')
        .lines.join('\n')}\n`,
    );
    const texts = await textsOf(new FollowedHistory(reverted));
    assert.deepEqual([texts[0], texts.at(-1)], ['Read them all.', 'Stop.']);
    assert.ok(!texts.includes('text 0-150'));
  });

  it('works where the store cannot be written', async () => {
    const file = long().write();
    process.env.PACKEDIN_HOME = file;
    assert.deepEqual(plain(await new FollowedHistory(file).session()), plain(await readSession(file)));
  });
});

describeWithCorpus('a followed history, on real sessions', () => {
  it('equals a whole reading', async () => {
    const small = corpusRollouts('public').filter((file) => fs.statSync(file).size < 1_500_000);
    for (const [index, file] of small.slice(-4).entries())
      await followInPieces(fs.readFileSync(file), fc.sample(cuts, { seed: SEED + index, numRuns: 1 })[0]);
  });
});
