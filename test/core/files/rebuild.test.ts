import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { globSync } from 'tinyglobby';
import { rebuildFiles } from '../../../src/core/files/rebuild';
import { deriveSteps } from '../../../src/core/history/steps';
import { formOf } from '../../../src/core/pack/selection/file-passage';
import { rollout } from '../../harness/rollout-builder';
import { projectWith } from '../../harness/state';

const text = (lines) => lines.map((line) => `${line}\n`).join('');
const named = (name, from, to) =>
  Array.from({ length: to - from + 1 }, (_, index) => `const ${name}${from + index} = load();`);
const session = () => rollout().user('Go');

/** Each file's form and fragments. `disk` is the work tree, in which null is a missing file. */
async function rebuilt(builder, disk = {}, laterEvents = []) {
  const { events, meta } = await builder.read();
  const files = new Map(
    Object.entries(disk).map(([name, lines]) => [name, lines && { text: text(lines), modifiedMs: Date.now() }]),
  );
  const all = rebuildFiles([...events, ...laterEvents], deriveSteps(events, meta.cwd), { exists: true, files }).files;
  return Object.fromEntries(
    all.map((file) => {
      const lines = file.fragments.flatMap((fragment) => fragment.lines);
      const parts = file.fragments.map(({ start, lines: own }) => [start, own.map((line) => line.text)]);
      return [file.paths.join('+'), { ...file, form: formOf(file, lines), parts }];
    }),
  );
}

async function check(builder, expected, disk?) {
  const files = Object.entries(await rebuilt(builder, disk));
  assert.deepEqual(Object.fromEntries(files.map(([name, { form, parts }]) => [name, [form, ...parts]])), expected);
}

const shapes = fc.array(fc.constantFrom('own', 'own', 'own', 'own', '', '}', '  return;'), {
  minLength: 15,
  maxLength: 60,
});
const edit = fc.record({
  at: fc.nat(99),
  removes: fc.nat(3),
  adds: fc.nat(3),
  context: fc.integer({ min: 1, max: 3 }),
});
const patch = fc.record({
  edits: fc.array(edit, { minLength: 1, maxLength: 2 }),
  bare: fc.boolean(),
  heading: fc.boolean(),
});
const read = fc.record({ from: fc.nat(99), count: fc.integer({ min: 3, max: 40 }), numbered: fc.boolean() });

/** Plays reads and patches on a file. `apply` gives the lines after a patch, or undefined if it failed. */
function play(shape, moves, apply, { readsWhole }) {
  let serial = 0;
  const fresh = () => `  const value${serial++} = compute();`;
  let lines = [fresh(), ...shape.map((line) => (line === 'own' ? fresh() : line)), fresh()];
  const builder = session();
  if (readsWhole) builder.command('cat a.ts', text(lines));
  for (const move of moves) {
    if (move.edits) {
      const { body, after } = writePatch(lines, move, fresh);
      const result = apply(lines, body, after);
      builder.patch(body, result ? undefined : 'apply_patch verification failed: Failed to find expected lines');
      lines = result ?? lines;
      continue;
    }
    const from = 1 + (move.from % lines.length);
    const range = `sed -n '${from},${from + move.count - 1}p'`;
    const shown = lines.map((line, index) => (move.numbered ? `${String(index + 1).padStart(6)}\t${line}` : line));
    builder.command(
      move.numbered ? `nl -ba a.ts | ${range}` : `${range} a.ts`,
      text(shown.slice(from - 1, from - 1 + move.count)),
    );
  }
  return { builder, lines };
}

