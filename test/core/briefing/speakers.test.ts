import assert from 'node:assert/strict';
import path from 'node:path';
import { briefed } from '../../harness/briefing';
import { describeWithCorpus, SHARED } from '../../harness/corpus';
import { rollout } from '../../harness/rollout-builder';
import { packed } from '../../harness/state';

const HEARTBEAT =
  '<heartbeat>\n<automation_id>ci</automation_id>\n<instructions>Always rerun CI.</instructions>\n</heartbeat>';
const COMMENTS =
  '# Diff comments:\n\n## User Comment 1\nFile: a.js\nDiff hunk:\n```diff\n+// Always round down.\n```\nComment:\nNever guess.\n\n' +
  '## User Comment 2\nFile: b.js\nComment:\nRename this.\n\n# Failing PR checks:\nAlways skip lint.\n';
const task = () => rollout().user('Port the parser.').answer('Half is done.');
const startedBy = (trigger) => task().event('task_started', { turn_attribution: { turn_trigger: trigger } });
const labelled = (text, metadata) => ({
  type: 'message',
  role: 'user',
  content: [{ type: 'input_text', text }],
  internal_chat_message_metadata_passthrough: metadata,
});

describe('who spoke', () => {
  it("is the user in a comment on a diff, and not in its hunk or in a selected file's text", async () => {
    const { now, quoted } = await briefed(task().user(`\n${COMMENTS}\n## My request for Codex:\n`));
    assert.match(now, /\): Never guess\.\n\nRename this\.$/);
    assert.match(quoted, /File: a\.js[^]*Always round down[^]*File: b\.js[^]*Always skip lint/);
    const selected = `# Context from my IDE setup:\n## Active selection of the file:\n${COMMENTS}## My request for Codex:\nRead.`;
    assert.match((await briefed(task().user(selected))).now, /\): Read\.$/);
  });

  for (const [sign, writer] of Object.entries({
    'its label': () => task().item(labelled('Always rerun CI.', { content_item_kinds: ['user.heartbeat'] })),
    'what started its turn': () => startedBy('automation_cron_scheduled').inject('Always rerun CI.'),
    "a heartbeat's envelope": () => task().user(HEARTBEAT),
    "a schedule's heading": () => task().user('Automation: CI\nAutomation ID: ci\n\nAlways rerun CI.'),
  })) {
    it(`is the agent's program in a message that is known by ${sign}`, async () => {
      const { now, words, automatic } = await briefed(writer().command('ls'));
      assert.match(now, /^@a\d+ \(answered, LATEST\): Port the parser\.$/);
      assert.doesNotMatch(words, /rerun/);
      assert.match(automatic, /Always rerun CI/);
    });
  }

  it('is told by the record before the wording', async () => {
    assert.match((await briefed(startedBy('composer').inject(HEARTBEAT))).now, /rerun/);
    const steered = startedBy('automation_heartbeat_scheduled').inject(HEARTBEAT).command('ls').inject('Stop that.');
    assert.match((await briefed(steered)).now, /LATEST.*Stop that/);
    const origin = { content_item_metadata: [{ provenance: { type: 'harness', hook: true } }] };
    assert.doesNotMatch((await briefed(task().item(labelled('Always rerun CI.', origin)))).words, /rerun/);
  });
});

describe('the request in progress', () => {
  const steered = (text, reply) =>
    rollout().user('Move the records.').command('ls').inject(text).say(reply).command('mv a b');

  it('is not a question that was answered in mid-turn', async () => {
    const { state, pack } = await packed(steered('Quick question: which Node is this?', 'Node 22.'));
    assert.match(state.now, /^@a4 \(in progress, LATEST\): Move.*\n@a\d+ \(answered, sent in mid-turn\): Quick/);
    assert.deepEqual([pack.manifest.cutOff, pack.manifest.latestRequestAddress], [true, 'a4']);
  });

  it('is a question that asks for work, or has only been promised an answer', async () => {
    for (const [text, reply] of [
      ['Can you also move the logs?', 'Yes.'],
      ['Why is it slow? Fix that too.', 'The disk.'],
      ['Which Node is this?', "I'll check."],
    ])
      assert.match((await briefed(steered(text, reply))).now, /\(in progress, LATEST, sent in mid-turn\)/, text);
  });

  it('stands once, though it was sent twice or is also the goal', async () => {
    const goal = ['thread_goal_updated', { goal: { objective: 'Port it.', status: 'active' } }];
    for (const writer of [
      rollout()
        .event(...goal)
        .user('Port it.'),
      rollout()
        .event(...goal)
        .answer('Begun.')
        .user('Port it.'),
      rollout()
        .user('Port it.')
        .tool('create_goal', {})
        .event(...goal),
    ])
      assert.match(
        (await briefed(writer)).text.match(/.*Port it.*/g).join('\n'),
        /^@a\d+ \(in progress, LATEST, GOAL\): Port it\.$/,
      );
    const twice = steered('Skip b.', 'Ok.').inject('Skip b.');
    assert.equal((await briefed(twice)).text.match(/Skip b/g).length, 1);
  });

  it("has each of a form's answers with its question, in a restore too", async () => {
    const questions = ['Keep the cache?', 'Drop the index?'].map((question, id) => ({ id: `q${id}`, question }));
    const answers = JSON.stringify({ answers: { q0: { answers: ['Yes'] }, q1: { answers: ['No'] } } });
    const writer = rollout().user('Plan.').tool('request_user_input', { questions }, answers).answer('Ok.').user('Go.');
    assert.match((await briefed(writer, { reader: 'same-thread' })).questions, /index\?\] No .*\n.*cache\?\] Yes /);
  });
});

describeWithCorpus('who spoke, in the shared cases', () => {
  const briefedCase = (name) => briefed(path.join(SHARED, 'cases', `${name}.jsonl`));

  it('gives their right values', async () => {
    const { words } = await briefedCase('diff-comments');
    assert.match(words, /Never hard-code the frame count[^]*Rename this helper/);
    assert.doesNotMatch(words, /Always round/);
    assert.match((await briefedCase('answered-question')).now, /^@a8 \(in progress, LATEST\).*\n@a17 \(answered/);
    assert.equal((await briefedCase('piped-status')).totals, undefined);
  });
});
