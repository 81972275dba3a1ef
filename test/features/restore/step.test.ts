// Plays a round's events in any order, with repeats and gaps, and judges the effects by a ledger of its own.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { phaseSchema, roundOf } from '../../../src/features/restore/phase';
import { step } from '../../../src/features/restore/step';

const PARTS = 2;
const part = fc.integer({ min: 1, max: PARTS });
const move = (type, weight, fields = {}) => ({
  weight,
  // A stale move comes from a process that still has the round before in mind.
  arbitrary: fc.record({
    type: fc.constant(type),
    stale: fc.integer({ min: 0, max: 9 }).map((n) => n === 9),
    ...fields,
  }),
});

const anyMove = fc.oneof(
  move('compaction-begins', 1, { sendsPack: fc.integer({ min: 0, max: 5 }).map((n) => n < 5) }),
  move('compaction-seen', 2, { inLog: fc.constantFrom('new', 'again', 'again', 'not yet') }),
  move('compaction-dropped', 1),
  move('built', 5, { hasRoom: fc.integer({ min: 0, max: 9 }).map((n) => n < 9) }),
  move('build-failed', 1),
  move('pack-unfit', 1),
  move('agent-acted', 3, { passedOver: fc.constantFrom(undefined, 'notice', 'reminder') }),
  move('short-text-made', 1),
  move('part-asked', 10, { part, fate: fc.constantFrom('whole', 'whole', 'whole', 'whole', 'cut', 'lost') }),
  move('log-read', 5, { callError: fc.constantFrom(undefined, undefined, undefined, 'Transport closed.') }),
  move('answers', 4, { mistakes: fc.constantFrom(undefined, 'wrong about the totals.') }),
  move('turn-ended', 1),
);

/** What truly happened in each round, by its time. */
function play(moves) {
  const ledger = new Map();
  const entryOf = (time) => {
    const fresh = { sent: [], whole: [], cut: [], lines: [], records: [], marks: 0, isDue: false };
    return ledger.get(time) ?? ledger.set(time, fresh).get(time);
  };
  let [phase, clock, compactedAt] = [{ name: 'idle' }, 0, undefined];

  function eventFor({ type, stale, inLog, hasRoom, part, callError, ...fields }) {
    const now = new Date((clock += 10_000)).toISOString();
    const { time, build } = roundOf(phase) ?? {};
    const round = (stale ? [...ledger.keys()].at(-2) : time) ?? 'none';
    if (inLog === 'new') compactedAt = now;
    const pack = { packId: now, at: clock, density: 'standard', tokens: 9, pages: 1, limitTokens: 99, partBytes: 9 };
    const { whole = [], cut = [] } = ledger.get(round) ?? {};
    const receipt = { part, heading: '', length: 0, hash: '', images: 0 };
    return (
      {
        'compaction-begins': { type, now, automatic: true, sendsPack: fields.sendsPack },
        'compaction-seen': { type, now, compactedAt: inLog === 'not yet' ? undefined : compactedAt, sendsPack: true },
        built: {
          type,
          round,
          result: hasRoom ? { state: 'built', ...pack } : { state: 'none', failure: { cause: 'no-room' } },
        },
        'build-failed': { type, round, error: 'No disk.' },
        'pack-unfit': { type, round, builtAt: build?.at },
        'agent-acted': { type, nowMs: clock, passedOver: fields.passedOver },
        'part-asked': { type, round, offer: build?.at && { builtAt: build.at, parts: PARTS, receipt } },
        'log-read': { type, round, sighting: { whole: [...whole], cut: [...cut], callError, passedOver: false } },
        answers: { type, round, mistakes: fields.mistakes, addedTokens: 0 },
        'turn-ended': { type },
      }[type] ?? { type, round }
    );
  }

  for (const move of moves) {
    const next = step(phase, eventFor(move));
    // Through the stored form, as between two processes.
    phase = phaseSchema.parse(JSON.parse(JSON.stringify(next.phase)));
    const round = roundOf(phase);
    const entry = round && entryOf(round.time);
    if (entry && phase.name !== 'compacting') entry.isDue = round.sendsPack;
    for (const effect of next.effects) {
      if (effect.type === 'send-part') [entry.sent, entry[move.fate]].forEach((list) => list?.push(move.part));
      if (effect.type === 'give-marks') entry.marks++;
      if (effect.type === 'tell-user') entryOf(effect.round.time).lines.push(effect.verdict);
      if (effect.type === 'keep-pages') assert.notEqual(phase.name, 'compacting', 'Pages were dropped too early.');
      if (effect.type !== 'record' && effect.type !== 'tell-user') continue;
      const { whole, records } = entryOf(effect.round.time);
      const { outcome, failure } = effect.verdict;
      const isCalledDelivered = outcome.endsWith('verified') || failure?.cause === 'wrong-answers';
      if (isCalledDelivered) assert.equal(whole.length, PARTS, 'It was called delivered, and was not.');
      records.push(failure?.cause ?? outcome);
    }
  }
  return ledger;
}

describe("a restore's state machine", () => {
  it('sends no part twice, calls nothing delivered that was not, and tells the user exactly once', () => {
    const reached = new Set();
    // Two more compactions end the last round: the log's first may be taken for one that a hook had announced.
    const ending = Array(2).fill({ type: 'compaction-seen', inLog: 'new' });
    const property = fc.property(fc.array(anyMove, { maxLength: 60, size: 'max' }), (moves) => {
      const rounds = [...play([...moves, ...ending]).values()].slice(0, -1);
      for (const { sent, marks, lines, records, isDue } of rounds) {
        assert.equal(new Set(sent).size, sent.length, 'A part was sent twice.');
        assert.ok(marks <= 1, 'The check was marked twice.');
        assert.deepEqual([lines.length, records.length > 0], [isDue ? 1 : 0, isDue]);
        for (const record of records) reached.add(record);
      }
    });
    fc.assert(property, { seed: 24, numRuns: 1500 });
    const ends =
      'build-failed call-failed cut incomplete lost never-called no-room superseded unverified verified wrong-answers';
    assert.equal([...reached].sort().join(' '), ends, 'The moves no longer reach every outcome.');
  });
});
