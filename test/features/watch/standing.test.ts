import assert from 'node:assert/strict';
import { outlookOf } from '../../../src/features/watch/outlook';
import { describeFate, describeRoom } from '../../../src/features/watch/standing';
import { tracked } from './session';

describe('where a session stands', () => {
  const minute = (count) => count * 60_000;
  const restore = (at, outcome = 'verified') => ({ time: new Date(minute(at)).toISOString(), outcome, tokens: 48_200 });
  const fate = (compactions, restores, fields = {}) =>
    describeFate(
      tracked('A', 0, { compactionsMs: compactions.map(minute), restores, outlook: 'will-restore', ...fields }),
    );

  it('promises a restore, and then gives its size and the outcome of its check', () => {
    assert.equal(fate([], []), 'will be restored');
    assert.equal(fate([], [], { outlook: 'after-restart' }), undefined);
    assert.equal(fate([101], [restore(100)]), 'restored 48k, verified');
    assert.equal(fate([], [restore(100, 'unverified')]), 'restored 48k, unverified');
    assert.equal(fate([101, 90], [restore(89), restore(100, 'failed')]), 'restored 48k, check failed');
  });

  it('does not credit a compaction with the restore of an earlier one', () => {
    assert.equal(fate([103, 101], [restore(100)]), 'compacted');
    assert.equal(fate([200], [restore(100)]), 'compacted');
    assert.equal(fate([101], [restore(100, 'stood-aside')]), 'not restored');
  });

  it('says "restoring" from the compaction until the outcome is known', () => {
    const atWork = { isRestoring: true, status: { turnInFlight: true } };
    assert.equal(fate([101], [], atWork), 'restoring');
    assert.equal(fate([101], [restore(100, 'unverified')], atWork), 'restoring');
    assert.equal(fate([101], [], { isRestoring: true }), 'will be restored');
  });

  it('gives tokens, and no share, of a window that is not known', () => {
    const status = { usedTokens: 48_200, windowTokens: null, percentLeft: null };
    assert.equal(describeRoom(tracked('A', 0, { status })), '48k tokens');
  });

  it('stays handed off when work goes on in it', () => {
    const handedOffAt = (usedTokens) => fate([], [], { successor: { source: { bytes: 90, usedTokens } } });
    assert.deepEqual([handedOffAt(50), handedOffAt(40)], ['handed off', 'handed off, used since']);
  });

  it('promises nothing to a session that began before the connection, until it has been restored', () => {
    const session = (at) => tracked('A', 0, { startedAt: new Date(at).toISOString() });
    const on = { state: 'on', sinceMs: 1000 } as const;
    assert.equal(outlookOf(session(2000), on, false), 'will-restore');
    assert.equal(outlookOf(session(500), on, false), 'after-restart');
    assert.equal(outlookOf(session(500), on, true), 'will-restore');
    assert.equal(outlookOf(session(500), { state: 'off' }, true), 'off');
  });
});
