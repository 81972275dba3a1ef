import assert from 'node:assert/strict';
import { SAMPLE_THREAD_ID } from '../../../src/features/sample/is-sample';
import { isRunningLow, reportOnTurns, wantsHandoff, whyStale, type Wishes } from '../../../src/features/watch/advice';
import { chooseActive, isInUse, possiblyMeant } from '../../../src/features/watch/choose-active';
import { rollout } from '../../harness/rollout-builder';
import { tracked as session } from './session';

describe('choosing the active session', () => {
  const working = { status: { turnInFlight: true } };
  const active = (sessions, choice = {}) => chooseActive({ sessions, wokenIds: [], ...choice })?.threadId;

  it('does not flicker between two agents at work, but goes where a turn begins', () => {
    const sessions = [session('other', 1, working), session('mine', 5, working)];
    assert.equal(active(sessions, { currentId: 'mine' }), 'mine');
    assert.equal(active(sessions, { currentId: 'mine', wokenIds: ['other'] }), 'other');
  });

  it('stays with the terminal that the user turned to, whoever else speaks', () => {
    const sessions = [session('other', 1, working), session('mine', 500)];
    assert.equal(active(sessions, { attendedId: 'mine', wokenIds: ['other'] }), 'mine');
    assert.equal(active(sessions, { attendedId: 'mine', pinnedId: 'other' }), 'other');
  });

  it('is sure only of a pin, the terminal in front or the one session in use', () => {
    const [a, b] = [session('A'), session('B')];
    const meant = (scene) =>
      possiblyMeant({ current: b, inUse: [b, a], isPinned: false, front: undefined, ...scene }).map(
        ({ title }) => title,
      );
    assert.deepEqual([{ front: b }, { isPinned: true }, { inUse: [b] }].map(meant), [['B'], ['B'], ['B']]);
    assert.deepEqual([{}, { front: a }].map(meant), [
      ['B', 'A'],
      ['A', 'B'],
    ]);
  });

  it('counts a session as in use while it has a terminal, or is recent and was not left', () => {
    assert.ok(
      isInUse(session('A', 90_000), 'open') &&
        isInUse(session('A', 60), 'unknown') &&
        isInUse(session('A', 1, working), 'left'),
    );
    assert.ok(!isInUse(session('A', 90_000), 'unknown') && !isInUse(session('A', 60), 'left'));
  });

  it('takes the one that was prompted last, of two whose last records share a millisecond', () => {
    const lastRecordMs = Date.now();
    const ended = session('ended', 0, { lastRecordMs, promptedMs: lastRecordMs - 3000 });
    const begun = session('begun', 0, { lastRecordMs, promptedMs: lastRecordMs });
    assert.equal(active([ended, begun], { currentId: 'ended', wokenIds: ['begun'] }), 'begun');
    assert.equal(active([ended, begun], { currentId: 'begun' }), 'begun');
  });

  it('lets go of a turn that was killed', () => {
    assert.equal(active([session('other', 1), session('mine', 600, working)], { currentId: 'mine' }), 'other');
  });

  it('takes a script only when the person has been away', () => {
    const script = session('script', 1, { client: 'exec' });
    assert.equal(active([script, session('mine', 600)]), 'mine');
    assert.equal(active([script, session('mine', 7200)]), 'script');
  });

  it('passes over a superseded session that was only opened, and not one in which work went on', () => {
    const source = (usedTokens) => session('old', 1, { successor: { source: { bytes: 90, usedTokens } } });
    assert.equal(active([source(50), session('new', 5)]), 'new');
    assert.equal(active([source(40), session('new', 5)]), 'old');
  });
});

describe('advice on a full session', () => {
  const wishes = (chosen = {}): Wishes => ({
    autopilot: 'unlessRestored',
    warnAtPercent: 70,
    choseWarning: false,
    ...chosen,
  });
  const advice = (fields, chosen?) =>
    [isRunningLow, wantsHandoff].map((ask) => ask(session('A', 0, fields), wishes(chosen)));

  it('leaves one that will be restored in peace, unless the user chose otherwise', () => {
    const restored = { outlook: 'will-restore' };
    assert.deepEqual(advice(restored), [false, false]);
    assert.deepEqual(advice(restored, { choseWarning: true }), [true, false]);
    for (const autopilot of ['ask', 'auto']) assert.deepEqual(advice(restored, { autopilot }), [true, true]);
    for (const outlook of ['off', 'unconnected', 'untrusted', 'after-restart'])
      assert.deepEqual(advice({ outlook }), [true, true]);
  });

  it('never warns of the sample', () => assert.equal(isRunningLow(session(SAMPLE_THREAD_ID), wishes()), false));

  it('holds an offer good through more work, but not through a handoff or a compaction', () => {
    const after = (fields) => whyStale(session('A'), session('A', 0, fields));
    assert.equal(after({ bytes: 900 }), undefined);
    assert.match(after({ successor: { threadId: 'B' } }), /handed off/);
    assert.match(after({ compactionsMs: [5] }), /compacted/);
  });
});

describe('the size of recent turns', () => {
  it('averages the last three, and counts what came before a compaction in mid-turn', async () => {
    const writer = rollout();
    for (const tokens of [20_000, 200_000, 210_000, 220_000]) writer.user('Go.').count(tokens).event('task_complete');
    writer.user('Go.').count(240_000).compact().count(44_000).interrupt();
    const expected = { outcome: 'interrupted', runningSubagents: 0, tokensPerTurn: 20_000 };
    assert.deepEqual(reportOnTurns(await writer.read()), expected);
  });
});
