import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describeFile } from '../../../src/core/recall/describe-file';
import { fileNamedBy, lookUpFile } from '../../../src/features/recall/recall';
import { claudeLog } from '../../harness/claude-log-builder';
import { cliJson, runCli } from '../../harness/cli';
import { scratchFolder } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';

const rates = (count) => Array.from({ length: count }, (_, index) => `export const rate${index + 1} = ${index + 1};`);
const show = async (log, asked, room?) => describeFile(await lookUpFile({ sessionPath: log.write() }, asked), room);

function folderWith(files) {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries<string>(files)) {
    fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
    fs.writeFileSync(path.join(cwd, name), `${text}\n`);
  }
  return cwd;
}

describe('recall of a file', () => {
  const [before, after] = ['export const rate2 = 2;', 'export const rate2 = 20;'];
  const text = rates(3).join('\n');
  const edited = {
    Codex: (cwd) =>
      rollout({ cwd })
        .command('cat src/rates.ts', text)
        .patch(`*** Update File: src/rates.ts\n@@\n-${before}\n+${after}`),
    'Claude Code': (cwd) =>
      claudeLog({ cwd }).user('Go').readFile('src/rates.ts', text).edit('src/rates.ts', before, after),
  };
  for (const [agent, logIn] of Object.entries(edited)) {
    it(`gives it with its edits and line numbers, however it is named, for ${agent}`, async () => {
      const cwd = folderWith({ 'src/rates.ts': text.replace(before, after) });
      const whole = `src/rates.ts, as it now is:\n1\texport const rate1 = 1;\n2\t${after}\n3\texport const rate3 = 3;`;
      for (const name of [
        'src/rates.ts',
        './src/rates.ts',
        'rates.ts',
        'src\\rates.ts',
        path.join(cwd, 'src/rates.ts'),
      ])
        assert.equal(await show(logIn(cwd), name), whole);
      for (const lines of [':2', ':2-2', '#L2-L2', ' 2-2', ':2:14'])
        assert.equal(await show(logIn(cwd), `rates.ts${lines}`), `src/rates.ts, as it now is:\n2\t${after}`);
      assert.match(await show(logIn(cwd), 'rates.ts:9-12'), /:\n\[The file ends at line 3\.\]$/);
    });
  }

  it('says which lines it lacks, and where to go on', async () => {
    const log = rollout({ cwd: folderWith({ 'a.ts': rates(60).join('\n') }) });
    log.command("sed -n '11,30p' a.ts", rates(30).slice(10).join('\n'));
    const whole = await show(log, 'a.ts');
    assert.match(whole, /\[Lines 1-10 are not in this history.*\n11\t[^]*\n30\t.*\n\[Any lines from 31 on are not/);
    assert.doesNotMatch(whole, /rate(?:10|31)\b/);
    assert.match(await show(log, 'a.ts:11-25', 120), /\n13\t.*\n\[More: path a\.ts:14-25\]$/);
  });

  it('leaks nothing of a denied, masked or unasked read', async () => {
    const [open, hidden] = ['const region = "north-harbour";', 'const owner = "Wilhelmina Oakes";'];
    const cwd = folderWith({ 'a.ts': `${open}\n${hidden}` });
    const masked = `${open}\nconst owner = "[REDACTED]";`;
    const denial = { isError: true };
    const logs = [
      rollout({ cwd }).command('ls', 'a.ts'),
      rollout({ cwd }).command('cat a.ts', 'cat: a.ts: Permission denied', 1),
      rollout({ cwd }).command('cat a.ts', masked),
      rollout({ cwd })
        .command('cat a.ts', masked)
        .command('prettier --write a.ts', '')
        .command('git checkout main', ''),
      rollout({ cwd }).command('head -n 1 a.ts', open).command('prettier --write a.ts', ''),
      claudeLog({ cwd }).tool(
        'Read',
        { file_path: path.join(cwd, 'a.ts') },
        'Permission to read has been denied.',
        denial,
      ),
      claudeLog({ cwd }).readFile('a.ts', masked).command('prettier --write a.ts', ''),
    ];
    const answers = [];
    for (const log of logs) answers.push(await show(log, 'a.ts').catch(({ message }) => message));
    assert.doesNotMatch(answers.join('\n'), /Wilhelmina/);
    assert.deepEqual(
      answers.map((answer) => answer.includes(open)),
      [false, false, true, true, true, false, true],
    );
    assert.match(answers[2], /the file on disk differs/);
  });

  it('does not guess between two files, and leaves such a query to the search', async () => {
    const log = rollout().command('cat a/index.ts', text).command('cat b/index.ts', text);
    await assert.rejects(show(log, 'index.ts'), /several files: b\/index\.ts, a\/index\.ts/);
    assert.equal(await fileNamedBy({ sessionPath: log.write() }, 'index.ts'), undefined);
  });

  it('is what the command gives for --path, and for a query that is just a path', async () => {
    const session = ['--session', edited.Codex('/work/shop').write()];
    const { stdout } = await runCli(['recall', '--path', 'src/rates.ts:2-3', ...session]);
    assert.match(stdout, /not compared with the disk\):\n2\texport const rate2 = 20;\n3\t.*\n$/);
    const [file, mention] = await cliJson(['recall', 'src/rates.ts', ...session]);
    assert.deepEqual([file.kind, file.path, mention.kind], ['file', 'src/rates.ts', 'call']);
  });
});
