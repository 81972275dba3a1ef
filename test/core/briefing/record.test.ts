import assert from 'node:assert/strict';
import path from 'node:path';
import { renderSections } from '../../../src/core/briefing/section';
import { textCost } from '../../../src/core/briefing/sections/fit';
import { guideSection } from '../../../src/core/pack/guide';
import { git, repository, writeFiles } from '../../harness/agent';
import { briefed } from '../../harness/briefing';
import { scratchFolder } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { projectWith } from '../../harness/state';

const edit = (file, from = 'a', to = 'b') => `*** Update File: ${file}\n@@\n-${from}\n+${to}`;
const running = (id, output = '') => `Chunk ID: 1\nProcess running with session ID ${id}\nOutput:\n${output}`;
const task = (options?) => rollout(options).user('Mend it.');

describe('where the work stands', () => {
  it("gives the agent's last messages whole, and guesses no decision from an old one", async () => {
    const builder = task().say('The parser is still rejected, so I ruled out masks.');
    for (let step = 1; step <= 5; step++) builder.say(`Step ${step}.\n\nIts reason.`).command('ls');
    const briefing = await briefed(builder);
    assert.match(briefing['last-messages'], /^@a\d+ agent: Step 1\.\n\nIts reason\.\n[^]*Step 5\.\n\nIts reason\.$/);
    assert.doesNotMatch(briefing.text, /rejected/);
  });

  it('quotes a result that the agent has not spoken of, and never says that nothing fails', async () => {
    const { standing, text } = await briefed(task().say('Counting.').command('./count', 'failures: 82'));
    assert.match(standing, /`\.\/count` \(a\d+\): exit 0\n> failures: 82$/);
    assert.doesNotMatch(text, /none|no errors|unknown/i);
  });

  it('has the command, status and error of a failing test, however long its log', async () => {
    const log = 'a line of the log\n'.repeat(2000);
    const builder = task().command('npm test -- sums', `${log}AssertionError: 41 is not 42\n${log}`, 1);
    const { standing } = await briefed(builder, { tokens: 6000 });
    assert.match(standing, /last tried:\n- `npm test -- sums` \(a6\): exit 1; "AssertionError: 41 is not 42"/);
  });

  it('takes no test run for passed because a pipe or a script hid its status', async () => {
    const piped = await briefed(task().command('npm test | tail -5', 'Tests: 2 failed, 3 passed'));
    assert.match(piped.standing, /last tried:\n.*: printed "Tests: 2 failed, 3 passed"/);
    const script = task().script('text((await tools.exec_command({cmd: "go test ./..."})).output)', ['building']);
    const { standing, commands } = await briefed(script.patch(edit('a.go')));
    assert.match(
      standing,
      /`go test \.\/\.\.\.` \(a6\): last printed "building" \(a7\)\nEdited since the test run at a6/,
    );
    assert.equal(commands, undefined);
  });

  it('knows a test run by its output, but not a log of one', async () => {
    const latest = async (command) =>
      /Latest test run: `(.*)`/.exec((await briefed(task().command(command, '  12 passing (3s)'))).standing)?.[1];
    assert.equal(await latest('./scripts/ci.sh'), './scripts/ci.sh');
    for (const command of ['cat ci.log', 'gh run view 7 --log']) assert.equal(await latest(command), undefined);
  });

  it('gives no test totals from a run that is unfinished, cut or of several suites', async () => {
    const runs = [
      task().tool('exec_command', { cmd: 'bun test' }, running(7, '1991 pass\n0 fail')),
      task().command('bun test', 'a\n…900 tokens truncated…\n1991 pass\n0 fail'),
      task().command('bun test', '1991 pass\n0 fail\n9 pass\n0 fail'),
    ];
    for (const builder of runs)
      assert.doesNotMatch((await briefed(builder.say('Waiting.'))).text, /^[^>\n]*(?:1991|2000)/m);
  });

  it('names what was edited since the last passing test', async () => {
    const builder = task().patch(edit('old.ts')).command('npm test').patch(edit('new.ts')).say('Next, the docs.');
    assert.match((await briefed(builder)).standing, /since the passing test run at a9:\n- new\.ts \(a12\)$/);
  });

  it('counts no note outside the work tree as untested, and a moved file once', async () => {
    const builder = task({ cwd: '/shop' })
      .command('npm test')
      .patch('*** Add File: /tmp/reply.md\n+Thanks')
      .patch('*** Update File: old.ts\n*** Move to: new.ts\n@@\n-a\n+b');
    assert.match((await briefed(builder.say('Moved.'))).standing, /test run at a6:\n- new\.ts \(a12\)$/);
  });

  it('does not suggest that an edit brought a missing program', async () => {
    const after = async (error) =>
      (await briefed(task().command('./check', error, 1).patch(edit('a.ts')).say('Edited.'))).standing;
    assert.match(await after('error: bad sum'), /Files were edited since\.$/m);
    assert.match(await after('sh: lint: command not found'), /command not found"$/m);
  });

  it('does not suggest that an edit outside the work tree mended a failure', async () => {
    const builder = task({ cwd: '/shop' }).command('./check', 'error: bad sum', 1).patch('*** Add File: /tmp/a.md\n+x');
    assert.match((await briefed(builder.say('Noted.'))).standing, /"error: bad sum"$/m);
  });

  it("quotes the cause of a failure rather than a runner's word that its child failed", async () => {
    const log = '[ERR_NO_TTY] Aborted\n[ERROR] Command failed with exit code 1: pnpm install';
    assert.match((await briefed(task().command('./check', log, 1).say('Hm.'))).standing, /"\[ERR_NO_TTY\] Aborted"$/m);
  });

  it('shows test files that failed beside the tests that passed', async () => {
    const builder = task().command(
      'npm test | tail',
      ' Test Files  2 failed | 1 passed (3)\n      Tests  5 passed (5)',
    );
    assert.match((await briefed(builder)).standing, /last tried:\n.*"Test Files 2 failed .*", "Tests 5 passed \(5\)"/);
  });

  it('shows a computed call as the script has it, and gives a tool no exit status', async () => {
    const script = 'for (const id of [1, 2]) text(await tools.exec_command({ cmd: `./log ${id}`, workdir: "/a" }))';
    const { standing } = await briefed(task().script(script, ['one', 'two']));
    assert.match(standing, /- exec_command \[computed by a script\] \{ cmd: `\.\/log \$\{id\}`.*\(a6\): see a7\n/);
  });

  const PASSED = '# pass 3\n# fail 0';
  const statuses = [
    ['npm test | grep FAIL', '', false, /exit 1 \(the last program's\)$/m],
    ['npm test; test -f out', '', false, /the last program's/],
    ['npm test && git diff --exit-code', `${PASSED}\n+throw error`, false, /exit 1 \(not the tests'\), printing/],
    ['npm test && [[ -f out ]]', '', false, /from one of its commands/],
    ['npm test && git push', `${PASSED}\nerror: failed to push`, true, /not the tests'.*failed to push/],
    ['npm run build && npm test', 'error TS2304: no name', true, /from one of its commands/],
    ['npm test && git diff --exit-code', '# pass 2\n# fail 1', true, /exit 1, printing/],
    ['cd web && timeout 60 npm test && echo ok', '', true, /exit 1$/m],
    ['set -o pipefail; npm test | tee log', '', true, /exit 1$/m],
    ['set -e\nnpm test\necho ok', '', true, /exit 1$/m],
    ['tsc | grep error', '', false, /./],
  ];
  for (const [command, output, fails, words] of statuses)
    it(`gives the failure of ${JSON.stringify(command)} to the part that it came from`, async () => {
      const { standing } = await briefed(task().command(command, output, 1).say('Seen.'));
      assert.equal(standing.includes('Failed when last tried'), fails);
      assert.match(standing, words);
    });

  const START = 'let r = await tools.exec_command({ cmd: "cargo test" });';
  const POLL = 'r = await tools.write_stdin({ session_id: 4107 });';
  const chunk = (fields) => JSON.stringify({ chunk_id: 'a', output: 'Compiling\n', ...fields });
  const ERROR = 'error[E0425]: no `frames`\nerror: could not compile `hive`';
  const [GOING, ENDED] = [chunk({ session_id: 4107 }), chunk({ exit_code: 101, output: ERROR })];
  const polls = {
    'that shows only its output': () =>
      task()
        .script(`${START} text(r);`, [GOING])
        .script(`${POLL} text(r.output);`, ['Compiling'])
        .script(`${POLL} text(r.output);`, [ERROR]),
    'whose id had no label': () =>
      task()
        .script(`${START} text(r.output); text(r.session_id);`, ['Compiling', '4107'])
        .script(`${POLL} text(r);`, [ENDED]),
    'whose id stood in a sentence': () =>
      task()
        .script(`${START} text(r.output + " as " + r.session_id);`, ['Compiling as 4107'])
        .script(`${POLL} text(r);`, [ENDED]),
    'in a loop': () =>
      task()
        .script(`${START} text(r);`, [GOING])
        .script(`do { ${POLL} text(r); } while (r.session_id);`, [GOING, ENDED]),
    'in a loop of the script that started it': () =>
      task().script(
        `${START} text(r); while (r.session_id) text(r = await tools.write_stdin({ session_id: r.session_id }));`,
        [GOING, GOING, ENDED],
      ),
  };
  for (const [name, write] of Object.entries(polls))
    it(`ends a command with its last poll, ${name}`, async () => {
      const { standing, processes } = await briefed(write().say('Seen.'));
      assert.match(standing, /last tried:\n- `cargo test`.*no `frames`/);
      assert.equal(processes, undefined);
    });

  const failing = () => task().command('pytest tests', '=== 1 failed, 2 passed in 0.1s ===', 1);
  const outcomes = {
    'a test that passes later': [false, () => failing().command('black a.py && pytest tests')],
    'a test after an edit and a wider run': [false, () => failing().patch(edit('a.py')).command('pytest')],
    'a test of which only a part was run again': [
      true,
      () => failing().patch(edit('a.py')).command('pytest tests -k sums'),
    ],
    'a test whose next run was refused': [
      true,
      () => failing().tool('exec_command', { cmd: 'pytest tests' }, 'exec command rejected by user'),
    ],
    'a test while another passes': [true, () => failing().command('pytest docs')],
    'a test that was started the wrong way': [
      false,
      () => task().command('pytest', 'not found', 127).command('uv run pytest -q'),
    ],
    'a patch': [true, () => task().patch(edit('a.ts'), 'apply_patch verification failed')],
    'a patch whose file was patched since': [
      false,
      () => task().patch(edit('a.ts'), 'apply_patch verification failed').patch(edit('a.ts', 'x')),
    ],
    'a push': [true, () => task().command('git push', 'error: failed to push', 1).command('git status')],
    'a push that went through in another form': [
      false,
      () => task().command('git push', 'error: no upstream', 1).command('git push -u origin a'),
    ],
    'a program that only answers no': [false, () => task().command('which rg', 'rg not found', 1)],
  };
  for (const [name, [stands, write]] of Object.entries(outcomes))
    it(`${stands ? 'keeps' : 'drops'} the failure of ${name}`, async () => {
      assert.equal((await briefed(write())).standing.includes('Failed when last tried'), stands);
    });
});

describe('what is done', () => {
  it('lists commits with their subjects, and an amended one once', async () => {
    const builder = task()
      .command('git commit -m One', '[main (root-commit) 1111aaa] One\n 1 file changed')
      .command('git commit -m Tow', '[main 2222bbb] Tow')
      .command('git commit --amend -m Two', '[main 3333ccc] Two')
      .command('git commit -m Three', 'nothing to commit', 1);
    assert.match((await briefed(builder)).done, /:\n- 3333ccc on main: Two \(a12\)\n- 1111aaa on main: One \(a6\)$/);
  });

  it('takes for a commit what git confirms, and not the word', async () => {
    const builder = task()
      .command('git commit --dry-run')
      .command('git cat-file commit HEAD')
      .command('git commit -m None || true', 'nothing to commit')
      .command('cat old.log', '[main 9999fff] Old\n 1 file changed')
      .command('rtk git -c a=b -C . commit -m --dry-run', '[main 1111aaa] One')
      .command('./release', '[main 2222bbb] Two\n 1 file changed');
    assert.deepEqual((await briefed(builder)).done.match(/^- \w+/gm), ['- 2222bbb', '- 1111aaa']);
  });

  const committed = () => task().command('git commit -m One', '[main 1111aaa] One');
  const rewrites = ['reset HEAD~1', 'reset --hard topic', '-C . rebase main', 'pull --rebase', 'commit -q --amend'];
  for (const command of rewrites)
    it(`does not vouch for a commit from before git ${command}`, async () => {
      const { done } = await briefed(committed().command(`git ${command}`));
      assert.match(done, /perhaps gone or changed.*\n- One \(a6, before a9\)$/);
      assert.doesNotMatch(done, /1111aaa/);
    });

  it("keeps a commit when files are unstaged, or another branch's commit is amended", async () => {
    const builder = committed().command('git commit --amend', '[topic 2222bbb] Two');
    for (const rest of ['', 'a.ts', '--hard HEAD', 'HEAD~1 -- a.ts']) builder.command(`git reset ${rest}`);
    assert.match(
      (await briefed(builder)).done,
      /first:\n- 2222bbb on topic: Two \(a9\)\n- 1111aaa on main: One \(a6\)$/,
    );
  });

  it('follows the order of a line that both commits and rewrites', async () => {
    const hashes = async (line) =>
      (await briefed(committed().command(line, '[main 2222bbb] Two'))).done.match(/\d{4}\w+/g);
    assert.deepEqual(await hashes('git reset --soft HEAD^ && git commit -m Two'), ['2222bbb']);
    assert.equal(await hashes('git commit -m Two && git rebase main'), null);
  });

  it('keeps a patch that went back in, and leaves out a scratch file and what git threw away', async () => {
    const builder = task()
      .patch(edit('fix.go'))
      .patch(edit('fix.go', 'b', 'a'))
      .patch(edit('fix.go'))
      .patch(edit('tried.go'))
      .command('git checkout -- tried.go')
      .patch('*** Add File: debug.go\n+x')
      .patch('*** Delete File: debug.go');
    const { done, text } = await briefed(builder.say('Cleaned up.'));
    assert.match(done, /latest first:\n- fix\.go \(a12\)$/);
    assert.doesNotMatch(text, /revert|debug\.go|tried\.go/);
  });

  it('describes the work tree that was edited, and not the one that the session started in', async () => {
    const cwd = repository({ 'a.ts': 'a\n' });
    const side = path.join(scratchFolder(), 'side');
    git(cwd, 'worktree', 'add', '-b', 'topic', side);
    writeFiles(side, { 'a.ts': 'b\n', 'new file': '' });
    const { done, standing } = await briefed(task({ cwd }).patch(edit(`${side}/a.ts`)));
    assert.ok(standing.includes(`relative to ${side}\n`));
    assert.ok(
      done.startsWith(
        `Work tree ${side} when packed: branch topic, HEAD ${git(cwd, 'rev-parse', 'HEAD').slice(0, 12)}.`,
      ),
    );
    assert.match(done, /- a\.ts \+1 -1\n- new file untracked\n.*\n- a\.ts \(a6\)$/);
    const both = await briefed(
      task({ cwd })
        .patch(edit('a.ts'))
        .patch(edit(`${side}/a.ts`)),
    );
    assert.equal(both.done.match(/^Work tree /gm).length, 2);
  });

  it('tells a work tree that is gone from where commands ran, with Windows paths too', async () => {
    const builder = task({ cwd: 'C:\\work\\app' })
      .tool('exec_command', { cmd: 'dir', workdir: 'C:\\work\\side' }, 'a')
      .patch(edit('C:\\work\\side\\src\\a.ts'));
    assert.equal((await briefed(builder)).done, 'Files edited in C:\\work\\side, latest first:\n- src/a.ts (a9)');
  });

  it('names the files that differ on disk from what the agent saw, and no others', async () => {
    const cwd = projectWith({ same: 'a\nb\n', grown: 'a\nb\nc\n', patched: 'a\nB\n', both: 'A\nB\n' });
    const builder = task({ cwd });
    for (const name of ['same', 'grown', 'patched', 'both', 'gone']) builder.command(`cat ${name}`, 'a\nb\n');
    builder.patch(edit('patched', 'b', 'B')).patch(edit('both', 'b', 'B'));
    assert.match((await briefed(builder)).done, /patched:\n- both\n- gone \(not there\)\n- grown\nFiles edited/);
  });

  it('warns of patches from a turn that was undone', async () => {
    const builder = task().answer('Ok.').user('More.').patch('*** Add File: a.ts\n+x').answer('Ok.');
    const { done } = await briefed(builder.event('thread_rolled_back', { num_turns: 1 }));
    assert.match(done, /may still be on disk:\n- a\.ts$/);
  });
});

describe('what is in flight', () => {
  it('calls no step pending once work has gone on, and drops a plan that is done or overtaken', async () => {
    const planned = () => task().plan({ Read: 'completed', Fix: 'in_progress', Test: 'pending' });
    assert.match((await briefed(planned())).plan, /\[in_progress\] Fix\n- \[pending\] Test$/);
    assert.match(
      (await briefed(planned().patch(edit('a.ts')))).plan,
      /not updated.*\n- \[completed\] Read\n- Fix\n- Test$/,
    );
    assert.equal((await briefed(planned().plan({ Fix: 'completed' }))).plan, undefined);
    assert.equal((await briefed(planned().answer('Stopped.').user('Write a poem.'))).plan, undefined);
  });

  it("gives each subagent's result, and names one that still runs", async () => {
    const builder = task()
      .event('collab_agent_spawn_end', { new_thread_id: 't1', new_agent_nickname: 'Scout', prompt: 'Read the docs.' })
      .event('collab_agent_spawn_end', { new_thread_id: 't2', new_agent_nickname: 'Judge', prompt: 'Review it.' })
      .inject(
        '<subagent_notification>\n{"agent_path":"t2","status":{"completed":"The cache key is wrong."}}\n</subagent_notification>',
      );
    assert.match(
      (await briefed(builder)).subagents,
      /^- Scout, had given .* no final result.*"Read the docs\."\n@a\d+ Judge: The cache key is wrong\.$/,
    );
  });

  it('follows subagents that only calls and their outputs name', async () => {
    const builder = task();
    for (const name of ['Done', 'Closed', 'Slow', 'Woken'])
      builder.tool('spawn_agent', { message: 'Review.' }, JSON.stringify({ agent_id: `id-${name}`, nickname: name }));
    const status = { 'id-Done': { completed: 'Fine.' }, 'id-Woken': { completed: 'Fine.' } };
    builder
      .tool('spawn_agent', { message: 'Review.' }, 'collab spawn failed: agent thread limit reached')
      .tool('wait_agent', { targets: Object.keys(status) }, JSON.stringify({ status }))
      .tool('close_agent', { target: 'id-Closed' }, '{"previous_status":"running"}')
      .tool('send_input', { target: 'id-Woken', message: 'Again.' }, '{"submission_id":"s1"}')
      .tool('wait_agent', { targets: ['id-Slow'] }, '{"status":{},"timed_out":true}');
    const { subagents } = await briefed(builder);
    assert.deepEqual(subagents.match(/^- \w+/gm), ['- Woken', '- Slow']);
    assert.match(subagents, /no final result, asked "Review\."$/);
  });

  it("names a parent's subagent in a fork, until the fork's own first turn", async () => {
    const fork = rollout({ meta: { forked_from_id: 'parent' } });
    fork.tool('spawn_agent', { message: 'Review.' }, '{"agent_id":"id-1","nickname":"Scout"}');
    assert.match((await briefed(fork)).subagents, /^- Scout, had given/);
    assert.equal((await fork.read()).runningSubagents, 0);
    fork.event('task_started', { turn_id: 'ffffffff-0000-7000-8000-000000000000' });
    assert.equal((await briefed(fork)).subagents, undefined);
  });

  it('lists a process until it ends, with its id only for the thread that can poll it', async () => {
    const builder = task().tool('exec_command', { cmd: './serve' }, running(7));
    builder.tool('write_stdin', { session_id: 7, chars: 'q' }, 'write_stdin failed: stdin is closed for this session');
    assert.match((await briefed(builder)).processes, /cannot poll them:\n- `\.\/serve` \(a6\)$/);
    assert.match((await briefed(builder, { reader: 'same-thread' })).processes, /`\.\/serve` \(a6\): process 7$/);
    builder.tool('write_stdin', { session_id: 7, chars: '' }, 'write_stdin failed: Unknown process id 7');
    assert.equal((await briefed(builder)).processes, undefined);
  });
});

describe('commands and exact strings', () => {
  it('gives commands that work with their folder, searches that found nothing, and skills', async () => {
    const builder = task({ cwd: '/shop' })
      .command('cat /skills/deploy/SKILL.md', 'Steps')
      .command('rg outdated', '', 1)
      .patch(edit('a.ts'))
      .tool('exec_command', { cmd: 'npm test', workdir: '/shop/api' }, 'Process exited with code 0\nOutput:\n')
      .command('rg absent', '', 1);
    for (const command of ['rg a > /dev/null', 'rg --quiet a', 'find . -delete']) builder.command(command);
    assert.deepEqual((await briefed(builder)).commands.match(/^- .*/gm), [
      '- `npm test` in api (a15)',
      '- `rg absent` (a18)',
      '- /skills/deploy/SKILL.md (a6)',
    ]);
  });

  it('says that a command worked with escalated permissions', async () => {
    const call = { cmd: 'npm test', sandbox_permissions: 'require_escalated' };
    const builder = task().tool('exec_command', call, 'Process exited with code 0\nOutput:\n');
    assert.match((await briefed(builder)).commands, /- `npm test` with escalated permissions \(a6\)$/);
  });

  it('lists an earlier failure only if its command can be shown whole', async () => {
    const builder = task()
      .command('./deploy', 'error: no key', 1)
      .command(`ls ${'folder/'.repeat(40)} && python x.py`, 'sh: python: command not found', 127);
    for (let step = 0; step < 12; step++) builder.command(`cat ${step}.ts`, 'text');
    assert.equal(
      (await briefed(builder)).commands,
      'These failed when last run:\n- `./deploy` (a6): exit 1; "error: no key"',
    );
  });

  it('lists no earlier failure that may be out of date, or that was a slip', async () => {
    const builder = task()
      .command('./lint', 'error: bad name', 1)
      .patch(edit('a.ts'))
      .command('target/app check', 'zsh:1: no such file or directory: target/app', 127)
      .command('mise task ls schema', "error: unexpected argument 'schema' found", 2)
      .command('./deploy', 'error: no key', 1)
      .command('mise run schema');
    for (let step = 0; step < 12; step++) builder.command(`cat ${step}.ts`, 'text');
    assert.match((await briefed(builder)).commands, /failed when last run:\n- `\.\/deploy`.*$/);
  });

  it('takes no shell variable for a string that was looked up', async () => {
    const builder = task().command('./steps', 'mkdir "$cache_dir/d-$i"').command('mkdir "$cache_dir/d-$i"');
    assert.equal((await briefed(builder.say('Made.'))).exact, undefined);
  });

  it('keeps a string that was looked up and used, whatever its shape, and none that only scrolled past', async () => {
    const builder = task()
      .command('kubectl get pods', 'billing-worker-blue Running\nmail-7f9c2 Running\ncommit 9fceb02a1')
      .command('kubectl logs billing-worker-blue --tail 20000')
      .command('date')
      .command('pwd')
      .say('Read.');
    const { exact } = await briefed(builder);
    assert.deepEqual(exact.match(/^- .*/gm), [
      '- billing-worker-blue: `kubectl logs billing-worker-blue --tail 20000` (a9)',
    ]);
  });

  it('gives the same thread a string of the user once it was used', async () => {
    const builder = rollout().user('Deploy to eu-west-3, like PAY-1042.').command('./deploy eu-west-3').answer('Done.');
    const { exact } = await briefed(builder.user('Tidy up.'), { reader: 'same-thread' });
    assert.deepEqual(exact.match(/^- \S+/gm), ['- eu-west-3:']);
  });
});

describe('the briefing as a whole', () => {
  it('stays within 3,500 tokens, with its guide and index, when every section has too much to say', async () => {
    const prose = 'A long account of the work, which goes on. '.repeat(400);
    const builder = task().answer(prose).user('Do those.');
    for (let step = 0; step < 30; step++)
      builder
        .say(prose)
        .patch(edit(`src/part${step}.ts`))
        .command(`./tool${step}`, `error: ${prose}`, 1)
        .command('kubectl get pods', `billing-worker-${step}-blue Running, and ready for ${step} days`)
        .command(`kubectl logs billing-worker-${step}-blue`);
    const { briefing, done, standing, answered } = await briefed(builder);
    const file = (page, index) => ({
      kind: 'file',
      path: `src/part${page}/file${index}.ts`,
      lines: [1, 99],
      addresses: [],
    });
    const pages = Array.from({ length: 8 }, (_, page) => ({
      subjects: Array.from({ length: 20 }, (_, index) => file(page, index)),
    }));
    const index = briefing.index(pages);
    const sections = [guideSection('0a1b2c3d4e5f6a7b', [], 'new-thread'), ...briefing.sections, ...index];
    const cost = textCost(renderSections(sections.filter(({ origin }) => origin !== 'user')));
    assert.ok(cost > 3000 && cost <= 3500, `${cost} tokens`);
    assert.equal(index.length, 1);
    assert.ok(done && standing && answered);
  });

  it('indexes the pages by subject, with paths from the work tree', async () => {
    const { briefing } = await briefed(task());
    const file = { kind: 'file', path: 'src/parser.go', lines: [1, 435], form: 'current', addresses: ['a9'] };
    const pages = [{ subjects: [{ kind: 'conversation', addresses: ['a4', 'a90'] }] }, { subjects: [file] }];
    assert.equal(briefing.index(pages)[0].body, 'page 1: conversation a4-a90\npage 2: src/parser.go 1-435, current');
  });

  it('does not let lines without numbers pass for a whole file', async () => {
    const { briefing } = await briefed(task());
    const subjects = [{ kind: 'file', path: 'usage.kdl', form: 'current', addresses: ['a9'] }];
    assert.equal(briefing.index([{ subjects }])[0].body, 'page 1: usage.kdl excerpt, current');
  });

  it('ends an interrupted request as the "continue" that took it up ends', async () => {
    const builder = task().command('ls').event('turn_aborted', { reason: 'interrupted' }).user('ok continue');
    assert.match((await briefed(builder)).now, /^@a4 \(in progress\): Mend it\./);
    assert.equal(
      (await briefed(builder.answer('Done.').user('Push.'))).requests.split('\n').at(-1),
      '@a4 (answered): Mend it.',
    );
  });

  it('gives no status to an interrupted request that a later "continue" may have taken up', async () => {
    const builder = task().command('ls').event('turn_aborted', { reason: 'interrupted' });
    builder.user('Is it safe?').answer('Yes.').user('continue').answer('Done.').user('Push.');
    assert.match((await briefed(builder)).requests, /^@a4 \(earlier\): Mend it\.$/m);
  });

  it('has a value for the check without any total, and records what it holds whole', async () => {
    const { briefing, check } = await briefed(task().say('Looking.'));
    assert.equal(check, `Check number: ${briefing.check.answer}`);
    assert.deepEqual(briefing.whole, ['a4', 'a6']);
  });
});
