import assert from 'node:assert/strict';
import fs from 'node:fs';
import { readable } from '../../../src/core/history/readable';
import { addPin } from '../../../src/core/pack/pins';
import { loadHistory } from '../../../src/agents/shared/history/open';
import { briefed } from '../../harness/briefing';
import { useFreshHomes } from '../../harness/isolate';
import { readPagePng } from '../../harness/page-reader';
import { rollout } from '../../harness/rollout-builder';
import { distinctLines, packed } from '../../harness/state';

const REVIEW = JSON.stringify([
  {
    diff_hunk: '@@ -1 +1 @@\n+return total;',
    path: 'core.ts',
    user: { login: 'helper[bot]', avatar_url: 'https://example.com/face.png' },
    body: '<!-- auto-generated comment -->Round "total" first.\n\nHalf a cent is lost in `<a>`.',
    line: 7,
  },
]);

function idle(builder, count) {
  for (let step = 0; step < count; step++) builder.command(`touch stamp${step}`, '');
  return builder;
}

function longTask() {
  const builder = rollout()
    .user('Look around.')
    .command('rg -n Value', distinctLines('hit', 200).replace(/^(?=.)/gm, 'hits.ts:1:'))
    .command('cat old.ts', `export function settle() {\n${distinctLines('old', 200).replaceAll('export ', '  ')}}\n`);
  idle(builder, 200).answer('Seen.').user('Address the review.');
  builder.command('gh api repos/shop/api/pulls/7/comments', REVIEW);
  idle(builder, 40).command('cat core.ts', distinctLines('core', 100));
  return idle(builder.patch('*** Update File: core.ts\n@@\n+// mended'), 3);
}

describe('the size of a pack', () => {
  beforeEach(useFreshHomes);

  it('is a ceiling by default, and the map names the file that is left out', async () => {
    for (const options of [{}, { budget: 'lean' }, { budget: 'balanced', ceiling: 20_000 }]) {
      const { evidence, state, pack } = await packed(longTask(), options);
      assert.match(evidence, /coreValue0 [^]*coreValue99 /);
      assert.doesNotMatch(evidence, /hitValue|oldValue/);
      assert.match(state.map, /^- old\.ts \(202 lines\): settle 1$/m);
      assert.ok(pack.manifest.budget <= (options.ceiling ?? Infinity));
    }
  });

  it('is filled at full, and when it is a number', async () => {
    for (const budget of ['full', 20_000])
      assert.match((await packed(longTask(), { budget })).evidence, /oldValue199 [^]*hitValue199 /);
  });

  it('can hold the map in place of the files', async () => {
    const { evidence, state } = await packed(longTask(), { holdsFiles: false });
    assert.doesNotMatch(evidence, /coreValue/);
    assert.match(state.map, /^- core\.ts \(10\d\+? lines\): coreValue0 1,/m);
  });

  it('never fails a restore for its pins, and names those that do not fit', async () => {
    const builder = rollout().user('Go');
    for (let dump = 0; dump < 20; dump++) builder.command(`./dump ${dump}`, distinctLines(`dump${dump}`, 60));
    const sessionPath = builder.write();
    const { events, session } = await loadHistory(sessionPath);
    const outputs = events.filter(({ kind }) => kind === 'output');
    for (const subject of ['Keep whole cents.', ...outputs]) await addPin(session.meta.threadId, subject);
    for (const budget of [2000, 8000]) {
      const { state, pack } = await packed(sessionPath, { budget, reader: 'same-thread' });
      const held = state['pinned-events']?.match(/(?<=^@)a\d+/gm) ?? [];
      const named = state['pins-left-out'].match(/\ba\d+/g);
      assert.deepEqual([...held, ...named].sort(), outputs.map(({ address }) => address).sort());
      assert.deepEqual([state['pinned-notes'], held.length > 0], ['Note: Keep whole cents.', budget === 8000]);
      assert.ok(pack.manifest.tokens.total <= budget);
    }
  });
});

