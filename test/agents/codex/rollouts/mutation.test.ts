import assert from 'node:assert/strict';
import fs from 'node:fs';
import fc from 'fast-check';
import { CODEX_PROFILE } from '../../../../src/agents/codex/models';
import { planPack } from '../../../../src/core/pack/plan';
import { findToolCalls } from '../../../../src/agents/codex/tools/code-mode';
import { readSession } from '../../../../src/agents/shared/history/read';
import { readStatus } from '../../../../src/agents/shared/sessions/log';
import { readCommand } from '../../../../src/core/shell/commands';
import { deriveState } from '../../../../src/core/briefing/derive';
import { undoPatch } from '../../../../src/core/history/patches';
import { parsePatch } from '../../../../src/agents/codex/tools/patches';
import { rollout } from '../../../harness/rollout-builder';

const SEED = 20_260_112;
const PATCH =
  '*** Begin Patch\n*** Update File: a.ts\n*** Move to: b.ts\n@@ f()\n one\n-two\n+three\n*** Add File: c\n+x\n*** End Patch';
const COMMAND = `cd "a b" && nl -ba x.ts | sed -n '1,20p' > out; cat <<'E' | tee y\n$(z)\nE\nrg -g '*.ts' "q\\"" src || true`;
const SCRIPT =
  'const p = ["a", `b${1}`].join(""); text(await tools.exec_command({ cmd: p + "c", ...{ workdir: "/x" } }));';

const sample = () =>
  rollout()
    .user('Never do x.')
    .plan({ a: 'pending' })
    .command(COMMAND, 'total: 1.5\n1 failing', 1)
    .patch(PATCH)
    .script(SCRIPT, ['{"a":"b\\nc"}'])
    .compact('summary')
    .event('thread_rolled_back', { num_turns: 0 })
    .answer('Done.');

/** The text with a few stretches replaced by awkward ones. */
function mutated(text) {
  const piece = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 4 }),
    fc.constantFrom('\n', '"', "'", '\\', '(', '{', '|', '<<', '@@', '*** ', ''),
  );
  const edit = fc.tuple(fc.nat(text.length), fc.nat(12), piece);
  return fc
    .array(edit, { maxLength: 8 })
    .map((edits) =>
      edits.reduce((current, [at, length, insert]) => current.slice(0, at) + insert + current.slice(at + length), text),
    );
}

/** The record with its nth value, at any depth, replaced. */
function replaceValue(line, nth, value) {
  let seen = 0;
  return JSON.stringify(JSON.parse(line), (key, original) => (key !== '' && seen++ === nth ? value : original));
}

async function survives(file, lines) {
  fs.writeFileSync(file, `${lines.join('\n')}\n`);
  const { events, settings } = await readSession(file);
  const { percentLeft } = await readStatus(file);
  const tree = { exists: false, repositories: [], files: new Map() };
  const plan = planPack({
    ...CODEX_PROFILE,
    state: deriveState(events, settings.cwd),
    tree,
    reader: 'new-thread',
    fixed: [],
    tokens: 3000,
    density: 'text',
  });
  assert.ok(percentLeft === null || (percentLeft >= 0 && percentLeft <= 100));
  assert.ok(events.every(({ text, source }) => typeof text === 'string' && source.line >= 1));
  assert.ok(plan.sections.length > 0 && plan.check.answer !== '');
}

describe('the parsers, on damaged input', () => {
  const file = sample().write();
  const [header, ...body] = sample().lines;

  it('read a rollout with damaged bytes', () =>
    fc.assert(
      fc.asyncProperty(mutated(body.join('\n')), (text) => survives(file, [header, text])),
      { seed: SEED, numRuns: 200 },
    ));

  it('read a rollout whose fields have the wrong types', () => {
    const change = fc.tuple(fc.nat(body.length), fc.nat(14), fc.jsonValue({ maxDepth: 2 }));
    const property = fc.asyncProperty(fc.array(change, { maxLength: 12 }), (changes) => {
      const lines = [header, ...body];
      for (const [line, nth, value] of changes) lines[line] = replaceValue(lines[line], nth, value);
      return survives(file, [...lines, header]);
    });
    return fc.assert(property, { seed: SEED, numRuns: 400 });
  });

  it('read any command, patch and script', () => {
    const property = fc.property(mutated(COMMAND), mutated(PATCH), mutated(SCRIPT), (command, patch, script) => {
      assert.ok(
        readCommand(command)
          .flatMap(({ reads }) => reads)
          .every(({ path }) => path !== ''),
      );
      for (const one of parsePatch(patch)) assert.notEqual(undoPatch('one\nthree', one), true);
      assert.ok(findToolCalls(script).every(({ name }) => name !== ''));
    });
    fc.assert(property, { seed: SEED, numRuns: 2000 });
  });

  it('finish on input that is made to be slow or deep', async () => {
    const doubling = Array.from({ length: 60 }, (_, index) => `const v${index + 1} = v${index} + v${index};`).join('');
    const builder = rollout()
      .script(`const v0 = "x"; ${doubling} tools.exec_command({ cmd: v60 })`)
      .script('('.repeat(50_000));
    builder.tool('deep', {}, `${'['.repeat(50_000)}"a\\nb"${']'.repeat(50_000)}`);
    for (const unit of [
      'a',
      ' ',
      '"',
      'a/',
      '1,',
      'a: 1 ',
      'a.',
      '-',
      '(',
      '$(',
      'cd a && ',
      'a|',
      '://a:',
      'sk-',
      '```',
      '\x1b[',
      '<a_b ',
      '\n',
      '-----BEGIN PRIVATE KEY-----',
    ]) {
      const text = `x${unit.repeat(100_000 / unit.length)}x`;
      builder.user(text).command(text, text, 1).command('cat a.log', text).patch(text).answer(text);
    }
    await survives(file, builder.lines);
  });
});
