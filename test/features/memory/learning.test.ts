import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { readMeta } from '../../../src/agents/shared/sessions/log';
import { storeCheckpoint } from '../../../src/core/checkpoint/store';
import { recordWorkTree } from '../../../src/core/work-tree/record';
import { catchUp, learnLatestTurns, learnSession } from '../../../src/features/memory/learning/learn';
import { buildPacket } from '../../../src/features/memory/packet';
import { locateProject } from '../../../src/features/memory/project';
import { editRecord } from '../../../src/features/memory/remember';
import { changeSettings } from '../../../src/features/memory/settings';
import { forgetRecords, recordFile } from '../../../src/features/memory/store';
import { classifyTask } from '../../../src/features/memory/task-kind';
import { corpusRollouts, describeWithCorpus } from '../../harness/corpus';
import { scratchFolder, useFreshHomes } from '../../harness/isolate';
import { rollout } from '../../harness/rollout-builder';
import { freshProject, git, learn, MISSING_MODULE, recordsOf, roundingSession } from './fixtures';

describe('memory: learning from rollouts', () => {
  let cwd;
  beforeEach(() => (cwd = freshProject()));

  it('gives each record its origin and the line that it came from', async () => {
    const session = roundingSession(cwd);
    await learn(session);
    const records = await recordsOf(cwd);
    assert.deepEqual(records.map(({ kind, origin, text }) => [kind, origin, text]).sort(), [
      ['command', 'observed', 'Build or lint: `npm run lint`'],
      ['command', 'observed', 'Tests: `npm test`'],
      ['failure', 'observed', `${MISSING_MODULE}, from \`npm run lint\``],
      ['rule', 'user', 'Never edit the migrations folder.'],
    ]);
    for (const { source, text } of records) {
      assert.equal(source.address, `a${source.line}`);
      assert.ok(session.lines[source.line - 1].includes(/`(.*)`/.exec(text)?.[1] ?? text), text);
    }
  });

  it('keeps the plainest line that passed for each way to build and test, with what it depends on', async () => {
    const session = rollout({ cwd }).user('Check everything');
    for (const command of [
      'cargo test parser::tests -- --nocapture',
      'cargo fmt && cargo test lexer',
      'source .venv/bin/activate && pytest -q',
      'cd web && npm run lint',
      'go test ./... | tail -n 5',
      'make; true',
      'tsc --version',
    ]) {
      session.command(command, 'done');
    }
    await learn(session.command('npm test', 'Error: no', 1).answer('Done.'));
    assert.deepEqual((await recordsOf(cwd)).map(({ text }) => text).sort(), [
      'Build or lint: `cd web && npm run lint`',
      'Tests: `cargo test lexer`',
      'Tests: `source .venv/bin/activate && pytest -q`',
    ]);
  });

  it('keeps that two files change together once three threads show it, and keeps its count true', async () => {
    const change = (...files) => {
      const session = rollout({ cwd }).user('Change it');
      for (const file of files) session.patch(`*** Update File: ${file}\n@@\n+x`);
      return learn(session.answer('Done.'));
    };
    const pairs = async () => (await recordsOf(cwd, 'file-pair')).map(({ text }) => text);
    for (const other of ['src/login.js', 'src/theme.css']) await change('src/invoice.js', 'src/tax.js', other);
    assert.deepEqual(await pairs(), []);
    await change('src/invoice.js', 'src/tax.js');
    await change('src/tax.js');
    assert.deepEqual(await pairs(), [
      'src/invoice.js and src/tax.js changed together in 3 of the 4 threads that changed either.',
    ]);
  });

  it('adds nothing the second time, and leaves what was edited, damaged or forgotten', async () => {
    const session = roundingSession(cwd);
    await learn(session);
    const before = await recordsOf(cwd);
    assert.deepEqual(await learn(session), { sessions: 1, added: 0, updated: 0, problems: [] });
    assert.deepEqual(await recordsOf(cwd), before);

    const project = await locateProject(cwd);
    const idOf = (words) => before.find(({ text }) => text.includes(words)).id;
    await forgetRecords(project, [idOf('migrations'), idOf('Cannot find')]);
    await editRecord(project, idOf('Tests'), { text: 'Run the tests with `npm test -- --serial`.' });
    fs.writeFileSync(recordFile(project, idOf('Build')), '{ oops');
    const again = await learn(roundingSession(cwd));

    assert.match(again.problems.join(), /is damaged/);
    assert.equal(fs.readFileSync(recordFile(project, idOf('Build')), 'utf8'), '{ oops');
    assert.deepEqual(
      (await recordsOf(cwd)).map(({ text }) => text),
      ['Run the tests with `npm test -- --serial`.'],
    );
  });

  it('learns from only the latest events of a thread that it has read before', async () => {
    const session = rollout({ cwd }).user('Never push to main.');
    for (let step = 0; step < 110; step++) session.command('cat src/tax.js', 'x');
    await learnLatestTurns(session.answer('Read.').writeToHome());
    const [{ id }] = await recordsOf(cwd);
    fs.rmSync(recordFile(await locateProject(cwd), id));
    await learnLatestTurns(session.user('Check').command('npm test', '1 passing').answer('Fine.').writeToHome());
    assert.deepEqual(
      (await recordsOf(cwd)).map(({ text }) => text),
      ['Tests: `npm test`'],
    );
  });

  it('stores no secret from a request, a command or an error', async () => {
    const key = `ghp_${'a1B2'.repeat(9)}`;
    const session = rollout({ cwd }).user(`Always deploy with ${key} set.`);
    session.command('npm test', `Error: NPM_TOKEN is not set, ${key}`, 1).command(`NPM_TOKEN=${key} npm test`, 'ok');
    await learn(session.answer(`Used ${key}.`));
    const records = await recordsOf(cwd);
    assert.deepEqual(records.map(({ kind }) => kind).sort(), ['command', 'failure', 'rule']);
    assert.doesNotMatch(JSON.stringify(records), /a1B2/);
  });

  it("takes the agent's statements from its checkpoints, and none from the wording of its messages", async () => {
    const session = rollout({ cwd })
      .user("Speed up the export. Let's go with streams.")
      .answer('I ruled out the cache. I chose gzip.');
    const checkpoint = {
      author: 'agent',
      reason: 'Pause',
      next: 'Go on',
      handoff: false,
      confirmedFacts: 'So far:\n- The export is bound by the disk\nNone',
      rejectedIdeas: '- Gzip in the worker',
    };
    await storeCheckpoint({ ...checkpoint, threadId: session.threadId, workTree: await recordWorkTree(cwd, []) });
    await learn(session);
    assert.deepEqual((await recordsOf(cwd)).map(({ kind, origin, text }) => [kind, origin, text]).sort(), [
      ['dead-end', 'agent', 'Gzip in the worker'],
      ['task-note', 'agent', 'The export is bound by the disk'],
    ]);
  });

  it("catches up on the project's new sessions only, worktrees included, while learning is on", async () => {
    const worktree = path.join(scratchFolder(), 'feature');
    git(cwd, 'worktree', 'add', '--quiet', worktree);
    roundingSession(worktree).writeToHome();
    rollout({ cwd })
      .user('Restyle the header')
      .command(`cat ${worktree}/src/theme.css`, 'x')
      .answer('Done.')
      .writeToHome();
    roundingSession(scratchFolder('other')).writeToHome();
    await changeSettings({ learn: false });
    assert.equal((await catchUp(cwd)).sessions, 0);
    await changeSettings({ learn: true });
    assert.equal((await catchUp(cwd)).sessions, 2);
    assert.equal((await catchUp(cwd)).sessions, 0);
    assert.match(
      (await buildPacket({ task: 'Add a footer', cwd })).text,
      /^(?=[^]*- src\/theme.css)(?=[^]*- src\/invoice.js)/,
    );
  });
});

