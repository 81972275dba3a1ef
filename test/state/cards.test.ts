import assert from 'node:assert/strict';
import { deriveState } from '../../src/state/derive';
import { testCounts } from '../../src/state/outcomes';
import { rollout } from '../support/rollout-builder';
import { packed } from '../support/state';

async function sums(builder) {
  const { series } = deriveState((await builder.read()).events, builder.cwd);
  return series.map(({ label, unit, count, sum }) => `${count} × ${label} = ${sum} ${unit}`.trim()).sort();
}

const LEDGER = 'invoice_total: 10.00\ninvoice_total: 10.00\ninvoice_total: 5.50\n';

describe('the derived cards', () => {
  it('are labelled, exact in decimals, and give their sources', async () => {
    const builder = rollout()
      .user('Go')
      .command('./bill 1', 'invoice_total: 1,204.50')
      .command('./bill 2', 'invoice_total: 0.1')
      .command('./bill 3', 'invoice_total: 90071992547409.93');
    const { handoff, pack } = await packed(builder);
    assert.match(handoff, /## Cards.*\[DERIVED by code\]/);
    assert.ok(
      handoff.includes(
        'invoice_total: count 3, sum 90071992548614.53, min 0.10, max 90071992547409.93, latest 90071992547409.93 (a7 a10 a13)',
      ),
    );
    assert.equal(pack.manifest.cardCheck.answer, '90071992548614.53');
  });

  it('count two real payments of one amount, from runs, from files and from the user', async () => {
    assert.deepEqual(await sums(rollout().command('./pay', 'paid: 7').command('./pay', 'paid: 7')), ['2 × paid = 14']);
    assert.deepEqual(await sums(rollout().command('cat a.txt', 'paid: 7').command('cat b.txt', 'paid: 7')), [
      '2 × paid = 14',
    ]);
    assert.deepEqual(await sums(rollout().user('paid: 7').answer('Noted paid: 7').user('paid: 7')), ['2 × paid = 14']);
    assert.deepEqual(
      await sums(rollout().command('sed -n 1p a.txt', 'paid: 7').command('sed -n 2p a.txt', 'paid: 7')),
      ['2 × paid = 14'],
    );
  });

  it('count a file once, however it is looked at, and add only what is new in it', async () => {
    const builder = rollout().command('cat data/l.txt', LEDGER).command('cat ./data/l.txt', LEDGER);
    builder
      .command('tail -1 data/l.txt', 'invoice_total: 5.50')
      .command('rg -n invoice', 'data/l.txt:2:invoice_total: 10.00');
    builder
      .command('grep -r invoice data', 'data/l.txt:invoice_total: 5.50')
      .command('cat data/l.txt other.txt', LEDGER);
    assert.deepEqual(await sums(builder), ['3 × invoice_total = 25.50']);
    builder.command('cat data/l.txt', `# a new heading\n${LEDGER}invoice_total: 10.00\n`);
    assert.deepEqual(await sums(builder), ['4 × invoice_total = 35.50']);
  });

  it('do not count a number that is quoted back', async () => {
    const builder = rollout()
      .command('./bill', 'fee: 3\nfee: 4')
      .say('So far fee: 3 and fee: 4, together fee: 7')
      .user('You said fee: 4 and fee: 7');
    assert.deepEqual(await sums(builder.patch('*** Add File: notes.txt\n+fee: 3').command('cat notes.txt', 'fee: 3')), [
      '2 × fee = 7',
    ]);
  });

  it('never add different units', async () => {
    const output =
      'cost: $5\ncost: $6.25\ncost: 5 EUR\ncost: -2 EUR\nlatency=3ms\nlatency=4 ms\nlatency=2s\nload: 5 widgets\nload: 2 crates';
    assert.deepEqual(await sums(rollout().command('./report', output)), [
      '2 × cost = 11.25 $',
      '2 × cost = 3 EUR',
      '2 × latency = 7 ms',
    ]);
  });

  it('leave out ids, versions, times, positions and code', async () => {
    const noise =
      'pid: 41 port=80 user_id: 7\nversion: 1.2.3 time: 10:30:00\nmain.go:12: x\nconst total = 5;\namount: 1.204,50';
    const builder = rollout().command('./a', noise).command('./b', noise).command('cat a.ts', 'size: 3,\nsize: 4,');
    assert.deepEqual(await sums(builder), []);
  });

  it('add up patched lines, test runs and outcomes', async () => {
    const builder = rollout()
      .user('Go')
      .command('npm test', '3 passing\n2 failing', 1)
      .patch('*** Update File: a.ts\n@@\n-a\n+b\n+c');
    builder
      .patch('*** Update File: a.ts\n@@\n-x\n+y', 'apply_patch verification failed')
      .patch('*** Update File: a.ts\n@@\n+d')
      .command('npm test', '5 passing');
    const { cards } = (await packed(builder)).state;
    assert.match(cards, /2 commands; 1 exited 0, 1 did not, 0 unknown/);
    assert.match(cards, /- a.ts \+3 -1 \(a9 a15\)/);
    assert.match(cards, /`npm test`: 3\/2 a6 → 5\/0 a18/);
  });

  it("read the common test runners' summaries", () => {
    const summaries = [
      '=== 1 failed, 4 passed in 0.1s ===',
      'Test Suites: 1 failed, 2 passed\nTests: 1 failed, 4 passed, 5 total',
      'test result: ok. 3 passed; 0 failed\ntest result: FAILED. 1 passed; 1 failed',
      '# pass 4\n# fail 1',
      ' 4 pass\n 1 fail\nRan 5 tests across 2 files.',
      'Ran 5 tests in 0.1s\nFAILED (failures=1)',
      `${'--- PASS: TestA\n'.repeat(4)}--- FAIL: TestB`,
    ];
    for (const summary of summaries) assert.deepEqual(testCounts(summary), { passed: 4, failed: 1 }, summary);
    assert.equal(testCounts('ok  example/pkg 0.1s'), undefined);
  });
});
