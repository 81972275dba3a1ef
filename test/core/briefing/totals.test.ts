import assert from 'node:assert/strict';
import { deriveState } from '../../../src/core/briefing/derive';
import { testCounts } from '../../../src/core/history/outcomes';
import { briefed } from '../../harness/briefing';
import { rollout } from '../../harness/rollout-builder';
import { packed } from '../../harness/state';

async function sums(builder) {
  const { series } = deriveState((await builder.read()).events, builder.cwd);
  return series.map(({ label, unit, count, sum }) => `${count} × ${label} = ${sum} ${unit}`.trim()).sort();
}

const LEDGER = 'invoice_total: 10.00\ninvoice_total: 10.00\ninvoice_total: 5.50\n';

describe('totals', () => {
  it('are labelled, exact in decimals, and give their sources', async () => {
    const builder = rollout()
      .user('Go')
      .command('./bill 1', 'invoice_total: 1,204.50')
      .command('./bill 2', 'invoice_total: 0.1')
      .command('./bill 3', 'invoice_total: 90071992547409.93');
    const { handoff, pack } = await packed(builder);
    assert.match(handoff, /## Totals.*\[DERIVED by code\]/);
    assert.ok(
      handoff.includes(
        'invoice_total: count 3, sum 90071992548614.53, min 0.10, max 90071992547409.93, latest 90071992547409.93 (a7 a10 a13)',
      ),
    );
    assert.deepEqual(pack.manifest.cardCheck, {
      question: 'the first sum under "Totals"',
      answer: '90071992548614.53',
    });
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

  it('count a file once when it is filtered, shown by a pattern, or written from what was counted', async () => {
    const text = 'paid: 7\npaid: 8';
    const pairs = [
      ['cat a.json', 'jq . a.json'],
      ['cat a.txt', "awk '/paid/' a.txt"],
      ['cat a.txt', './check && cat a.txt'],
      ['cat bills/*.txt', 'cat bills/*.txt'],
      ['for f in bills/*.txt; do cat $f; done', 'cat bills/a.txt'],
      ['./pay | tee pay.log', 'cat pay.log'],
    ];
    for (const [first, second] of pairs)
      assert.deepEqual(await sums(rollout().command(first, text).command(second, text)), ['2 × paid = 15'], second);
    const copied = rollout().user(text).command("echo 'paid: 7' >> l.txt; echo 'paid: 8' >> l.txt");
    assert.deepEqual(await sums(copied.command('cat l.txt', text)), ['2 × paid = 15']);
    const apart = rollout().command('cat may/*.txt', text).command('cat june/*.txt', text);
    assert.deepEqual(await sums(apart), ['4 × paid = 30']);
  });

  it('read other notations whole or not at all', async () => {
    const output = "fee: 1 204.50\nfee: 1'000.00\nfee: (4.50)\nfee: −200\nfee: +1\ntime: 1m 30s\ntime: 2m 5s";
    assert.deepEqual(await sums(rollout().command('./report', output)), ['5 × fee = 2001.00']);
  });

  for (const [values, total] of [
    ['1.204,50|980,00|300|45|12', '5 × fee = 2541.50'],
    ['1.204 €|2.500 €|45,10 €', '3 × fee = 3749.10 €'],
    ['1 204 €|12 500 €|300 €', '3 × fee = 14004 €'],
    ['1\u202f204,5|(4,50)|–200', '3 × fee = 1000.00'],
    ['1,204|1,20,000|0.125', '3 × fee = 121204.125'],
    ['1.204.000|2.500', '2 × fee = 1206500'],
    ['1.204 €|2.500 €|300 €|45 €'],
    ['1,204|300'],
    ['1,50|2.50|3|4'],
    ...['1e3', '~30', '12-15', '1.2k', '45.00-', 'R$ 5', '1O0', '007', '3 200 OK'].map((odd) => [`5|6|${odd}`]),
    ...['$2 bn', '$10-$20', '$10 to $20', '3 x $10', 'about $10', 'unknown'].map((odd) => [`$5|$6|$7|${odd}`]),
  ]) {
    it(`of ${values} are ${total ?? 'not given'}`, async () => {
      const output = values.replace(/^|\|/g, '\nfee: ');
      assert.deepEqual(await sums(rollout().command('./report', output)), total ? [total] : []);
    });
  }

  it("read JSON in its own notation, and a script's parameters as no money", async () => {
    assert.deepEqual(await sums(rollout().command('./a', '{"fee": 1.204}\n{"fee":2}')), ['2 × fee = 3.204']);
    const script = 'hive=$2\nprice="$3"\necho "paid: $4"\nreplacement: $5';
    assert.deepEqual(await sums(rollout().command('cat bin/a', script).command('cat bin/b', script)), []);
  });

  it('keep rarer units and two-word labels apart', async () => {
    const output = 'fee: 3 NZD\nfee: 2 ZAR\nrate: 3 MB/min\nrate: 2/s\n- Net Total: 5\n- Gross Total: 6\n';
    assert.deepEqual(await sums(rollout().command('./a', output).command('./b', output)), [
      '2 × Gross Total = 12',
      '2 × Net Total = 10',
      '2 × fee = 4 ZAR',
      '2 × fee = 6 NZD',
      '2 × rate = 4 /s',
      '2 × rate = 6 MB/min',
    ]);
  });

  it('count a record once when it is printed again', async () => {
    const record = (id) => `Checkpoint: ${id}\nAuthor: Ann\nTokens: 3400`;
    const builder = rollout().command('./show', record('3fc8a587')).command('./show --full', record('3fc8a587'));
    assert.deepEqual(await sums(builder), []);
    assert.deepEqual(await sums(builder.command('./show 2', record('77aa0b1c'))), ['2 × Tokens = 6800']);
  });

  it('stand in the briefing only where the task is about them', async () => {
    const totals = async (request) =>
      (
        await briefed(
          rollout().user(request).command('./a', 'hive_count: 4\nsize: 3').command('./b', 'hive_count: 5\nsize: 9'),
        )
      ).totals;
    assert.deepEqual((await totals('How many hives are there?')).match(/^- .*?, sum \d+/gm), [
      '- hive_count: count 2, sum 9',
    ]);
    assert.equal(await totals('Paint the hives.'), undefined);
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
      'pid: 41 port=80 user_id: 7\nversion: 1.2.3 time: 10:30:00\nmain.go:12: x\nconst total = 5;\nReceiving objects: 100% (5/5)';
    const builder = rollout().command('./a', noise).command('./b', noise).command('cat a.ts', 'size: 3,\nsize: 4,');
    assert.deepEqual(await sums(builder), []);
  });

  it("read the common test runners' summaries", () => {
    const summaries = [
      '=== 1 failed, 4 passed in 0.1s ===',
      'Test Suites: 1 failed, 2 passed\nTests: 1 failed, 4 passed, 5 total',
      'test result: ok. 3 passed; 0 failed\ntest result: FAILED. 1 passed; 1 failed',
      '# pass 4\n# fail 1',
      ' 4 pass\n 1 fail\nRan 5 tests across 2 files.',
      'Ran 5 tests in 0.1s\nFAILED (failures=1)',
      'Ran 7 tests in 0.1s\nFAILED (errors=1, skipped=2)',
      '=== 4 passed, 1 error in 0.1s ===',
      'Tests: 1 failed, 4 passed\nSnapshots: 2 passed, 2 total',
      '5 tests, 1 failure',
      `${'--- PASS: TestA\n'.repeat(4)}--- FAIL: TestB`,
    ];
    for (const summary of summaries) assert.deepEqual(testCounts(summary), { passed: 4, failed: 1 }, summary);
    assert.deepEqual(testCounts('1,204 passed'), { passed: 1204, failed: 0 });
    assert.equal(testCounts('ok  example/pkg 0.1s'), undefined);
  });
});
