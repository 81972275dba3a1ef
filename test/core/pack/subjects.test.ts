import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { readPackEvents } from '../../../src/agents/shared/history/pack-events';
import { readPackRuns } from '../../../src/core/pack/store';
import { describeSubjects } from '../../../src/core/pack/subjects';
import { useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { distinctLines, packed, projectWith } from '../../harness/state';

const functions = (count) =>
  Array.from(
    { length: count },
    (_, index) => `function step${index}() {\n${distinctLines(`  in${index}_`, 8).replace(/^(?=.)/gm, '  ')}}\n`,
  ).join('\n');

function story(cwd?) {
  return rollout({ cwd })
    .user('Mend the core.')
    .command('cat other.ts', distinctLines('other', 40))
    .command('rg -n core', 'notes.md:3:the core is old')
    .command('cat core.ts', distinctLines('core', 60))
    .command('npm test', '1 failing\nError: expected 2', 1)
    .say('The third value is wrong.')
    .patch(
      "*** Update File: core.ts\n@@\n-export const coreValue2 = compute('core', 15838);\n+export const mended = 2;",
    );
}

describe('pages by subject', () => {
  beforeEach(useFreshHomes);

  it('have the conversation, the edited files, the results and the rest, as pages and as text', async () => {
    for (const density of ['standard', 'text']) {
      const { evidence, pack } = await packed(story(), { density, budget: 'full' });
      const order = [
        '@a18 agent: ',
        'file: core.ts, current',
        'mended = 2',
        'expected 2',
        'file: other.ts',
        'core is old',
      ];
      assert.match(evidence, new RegExp(order.join('[^]*')));
      assert.doesNotMatch(evidence, /coreValue2 /);
      if (density === 'text') continue;
      const [page] = pack.manifest.pages;
      assert.match(
        describeSubjects(page),
        /^conversation a4-a\d+; core.ts 1-60, current; a\d+ `npm test \[exit 1\]`; other.ts 1-40, current; a\d+ `rg -n core`; a\d+ `core.ts \+1 -1`$/,
      );
      assert.match(evidence.slice(page.subjects[1].offset), /^@a\d+ file: core.ts/);
    }
  });

  it('say when a range of lines has gaps', async () => {
    const builder = rollout()
      .user('Read it.')
      .command("sed -n '1,150p' long.ts", distinctLines('head', 150))
      .command("sed -n '401,550p' long.ts", distinctLines('tail', 150));
    const { pack } = await packed(builder, { density: 'dense' });
    assert.match(describeSubjects(pack.manifest.pages[0]), /long\.ts parts of 1-550, current/);
  });

  it('name a page of the first format by its addresses and files', () => {
    assert.equal(
      describeSubjects({ subjects: [], topics: ['a.ts'], firstAddress: 'a4', lastAddress: 'a9' }),
      'a4-a9, a.ts',
    );
  });

  it('lead from each line to the very line of its read, its patch or the work tree, with secrets masked', async () => {
    const onDisk = `${distinctLines('core', 60).replace(/.*coreValue2 .*/, 'export const mended = 2;')}// key: sk-proj-${'aB3'.repeat(12)}\n// by hand\n`;
    const cwd = projectWith({ 'core.ts': onDisk, 'other.ts': distinctLines('other', 40), 'unread.ts': 'never opened' });
    const edit = "sed -i -e '$a // key, a secret' -e '$a // by'' hand' core.ts";
    const { pack, evidence } = await packed(story(cwd).command(edit));
    assert.match(evidence, /file: core.ts, as the work tree has it[^]*key: \[secret\]\n\/\/ by hand/);
    assert.doesNotMatch(evidence, /never opened/);
    const events = new Map((await readPackEvents(pack)).map((event) => [event.address, event]));
    const [runs] = await readPackRuns(pack);
    const sourceOf = (words) => {
      const at = evidence.indexOf(words);
      const { address, file, line, start } = runs.find((run) => run.start <= at && at < run.end);
      const source = file ? fs.readFileSync(path.join(cwd, file), 'utf8') : events.get(address).text;
      const found = source.split('\n')[line - 2 + evidence.slice(start, at).split('\n').length];
      return found.includes(words) && (file ?? events.get(address).kind);
    };
    const words = ['coreValue1 ', 'coreValue47 ', 'mended = 2', 'by hand', 'expected 2', 'third value'];
    assert.deepEqual(words.map(sourceOf), ['output', 'output', 'call', 'core.ts', 'output', 'assistant']);
  });

  it('leave gaps only between functions, and say which lines are missing', async () => {
    const edit = (index) => `@@\n function step${index}() {\n+  // edited\n`;
    const builder = rollout().user('Go').command('cat big.ts', functions(200));
    const { evidence } = await packed(builder.patch(`*** Update File: big.ts\n${edit(20)}${edit(150)}`), {
      budget: 4000,
    });
    assert.match(
      evidence,
      /step20\(\) \{\n {2}\/\/ edited[^]*\n\}\n+\[… \d+-\d+ left out; lines \d+-\d+\]\nfunction step[^]*step150\(/,
    );
    assert.equal(evidence.match(/^function /gm).length, evidence.match(/^\}/gm).length);
  });

  it('put lock files, skills, build logs, bots and replaced dumps after all else', async () => {
    const builder = rollout()
      .user('Go')
      .command('cat old.ts', distinctLines('old', 150))
      .command('./dump', distinctLines('staleDump', 300))
      .command('./dump', distinctLines('dump', 20))
      .command('cat package-lock.json', distinctLines('lock', 300))
      .command('cat /skills/a/SKILL.md', distinctLines('skill', 300))
      .command('./notify', `helper[bot]\n${distinctLines('bot', 300)}`)
      .command('npm run build', distinctLines('build', 300));
    for (const command of ['date', 'pwd', 'whoami']) builder.command(command, 'so');
    const { evidence } = await packed(builder, { budget: 3000 });
    assert.equal(evidence.match(/(?:old|\bdump)Value\d+ /g).length, 170);
    assert.ok(evidence.match(/Value\d+ /g).length < 400);
  });

  it('show a passage that a diff repeats in its file, and mark it in the diff', async () => {
    const added = distinctLines('added', 60).replace(/^(?=.)/gm, '+');
    const builder = rollout().user('Go').patch(`*** Add File: new.ts\n${added}`);
    const { evidence } = await packed(
      builder.command('git diff', `diff --git a/new.ts b/new.ts\n@@ -0,0 +1,60 @@\n${added}`),
    );
    assert.equal(evidence.match(/addedValue30 /g).length, 1);
    assert.match(evidence, /file: new.ts, current\n\[lines 1-60\][^]*\[= \d+ lines of new.ts\]/);
  });
});