describe('memory: kinds of task', () => {
  const requests = {
    'Fix the crash on empty input': 'bug fix',
    "The upload doesn't work": 'bug fix',
    'Resolve the race condition in the queue': 'bug fix',
    'How should we structure the plugins?': 'architecture',
    'Add a dark mode with tests': 'feature',
    'Add an error page': 'feature',
    'Refactor the parser. It has a bug too.': 'refactoring',
    'Write unit tests for the parser': 'testing',
    'Fix the slow query': 'performance',
    'Redesign the plugin architecture': 'architecture',
    'What does this script do?': 'investigation',
    'address pr feedback': 'review',
    'Ticket 12': 'other',
  };
  it('follows what a request asks for first', () => {
    assert.deepEqual(
      Object.fromEntries(Object.keys(requests).map((request) => [request, classifyTask(request)])),
      requests,
    );
  });
});

describeWithCorpus('memory: learning from real sessions', () => {
  it('adds nothing the second time, and claims no fix without evidence', async () => {
    useFreshHomes();
    let added = 0;
    for (const file of corpusRollouts('public')) {
      added += (await learnSession(file)).added;
      assert.deepEqual(await learnSession(file), { sessions: 1, added: 0, updated: 0, problems: [] }, file);
      for (const { text, failure } of await recordsOf((await readMeta(file)).cwd, 'failure')) {
        assert.ok(failure.fix.evidence && !text.includes('index.lock'), text);
      }
    }
    assert.ok(added > 0);
  });
});