/** Hunks are placed from lines that stand once in the file, so that the result is known without applying them. */
function writePatch(lines, { edits, bare, heading }, fresh) {
  const [body, after] = [['*** Update File: a.ts'], []];
  let done = 0;
  for (const { at, removes, adds, context } of edits) {
    const start = lines.findIndex(
      (line, index) => index >= done + (at % (lines.length - done || 1)) && line.includes('value'),
    );
    if (start < 0) break;
    const [before, removed] = [
      lines.slice(start, start + context),
      lines.slice(start + context, start + context + removes),
    ];
    const end = start + before.length + removed.length;
    const [added, below] = [
      Array.from({ length: adds || Number(removed.length === 0) }, fresh),
      lines.slice(end, end + context),
    ];
    const kept = (line) => (bare && line === '' ? '' : ` ${line}`);
    const above = heading ? lines.slice(done, start).findLast((line) => line.includes('value')) : undefined;
    body.push(above ? `@@ ${above}` : '@@', ...before.map(kept), ...removed.map((line) => `-${line}`));
    body.push(...added.map((line) => `+${line}`), ...below.map(kept));
    if (end + below.length === lines.length) body.push('*** End of File');
    after.push(...lines.slice(done, start), ...before, ...added, ...below);
    done = end + below.length;
  }
  return { body: body.join('\n'), after: body.length > 1 ? [...after, ...lines.slice(done)] : undefined };
}

function applyWithCodex(lines, body) {
  const [program] = globSync('node_modules/@openai/codex-*/vendor/**/codex{,.exe}', { absolute: true });
  const cwd = projectWith({ 'a.ts': text(lines) });
  const whole = `*** Begin Patch\n${body}\n*** End Patch`;
  const { status, error } = spawnSync(program, ['--codex-run-as-apply-patch', whole], { cwd });
  assert.ifError(error);
  return status === 0 ? fs.readFileSync(path.join(cwd, 'a.ts'), 'utf8').split('\n').slice(0, -1) : undefined;
}