describe('what a pack always holds', () => {
  beforeEach(useFreshHomes);

  it("has a bot's review out of its JSON, and its gist as text", async () => {
    const { evidence, state } = await packed(longTask(), { budget: 'lean' });
    assert.match(
      evidence,
      /\+return total;\n[^]*body: Round "total" first\.\n\nHalf a cent is lost in `<a>`\.\nline: 7/,
    );
    assert.doesNotMatch(evidence, /face\.png|auto-generated/);
    assert.match(state.given, /^- core\.ts: Round "total" first\./m);
  });

  const attached = (path) => `# Files mentioned by the user:\n\n## Plan: ${path}\n\n## My request for Codex:\n`;
  const PLAN = distinctLines('plan', 100);
  for (const [how, give] of Object.entries({
    pasted: (log) => log.user(attached('/kept/pasted-text.txt')).command('cat /kept/pasted-text.txt', PLAN),
    attached: (log) => log.user(`${attached(`${log.cwd}/PLAN.md`)}Do this.`).command('cat PLAN.md', PLAN),
    'read before': (log) => log.user('Look.').command('cat PLAN.md', PLAN).answer('Seen.').user('Do PLAN.md.'),
    'ticked off': (log) =>
      log.user('Do PLAN.md.').command('cat PLAN.md', PLAN).patch('*** Update File: PLAN.md\n@@\n+Done'),
    'named in Cyrillic': (log) => log.user('Do docs/план.md.').command('cat docs/план.md', PLAN),
  })) {
    it(`has the file that holds the task, ${how}`, async () => {
      const { evidence } = await packed(idle(give(rollout()), 200), { budget: 'lean' });
      assert.equal(evidence.match(/planValue\d+ /g)?.length, 100);
    });
  }

  it('loses nothing of JSON that was cut, and takes the stamps off a log', () => {
    const read = (text) => readable(text, { fetched: true }).lines.flat().join('\n');
    assert.match(read('[{"id":1,"body":"One\\ntw\nrest\\nof it","path":"a.ts"}]'), /One\ntw\nrest.*of it.*a\.ts/);
    const stamp = 'lint\tRun\t2026-07-08T22:44:52.4842087Z';
    assert.equal(read(`${stamp} checking\n${stamp} error: unused`), 'lint, Run:\nchecking\nerror: unused');
  });

  it('has the last results, as text where they are short and on a page where they are long', async () => {
    const builder = rollout().user('Go').command('rg -n owner', 'notes.md:3:the owner is Finance');
    builder.command('npm run build', distinctLines('log', 300)).command('cat go.sum', distinctLines('sum', 100));
    const { evidence, handoff } = await packed(builder.say('Built.'), { budget: 'lean' });
    assert.match(handoff, /the owner is Finance/);
    assert.equal(evidence.match(/(?:log|sum)Value\d+ /g).length, 400);
    assert.doesNotMatch(handoff, /logValue150 /);
  });

  it("joins a running command's output to its start", async () => {
    const running = (text) => `Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n${text}`;
    const builder = rollout().user('Go').tool('exec_command', { cmd: './migrate' }, running('table one'));
    idle(builder, 60).tool('write_stdin', { session_id: 7, chars: '' }, running('table two'));
    assert.match((await packed(builder)).evidence, /out: \(\.\/migrate.*\ntable one\ntable two/);
  });

  it('tells how each repository stands', async () => {
    const builder = rollout({ cwd: '/gone/api' })
      .user('Go')
      .command('git status --short --branch', '## cents...origin/cents\n M core.ts')
      .command('gh pr create --fill', 'https://github.com/shop/api/pull/7')
      .command('npm test', '3 passing')
      .command('cd /gone/web && git switch -c totals', "Switched to a new branch 'totals'")
      .patch('*** Add File: /gone/web/total.ts\n+export {};');
    const [web, api] = (await briefed(builder)).repositories.replace(/ \(a\d+\)/g, '').split('\n');
    assert.equal(web, '- /gone/web: branch totals; edited and not committed: total.ts');
    assert.match(
      api,
      /^- \/gone\/api: branch cents; uncommitted when last seen: core\.ts; .*pull\/7; .*`npm test`: exit 0/,
    );
  });
});

describe('pages to edit from', () => {
  beforeEach(useFreshHomes);

  it("start a file on a new row, number its lines, and keep probes and the agent's markup out", async () => {
    const builder = rollout().user('Go').command('cat core.ts', distinctLines('core', 200));
    const { pack, evidence, handoff } = await packed(
      builder.answer('Read.\n\n<oai-mem-citation>\nMEMORY.md:1\n</oai-mem-citation>'),
    );
    assert.equal(pack.manifest.pages[0].subjects.find(({ path }) => path).x, 0);
    const marks = [...evidence.matchAll(/^\[#(\d+)\]\nexport const coreValue(\d+) /gm)];
    assert.deepEqual(
      marks.map(([, line, index]) => line - index),
      Array(7).fill(1),
    );
    const seen = readPagePng(fs.readFileSync(pack.pages[0].path));
    assert.doesNotMatch(/file: core\.ts[^]*\[end of file\]/.exec(seen)[0], /◆/);
    assert.doesNotMatch(evidence + handoff, /oai-mem|MEMORY/);
  });
});
