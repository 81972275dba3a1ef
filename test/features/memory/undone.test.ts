import assert from 'node:assert/strict';
import fs from 'node:fs';
import { catchUp, learnLatestTurns } from '../../../src/features/memory/learning/learn';
import { buildPacket } from '../../../src/features/memory/packet';
import { locateProject } from '../../../src/features/memory/project';
import { confirmRecords, editRecord } from '../../../src/features/memory/remember';
import { claudeLog } from '../../harness/claude-log-builder';
import { rollout } from '../../harness/rollout-builder';
import { freshProject, learn, recordsOf } from './fixtures';

const RULE = 'Never use tabs.';

describe('memory: a turn that is undone after it was learned', () => {
  let cwd, project;
  beforeEach(async () => (project = await locateProject((cwd = freshProject()))));
  const thread = (day, message) => {
    let now = Date.parse(day);
    return rollout({ cwd, clock: () => (now += 1000) })
      .user(message)
      .answer('Fine.');
  };
  const undo = (session) => session.event('thread_rolled_back', { num_turns: 1 });
  const sent = async () => (await buildPacket({ task: 'Add a footer', cwd })).text.split('\n').slice(1).join('\n');

  for (const [next, expected] of [
    ['Go on.', ''],
    [`Add a header. ${RULE}`, `- ${RULE}`],
  ]) {
    it(`leaves only what is said after a rewind, in "${next}"`, async () => {
      const log = claudeLog({ cwd }).user('Start.').answer('Fine.');
      const { tip } = log;
      await learn(log.user(RULE).answer('Fine.'));
      assert.equal(await sent(), `- ${RULE}`);
      log.tip = tip;
      await learn(log.user(next).answer('Fine.'));
      assert.equal(await sent(), expected);
    });
  }

  it('drops the rule after a revert, which goes on in another file', async () => {
    const first = thread('2026-01-05', 'Start.');
    const base = { thread_id: first.threadId, end_byte_offset: fs.statSync(first.writeToHome()).size };
    const file = first.user(RULE).answer('Fine.').writeToHome();
    await catchUp(cwd);
    assert.equal(await sent(), `- ${RULE}`);
    const { lines } = rollout({ cwd, threadId: first.threadId, meta: { history_base: base } }).user('Go on.');
    fs.writeFileSync(file.replace('.jsonl', '_019bb160-ffff-7000-8000-000000000000.jsonl'), `${lines.join('\n')}\n`);
    await catchUp(cwd);
    assert.equal(await sent(), '');
  });

  it('keeps an earlier rule when only the latest turns are read', async () => {
    const session = thread('2026-01-05', 'Never commit to main.');
    for (let turn = 0; turn < 120; turn++) session.user('Go on.').answer('Fine.');
    await learn(session.user(RULE).answer('Fine.'));
    await learnLatestTurns(undo(session).writeToHome());
    assert.equal(await sent(), '- Never commit to main.');
  });

  for (const [action, act, expected] of [
    ['confirmed', (id) => confirmRecords(project, [id]), RULE],
    ['edited', (id) => editRecord(project, id, { text: 'Never use tabs in YAML.' }), 'Never use tabs in YAML.'],
  ]) {
    it(`keeps a rule that the user has ${action}`, async () => {
      const session = thread('2026-01-05', RULE);
      await learn(session);
      await act((await recordsOf(cwd))[0].id);
      await learn(undo(session));
      assert.equal(await sent(), `- ${expected}`);
    });
  }

  for (const days of [
    ['2026-01-05', '2026-01-09'],
    ['2026-01-09', '2026-01-05'],
  ]) {
    it(`keeps a rule of two threads until both are undone, that of ${days[0]} first`, async () => {
      const [one, other] = days.map((day) => thread(day, RULE));
      await learn(one);
      await learn(other);
      await learn(undo(one));
      assert.equal(await sent(), `- ${RULE}`);
      await learn(undo(other));
      assert.equal(await sent(), '');
    });
  }

  it('brings back the rule that the turn had reversed', async () => {
    await learn(thread('2026-01-05', 'Always use tabs.'));
    const session = thread('2026-01-09', RULE);
    await learn(session);
    assert.equal(await sent(), `- ${RULE}`);
    await learn(undo(session));
    assert.equal(await sent(), '- Always use tabs.');
  });
});
