import assert from 'node:assert/strict';
import { describeHits } from '../../../src/core/recall/describe';
import { recall } from '../../../src/features/recall/recall';
import { claudeLog } from '../../harness/claude-log-builder';
import { rollout } from '../../harness/rollout-builder';

const firstHit = async (writer, query) => (await recall({ sessionPath: writer.write() }, query, 5))[0].text;
const update = (from, to) => `*** Update File: a.ts\n@@\n-${from}\n+${to}`;
const version = (limit) => `function clampRate(rate) { return Math.min(rate, ${limit}); }`;

describe('recall and time', () => {
  it("gives a function's latest text before old patches, a refused patch and later mentions", async () => {
    const writer = rollout()
      .command('cat a.ts', `${version(1)}\n// clampRate clampRate clampRate`)
      .patch(update(version(1), version(2)))
      .command('cat a.ts', version(3))
      .patch(update(version(2), version(4)), `apply_patch verification failed: Failed to find:\n${version(2)}`)
      .command('npm test -- clampRate', 'ok clampRate')
      .answer('clampRate is done.');
    assert.equal(await firstHit(writer, 'clampRate'), version(3));
  });

  it('puts a function that was patched after it was read together again', async () => {
    const source = 'import x from "x";\n\nfunction clampRate(rate) {\n  return Math.min(rate, 100);\n}\n\nother();\n';
    const writer = rollout()
      .command('cat a.ts', source)
      .patch(update('  return Math.min(rate, 100);', '  return Math.min(rate, 250);'));
    const text = describeHits(await recall({ sessionPath: writer.write() }, 'clampRate', 5));
    assert.match(
      text,
      /^a\.ts, .*\n {2}function clampRate\(rate\) \{\n {4}return Math\.min\(rate, 250\);\n {2}\}\n@a\d+ output/,
    );
  });

  it('answers a question about the tests with their latest run, and marks a failure that was mended', async () => {
    const writer = rollout()
      .command('npm test', 'Error: the test of rounding fails\n1 failing', 1)
      .patch(update(version(1), version(2)))
      .command('npm test', 'TypeError: rate is undefined\n1 failing', 1);
    const ask = async (query) => describeHits(await recall({ sessionPath: writer.write() }, query, 5));
    assert.match(
      await ask('why does the test fail'),
      /^@a\d+ output of `npm test`, the latest run \(failed\):\n {2}TypeError/,
    );
    writer.command('npm test', '2 passing');
    assert.match(await ask('why does the test fail'), /^.*the latest run \(passed\):\n {2}2 passing/);
    assert.match(await ask('rounding'), /^@a\d+ output \[out of date: run again at a\d+, which passed\]:/);
  });

  it('marks a line that a later patch changed, and no other', async () => {
    const writer = rollout()
      .command('cat a.ts', 'const timeoutSeconds = 30;\nconst retriesAllowed = 3;')
      .patch(update('const timeoutSeconds = 30;', 'const timeoutSeconds = 90;'));
    const marks = async (query) => (await recall({ sessionPath: writer.write() }, query, 5)).map((hit) => hit.replaced);
    assert.match(String(await marks('timeoutSeconds')), /^,this line was changed at a\d+$/);
    assert.deepEqual(await marks('retriesAllowed'), [undefined]);
  });

  it('marks a line of which an edit or `sed` replaced a part', async () => {
    const source = 'const retriesAllowed = 3;\nfunction total() { return 1; }\n';
    for (const writer of [
      claudeLog().user('Go.').readFile('a.ts', source).edit('a.ts', 'return 1', 'return 2'),
      rollout().command('cat a.ts', source).command("sed -i 's/return 1/return 2/' a.ts", ''),
    ]) {
      const markOf = async (query) => (await recall({ sessionPath: writer.write() }, query, 5))[0].replaced;
      assert.match(await markOf('function total'), /this line was changed/);
      assert.equal(await markOf('retriesAllowed'), undefined);
    }
  });

  it('gives the later of two statements on one subject first', async () => {
    const writer = rollout()
      .answer('The cache timeout is 30 seconds.')
      .command('ls', 'nothing')
      .answer('Correction: we settled on a timeout of 90 seconds for the cache.');
    assert.match(await firstHit(writer, 'what is the timeout of the cache'), /90 seconds/);
    assert.match(await firstHit(writer, 'timeout'), /90 seconds/);
  });
});