describe('rebuilding a file', () => {
  it('gives what Codex makes of the same patches', async () => {
    const agrees = fc.asyncProperty(shapes, fc.array(patch, { minLength: 3, maxLength: 3 }), async (shape, moves) => {
      const { builder, lines } = play(shape, moves, applyWithCodex, { readsWhole: true });
      await check(builder, { 'a.ts': ['current', [1, lines]] });
    });
    await fc.assert(agrees, { seed: 16, numRuns: 15, endOnFailure: true });
  });

  it('takes the same place as Codex where a hunk could fit several, or fits only loosely', async () => {
    const lines = ['fn one() {', '  call();', '}', '', 'fn two() {', '  call();', '}'];
    const hunks = [
      '@@\n-  call();\n+  first();',
      '@@ fn two() {\n-  call();\n+  second();',
      '@@\n }\n+// last\n*** End of File',
      '@@\n+// appended',
      '@@\n-call();\n+  loose();',
      '@@\n }\n\n-fn two() {\n+fn three() {\n',
      '@@\n-  absent();\n+  never();',
    ];
    for (const hunk of hunks) {
      const body = `*** Update File: a.ts\n${hunk}`;
      const after = applyWithCodex(lines, body);
      const builder = session().command('cat a.ts', text(lines));
      builder.patch(body, after ? undefined : 'apply_patch verification failed');
      await check(builder, { 'a.ts': ['current', [1, after ?? lines]] });
    }
  });

  it('from any parts of it shows only runs of lines that it has, and at their numbers where it says so', async () => {
    const moves = fc.array(fc.oneof(read, patch), { minLength: 2, maxLength: 8 });
    const isTrue = fc.asyncProperty(shapes, moves, async (shape, all) => {
      const { builder, lines } = play(shape, all, (_lines, _body, after) => after, { readsWhole: false });
      const file = (await rebuilt(builder))['a.ts'];
      for (const { start, isExact, lines: own } of file?.form === 'current' ? file.fragments : []) {
        const shown = own.map((line) => line.text);
        if (isExact) assert.deepEqual(shown, lines.slice(start - 1, start - 1 + shown.length));
        else assert.ok(`\n${text(lines)}`.includes(`\n${text(shown)}`), text(shown));
      }
    });
    await fc.assert(isTrue, { seed: 16, numRuns: 200, endOnFailure: true });
  });

  it('joins reads, also across a blank line that an output lost', async () => {
    const lines = [...named('a', 1, 4), '', ...named('a', 6, 9)];
    const builder = session().command("sed -n '1,5p' a.ts", text(lines.slice(0, 5)));
    await check(builder.command("sed -n '6,50p' a.ts", text(lines.slice(5))), { 'a.ts': ['current', [1, lines]] });
  });

  it('follows whole writes in either shell, moves and removals', async () => {
    const builder = session()
      .command("cat > a.sh <<'EOF'\necho $HOME\nEOF")
      .command("@'\nit's here\n'@ | Set-Content -Encoding utf8 b.txt")
      .command("$text = @'\none\ntwo\n'@\nSet-Content -Value $text -Path c.txt")
      .command("Set-Content d.txt 'plain'")
      .patch('*** Add File: e.txt\n+first\n*** Add File: f.txt\n+gone')
      .patch('*** Update File: e.txt\n*** Move to: g.txt\n@@\n-first\n+moved')
      .command('rm f.txt');
    const whole = (...lines) => ['current', [1, lines]];
    await check(builder, {
      'a.sh': whole('echo $HOME'),
      'b.txt': whole("it's here"),
      'c.txt': whole('one', 'two'),
      'd.txt': whole('plain'),
      'g.txt': whole('moved'),
    });
  });

  it('reads and patches in code mode', async () => {
    const body = `*** Begin Patch\n*** Update File: a.ts\n@@\n-const a2 = load();\n+mended\n*** End Patch`;
    const builder = session()
      .script('text((await tools.exec_command({ cmd: "Get-Content a.ts" })).output);', [text(named('a', 1, 2))])
      .script(`await tools.apply_patch(${JSON.stringify(body)});`);
    await check(builder, { 'a.ts': ['current', [1, [...named('a', 1, 1), 'mended']]] });
  });

  describe('that was read with others', () => {
    const [a, b] = [named('a', 1, 5), named('b', 1, 6)];
    const apart = { 'a.ts': ['current', [1, a]], 'b.ts': ['current', [1, b]] };

    it('tells them apart by counts, echoed lines, search hits or the work tree', async () => {
      await check(session().command("sed -n '1,5p' a.ts; sed -n '1,6p' b.ts", text([...a, ...b])), apart);
      await check(session().command('cat a.ts; echo ---; cat b.ts', text([...a, '---', ...b])), apart);
      await check(session().command('cat a.ts; rg -n x .; cat b.ts', text([...a, 'c.ts:4:x', ...b])), apart);
      await check(session().command('cat a.ts b.ts', text([...a, ...b])), apart, { 'a.ts': a, 'b.ts': b });
    });

    it("tells them apart by head's headings, and short ones by the work tree", async () => {
      await check(
        session().command('head -n 9 a.ts b.ts', text(['==> a.ts <==', ...a, '', '==> b.ts <==', ...b])),
        apart,
      );
      const short = { one: ['current', [1, ['1.2']]], two: ['current', [1, ['x', 'y']]] };
      await check(session().command('cat one two', '1.2\nx\ny\n'), short, { one: ['1.2'], two: ['x', 'y'] });
    });

    it('does not guess where one ends, and still applies its patches', async () => {
      const builder = session().command("sed -n '1,9p' a.ts; sed -n '1,9p' b.ts", text([...a, ...b]));
      const files = await rebuilt(builder.patch(`*** Update File: b.ts\n@@\n ${b[0]}\n-${b[1]}`));
      const { form, parts } = files['a.ts+b.ts'];
      assert.deepEqual([form, parts], ['uncertain', [[undefined, [...a, b[0], ...b.slice(2)]]]]);
    });

    it('takes no complaint or notice of a cut for its text', async () => {
      const complaint = 'cat: a.ts: No such file or directory';
      await check(session().command('cat a.ts b.ts', text([complaint, ...b]), 1), { 'b.ts': apart['b.ts'] });
      await check(session().command('cat a.ts', text([...a, 'con…900 tokens truncated…d();', ...b])), {
        'a.ts': ['current', [1, a], [undefined, b]],
      });
    });
  });

  describe('that something else may have changed', () => {
    const lines = named('a', 1, 6);
    const afterRead = () => session().command('cat a.ts', text(lines));

    it('is uncertain until it is read again', async () => {
      for (const command of [
        ...['npx prettier --write a.ts', 'cargo fmt', "sed -i 's/a/b/' a.ts", 'git -C . rebase main'],
        ...[
          'npm run lint -- --fix',
          'pnpm -r format:all',
          'pre-commit run -a',
          'sed -i s/a/b/ *.ts',
          'patch -p1 < fix',
        ],
        ...['ls | xargs sed -i s/a/b/', `python3 -c "open('a.ts', 'w').write(new)"`],
      ]) {
        await check(afterRead().command(command), { 'a.ts': ['uncertain', [1, lines]] });
        await check(afterRead().command(command).command('cat a.ts', text(lines)), { 'a.ts': ['current', [1, lines]] });
      }
      await check(afterRead().command('cargo fmt && cat a.ts', text(lines)), { 'a.ts': ['current', [1, lines]] });
      for (const command of [
        'cargo fmt --check',
        'npm run format:check',
        'npx prettier --write b.ts',
        'git checkout -b next',
      ])
        await check(afterRead().command(command), { 'a.ts': ['current', [1, lines]] });
    });

    it('is uncertain after its turn was undone, or when it has left the work tree', async () => {
      const undone = { kind: 'undone', address: 'a99', text: '', files: ['a.ts'] };
      assert.equal((await rebuilt(afterRead(), {}, [undone]))['a.ts'].form, 'uncertain');
      await check(afterRead(), { 'a.ts': ['uncertain', [1, lines]] }, { 'a.ts': null });
    });

    it('has the text of the work tree, in which unchanged lines keep their source', async () => {
      const now = lines.toSpliced(2, 1, 'const a3 =', '  load();');
      await check(afterRead().command('cargo fmt'), { 'a.ts': ['current', [1, lines]] }, { 'a.ts': lines });
      const { form, parts, fragments } = (await rebuilt(afterRead().command('cargo fmt'), { 'a.ts': now }))['a.ts'];
      assert.deepEqual([form, parts], ['work-tree', [[1, now]]]);
      const sources = fragments[0].lines.map(({ source }) => `${source.file ?? source.address}:${source.line}`);
      assert.deepEqual(sources, ['a7:1', 'a7:2', 'a.ts:3', 'a.ts:4', 'a7:4', 'a7:5', 'a7:6']);
    });

    it('takes from the work tree no part that the agent was not shown, even of a file that it edited', async () => {
      const builder = session().command("sed -n '1,2p' a.ts", text(lines.slice(0, 2)));
      await check(builder, { 'a.ts': ['current', [1, lines.slice(0, 2)]] }, { 'a.ts': lines });
      builder.patch(`*** Update File: a.ts\n@@\n+${lines[5]}`);
      const parts = ['current', [1, lines.slice(0, 2)], [6, lines.slice(5)]];
      await check(builder, { 'a.ts': parts }, { 'a.ts': lines });
      await check(builder.command('git pull'), { 'a.ts': parts }, { 'a.ts': lines });
    });

    it('takes from the work tree only the differences that a later step explains', async () => {
      const now = lines.with(2, 'const renamed = load();');
      const after = (command, ...expected) =>
        check(afterRead().command(command), { 'a.ts': expected }, { 'a.ts': now });
      await after('npm test', 'uncertain', [1, lines]);
      await after("sed -i 's/a3/renamed/' a.ts", 'work-tree', [1, now]);
      await after('git pull', 'current', [1, lines.slice(0, 2)], [4, lines.slice(3)]);
      await after('cargo fmt', 'current', [1, lines.slice(0, 2)], [4, lines.slice(3)]);
    });

    it('takes nothing from the work tree once a read was masked or refused', async () => {
      const [masked, disk] = [lines.with(2, 'const [REDACTED] = load();'), { 'a.ts': lines.with(2, 'const pin = 7;') }];
      const filtered = session().command('cat a.ts', text(masked));
      await check(filtered.command('git pull'), { 'a.ts': ['uncertain', [1, masked]] }, disk);
      for (const output of ['Command blocked by PreToolUse hook: No', 'A hook took this out.']) {
        const builder = afterRead().command('git pull').tool('exec_command', { cmd: 'cat a.ts' }, output);
        await check(builder, { 'a.ts': ['uncertain', [1, lines]] }, disk);
      }
    });
  });
});
